// Stores orders and events that were not delivered, or says what that would do.
import { setImmediate as nextTurn } from 'node:timers/promises';

import type { Inbox } from '../inbox';
import type { Arrival } from '../inbox/deliveries/arrivals';
import type { Imported } from '../inbox/orders/imports';
import type { Found } from '../model/connection';
import type { ImportTarget } from './imported';

/** So many share one commit in the built-in inbox, and deliveries get in between. */
export const AT_ONCE = 20;

/** Or why nothing can be taken. */
type Taken = Found | 'overloaded' | 'secondShop' | 'heldAsCopy';

export class Importer {
	/** The keys that a dry run would have stored by now. */
	private readonly tried = new Set<string>();

	constructor(
		private readonly inbox: Inbox,
		readonly target: ImportTarget,
	) {}

	async order(arrival: Arrival, dryRun: boolean): Promise<Taken> {
		// Nothing would tell it from its own delivery, since a test opens no order.
		if (arrival.test) return this.toFound(arrival, { result: 'test' });
		return await this.store(arrival, dryRun, 'importOrder');
	}

	async orders(arrivals: Arrival[], dryRun: boolean): Promise<Taken[]> {
		const taken: Taken[] = [];
		for (let at = 0; at < arrivals.length; at += AT_ONCE) {
			const some = arrivals.slice(at, at + AT_ONCE);
			taken.push(...(await Promise.all(some.map(async (one) => await this.order(one, dryRun)))));
			await nextTurn();
		}
		return taken;
	}

	/** One after the other, since they may be of one order. */
	async events(arrivals: Arrival[], dryRun: boolean): Promise<Taken[]> {
		const taken: Taken[] = [];
		for (const arrival of arrivals) taken.push(await this.store(arrival, dryRun, 'importEvent'));
		return taken;
	}

	private async store(
		arrival: Arrival,
		dryRun: boolean,
		how: 'importOrder' | 'importEvent',
	): Promise<Taken> {
		const { endpoint, settings } = this.target;
		const { result, event } = await (dryRun
			? this.inbox.orders.tryImport(endpoint, arrival)
			: this.inbox.orders[how](endpoint, arrival, settings.maxPending));
		if (result === 'overloaded' || result === 'secondShop' || result === 'heldAsCopy')
			return result;
		if (dryRun && result === 'updated')
			return this.toFound(arrival, { result: 'wouldUpdate', event });
		if (!dryRun || result !== 'imported') return this.toFound(arrival, { result, event });
		const isRepeated = this.tried.has(arrival.key);
		this.tried.add(arrival.key);
		return this.toFound(arrival, { result: isRepeated ? 'known' : 'wouldImport' });
	}

	private toFound(
		{ name, orderNumber, order }: Arrival,
		outcome: Pick<Found, 'result'> & Pick<Imported, 'event'>,
	): Found {
		return { ...outcome, name, orderNumber, createdAt: order.createdAt };
	}
}
