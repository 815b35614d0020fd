// Every change of an event's status. The caller holds the locks that `lockEvent` takes.
import type { Cause, Outcome } from '../../model/outcome';
import type { EventRow, EventStatus } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { assign, join, sql } from '../drivers/sql';
import { dropBodies, leasedTo, type Lease } from './events';
import { dropJournals, trimJournal } from '../journal';
import { changeOrder } from '../orders';
import { STARTED, wakeNext } from '../orders/line';
import { wakeGroup } from '../orders/ordering';
import { addTallies, talliesOf, type Counted } from '../health/tallies';
import { advanceLine, OUT_OF_LINE } from './turns';

/** Where and why an attempt has stopped, and how far the event has got. */
export type Stop = Pick<
	EventRow,
	'stepId' | 'stepName' | 'fault' | 'cause' | 'tries' | 'changed' | 'announcedFault'
>;

const UNLEASED = { leaseId: null, leasePhase: null, leaseUntil: null, ...OUT_OF_LINE };
const NOT_QUEUED = { dueAt: 0, waitsFor: null, announceAt: null };
const NOT_FAILED = { doubt: null, reason: null, note: null };
const NO_STOP = { stepId: null, stepName: null, fault: null, cause: null, announcedFault: null };
const AFRESH = { tries: 0, firstTryAt: null, failedStarts: 0, endedAt: null };

const AT_REST: EventStatus[] = ['pending', 'waiting', 'failed', 'done', 'ignored'];

/** Whatever takes an event out of `running`, or out of the line, may let another one go. */
async function move(
	tx: Transaction,
	event: EventRow,
	from: EventStatus[],
	change: Partial<EventRow>,
): Promise<EventRow> {
	const all = { ...UNLEASED, ...NOT_QUEUED, ...NOT_FAILED, ...change };
	const update = sql`UPDATE events SET ${assign(all)} WHERE id = ${event.id} AND status IN (${join(from)}) RETURNING id`;
	if (!(await first(tx, update)))
		throw new Error(`An event cannot go from ${event.status} to ${change.status}`);
	const moved = { ...event, ...all };
	await wakeGroup(tx, event, moved.status);
	const next = await wakeNext(tx, event);
	// A person was asked only because the opening had not come.
	if (next?.reason === 'unopened' && event.happening === 'opening' && change.status === 'done')
		await resume(tx, next, false, change.endedAt ?? next.queuedAt);
	if (event.wantsTurn) await advanceLine(tx, event.endpointId);
	await addTallies(tx, event.endpointId, [...talliesOf(event, -1), ...talliesOf(moved)]);
	return moved;
}

/** pending ▶ running */
export async function offer(tx: Transaction, lease: Lease, now: number, forMs = 0): Promise<void> {
	const { eventId, leaseId } = lease;
	await tx.query(sql`UPDATE events SET status = 'running', lease_phase = 'offered',
		${assign({ leaseId, leaseUntil: now + forMs, dueAt: now, waitsFor: null })},
		place_in_line = CASE WHEN place_in_line > ${STARTED} THEN ${STARTED} ELSE place_in_line END
		WHERE id = ${eventId} AND status = 'pending'`);
}

export interface Admitting extends Lease {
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
	const { leaseUntil, emitId, executionId } = admitting;
	return await first<EventRow>(
		tx,
		sql`UPDATE events SET lease_phase = 'admitted', ${assign({ leaseUntil, emitId, executionId })},
				attempt = attempt + 1, tries = tries + 1, failed_starts = 0,
				first_try_at = coalesce(first_try_at, ${now})
			WHERE ${leasedTo(admitting)} AND lease_phase = 'offered'
				AND (SELECT paused FROM shop_endpoints WHERE id = events.endpoint_id) = 0
			RETURNING *`,
	);
}

/** Its execution ended before it was admitted. */
export async function takeBack(
	tx: Transaction,
	event: EventRow,
	outcome: Outcome,
	dueAt: number,
): Promise<EventRow> {
	const refused = 'error' in outcome &&
		outcome.error !== undefined && {
			fault: 'notStarted',
			cause: JSON.stringify(outcome),
			failedStarts: event.failedStarts + 1,
		};
	return await move(tx, event, ['running'], { status: 'pending', dueAt, ...refused });
}

/** offered ▶ pending, so that no execution is admitted for it. */
export async function putBack(tx: Transaction, event: EventRow): Promise<EventRow> {
	return await move(tx, event, ['running'], { status: 'pending' });
}

/** It goes on from its journal at `dueAt`. */
export async function putOff(
	tx: Transaction,
	event: EventRow,
	later: Partial<Stop & Pick<EventRow, 'wantsTurn'>> &
		Pick<EventRow, 'dueAt' | 'waitsFor' | 'announceAt'>,
): Promise<EventRow> {
	return await move(tx, event, ['running'], { ...later, status: 'pending' });
}

