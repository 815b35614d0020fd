// A copy of n8n, or a snapshot that is put back, has the same inbox, and looks the same from inside.
// So the trigger counts at the shop. Whoever finds more there than it has counted is behind.
import { randomBytes } from 'node:crypto';

import { digest } from '../basics/text';
import type { Inbox } from '../inbox';
import type { Activity } from '../inbox/endpoints/copies';
import { counterLostWarning, noCounterWarning } from '../messages/copies';
import type { Counter } from '../model/copies';
import type { EndpointRow } from '../model/rows';
import { connectionOf, isPassing } from '../policy/connection/state';
import { COUNTER_GRACE_MS, counterOf, counterText, highestOf, isAhead } from '../policy/copies';
import { BY_RESTORE, isPausedByRestore } from '../policy/orders/placement';
import type { ShopCounter } from '../senders/api';
import type { Access } from './access';
import type { ConnectionHost } from './host';
import { troubleOf, type Shop } from './shop';

/** Only the first raise after a copy was made matters, so a busy shop need not be written to for each order. */
const REST_MS = 5000;
const LONGEST_REST_MS = 60_000;

/** The label of each of its counters begins with this. An inbox that merely has the same address is no copy. */
const labelOf = async (inbox: Inbox): Promise<string> =>
	digest(await inbox.upkeep.id())
		.replace(/\W|_/g, '')
		.slice(0, 6);

/** A workflow that is imported into a new n8n brings no inbox along, so only the shop shows the old one. */
export async function isCountedElsewhere(
	inbox: Inbox,
	shop: Shop,
	address: string,
): Promise<boolean> {
	const [labels, own] = [await shop.api.countersElsewhere(address), await labelOf(inbox)];
	return labels.length > 0 && !labels.some((label) => label.startsWith(own));
}

// WooCommerce saves a webhook after each delivery, which can put its old name back. So a write is read again.
const isUnsettled = ({ trouble, number, isWritten }: Counter): boolean =>
	trouble ? isPassing(trouble) : number > 0 && !isWritten;

export class CounterKeeper {
	private readonly startedAt = Date.now();
	private hasCompared = false;
	private failures = 0;
	private restsUntil = 0;

	constructor(
		private readonly host: ConnectionHost,
		private readonly access: Access,
	) {}

	/** It is woken for each event, and must then cost nothing. */
	get restMs(): number {
		return Math.max(0, this.restsUntil - performance.now());
	}

	/** Compares and raises it if that is due. Gives the time until it may be due without any new event. */
	async attend(inbox: Inbox, endpoint: EndpointRow): Promise<number> {
		const now = Date.now();
		const own = this.ownOf(endpoint, now);
		const activity = await inbox.connection.readActivity(endpoint.id, own, now);
		const { lastAt, fetchedAt, nextFetchedAt } = activity;
		const hasTaken = lastAt > own.raisedFor && !isPausedByRestore(endpoint);
		if (this.hasCompared && fetchedAt === null && !hasTaken && !isUnsettled(own))
			return nextFetchedAt === null ? Infinity : nextFetchedAt + COUNTER_GRACE_MS - now;

		const after = await this.compare(inbox, endpoint, own, activity);
		const hasFailed = after.trouble ?? (after.number === own.number && isUnsettled(after));
		this.hasCompared = true;
		this.failures = hasFailed && fetchedAt === null ? this.failures + 1 : 0;
		this.restsUntil = performance.now() + Math.min(REST_MS * 2 ** this.failures, LONGEST_REST_MS);
		return this.restMs;
	}

	private ownOf(endpoint: EndpointRow, now: number): Counter {
		const blank = { shop: '', number: 0, token: '', isWritten: false, comparedAt: 0 };
		const own = counterOf(endpoint) ?? { ...blank, raisedFor: this.startedAt };
		// The clock has been set back.
		return own.comparedAt > now ? { ...own, raisedFor: 0, comparedAt: 0 } : own;
	}

	private async compare(
		inbox: Inbox,
		endpoint: EndpointRow,
		before: Counter,
		activity: Activity,
	): Promise<Counter> {
		const { id } = endpoint;
		const comparedAt = Date.now();
		let own: Counter = { ...before, trouble: undefined };
		const save = async (change: Partial<Counter>): Promise<void> =>
			await inbox.connection.writeCounter(id, (own = { ...own, ...change }));
		try {
			const { shop } = await this.access.open(endpoint);
			if (own.shop !== shop.name) own = { ...own, shop: shop.name, isWritten: false };
			const label = `${await labelOf(inbox)}${id}`;
			const mayCreate = connectionOf(endpoint)?.askedAt !== undefined;
			const atShop = await shop.api.openCounter(label, { address: this.host.address, mayCreate });
			const found = highestOf(atShop.found);
			const lastAt = Math.max(activity.lastAt, activity.fetchedAt ?? 0);
			const mayRaise = lastAt > own.raisedFor && !isPausedByRestore(endpoint);

			if (found && isAhead(found, own)) {
				own = { ...own, ...found, isWritten: true, raisedFor: comparedAt, comparedAt };
				if (endpoint.paused && endpoint.pausedBy === BY_RESTORE) await save({});
				else await inbox.connection.fallBehind(id, own, Date.now());
				// It has run orders that the other does not know of, so that one is behind too.
				if (mayRaise && activity.lastAt > this.startedAt) await raise(atShop, own, save);
				return own;
			}
			const isLost = own.isWritten && found?.number !== own.number;
			if (isLost) await inbox.health.raiseWarning(id, counterLostWarning, Date.now());
			// What has waited for the counter goes only after the raise, or both copies could let it go.
			if (mayRaise)
				await raise(atShop, own, async (change) => await save({ ...change, raisedFor: lastAt }));
			else if (own.number > (found?.number ?? 0)) await atShop.write(counterText(own));
			await save({ comparedAt, isWritten: own.number === found?.number });
		} catch (error) {
			const trouble = troubleOf(error, this.access.secrets);
			const isLasting = !isPassing(trouble);
			await save({ trouble, ...(isLasting && { comparedAt }) });
			if (isLasting && own.number > 0)
				await inbox.health.raiseWarning(id, noCounterWarning(trouble), Date.now());
		}
		return own;
	}
}

/** It is recorded first, or a crash in between would leave the shop ahead of its own trigger. */
async function raise(
	atShop: ShopCounter,
	own: Counter,
	save: (change: Partial<Counter>) => Promise<void>,
): Promise<void> {
	const raised = { ...own, number: own.number + 1, token: randomBytes(3).toString('hex') };
	await save({ number: raised.number, token: raised.token, isWritten: false });
	await atShop.write(counterText(raised));
}
