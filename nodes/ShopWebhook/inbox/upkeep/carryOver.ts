import type { DeliveryRow, EventRow } from '../../model/rows';
import { first, type Database, type Transaction } from '../drivers/database';
import { join, sql, values, type Value } from '../drivers/sql';
import {
	ensureEndpoint,
	findEndpoint,
	lockEndpoint,
	ownedEndpoints,
	type EndpointRef,
} from '../endpoints';
import { deleteEvents, oneStep } from '../queue/events';
import { addTallies, talliesOf } from '../queue/tallies';

const HISTORY = ['bodies', 'attempts', 'steps', 'calls', 'repairs'] as const;

interface Parcel {
	event: EventRow;
	history: Array<{ table: (typeof HISTORY)[number]; row: Record<string, Value> }>;
}

const STEP = 50;

/**
 * Moves a little of a trigger's data from one inbox to another: copied and committed first,
 * deleted second, so a crash in between only repeats the step. 'waiting' means that only
 * attempts in flight are left, which still report to the old inbox.
 */
export async function carryOverStep(
	from: Database,
	to: Database,
	ref: EndpointRef,
	now: number,
): Promise<'finished' | 'more' | 'waiting'> {
	const sourceIds = await from.transaction(async (tx) => {
		const there = { ...ref, owner: undefined };
		const found = await findEndpoint(tx, there);
		const ids = [...(found ? [found] : []), ...(await ownedEndpoints(tx, there))].map(
			({ id }) => id,
		);
		// No execution that is still queued may be admitted by the old inbox.
		if (found)
			await tx.query(
				sql`UPDATE shop_endpoints SET paused = 1 WHERE id IN (${join(ids)}) AND paused = 0`,
			);
		return ids;
	});
	if (sourceIds.length === 0) return 'finished';
	const here = sql`endpoint_id IN (${join(sourceIds)})`;

	const move = async <Row>(
		read: (tx: Transaction) => Promise<Row[]>,
		write: (tx: Transaction, row: Row, endpointId: number) => Promise<unknown>,
		remove: (tx: Transaction, row: Row) => Promise<unknown>,
	): Promise<boolean> => {
		const rows = await from.transaction(read);
		if (rows.length === 0) return false;
		await to.transaction(async (tx) => {
			const { id } = await lockEndpoint(tx, (await ensureEndpoint(tx, ref)).id);
			for (const row of rows) await write(tx, row, id);
		});
		await from.transaction(async (tx) => {
			for (const row of rows) await remove(tx, row);
		});
		return true;
	};

	const moved =
		(await move(
			async (tx) =>
				await tx.query<{ fingerprint: string }>(
					sql`SELECT * FROM fingerprints WHERE ${here} LIMIT ${STEP}`,
				),
			async (tx, row, endpointId) =>
				await tx.query(
					sql`INSERT INTO fingerprints ${values({ ...row, endpointId })} ON CONFLICT DO NOTHING`,
				),
			async (tx, row) =>
				await tx.query(
					sql`DELETE FROM fingerprints WHERE ${here} AND fingerprint = ${row.fingerprint}`,
				),
		)) ||
		(await move(
			async (tx) => {
				const events = await tx.query<EventRow>(sql`SELECT * FROM events WHERE +${here}
					AND (coalesce(lease_phase, 'offered') = 'offered' OR lease_until < ${now})
					ORDER BY id LIMIT ${STEP}`);
				return await Promise.all(oneStep(events).map(async (event) => await pack(tx, event)));
			},
			unpack,
			async (tx, { event }) => await deleteEvents(tx, [event.id]),
		));
	if (moved) return 'more';

	const inFlight = sql`SELECT id FROM events WHERE ${here} LIMIT 1`;
	if (await from.transaction(async (tx) => await first(tx, inFlight))) return 'waiting';

	const movedDeliveries = await move(
		async (tx) => {
			const sizes = await tx.query<{ id: number; bodySize: number | null }>(
				sql`SELECT id, length(body) AS body_size FROM deliveries WHERE +${here} ORDER BY id LIMIT ${STEP}`,
			);
			const ids = join([0, ...oneStep(sizes).map(({ id }) => id)]);
			return await tx.query<DeliveryRow>(
				sql`SELECT * FROM deliveries WHERE id IN (${ids}) ORDER BY id`,
			);
		},
		async (tx, row, endpointId) => {
			const eventId = row.eventId && (await findByKey(tx, endpointId, row.keyHash))?.id;
			await insertCopy(tx, 'deliveries', { ...row, endpointId, eventId });
		},
		async (tx, row) => await tx.query(sql`DELETE FROM deliveries WHERE id = ${row.id}`),
	);
	return movedDeliveries ? 'more' : 'finished';
}

async function pack(tx: Transaction, event: EventRow): Promise<Parcel> {
	const history: Parcel['history'] = [];
	for (const table of HISTORY) {
		const select = sql`SELECT * FROM ${TABLES[table]} WHERE event_id = ${event.id} ORDER BY 1`;
		for (const row of await tx.query<Record<string, Value>>(select)) history.push({ table, row });
	}
	return { event, history };
}

async function unpack(tx: Transaction, parcel: Parcel, endpointId: number): Promise<void> {
	// A duplicate may have reached the new inbox before its key did. It has not run yet.
	const early = await findByKey(tx, endpointId, parcel.event.keyHash);
	if (early && (early.attempt > 0 || early.status === 'running')) return;
	if (early) await deleteEvents(tx, [early.id]);

	// A step that is down is found out anew, so nobody waits for it here.
	const due = parcel.event.waitsFor === 'step' && { waitsFor: null, dueAt: 0 };
	const eventId = await insertCopy(tx, 'events', { ...parcel.event, ...due, endpointId });
	for (const { table, row } of parcel.history) await insertCopy(tx, table, { ...row, eventId });
	await addTallies(tx, endpointId, talliesOf(parcel.event));
}

async function findByKey(
	tx: Transaction,
	endpointId: number,
	keyHash: string,
): Promise<EventRow | undefined> {
	return await first<EventRow>(
		tx,
		sql`SELECT * FROM events WHERE key_hash = ${keyHash} AND endpoint_id = ${endpointId}`,
	);
}

const TABLES = {
	events: sql`events`,
	bodies: sql`bodies`,
	attempts: sql`attempts`,
	steps: sql`steps`,
	calls: sql`calls`,
	deliveries: sql`deliveries`,
	repairs: sql`repairs`,
};

async function insertCopy(
	tx: Transaction,
	table: keyof typeof TABLES,
	row: Record<string, Value>,
): Promise<number> {
	const copy = { ...row };
	delete copy.id;
	const insert = sql`INSERT INTO ${TABLES[table]} ${values(copy)} RETURNING ${'id' in row ? sql`id` : sql`event_id AS id`}`;
	return (await tx.query<{ id: number }>(insert))[0].id;
}
