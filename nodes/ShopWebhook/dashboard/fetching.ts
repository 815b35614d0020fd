// Asks the shop for one order, by its number.
import { askToFetch } from '../connection/requests';
import type { EndpointRow, EventRow } from '../model/rows';
import { connectionOf } from '../policy/connection/state';
import { isForeign } from '../policy/owner';
import { senderOf } from '../senders';
import { MAX_QUERY_LENGTH } from './search';
import type { Query, Visit } from './visit';

export const FETCH_RESULTS = [
	'notInShop',
	'cannotAsk',
	'draft',
	'unpaid',
	'cancelled',
	'test',
	'known',
] as const;

export const connectedEndpoints = ({ endpoints, me }: Visit): EndpointRow[] =>
	endpoints.filter(
		(endpoint) => endpoint.connects && endpoint.intake !== null && !isForeign(endpoint, me),
	);

/** Gives the page to go to: the order's own, or the search with what the shop has said. */
export async function fetchOrder(visit: Visit, given: string): Promise<Query> {
	const number = given.trim().slice(0, MAX_QUERY_LENGTH);
	let fetched: (typeof FETCH_RESULTS)[number] = 'notInShop';
	for (const endpoint of number ? connectedEndpoints(visit) : []) {
		const {
			found: [order],
			trouble,
		} = await askToFetch(visit.inbox, endpoint, { number });
		if (order?.event)
			return {
				event: order.event.id,
				...(['imported', 'updated'].includes(order.result) && { result: 'changed' }),
			};
		fetched =
			FETCH_RESULTS.find((result) => result === order?.result) ?? (trouble ? 'cannotAsk' : fetched);
	}
	return { q: number, fetched };
}

export type Refreshed = 'updated' | 'upToDate' | 'notInShop' | 'cannotAsk';

/** Has what has happened to the event's order since run. */
export async function refreshOrder(visit: Visit, event: EventRow): Promise<Refreshed> {
	const endpoint = connectedEndpoints(visit).find(({ id }) => id === event.endpointId);
	const { number, createdAt } = await visit.inbox.orders.ledger(event);
	if (!endpoint || number === null) return 'cannotAsk';
	// Stripe lists events by their time alone. Those from before the connection may be booked already.
	const since = Math.max(
		createdAt ?? event.receivedAt,
		connectionOf(endpoint)?.known?.cursor.since ?? Date.now(),
	);
	const listsEvents = senderOf(endpoint.sender).connection?.fetches === 'events';
	const wish = listsEvents ? { since, dryRun: false } : { number, onlyChanges: true };
	const { found, trouble } = await askToFetch(visit.inbox, endpoint, wish);
	if (trouble) return 'cannotAsk';
	if (found.some(({ result }) => result === 'updated' || result === 'imported')) return 'updated';
	return found.length > 0 || listsEvents ? 'upToDate' : 'notInShop';
}
