// One round with the shop: look after its webhooks, and then fetch what has changed. In this
// sequence, no order falls between the two.
import type { Inbox } from '../inbox';
import {
	describeNoFetching,
	describeNoUpkeep,
	troubleWarning,
	undeliverableWarning,
	webhookWarning,
} from '../messages/connection';
import type { ConnectionState, ShopFault, ShopTrouble } from '../model/connection';
import type { EndpointRow } from '../model/rows';
import type { Warning } from '../model/warning';
import { canDeliver } from '../policy/connection/address';
import {
	afterMove,
	firstCursor,
	keptBehindClock,
	movedTo,
	readFrom,
	settled,
} from '../policy/connection/cursor';
import { freshState, isPassing, storedState } from '../policy/connection/state';
import { isOurs, neededTopics } from '../policy/connection/webhooks';
import { route } from '../policy/outputs';
import { readWiring } from '../policy/wiring';
import { ShopError } from '../senders/api';
import type { Access, Opened } from './access';
import { givingWay } from './givingWay';
import type { ConnectionHost } from './host';
import { markOf, troubleOf, type Shop } from './shop';
import { doubting, Taker, topicsToRead } from './taking';
import { keepWebhooksUp } from './upkeep';

type Known = NonNullable<ConnectionState['known']>;

const FAILURES_TO_WARN = 3;
// After these, the shop is not asked a second time in the same round.
const AWAY: ShopFault[] = ['unreachable', 'throttled'];

export class Round {
	private readonly warnings: Array<Warning | undefined> = [];
	/** Changed as the round goes on, and written after each step. */
	private readonly state: ConnectionState;

	constructor(
		private readonly host: ConnectionHost,
		private readonly access: Access,
		private readonly inbox: Inbox,
		private readonly endpoint: EndpointRow,
	) {
		this.state = storedState(endpoint) ?? freshState('', endpoint);
	}

	async run(): Promise<ConnectionState> {
		const { state } = this;
		state.fetchTrouble = await this.askShop().catch((error: unknown) =>
			troubleOf(error, this.access.secrets),
		);
		state.failures = state.fetchTrouble ? state.failures + 1 : 0;
		state.askedAt = Date.now();
		await this.save();
		for (const warning of [...this.warnings, ...this.troubleWarnings()])
			if (warning) await this.inbox.health.raiseWarning(this.endpoint.id, warning, Date.now());
		return state;
	}

	private async save(): Promise<void> {
		await this.inbox.connection.writeConnection(this.endpoint.id, this.state);
	}

	private async askShop(): Promise<ShopTrouble | undefined> {
		const { state } = this;
		const opened = await this.access.open(this.endpoint);
		const { shop } = opened;
		if (state.tried.shop !== shop.name) {
			// The first try counts from the publishing, since orders can come right after that.
			state.tried = { shop: shop.name, at: state.tried.shop ? Date.now() : state.tried.at };
			await this.save();
		}
		const topics = await this.lookAfterWebhooks(opened);
		if (state.webhookTrouble && AWAY.includes(state.webhookTrouble.fault))
			return state.webhookTrouble;
		await this.fetch(opened, topics);
		return undefined;
	}

	/** It is kept only once the shop has answered, which is also when its clock is known. */
	private knownOf({ name, client }: Shop): Known {
		const { known, tried, readAt } = this.state;
		const now = Date.now();
		if (known?.shop === name)
			return Object.assign(known, { cursor: keptBehindClock(known.cursor, client.now(), now) });
		const byItsClock = (time: number): number => client.now() - (now - time);
		const cursor = firstCursor(byItsClock(tried.at), now);
		return {
			shop: name,
			kept: {},
			cursor: known ? afterMove(cursor, byItsClock(readAt ?? known.cursor.reachedAt), now) : cursor,
		};
	}

