import type { BodyRow, EventRow } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { assign, join, sql, type Sql } from '../drivers/sql';
import { dropJournals } from '../journal';
import { addTallies, talliesOf } from '../health/tallies';

/** The right to one attempt. Several executions may carry it; the first to ask is admitted. */
export interface Lease {
	eventId: number;
	leaseId: string;
}

export const leasedTo = ({ eventId, leaseId }: Lease): Sql =>
	sql`id = ${eventId} AND lease_id = ${leaseId}`;

/** Pending events whose last attempt did not get through. */
export const troubledAt = (endpointId: number): Sql =>
	sql`endpoint_id = ${endpointId} AND status = 'pending' AND fault IS NOT NULL`;

/** A change of status goes through `transitions.ts`. */
export async function updateEvent(
	tx: Transaction,
	id: number,
	change: Partial<Omit<EventRow, 'id' | 'status'>>,
): Promise<void> {
	await tx.query(sql`UPDATE events SET ${assign(change)} WHERE id = ${id}`);
}

export async function lockEndpointOf(tx: Transaction, eventId: number): Promise<void> {
	await tx.query(sql`SELECT id FROM shop_endpoints
		WHERE id = (SELECT endpoint_id FROM events WHERE id = ${eventId}) ${tx.forUpdate}`);
}

/** Locks the endpoint and then the event: always in this order, so that nobody deadlocks. */
export async function lockEvent(tx: Transaction, id: number): Promise<EventRow | undefined> {
	await lockEndpointOf(tx, id);
	return await first<EventRow>(tx, sql`SELECT * FROM events WHERE id = ${id} ${tx.forUpdate}`);
}

export async function readBody(tx: Transaction, eventId: number): Promise<Uint8Array | undefined> {
	const row = await first<{ body: Uint8Array }>(
		tx,
		sql`SELECT body FROM bodies WHERE event_id = ${eventId}`,
	);
	return row?.body;
}

/** Nothing unless a person has corrected the body. */
export async function readOriginal(
	tx: Transaction,
	eventId: number,
): Promise<Uint8Array | undefined> {
	const select = sql`SELECT original FROM bodies WHERE event_id = ${eventId}`;
	return (await first<BodyRow>(tx, select))?.original ?? undefined;
}

/** Removes the bodies, and the journals, error texts and corrections, which may quote them. */
export async function dropBodies(tx: Transaction, eventIds: number[]): Promise<void> {
	if (eventIds.length === 0) return;
	const ids = join(eventIds);
	await tx.query(sql`DELETE FROM bodies WHERE event_id IN (${ids})`);
	await dropJournals(tx, eventIds);
	await tx.query(
		sql`UPDATE attempts SET cause = NULL, error = NULL, answer = NULL WHERE event_id IN (${ids})`,
	);
	await tx.query(sql`UPDATE repairs SET detail = NULL WHERE event_id IN (${ids})`);
	await tx.query(sql`UPDATE events SET body_size = NULL WHERE id IN (${ids})`);
}

/** The caller holds their endpoint's lock. */
export async function deleteEvents(tx: Transaction, eventIds: number[]): Promise<void> {
	if (eventIds.length === 0) return;
	const ids = join(eventIds);
	for (const table of [sql`bodies`, sql`steps`, sql`calls`, sql`attempts`, sql`repairs`])
		await tx.query(sql`DELETE FROM ${table} WHERE event_id IN (${ids})`);
	// Those of an order go with its ledger.
	await tx.query(sql`DELETE FROM erp_ids WHERE event_id IN (${ids}) AND order_key || '' IS NULL`);
	const gone = await tx.query<EventRow>(sql`DELETE FROM events WHERE id IN (${ids})
		RETURNING endpoint_id, status, received_at, role, test`);
	if (gone.length > 0)
		await addTallies(
			tx,
			gone[0].endpointId,
			gone.flatMap((event) => talliesOf(event, -1)),
		);
}

const STEP_BYTES = 4 * 1024 * 1024;

/** The leading rows whose bodies one short transaction can handle; always at least one. */
export function oneStep<Row extends { bodySize: number | null }>(rows: Row[]): Row[] {
	let bytes = 0;
	return rows.filter((row, index) => (bytes += row.bodySize ?? 0) <= STEP_BYTES || index === 0);
}
