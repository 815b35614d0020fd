// The shop connection of one published trigger. It has loops of its own, so a slow shop holds nothing up.
import type { Inbox } from '../inbox';
import { fetchedWarning } from '../messages/connection';
import type { ConnectionState } from '../model/connection';
import type { EndpointRow } from '../model/rows';
import { restMs } from '../policy/connection/cursor';
import { connectionOf } from '../policy/connection/state';
import { leavesShopAlone } from '../policy/copies';
import { senderOf } from '../senders';
import { Access } from './access';
import { CounterKeeper, isCountedElsewhere } from './counter';
import type { ConnectionHost } from './host';
import { serveRequest } from './requests';
import { Round } from './round';
import { identityOf, troubleOf } from './shop';

// WooCommerce delivers when its queue next runs, so a fetch can be first without anything being wrong.
const DELIVERY_MAY_TAKE_MS = 120_000;

/** The round meets the same trouble with the shop, and says so. */
const leaveToRound = (error: unknown): undefined => void troubleOf(error, []);

export class ShopConnection {
	private readonly access: Access;
	private readonly counter: CounterKeeper;
	private knowsItsShop = false;
	private dueAt = 0;
	private state?: ConnectionState;
	/** What the webhooks were last made for. */
	private seen?: Pick<EndpointRow, 'wiringSeen' | 'refusalsInRow' | 'otherShops'> & {
		secret?: string;
	};

	constructor(private readonly host: ConnectionHost) {
		this.access = new Access(host);
		this.counter = new CounterKeeper(host, this.access);
	}

	/** Has a round if one is due, and gives the time until the next. */
	async attend(): Promise<number> {
		const { host } = this;
		const inbox = await host.open();
		let endpoint = await this.ownEndpoint(inbox);
		if (!endpoint) return Infinity;
		const everyMs =
			1000 *
			Math.max(
				host.settings.fetchSeconds,
				senderOf(endpoint.sender).connection?.minFetchSeconds ?? 0,
			);
		if (leavesShopAlone(endpoint)) this.dueAt = 0;
		if (leavesShopAlone(endpoint) && this.knowsItsShop) return Infinity;
		if (performance.now() >= this.dueAt || (await this.hasChanged(endpoint))) {
			await this.noteShop(inbox, endpoint);
			await host.lookAtWires();
			endpoint = await inbox.endpoints.endpoint(endpoint.id);
			if (leavesShopAlone(endpoint)) return Infinity;
			this.state = await new Round(host, this.access, inbox, endpoint).run();
			const { wiringSeen, refusalsInRow, otherShops } = endpoint;
			this.seen = { wiringSeen, refusalsInRow, otherShops, secret: this.access.secrets[0] };
			this.dueAt = performance.now() + restMs(this.state, everyMs);
		}
		await this.tellOfMissed(inbox, endpoint.id, Math.min(everyMs, DELIVERY_MAY_TAKE_MS));
		return Math.max(0, this.dueAt - performance.now());
	}

	/** Looks after the counter at the shop, and gives the time until it should again. */
	async attendCounter(): Promise<number> {
		if (this.counter.restMs > 0) return this.counter.restMs;
		const inbox = await this.host.open();
		let endpoint = await this.ownEndpoint(inbox);
		if (endpoint && !this.knowsItsShop) {
			await this.noteShop(inbox, endpoint);
			endpoint = await inbox.endpoints.endpoint(endpoint.id);
		}
		return endpoint && !leavesShopAlone(endpoint)
			? await this.counter.attend(inbox, endpoint)
			: Infinity;
	}

	/** Which shop the credential names, and whether someone else takes its orders. */
	private async noteShop(inbox: Inbox, endpoint: EndpointRow): Promise<void> {
		const opened = await this.access.open(endpoint).catch(leaveToRound);
		if (!opened) return;
		const { shop } = opened;
		const named = { name: shop.name, identity: identityOf(shop) };
		await inbox.connection.noteConnectedShop(endpoint.id, named, Date.now());
		const { known, hasMetOtherN8n } = connectionOf(endpoint) ?? {};
		if (!known && !hasMetOtherN8n) {
			const isTaken = await isCountedElsewhere(inbox, shop, this.host.address).catch(leaveToRound);
			if (isTaken) await inbox.connection.noteOtherN8n(endpoint.id, shop.name, Date.now());
		}
		this.knowsItsShop = true;
	}

	/** True if there may be more. */
	async serveRequest(): Promise<boolean> {
		const inbox = await this.host.open();
		const endpoint = await this.ownEndpoint(inbox);
		return endpoint !== undefined && (await serveRequest(this.host, this.access, inbox, endpoint));
	}

	/** Nothing once it has been handed over to another n8n. */
	private async ownEndpoint(inbox: Inbox): Promise<EndpointRow | undefined> {
		const { ref, isClosed } = this.host;
		const own = isClosed() ? [] : await inbox.endpoints.ownedEndpoints(ref);
		return own.find(
			({ path, credentialId }) => path === ref.path && credentialId === ref.credentialId,
		);
	}

	/** Refusals hint at a new secret. Anyone can cause one, so that alone does not have the shop asked. */
	private async hasChanged({
		wiringSeen,
		refusalsInRow,
		otherShops,
	}: EndpointRow): Promise<boolean> {
		const { seen } = this;
		if (!seen || seen.wiringSeen !== wiringSeen || seen.otherShops !== otherShops) return true;
		if (refusalsInRow === 0 || refusalsInRow === seen.refusalsInRow) return false;
		seen.refusalsInRow = refusalsInRow;
		const secret = (await this.host.credential())?.secret;
		return secret !== undefined && secret !== seen.secret;
	}

	private async tellOfMissed(inbox: Inbox, endpointId: number, graceMs: number): Promise<void> {
		const { state } = this;
		if (!state) return;
		const { upTo, count, examples } = await inbox.connection.readMissed(
			endpointId,
			state.toldUpTo,
			Date.now() - graceMs,
		);
		if (upTo === state.toldUpTo) return;
		if (count > 0 && !state.isFetchOnly) {
			await inbox.health.raiseWarning(endpointId, fetchedWarning(count, examples), Date.now());
			// Someone may have changed the secret in the shop, so the next round sets it again.
			for (const kept of Object.values(state.known?.kept ?? {})) delete kept.secretMark;
		}
		state.toldUpTo = upTo;
		await inbox.connection.writeConnection(endpointId, state);
	}
}
