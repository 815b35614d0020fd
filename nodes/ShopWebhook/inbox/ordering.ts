import { first, type Transaction } from './database';
import { HOUR_MS, type EventRow } from './rows';
import { sql, type Sql } from './sql';

/** Holds events named `event` until one named `until`, with the same order value, is done. */
export interface Hold {
	event: string;
	until: string;
	forMs: number;
}

// A waiting event is woken when the one ahead ends. This is only the safety net.
const RECHECK_MS = HOUR_MS;

/** Test dispatches form their own group, so that they never release or outdate real events. */
const group = (event: EventRow): Sql =>
	sql`events WHERE order_hash = ${event.orderHash} AND endpoint_id = ${event.endpointId}
		AND test = ${event.test}`;

/** What a due event must still wait for, if anything. */
export async function findWait(
	tx: Transaction,
	event: EventRow,
	hold: Hold | undefined,
	now: number,
): Promise<Pick<EventRow, 'waitsFor' | 'dueAt'> | undefined> {
	if (event.orderHash === null) return undefined;
	const exists = async (condition: Sql): Promise<boolean> =>
		(await first(tx, sql`SELECT id FROM ${group(event)} AND ${condition} LIMIT 1`)) !== undefined;

	let notHeld = sql``;
	if (hold && !(await exists(sql`status = 'done' AND name = ${hold.until}`))) {
		const heldUntil = event.receivedAt + hold.forMs;
		if (event.name === hold.event && heldUntil > now)
			return { waitsFor: 'order', dueAt: heldUntil };
		// Held events do not stand in line, or they would block the order that they wait for.
		notHeld = sql`AND (name <> ${hold.event} OR received_at <= ${now - hold.forMs})`;
	}
	const older = sql`status = 'pending' AND (received_at, id) < (${event.receivedAt}, ${event.id})`;
	const blocked =
		(await exists(sql`status = 'running'`)) || (await exists(sql`${older} ${notHeld}`));
	return blocked ? { waitsFor: 'turn', dueAt: now + RECHECK_MS } : undefined;
}

/** Lets the first in line, and the first held event, be looked at again. */
export async function wakeGroup(tx: Transaction, event: EventRow): Promise<void> {
	if (event.orderHash === null) return;
	for (const waitsFor of ['turn', 'order']) {
		await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE id =
			(SELECT id FROM ${group(event)} AND waits_for = ${waitsFor} ORDER BY received_at, id LIMIT 1)`);
	}
}

export async function isStale(tx: Transaction, event: EventRow): Promise<boolean> {
	if (event.orderHash === null || event.sequence === null) return false;
	const newer = sql`SELECT id FROM ${group(event)}
		AND status = 'done' AND sequence > ${event.sequence} LIMIT 1`;
	return (await first(tx, newer)) !== undefined;
}
