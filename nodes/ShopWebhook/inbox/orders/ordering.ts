// Events with the same value under Order By Field, or about the same object, run one at a time.
import type { Hold, Wait } from '../../model/order';
import type { EventRow, EventStatus } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { RECHECK_MS } from './line';

/** Test dispatches form their own group, so that they never release or outdate real events. */
const group = (event: EventRow): Sql =>
	sql`order_hash = ${event.orderHash} AND endpoint_id = ${event.endpointId} AND test = ${event.test}`;

const NOT_BEHIND_OWN_ORDER = sql`coalesce(waits_for, '') NOT IN ('order', 'opening', 'loop', 'answer')`;

/** What a due event must still wait for, if anything. Those that lead go first, then by age. */
export async function waitInGroup(
	tx: Transaction,
	event: EventRow,
	hold: Hold | undefined,
	now: number,
): Promise<Wait | undefined> {
	if (event.orderHash === null) return undefined;
	const exists = async (condition: Sql): Promise<boolean> =>
		(await first(tx, sql`SELECT id FROM events WHERE ${group(event)} AND ${condition} LIMIT 1`)) !==
		undefined;

	let notHeld = sql``;
	const opener = (statuses: Sql): Sql =>
		sql`status IN (${statuses}) AND leads = 1 AND role = 'opens'`;
	if (hold && !(await exists(opener(sql`'done'`)))) {
		// The time limit is for an order that never comes, not for one that is here unfinished.
		const arrived = await exists(opener(sql`'pending', 'running', 'waiting', 'failed'`));
		// `queuedAt` is the earlier one only after the clock was set back.
		const heldSince = Math.min(event.receivedAt, event.queuedAt);
		const heldUntil = arrived ? now + RECHECK_MS : heldSince + hold.forMs;
		if (event.role === 'follows' && heldUntil > now) return { waitsFor: 'order', dueAt: heldUntil };
		// Held events do not stand in line, or they would block the events behind them.
		const freeBy = arrived ? 0 : now - hold.forMs;
		notHeld = sql`AND (coalesce(role, '') <> 'follows' OR received_at <= ${freeBy} OR queued_at <= ${freeBy})`;
	}
	const older = sql`status = 'pending' AND leads = ${event.leads}
		AND (received_at, id) < (${event.receivedAt}, ${event.id}) AND ${NOT_BEHIND_OWN_ORDER} ${notHeld}`;
	const blocked =
		(await exists(sql`status = 'running'`)) ||
		(!event.leads &&
			(await exists(sql`status = 'pending' AND leads = 1 AND ${NOT_BEHIND_OWN_ORDER}`))) ||
		(await exists(older));
	return blocked ? { waitsFor: 'turn', dueAt: now + RECHECK_MS } : undefined;
}

/** Lets those be looked at again who may have waited for `event`. */
export async function wakeGroup(
	tx: Transaction,
	event: EventRow,
	status: EventStatus,
): Promise<void> {
	const isOver = status === 'done' || status === 'ignored';
	if (event.orderHash === null) return;
	const wake = async (condition: Sql): Promise<unknown> =>
		await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE ${condition}`);
	if (event.leads && isOver) {
		// Also those in a back-off: most likely they failed because their order was missing.
		await wake(sql`${group(event)} AND status = 'pending' AND leads = 0 AND due_at > 0
			AND coalesce(waits_for, 'order') <> 'step'`);
	}
	// The first in each line; once it has run, it wakes the next.
	for (const leads of [1, 0]) {
		await wake(sql`id = (SELECT id FROM events WHERE ${group(event)} AND status = 'pending'
			AND leads = ${leads} AND waits_for = 'turn' ORDER BY received_at, id LIMIT 1)`);
	}
}

/** Whether a newer state of the same order has run. */
export async function isStale(tx: Transaction, event: EventRow): Promise<boolean> {
	// WooCommerce sends each state as it is at that moment, so the one that came later is the newer.
	const isState = event.subjectHash !== null && event.role !== 'opens';
	const isNewer =
		event.orderHash !== null && event.sequence !== null
			? sql`${group(event)} AND sequence > ${event.sequence}`
			: isState &&
				sql`subject_hash = ${event.subjectHash} AND endpoint_id = ${event.endpointId}
					AND id > ${event.id} AND state_hash <> ${event.stateHash}`;
	if (!isNewer) return false;
	return (
		(await first(tx, sql`SELECT id FROM events WHERE ${isNewer} AND status = 'done' LIMIT 1`)) !==
		undefined
	);
}
