// Erasing all that the inbox has of one customer.
import type { EventFilters } from '../inbox/queries/filters';
import type { Order } from '../inbox/queries/orders';
import type { Execution } from '../inbox/queue/admission';
import { repairEvent } from '../worker/repair';
import { toId, type Visit } from './visit';

export const MAX_ERASED_AT_ONCE = 500;

export interface Erasable {
	order: Order;
	/** Its events that still have their data. */
	ids: number[];
	/** The executions in n8n that may hold that data, which Erase cannot reach. */
	copies: Execution[];
}

/** The orders with an event that matches. Nothing if that is too many to check. */
export async function findErasable(
	{ inbox }: Visit,
	filters: EventFilters,
): Promise<Erasable[] | undefined> {
	const { hits, next } = await inbox.queries.searchEvents(filters, {
		limit: MAX_ERASED_AT_ONCE,
		forMs: Infinity,
	});
	if (next) return undefined;
	const erasable: Erasable[] = [];
	for (const order of await inbox.queries.readOrders(hits.map(({ event }) => event.id))) {
		const ids = order.events.filter(({ erasedAt }) => erasedAt === null).map(({ id }) => id);
		const copies: Execution[] = [];
		for (const id of ids) copies.push(...(await inbox.queue.executionsOf(id)));
		if (ids.length > 0) erasable.push({ order, ids, copies });
	}
	return erasable;
}

/**
 * Erases the ticked orders, each named by the events that the person was shown. One that is erased
 * already counts, as after a double click. `running` counts those that cannot be erased just now.
 */
export async function eraseAll(
	visit: Visit,
	filters: EventFilters,
	form: URLSearchParams,
): Promise<{ erased: number; running: number }> {
	const { inbox, credentialId, user, me } = visit;
	const counts = { erased: 0, running: 0 };
	for (const ticked of form.getAll('id').slice(0, MAX_ERASED_AT_ONCE)) {
		const events = [];
		for (const id of ticked.split(' ').map(toId)) {
			if ((await inbox.queries.findEventsByKey({ credentialId, id })).length === 0) continue;
			const repaired = await repairEvent(inbox, id, { operation: 'erase' }, { by: user, me });
			if (repaired) events.push(repaired.event);
		}
		if (events.length > 0)
			counts[events.every(({ erasedAt }) => erasedAt) ? 'erased' : 'running']++;
	}
	if (form.has('unreadable') && (filters.value ?? filters.text) !== undefined) {
		for (const { id } of await inbox.queries.findDeliveries(filters, MAX_ERASED_AT_ONCE))
			await inbox.deliveries.eraseUnreadable({ credentialId, id }, me);
	}
	await inbox.scrub();
	return counts;
}