export async function fail(
	tx: Transaction,
	event: EventRow,
	failure: Stop & Pick<EventRow, 'doubt' | 'reason'>,
	now: number,
): Promise<EventRow> {
	return await move(tx, event, ['pending', 'running', 'waiting'], {
		...failure,
		status: 'failed',
		announceAt: now,
	});
}

/** n8n keeps its execution, and goes on with it by itself. */
export async function handToWait(
	tx: Transaction,
	event: EventRow,
	stop: Stop,
	checkAt: number,
): Promise<EventRow> {
	return await move(tx, event, ['running'], {
		...stop,
		fault: null,
		status: 'waiting',
		hasRested: stop.changed,
		dueAt: checkAt,
	});
}

/** The wait is over, and its time does not count towards Keep Trying For. */
export async function endWaiting(tx: Transaction, event: EventRow): Promise<EventRow> {
	return await move(tx, event, ['waiting', 'failed'], { ...NO_STOP, ...AFRESH, status: 'pending' });
}

export async function close(
	tx: Transaction,
	event: EventRow,
	{ status, cause }: { status: 'done' | 'ignored'; cause?: Cause },
	now: number,
): Promise<EventRow> {
	await trimJournal(tx, event.id);
	const changed = event.doubt || status === 'done' ? 1 : event.changed;
	const closed = { status, cause: cause ? JSON.stringify(cause) : null, changed, endedAt: now };
	const ended = await move(tx, event, ['running', ...AT_REST], { ...NO_STOP, ...closed });
	return event.erases && event.erasedAt === null ? await erase(tx, ended, now) : ended;
}

/** It is due at once, and keeps its journal. `isConfirmed`: a person has said that a call took effect. */
export async function resume(
	tx: Transaction,
	event: EventRow,
	isConfirmed: boolean,
	now: number,
): Promise<EventRow> {
	const queued = event.status !== 'pending' && { ...AFRESH, queuedAt: now };
	const change = { ...NO_STOP, ...queued, changed: isConfirmed ? 1 : event.changed };
	return await move(tx, event, ['pending', 'failed', 'done'], { ...change, status: 'pending' });
}

/** It is due at once, from the trigger and with an empty journal. */
export async function startOver(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	await dropJournals(tx, [event.id]);
	const replayed = {
		queuedAt: now,
		replays: event.replays + 1,
		changed: 0,
		emitId: null,
		hasRested: 0,
	};
	return await move(tx, event, AT_REST, { ...NO_STOP, ...AFRESH, ...replayed, status: 'pending' });
}

/** ignored ▶ pending, because the event that it was turned away for has not run after all. */
export async function letIn(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	return await move(tx, event, ['ignored'], {
		...NO_STOP,
		...AFRESH,
		queuedAt: now,
		status: 'pending',
	});
}

/** It is closed, without its data. The key stays, so a duplicate brings nothing back. */
export async function erase(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	await dropBodies(tx, [event.id]);
	await changeOrder(tx, event, (ledger) => ({ ...ledger, erasedAt: now }));
	// An order's number still finds the event, or it would look as if it had never come.
	const orderHash = /^[\w#./-]*\d[\w./-]*$/.test(event.orderValue ?? '0') ? event.orderHash : null;
	const gone = { orderValue: null, orderHash, sequence: null, bodySize: null, erasedAt: now };
	const cause: Cause = { kind: 'erased', was: event.status };
	const closed =
		event.endedAt === null
			? ({ status: 'ignored', cause: JSON.stringify(cause), endedAt: now } as const)
			: { cause: event.cause, note: event.note };
	return await move(tx, event, AT_REST, { ...NO_STOP, ...gone, ...closed });
}

/** In an inbox that is behind, the endpoint's open events ▶ failed: they may have run since. Returns how many. */
export async function doubtOpen(tx: Transaction, endpointId: number): Promise<number> {
	const here = sql`endpoint_id = ${endpointId}`;
	await tx.query(sql`UPDATE attempts SET outcome = 'unknown' WHERE outcome IS NULL
		AND event_id IN (SELECT id FROM events WHERE ${here} AND status = 'running')`);
	await tx.query(
		sql`UPDATE events SET changed = 1 WHERE ${here} AND status = 'ignored' AND changed = 0`,
	);
	const cause: Cause = { kind: 'restored' };
	const change = {
		...UNLEASED,
		...NOT_QUEUED,
		cause: JSON.stringify(cause),
		note: null,
		reason: null,
		changed: 1,
	};
	let count = 0;
	for (const status of ['failed', 'pending', 'running', 'waiting'] as const) {
		const rows = await tx.query<Counted>(sql`UPDATE events SET status = 'failed', ${assign(change)},
				doubt = CASE WHEN doubt = 'run' THEN 'run' ELSE 'restored' END
			WHERE ${here} AND status = ${status} AND parked_for IS NULL RETURNING status, received_at, role, test`);
		const tallies = rows.flatMap((row) => [
			...talliesOf({ ...row, status }, -1),
			...talliesOf(row),
		]);
		await addTallies(tx, endpointId, tallies);
		count += rows.length;
	}
	return count;
}
