import * as endpoints from '../endpoints';
import * as lookup from '../queries/lookup';
import type { Transactions } from '../transactions';
import type { Backlog } from './backlog';
import { keepUnreadable, recordRejections } from './log';
import { placeParked } from './parked';
import { store, type Delivered } from './store';

/** Storing what senders deliver. */
export const deliveriesPart = ({ writing }: Transactions, backlog: Backlog) => ({
	placeParked: writing(
		async (tx, endpointId: number, arrivalOf: Parameters<typeof placeParked>[2]) =>
			await placeParked(tx, endpointId, arrivalOf, backlog),
	),
	store: writing(
		async (tx, ref: endpoints.EndpointRef, delivered: Delivered, maxPending: number) =>
			await store(tx, ref, delivered, { backlog, maxPending }),
		{ urgent: true },
	),
	keepUnreadable: writing(keepUnreadable, { urgent: true }),
	recordRejections: writing(recordRejections),
	eraseUnreadable: writing(lookup.eraseUnreadable),
});
