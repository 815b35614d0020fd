import { readBody } from '../queue/events';
import type { Transactions } from '../transactions';
import type { DeliveryFilters, EventFilters } from './filters';
import { findKnownOrder, noteCopyOnce } from './knownOrder';
import * as lookup from './lookup';
import { allOrders, readOrders } from './orders';
import { searchEvents, type Bounds } from './search';

/** Finding events and orders. */
export const queriesPart = ({ db, reading, writing }: Transactions) => ({
	findEvents: async (filters: EventFilters, limit: number) =>
		await lookup.findEvents(db, filters, limit),
	findEventsByKey: reading(lookup.findEventsByKey),
	searchEvents: async (filters: EventFilters, bounds: Bounds) =>
		await searchEvents(db, filters, bounds),
	findDeliveries: async (filters: DeliveryFilters, limit: number) =>
		await lookup.findDeliveries(db, filters, limit),
	findKnownOrder: reading(findKnownOrder),
	noteCopyOnce: writing(noteCopyOnce),
	readOrders: reading(readOrders),
	allOrders: (filters: EventFilters) => allOrders(db, filters),
	body: reading(readBody),
});
