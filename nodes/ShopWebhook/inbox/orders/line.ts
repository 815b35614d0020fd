// An order's events run one at a time: its opening, then one that has started, then the oldest by
// the shop's clock.
import { HOUR_MS } from '../../basics/time';
import type { Wait } from '../../model/order';
import type { EventRow } from '../../model/rows';
import { MAX_WRITE_BACKS, openingAwaitedUntil } from '../../policy/orders/waiting';
import { first, type Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { eventsOf, readLedger, type OrderRef } from '.';

/** A waiting event is woken when its reason ends. This is only the safety net. */
export const RECHECK_MS = HOUR_MS;

/** Places in the line that come before any time. */
export const LEADING = 0;
export const STARTED = 1;

export const openEventsOf = (order: OrderRef): Sql => sql`${eventsOf(order)} AND ended_at IS NULL`;

// One that has booked and rests in a long Wait steps aside, and so do the updates of a loop.
const IN_LINE = sql`NOT (status = 'waiting' AND changed = 1) AND coalesce(waits_for, '') <> 'loop'`;

async function isBehindAnother(tx: Transaction, event: EventRow): Promise<boolean> {
	const { id, placeInLine } = event;
	const ahead = sql`SELECT id FROM events WHERE ${openEventsOf(event)}
		AND place_in_line <= ${Math.max(placeInLine, STARTED)} AND id <> ${id}
		AND (lease_id IS NOT NULL OR (place_in_line, id) < (${placeInLine}, ${id}) AND ${IN_LINE}) LIMIT 1`;
	return (await first(tx, ahead)) !== undefined;
}

/** `overdue`: its order has not opened in time, so a person has to decide. */
export async function waitInLine(
	tx: Transaction,
	event: EventRow,
	holdMinutes: number,
	now: number,
): Promise<Wait | 'overdue' | undefined> {
	if (event.orderKey === null) return undefined;
	if (await isBehindAnother(tx, event)) return { waitsFor: 'order', dueAt: now + RECHECK_MS };
	if (event.placeInLine <= STARTED || event.role !== 'follows') return undefined;

	const ledger = await readLedger(tx, event);
	if ((ledger.course.writeBacks?.[event.name] ?? 0) >= MAX_WRITE_BACKS)
		return { waitsFor: 'loop', dueAt: now + RECHECK_MS };
	if (!ledger.course.awaits) return undefined;
	const endpoint = await readEndpoint(tx, event.endpointId);
	const until = openingAwaitedUntil(ledger, event, endpoint, { holdMinutes, now });
	return typeof until === 'number' ? { waitsFor: 'opening', dueAt: until } : until;
}

/** Lets the first in the order's line be looked at again, and gives it. */
export async function wakeNext(tx: Transaction, order: OrderRef): Promise<EventRow | undefined> {
	if (order.orderKey === null) return undefined;
	const next = await first<EventRow>(
		tx,
		sql`SELECT * FROM events WHERE ${openEventsOf(order)} AND ${IN_LINE}
			ORDER BY order_key, ended_at, place_in_line, id LIMIT 1`,
	);
	if (next?.waitsFor === 'order' || next?.waitsFor === 'opening')
		await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE id = ${next.id}`);
	return next;
}
