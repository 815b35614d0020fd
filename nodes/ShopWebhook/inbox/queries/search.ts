import type { BodyRow, EventRow } from '../../model/rows';
import { first, type Database, type Transaction } from '../drivers/database';
import { join, sql } from '../drivers/sql';
import { PATH, scanOfEvents, type EventFilters, type WithPath } from './filters';
import { Matcher, type Place } from './mentions';
import { NEWEST, reading, readingSlice, scan } from './scan';

export interface Hit {
	event: WithPath<EventRow>;
	/** Where its body matched. */
	places: Place[];
}

/** The events that match, newest first. Without an `id`, it only says how far it has got. */
export async function* matchEvents(
	db: Database,
	filters: EventFilters,
	from = NEWEST,
): AsyncGenerator<{ id?: number; places: Place[]; below: number }> {
	const matcher = Matcher.of(filters);
	for await (const { ids, below } of scan(db, scanOfEvents(filters), from)) {
		const bodies = matcher && ids.length > 0 ? await readBodies(db, ids) : undefined;
		for (const id of ids) {
			// An erasure must find the person under an address that was corrected, too.
			const found = (bodies?.get(id) ?? []).map((body) => matcher?.placesIn(body) ?? []);
			const places = found.find(({ length }) => length > 0) ?? [];
			if (!matcher || places.length > 0) yield { id, places, below: id };
		}
		yield { places: [], below };
	}
}

async function readBodies(db: Database, ids: number[]): Promise<Map<number, Uint8Array[]>> {
	const select = sql`SELECT * FROM bodies WHERE event_id IN (${join(ids)})`;
	const rows = await readingSlice(db, async (tx) => await tx.query<BodyRow>(select));
	return new Map(
		rows.map(({ eventId, body, original }) => [eventId, original ? [body, original] : [body]]),
	);
}

/** What needs attention comes first. */
const OPEN = ['failed', 'pending', 'waiting', 'running'];

export const stagesOf = (status: string): string[] =>
	status === 'underWay' ? ['queued', 'waiting', 'running'] : [status];

const stageOf = ({ status }: EventRow): number =>
	OPEN.includes(status) ? OPEN.indexOf(status) : OPEN.length;

export interface Cursor {
	stage: number;
	below: number;
}

export interface Page {
	hits: Hit[];
	/** There are more matches, or events that the time did not last for. */
	next?: Cursor & { why: 'full' | 'late'; receivedAt?: number };
}

export interface Bounds {
	limit: number;
	forMs: number;
	from?: Cursor;
}

export async function searchEvents(
	db: Database,
	filters: EventFilters,
	bounds: Bounds,
): Promise<Page> {
	if (filters.status) return await searchInStages(db, filters, bounds, stagesOf(filters.status));
	if (bounds.from) return await searchInStages(db, filters, bounds, [...OPEN, 'closed']);
	if (scanOfEvents(filters).indexed) {
		// An order's events mostly fit one page, and then one question finds them all.
		const page = await searchInStages(db, filters, bounds, [undefined]);
		if (!page.next) return page;
	}
	// The last stage takes any status: an event may have moved to one that was already looked at.
	return await searchInStages(db, filters, bounds, [...OPEN, undefined]);
}

/** Those of these events that a search has given before it came to the cursor. */
export async function givenBefore(
	db: Database,
	filters: EventFilters,
	cursor: Cursor,
	ids: number[],
): Promise<Set<number>> {
	const stages = filters.status ? stagesOf(filters.status) : [...OPEN, 'closed'];
	const given = new Set<number>();
	for (const [stage, status] of stages.slice(0, cursor.stage + 1).entries())
		for await (const { id } of matchEvents(db, { ...filters, status, ids }))
			if (id !== undefined && (stage < cursor.stage || id >= cursor.below)) given.add(id);
	return given;
}

async function searchInStages(
	db: Database,
	filters: EventFilters,
	{ limit, forMs, from }: Bounds,
	statuses: Array<EventFilters['status']>,
): Promise<Page> {
	const deadline = performance.now() + forMs;
	const found = new Map<number, Place[]>();
	const page = async (next?: Page['next']): Promise<Page> =>
		await reading(db, async (tx) => await readPage(tx, found, next));

	for (const [stage, status] of statuses.entries()) {
		if (from && stage < from.stage) continue;
		const start = stage === from?.stage ? from.below : NEWEST;
		for await (const { id, places, below } of matchEvents(db, { ...filters, status }, start)) {
			if (id === undefined) {
				if (performance.now() > deadline) return await page({ why: 'late', stage, below });
			} else if (found.has(id) || found.size < limit) found.set(id, places);
			else return await page({ why: 'full', stage, below: id + 1 });
		}
	}
	return await page();
}

async function readPage(
	tx: Transaction,
	found: Map<number, Place[]>,
	next: Page['next'],
): Promise<Page> {
	const events = await tx.query<Hit['event']>(
		sql`SELECT *, ${PATH} FROM events WHERE id IN (${join([0, ...found.keys()])})`,
	);
	const byId = new Map(events.map((event) => [event.id, event]));
	const hits = [...found].flatMap(([id, places]) => {
		const event = byId.get(id);
		return event ? [{ event, places }] : [];
	});
	hits.sort((a, b) => stageOf(a.event) - stageOf(b.event));
	if (!next) return { hits };
	const reached = sql`SELECT received_at FROM events WHERE id >= ${next.below} ORDER BY id LIMIT 1`;
	return { hits, next: { ...next, ...(await first<{ receivedAt: number }>(tx, reached)) } };
}
