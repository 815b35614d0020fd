import { first, type Database, type Transaction } from './drivers/database';
import { oneStep } from './events';
import { mentions, unreadableMentions } from './mentions';
import { countWaitingFor, readOutage } from './outages';
import type { AttemptRow, DeliveryRow, EventRow, OutageRow } from './rows';
import { hash, join, sql, type Sql } from './drivers/sql';

export interface Filters {
	/** Nothing is visible but through the credential that received it. */
	credentialId: string;
	idempotencyKey?: string;
	name?: string;
	endpoint?: string;
	receivedAfter?: number;
	receivedBefore?: number;
	text?: string;
}

export interface EventFilters extends Filters {
	status?: string;
	orderValue?: string;
}

export interface DeliveryFilters extends Filters {
	outcome?: string;
}

export type WithPath<Row> = Row & { path: string };

export interface Story {
	event: WithPath<EventRow>;
	body?: Uint8Array;
	deliveries: DeliveryRow[];
	attempts: AttemptRow[];
	/** The step that is down, if the event waits for one. */
	down?: OutageRow & { waiting: number };
}

const SLICE = 250;
// The event that tries a step through a long outage has thousands.
const MAX_ATTEMPTS_SHOWN = 50;

const when = <T>(value: T | undefined, condition: (value: T) => Sql): Sql =>
	value === undefined ? sql`` : sql`AND ${condition(value)}`;

// The unary plus keeps both planners on the key or id, away from the endpoint's indexes.
const common = (filters: Filters): Sql => sql`credential_id = ${filters.credentialId}
	${when(filters.idempotencyKey, (key) => sql`key_hash = ${hash(key)}`)}
	${when(filters.name, (name) => sql`name = ${name}`)}
	${when(filters.endpoint, (path) => sql`+endpoint_id IN (SELECT id FROM shop_endpoints WHERE path = ${path})`)}
	${when(filters.receivedAfter, (time) => sql`received_at >= ${time}`)}
	${when(filters.receivedBefore, (time) => sql`received_at < ${time}`)}`;

const PATH = sql`(SELECT path FROM shop_endpoints WHERE shop_endpoints.id = endpoint_id) AS path`;

interface Found {
	id: number;
	bodySize: number | null;
}

/** Matching ids, newest first. Each slice is its own transaction, so deliveries get in between. */
async function* scan(
	db: Database,
	table: Sql,
	select: Sql,
	indexed: boolean,
): AsyncGenerator<number[]> {
	const read = async (range: Sql): Promise<Found[]> =>
		await db.transaction(
			async (tx) => await tx.query<Found>(sql`${select} ${range} ORDER BY +id DESC`),
		);
	function* inSteps(rows: Found[]): Generator<number[]> {
		for (let at = 0; at < rows.length; ) {
			const step = oneStep(rows.slice(at, at + SLICE));
			at += step.length;
			yield step.map(({ id }) => id);
		}
	}
	if (indexed) return yield* inSteps(await read(sql``));

	for (let below = Number.MAX_SAFE_INTEGER; ; ) {
		const next = sql`SELECT id FROM ${table} WHERE id < ${below} ORDER BY id DESC LIMIT 1`;
		const top = await db.transaction(async (tx) => await first<Found>(tx, next));
		if (!top) return;
		below = top.id - 8 * SLICE;
		yield* inSteps(await read(sql`AND id BETWEEN ${below} AND ${top.id}`));
	}
}

export async function findEvents(
	db: Database,
	filters: EventFilters,
	limit: number,
): Promise<Story[]> {
	const select = sql`SELECT id, body_size FROM events WHERE ${common(filters)}
		${when(filters.status, (status) => sql`status = ${status}`)}
		${when(filters.orderValue, (value) => sql`order_hash = ${hash(value)}`)}`;
	const indexed = (filters.idempotencyKey ?? filters.orderValue) !== undefined;
	const { text } = filters;
	const stories: Story[] = [];
	for await (const ids of scan(db, sql`events`, select, indexed)) {
		const bodies = await readBodies(db, ids);
		for (const id of ids) {
			const body = bodies.get(id);
			if (text !== undefined && !(body && mentions(body, text))) continue;
			const story = await db.transaction(async (tx) => await readStory(tx, id));
			if (story && stories.push({ ...story, body }) >= limit) return stories;
		}
	}
	return stories;
}

async function readBodies(db: Database, ids: number[]): Promise<Map<number, Uint8Array>> {
	const select = sql`SELECT * FROM bodies WHERE event_id IN (${join(ids)})`;
	const rows = await db.transaction(
		async (tx) => await tx.query<{ eventId: number; body: Uint8Array }>(select),
	);
	return new Map(rows.map(({ eventId, body }) => [eventId, body]));
}

async function readStory(tx: Transaction, id: number): Promise<Story | undefined> {
	const event = await first<Story['event']>(
		tx,
		sql`SELECT *, ${PATH} FROM events WHERE id = ${id}`,
	);
	if (!event) return undefined;
	const deliveries = await tx.query<DeliveryRow>(sql`SELECT key, name, received_at, verdict, status,
			duration_ms, fix
		FROM deliveries WHERE key_hash = ${event.keyHash} AND endpoint_id = ${event.endpointId}
			AND credential_id = ${event.credentialId} ORDER BY +received_at, id`);
	const attempts = await tx.query<AttemptRow>(
		sql`SELECT * FROM attempts WHERE event_id = ${id} AND attempt > ${event.attempt - MAX_ATTEMPTS_SHOWN}
			ORDER BY id`,
	);
	const step = { endpointId: event.endpointId, stepId: event.stepId ?? '' };
	const outage = event.waitsFor === 'step' ? await readOutage(tx, step) : undefined;
	const down = outage && { ...outage, waiting: await countWaitingFor(tx, step) };
	return { event, deliveries, attempts, down };
}

export async function findDeliveries(
	db: Database,
	filters: DeliveryFilters,
	limit: number,
): Promise<Array<WithPath<DeliveryRow>>> {
	const select = sql`SELECT id, length(body) AS body_size FROM deliveries WHERE ${common(filters)}
		${when(filters.outcome, (outcome) => (outcome === 'refused' ? sql`status <> 200` : sql`status = 200`))}
		${when(filters.text, () => sql`body IS NOT NULL`)}`;
	const { text } = filters;
	const deliveries: Array<WithPath<DeliveryRow>> = [];
	const indexed = (filters.idempotencyKey ?? text) !== undefined;
	for await (const ids of scan(db, sql`deliveries`, select, indexed)) {
		const read = sql`SELECT *, ${PATH} FROM deliveries WHERE id IN (${join(ids)}) ORDER BY id DESC`;
		for (const row of await db.transaction(
			async (tx) => await tx.query<WithPath<DeliveryRow>>(read),
		)) {
			if (text !== undefined && !(row.body && unreadableMentions(row.body, text))) continue;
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
		sql`SELECT *, ${PATH} FROM events WHERE ${common(filters)}`,
	);
}

/** Forgets bodies that were kept because they could not be read. False if there were none. */
export async function eraseUnreadable(tx: Transaction, filters: Filters): Promise<boolean> {
	const erased = await tx.query(sql`UPDATE deliveries SET body = NULL
		WHERE ${common(filters)} AND length(body) >= 0 RETURNING id`);
	return erased.length > 0;
}
