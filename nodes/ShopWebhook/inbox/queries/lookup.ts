import type { CallRecord } from '../../model/call';
import type { AttemptRow, DeliveryRow, EventRow, OutageRow, RepairRow } from '../../model/rows';
import { isForeign, type Process } from '../../policy/owner';
import { first, type Database, type Transaction } from '../drivers/database';
import { join, sql } from '../drivers/sql';
import { endpointsOf } from '../endpoints';
import { readBody, readOriginal } from '../queue/events';
import { readCalls } from '../journal';
import { countWaitingFor, readOutage } from '../queue/outages';
import {
	matching,
	PATH,
	scanOfDeliveries,
	type DeliveryFilters,
	type EventFilters,
	type Filters,
	type WithPath,
} from './filters';
import { Matcher } from './mentions';
import { reading, readingSlice, scan } from './scan';
import { matchEvents, type Hit } from './search';

export interface Story extends Hit {
	body?: Uint8Array;
	/** What the sender signed, if a person has corrected the body. */
	original?: Uint8Array;
	deliveries: DeliveryRow[];
	attempts: AttemptRow[];
	/** `receipt` tells the dashboard's form that made one from any other. */
	repairs: Array<RepairRow & { receipt: string | null }>;
	/** The step that is down, if the event waits for one. */
	down?: OutageRow & { waiting: number };
	/** Its changing calls. */
	calls: CallRecord[];
}

// The event that tries a step through a long outage has thousands.
const MAX_ATTEMPTS_SHOWN = 50;

export async function findEvents(
	db: Database,
	filters: EventFilters,
	limit: number,
): Promise<Story[]> {
	const stories: Story[] = [];
	for await (const { id, places } of matchEvents(db, filters)) {
		const story = id && (await reading(db, async (tx) => await readStory(tx, id)));
		if (story && stories.push({ ...story, places }) >= limit) break;
	}
	return stories;
}

async function readStory(tx: Transaction, id: number): Promise<Omit<Story, 'places'> | undefined> {
	const event = await first<Story['event']>(
		tx,
		sql`SELECT *, ${PATH} FROM events WHERE id = ${id}`,
	);
	if (!event) return undefined;
	const step = { endpointId: event.endpointId, stepId: event.stepId ?? '' };
	const outage = event.waitsFor === 'step' ? await readOutage(tx, step) : undefined;
	return {
		event,
		body: await readBody(tx, id),
		original: await readOriginal(tx, id),
		deliveries: await tx.query(sql`SELECT key, name, received_at, verdict, status, duration_ms, fix
			FROM deliveries WHERE key_hash = ${event.keyHash} AND endpoint_id = ${event.endpointId}
			AND credential_id = ${event.credentialId} ORDER BY +received_at, id`),
		attempts: await tx.query(sql`SELECT * FROM attempts WHERE event_id = ${id}
			AND attempt > ${event.attempt - MAX_ATTEMPTS_SHOWN} ORDER BY id`),
		repairs: await tx.query(sql`SELECT * FROM repairs WHERE event_id = ${id} ORDER BY id`),
		down: outage && { ...outage, waiting: await countWaitingFor(tx, step) },
		calls: await readCalls(tx, id),
	};
}

export async function findDeliveries(
	db: Database,
	filters: DeliveryFilters,
	limit: number,
): Promise<Array<WithPath<DeliveryRow>>> {
	const matcher = Matcher.of(filters);
	const deliveries: Array<WithPath<DeliveryRow>> = [];
	for await (const { ids } of scan(db, scanOfDeliveries(filters))) {
		if (ids.length === 0) continue;
		const read = sql`SELECT *, ${PATH} FROM deliveries WHERE id IN (${join(ids)}) ORDER BY id DESC`;
		for (const row of await readingSlice(
			db,
			async (tx) => await tx.query<WithPath<DeliveryRow>>(read),
		)) {
			if (matcher && !(row.body && matcher.isInUnreadable(row.body))) continue;
			if (deliveries.push(row) >= limit) return deliveries;
		}
	}
	return deliveries;
}

/** Several endpoints of one credential may each have an event with the same key. */
export async function findEventsByKey(
	tx: Transaction,
	filters: Filters,
): Promise<Array<WithPath<EventRow>>> {
	return await tx.query<WithPath<EventRow>>(
		sql`SELECT *, ${PATH} FROM events WHERE ${matching(filters)}`,
	);
}

/** Forgets bodies that were kept because they could not be read. False if there were none. */
export async function eraseUnreadable(
	tx: Transaction,
	filters: Filters,
	me?: Process,
): Promise<boolean> {
	const own = (await endpointsOf(tx, filters.credentialId)).filter((one) => !isForeign(one, me));
	const erased = await tx.query(sql`UPDATE deliveries SET body = NULL
		WHERE ${matching(filters)} AND length(body) >= 0
		AND +endpoint_id IN (${join([0, ...own.map(({ id }) => id)])}) RETURNING id`);
	return erased.length > 0;
}
