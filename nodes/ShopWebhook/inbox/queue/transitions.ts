// Every change of an event's status. The caller holds the locks that `lockEvent` takes.
import type { EventRow, LeasePhase } from '../../model/rows';
import type { Stop } from '../../model/settlement';
import { first, type Transaction } from '../drivers/database';
import { assign, sql } from '../drivers/sql';
import { dropCheckpoints } from './checkpoints';
import { dropBodies, leasedTo, type Lease } from './events';
import { wakeGroup } from './ordering';
import { addTallies, talliesOf, tallyOpenAsFailed } from './tallies';

const UNLEASED = { leaseId: null, leasePhase: null, leaseUntil: null };
const NOT_QUEUED = { dueAt: 0, waitsFor: null, announceAt: null };
const NO_STOP = { stepId: null, stepName: null, fault: null, reason: null, note: null };
const NO_DOUBT = { doubt: null, skipWith: null };
const AFRESH = { tries: 0, firstTryAt: null, failedStarts: 0, endedAt: null };

/** Whatever takes an event out of `running`, or out of the line, may let another one go. */
async function move(
	tx: Transaction,
	event: EventRow,
	change: Partial<EventRow>,
): Promise<EventRow> {
	const all = { ...UNLEASED, ...NOT_QUEUED, ...change };
	await tx.query(sql`UPDATE events SET ${assign(all)} WHERE id = ${event.id}`);
	const moved = { ...event, ...all };
	await wakeGroup(tx, event, moved.status);
	await addTallies(tx, event.endpointId, [...talliesOf(event, -1), ...talliesOf(moved)]);
	return moved;
}

/** pending ▶ running */
export async function offer(tx: Transaction, lease: Lease, now: number, forMs = 0): Promise<void> {
	const { eventId, leaseId } = lease;
	await tx.query(sql`UPDATE events SET status = 'running', lease_phase = 'offered',
		${assign({ leaseId, leaseUntil: now + forMs, dueAt: now, waitsFor: null })} WHERE id = ${eventId}`);
}

export interface Admitting extends Lease {
	leasePhase: LeasePhase;
	leaseUntil: number;
	emitId: string;
	executionId: string;
}

/** offered ▶ admitted, in one statement and so without a lock. Nothing if another was first. */
export async function admitOffered(
	tx: Transaction,
	admitting: Admitting,
	now: number,
): Promise<EventRow | undefined> {
	const { leasePhase, leaseUntil, emitId, executionId } = admitting;
	const doubt = leasePhase === 'unfollowed' ? 'run' : null;
	return await first<EventRow>(
		tx,
		sql`UPDATE events SET ${assign({ leasePhase, leaseUntil, emitId, executionId, doubt })},
				attempt = attempt + 1, tries = tries + 1, failed_starts = 0,
				first_try_at = coalesce(first_try_at, ${now})
			WHERE ${leasedTo(admitting)} AND lease_phase = 'offered'
				AND (SELECT paused FROM shop_endpoints WHERE id = events.endpoint_id) = 0
			RETURNING *`,
	);
}

/** offered ▶ pending: its execution ended before it was admitted. */
export async function takeBack(
	tx: Transaction,
	event: EventRow,
	{ dueAt, note }: { dueAt: number; note?: string },
): Promise<EventRow> {
	const refused = note && { fault: 'notStarted', note, failedStarts: event.failedStarts + 1 };
	return await move(tx, event, { status: 'pending', dueAt, ...refused });
}

/** running ▶ pending: it goes on from its checkpoint at `dueAt`. */
export async function putOff(
	tx: Transaction,
	event: EventRow,
	later: Stop & Pick<EventRow, 'dueAt' | 'waitsFor' | 'announceAt'>,
): Promise<EventRow> {
	return await move(tx, event, { ...later, status: 'pending', doubt: null });
}

/** running or waiting ▶ failed */
export async function fail(
	tx: Transaction,
	event: EventRow,
	failure: Stop & Pick<EventRow, 'doubt' | 'reason'>,
	now: number,
): Promise<EventRow> {
	return await move(tx, event, { ...failure, status: 'failed', announceAt: now });
}

/** running or waiting ▶ waiting: n8n goes on by itself, unfollowed, so no checkpoint holds. */
export async function handToWait(
	tx: Transaction,
	event: EventRow,
	checkAt: number,
): Promise<EventRow> {
	await dropCheckpoints(tx, event.id);
	const unfollowed = { doubt: 'run', changed: 1, skipWith: null } as const;
	return await move(tx, event, { ...NO_STOP, ...unfollowed, status: 'waiting', dueAt: checkAt });
}

/** any ▶ done or ignored */
export async function close(
	tx: Transaction,
	event: EventRow,
	{ status, note = null }: { status: 'done' | 'ignored'; note?: string | null },
	now: number,
): Promise<EventRow> {
	await dropCheckpoints(tx, event.id);
	const changed = event.doubt || status === 'done' ? 1 : event.changed;
	return await move(tx, event, { ...NO_STOP, ...NO_DOUBT, status, note, changed, endedAt: now });
}

/** pending or failed ▶ pending and due, keeping its checkpoint. */
export async function resume(
	tx: Transaction,
	event: EventRow,
	skipWith: string | null,
	now: number,
): Promise<EventRow> {
	const queued = event.status === 'failed' && { ...AFRESH, queuedAt: now };
	const skip = skipWith !== null && { skipWith, changed: 1 };
	return await move(tx, event, { ...NO_STOP, ...queued, ...skip, status: 'pending', doubt: null });
}

/** any but running ▶ pending and due, from the trigger. */
export async function startOver(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	await dropCheckpoints(tx, event.id);
	const replayed = { queuedAt: now, replays: event.replays + 1, changed: 0, emitId: null };
	const blank = { ...NO_STOP, ...NO_DOUBT, ...AFRESH };
	return await move(tx, event, { ...blank, ...replayed, status: 'pending' });
}

/** any but running ▶ closed, without its data. The key stays, so a duplicate brings nothing back. */
export async function erase(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	await dropBodies(tx, [event.id]);
	// An order's number still finds the event, or it would look as if it had never come.
	const orderHash = /^[\w#./-]*\d[\w./-]*$/.test(event.orderValue ?? '0') ? event.orderHash : null;
	const gone = { orderValue: null, orderHash, sequence: null, bodySize: null, erasedAt: now };
	const note = `Erased while it was ${event.status}.`;
	const closed = event.endedAt === null && ({ status: 'ignored', note, endedAt: now } as const);
	return await move(tx, event, { ...NO_STOP, ...NO_DOUBT, note: event.note, ...gone, ...closed });
}

/** In a restored inbox, every open event ▶ failed: it may have run since. Returns how many. */
export async function doubtAllOpen(tx: Transaction, note: string): Promise<number> {
	await tx.query(sql`UPDATE attempts SET outcome = 'unknown' WHERE outcome IS NULL`);
	await tx.query(sql`UPDATE events SET changed = 1 WHERE status = 'ignored'`);
	const change = { ...UNLEASED, ...NOT_QUEUED, note, changed: 1, skipWith: null };
	const rows = await tx.query(sql`UPDATE events SET status = 'failed', ${assign(change)},
			doubt = CASE WHEN doubt = 'run' THEN 'run' ELSE 'restored' END
		WHERE ended_at IS NULL RETURNING id`);
	await tallyOpenAsFailed(tx);
	return rows.length;
}
