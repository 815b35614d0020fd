// Asks the shop for one order, by its number.
import { askToFetch } from '../connection/requests';
import type { EndpointRow } from '../model/rows';
import { isForeign } from '../policy/owner';
import { MAX_QUERY_LENGTH } from './search';
import type { Query, Visit } from './visit';

export const FETCH_RESULTS = [
	'notInShop',
	'cannotAsk',
	'draft',
	'unpaid',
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
			return { event: order.event.id, ...(order.result === 'imported' && { result: 'changed' }) };
		fetched =
			FETCH_RESULTS.find((result) => result === order?.result) ?? (trouble ? 'cannotAsk' : fetched);
	}
	return { q: number, fetched };
}
