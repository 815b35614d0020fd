// A search, page by page, in which each order comes up once.
import type { Database } from '../drivers/database';
import type { EventFilters } from './filters';
import { readOrders, type Order } from './orders';
import { reading } from './scan';
import { givenBefore, searchEvents, type Bounds, type Hit, type Page } from './search';

export interface OrderHit {
	order: Order;
	/** Those of its events that have matched on this page. */
	hits: Hit[];
}

/** Reads on until it has `limit` orders, so a page can have some more than that. */
export async function searchOrders(
	db: Database,
	filters: EventFilters,
	{ limit, forMs, from }: Bounds,
): Promise<Pick<Page, 'next'> & { found: OrderHit[] }> {
	const deadline = performance.now() + forMs;
	const found: OrderHit[] = [];
	for (let cursor = from; ; ) {
		const bounds = { limit, forMs: deadline - performance.now(), from: cursor };
		const { hits, next } = await searchEvents(db, filters, bounds);
		const ids = hits.map(({ event }) => event.id);
		const orders = await reading(db, async (tx) => await readOrders(tx, ids));
		const others = orders.flatMap(({ events }) => (events.length > 1 ? events : []));
		const given =
			cursor &&
			(await givenBefore(
				db,
				filters,
				cursor,
				others.map(({ id }) => id),
			));
		for (const order of orders) {
			const own = new Set(order.events.map(({ id }) => id));
			if (![...own].some((id) => given?.has(id)))
				found.push({ order, hits: hits.filter(({ event }) => own.has(event.id)) });
		}
		if (next?.why !== 'full' || found.length >= limit || performance.now() > deadline)
			return { found, next };
		cursor = next;
	}
}