	/** Gives the topics that the workflow needs. */
	private async lookAfterWebhooks({ shop, target: { credential } }: Opened): Promise<string[]> {
		const { host, state } = this;
		const { address, me, settings } = host;
		const wiring = readWiring(this.endpoint.wiringSeen);
		const reach = canDeliver(shop.connection, address, shop.client.baseUrl);
		if (reach !== 'yes') this.warnings.push(undeliverableWarning(address));
		Object.assign(state, { address, isFetchOnly: reach === 'no', webhookTrouble: undefined });

		const listed = await shop.api.listWebhooks().catch((error: unknown) => {
			state.webhookTrouble = troubleOf(error, this.access.secrets);
		});
		// What a person has subscribed to is as it was last seen.
		if (!listed)
			return [
				...new Set([
					...neededTopics(shop, settings, wiring, []),
					...state.webhooks.map(({ topic }) => topic),
				]),
			];

		const before = state.known?.shop === shop.name ? state.webhooks : [];
		const { kept } = (state.known = this.knownOf(shop));
		const wanted = {
			address,
			me,
			secretMark: shop.connection.takesSecret && markOf(credential.secret, shop),
		};
		for (const id of Object.keys(kept))
			if (!listed.some((webhook) => webhook.id === id)) delete kept[id];
		const ours = listed.filter((webhook) => isOurs(webhook, kept[webhook.id], wanted));
		const topics = neededTopics(shop, settings, wiring, ours);
		const upkeep = { shop, wanted, credential, kept };
		const isLeftAlone = state.isFetchOnly || host.isClosed();
		const { webhooks, warning, error } = await keepWebhooksUp(
			upkeep,
			isLeftAlone ? [] : topics,
			ours,
			before,
		);
		state.webhooks = webhooks;
		if (error) state.webhookTrouble = troubleOf(error, this.access.secrets);
		else
			this.warnings.push(...webhooks.filter((hook) => hook.state !== 'active').map(webhookWarning));
		this.warnings.push(warning);
		await this.save();
		return topics;
	}

	/** The cursor moves only past what is in the inbox, so a crash or a failed page loses nothing. */
	private async fetch({ shop, target }: Opened, topics: string[]): Promise<void> {
		const { host, inbox, state } = this;
		const hasUse =
			shop.connection.fetches === 'events'
				? topics.length > 0
				: route(host.settings, { name: shop.orders.openingEvent, test: false }) !== undefined;
		if (!hasUse) return;
		const known = this.knownOf(shop);
		const taker = new Taker(
			{ inbox, shop, target: doubting(target, known.cursor.doubtedBefore), missed: true },
			{ since: known.cursor.since, topics },
		);
		const startedAt = Date.now();
		let [isWhole, isEmpty] = [true, true];
		const pages = shop.api.changedSince(readFrom(known.cursor), topicsToRead(shop, topics));
		for await (const { found, reached, isPartial } of givingWay(inbox, pages)) {
			state.known = known;
			await taker.take(found);
			isWhole &&= !isPartial && taker.rejection === undefined;
			isEmpty &&= found.length === 0;
			if (host.isClosed()) return;
			if (!isWhole || reached === undefined) continue;
			known.cursor = movedTo(known.cursor, reached, shop.client.now(), Date.now());
			await this.save();
		}
		if (!isWhole) throw new ShopError('partial', taker.rejection);
		state.readAt = startedAt;
		if (!isEmpty) known.cursor = settled(known.cursor, startedAt);
	}

	private troubleWarnings(): Warning[] {
		const { fetchTrouble, webhookTrouble, failures } = this.state;
		// The question has its own warning.
		if (fetchTrouble?.fault === 'secondShop') return [];
		if (fetchTrouble) {
			const isLasting = !isPassing(fetchTrouble) || failures >= FAILURES_TO_WARN;
			return isLasting ? [troubleWarning(describeNoFetching(fetchTrouble), fetchTrouble)] : [];
		}
		if (!webhookTrouble || isPassing(webhookTrouble)) return [];
		return [troubleWarning(describeNoUpkeep(webhookTrouble), webhookTrouble)];
	}
}
