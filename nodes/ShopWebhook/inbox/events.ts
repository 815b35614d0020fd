import { first, type Transaction } from './database';
import { lockEndpoint } from './endpoints';
import type { EventRow } from './rows';
import { assign, join, sql } from './sql';

export type EventChange = Partial<Omit<EventRow, 'id'>>;

export async function updateEvent(tx: Transaction, id: number, change: EventChange): Promise<void> {
	await tx.query(sql`UPDATE events SET ${assign(change)} WHERE id = ${id}`);
}

export async function readEvent(tx: Transaction, id: number): Promise<EventRow | undefined> {
	return await first<EventRow>(tx, sql`SELECT * FROM events WHERE id = ${id}`);
}

/** Locks the endpoint and then the event: always in this order, so that nobody deadlocks. */
export async function lockEvent(tx: Transaction, id: number): Promise<EventRow | undefined> {
	const event = await readEvent(tx, id);
	if (!event) return undefined;
	await lockEndpoint(tx, event.endpointId);
	return await first<EventRow>(tx, sql`SELECT * FROM events WHERE id = ${id} ${tx.forUpdate}`);
}

export async function readBody(tx: Transaction, eventId: number): Promise<Uint8Array | undefined> {
	const row = await first<{ body: Uint8Array }>(
		tx,
		sql`SELECT body FROM bodies WHERE event_id = ${eventId}`,
	);
	return row?.body;
}

/** Removes the bodies, and the error texts, which may quote them. */
export async function dropBodies(tx: Transaction, eventIds: number[]): Promise<void> {
	if (eventIds.length === 0) return;
	const ids = join(eventIds);
	await tx.query(sql`DELETE FROM bodies WHERE event_id IN (${ids})`);
	await tx.query(sql`UPDATE attempts SET error = NULL WHERE event_id IN (${ids})`);
	await tx.query(sql`UPDATE events SET body_size = NULL WHERE id IN (${ids})`);
}

export async function deleteEvents(tx: Transaction, eventIds: number[]): Promise<void> {
	if (eventIds.length === 0) return;
	const ids = join(eventIds);
	await tx.query(sql`DELETE FROM bodies WHERE event_id IN (${ids})`);
	await tx.query(sql`DELETE FROM attempts WHERE event_id IN (${ids})`);
	await tx.query(sql`DELETE FROM events WHERE id IN (${ids})`);
}

const STEP_BYTES = 4 * 1024 * 1024;

/** The leading rows whose bodies one short transaction can handle; always at least one. */
export function oneStep<Row extends { bodySize: number | null }>(rows: Row[]): Row[] {
	let bytes = 0;
	return rows.filter((row, index) => (bytes += row.bodySize ?? 0) <= STEP_BYTES || index === 0);
}
