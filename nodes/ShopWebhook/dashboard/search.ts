import { DateTime } from 'luxon';

import type { EventFilters } from '../inbox/queries/filters';
import type { OrderHit } from '../inbox/queries/pages';
import type { Cursor, Page } from '../inbox/queries/search';
import { stateOfOrder, STATES } from './state';
import { toId, type Visit } from './visit';

export const STATUS_FILTERS = [
	'failed',
	'stuck',
	'underWay',
	'pending',
	'running',
	'waiting',
	'done',
	'ignored',
] as const;
const FIELDS = ['q', 'match', 'status', 'name', 'endpoint', 'from', 'to', 'only'] as const;
const BOUNDS = { limit: 50, forMs: 2000 };
export const MAX_QUERY_LENGTH = 500;

/** `match` is empty (number or key first, then as `erpId`, then as `whole`), `erpId`, `whole` or `loose`. */
export type Search = Record<(typeof FIELDS)[number], string>;

export const readSearch = (query: URLSearchParams): Search =>
	Object.fromEntries(FIELDS.map((name) => [name, query.get(name)?.trim() ?? ''])) as Search;

/** What comes along when something is copied from an alert, a mail or one of our pages. */
const WRAPPINGS = [
	/^["'“„‘«»](.+)["'”“’«»]$/,
	/^[^<>]*<([^<>\s]+@[^<>\s]+)>[,;.]?$/,
	/^mailto:(\S+)$/i,
	/^(?:order|bestellung|auftrag|bestellnummer)(?:\s+(?:number|no\.?|nr\.?))?:?\s+(?=.*\d)(.+?)[,;.:]?$/i,
];

export const soughtIn = (typed: string): string =>
	typed.length > MAX_QUERY_LENGTH
		? typed
		: WRAPPINGS.reduce((text, wrapping) => wrapping.exec(text)?.[1].trim() || text, typed);

/** Nothing if a field makes no sense: leaving it out would match more than was asked for. */
export async function toFilters(visit: Visit, search: Search): Promise<EventFilters | undefined> {
	const { match, status, name, endpoint } = search;
	const q = soughtIn(search.q);
	const [from, to] = [search.from, search.to].map((day) =>
		day ? DateTime.fromFormat(day, 'yyyy-MM-dd', { zone: visit.now.zone }) : undefined,
	);
	const knownStatus = ['', ...STATUS_FILTERS].includes(status);
	if (
		!knownStatus ||
		from?.isValid === false ||
		to?.isValid === false ||
		q.length > MAX_QUERY_LENGTH
	)
		return undefined;
	const { credentialId, inbox } = visit;
	const filters = {
		credentialId,
		status: status || undefined,
		name: name || undefined,
		endpoint: endpoint || undefined,
		opensOrder: search.only === 'orders' || undefined,
		fetched: search.only === 'fetched' || undefined,
		receivedAfter: from?.toMillis(),
		receivedBefore: to?.plus({ days: 1 }).toMillis(),
	};
	if (!q) return filters;
	if (match === 'loose') return { ...filters, text: q };
	if (match === 'erpId') return { ...filters, erpId: q };
	for (const sought of match ? [] : [{ reference: q }, { erpId: q }]) {
		const { hits } = await inbox.queries.searchEvents({ credentialId, ...sought }, BOUNDS);
		if (hits.length > 0) return { ...filters, ...sought };
	}
	return { ...filters, value: q };
}

export const writeCursor = ({ stage, below }: Cursor): string => `${stage}-${below}`;

function readCursor(text: string | null): Cursor | undefined {
	const [stage, below] = (text ?? '').split('-').map(toId);
	return below ? { stage, below } : undefined;
}

const rank = ({ order }: OrderHit): number => STATES.indexOf(stateOfOrder(order));

export async function findOrders(
	{ inbox, query }: Visit,
	filters: EventFilters,
): Promise<Pick<Page, 'next'> & { found: OrderHit[] }> {
	const from = readCursor(query.get('after'));
	const { found, next } = await inbox.books.searchOrders(filters, { ...BOUNDS, from });
	return { found: found.sort((a, b) => rank(a) - rank(b)), next };
}
