import type { EventRow } from '../../model/rows';
import type { Next, Settlement, Stop, Waiter } from '../../model/settlement';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { changeBudget } from './budgets';
import { lockEvent, updateEvent, type Lease } from './events';
import { RECHECK_MS } from './ordering';
import { endOutage, readOutage, writeOutage } from './outages';
import { writeHistory } from './steps';
import { close, fail, handToWait, putOff, takeBack } from './transitions';

export async function applySettlement(
	tx: Transaction,
	before: EventRow,
	{ next, attempt, changed, finding }: Settlement,
	now: number,
): Promise<EventRow> {
	const event = changed ? { ...before, changed: 1 } : before;
	if (changed && !before.changed) await updateEvent(tx, event.id, { changed: 1 });
	if (attempt) await writeHistory(tx, event, { ...attempt, endedAt: now });
	const moved = await moveOn(tx, event, next, now);
	if (!finding) return moved;

	const step = { endpointId: event.endpointId, stepId: finding.stepId };
	if ('outage' in finding) {
		await writeOutage(tx, finding.outage(await readOutage(tx, step)), finding.tellDown, now);
		return moved;
	}
	await endOutage(tx, step, finding.tellUp, now);
	if (finding.slowDown)
		await changeBudget(tx, (await readEndpoint(tx, event.endpointId)).budget, finding.slowDown);
	return moved;
}

async function moveOn(
	tx: Transaction,
	event: EventRow,
	next: Next,
	now: number,
): Promise<EventRow> {
	switch (next.to) {
		case 'done':
		case 'ignored':
			return await close(tx, event, { status: next.to }, now);
		case 'waiting':
			return await handToWait(tx, event, next.checkAt);
		case 'failed':
			return await fail(tx, event, { ...next.stop, doubt: next.doubt, reason: next.reason }, now);
		case 'later': {
			const announceAt = next.announce ? now : event.announceAt;
			return await putOff(tx, event, {
				...next.stop,
				dueAt: next.dueAt,
				waitsFor: null,
				announceAt,
			});
		}
		case 'held':
			return await hold(tx, event, next, now);
		case 'unstarted':
			return await takeBack(tx, event, next);
	}
}

/** Stopping before a step that is down is no attempt, unless it got other steps done. */
async function hold(
	tx: Transaction,
	event: EventRow,
	{ stop, dueAt = 0 }: { stop: Stop; dueAt?: number },
	now: number,
): Promise<EventRow> {
	const progress = sql`SELECT id FROM checkpoints
		WHERE event_id = ${event.id} AND lease_id = ${event.leaseId} AND finished = 1 LIMIT 1`;
	const idle = (await tx.query(progress)).length === 0;
	if (idle) await writeHistory(tx, event, { attempt: null });
	const attempt = event.attempt - Number(idle);
	const firstTryAt = attempt > 0 ? event.firstTryAt : null;
	await updateEvent(tx, event.id, { attempt, tries: event.tries - 1, firstTryAt });

	// It may have come back since the attempt asked.
	const outage = await readOutage(tx, { endpointId: event.endpointId, stepId: stop.stepId ?? '' });
	const wait = outage && outage.probeAt !== null;
	const queue = wait
		? { waitsFor: 'step' as const, dueAt: now + RECHECK_MS }
		: { waitsFor: null, dueAt };
	return await putOff(tx, event, { ...stop, ...queue, announceAt: null });
}

/** Applies what `decide` makes of a leased event. Nothing if the lease has ended already. */
export async function settle(
	tx: Transaction,
	held: Lease,
	decide: (event: EventRow) => Settlement | undefined,
	now: number,
): Promise<EventRow | undefined> {
	const event = await lockEvent(tx, held.eventId);
	const settlement = event?.leaseId === held.leaseId && decide(event);
	return event && settlement ? await applySettlement(tx, event, settlement, now) : undefined;
}

/** The same for an event whose execution went on after a long Wait, without a lease. */
export async function settleWait(
	tx: Transaction,
	{ eventId, executionId }: Waiter,
	decide: (event: EventRow) => Settlement | undefined,
	now: number,
): Promise<void> {
	const event = await lockEvent(tx, eventId);
	if (event?.executionId !== executionId || event.doubt !== 'run' || event.leaseId) return;
	const settlement = decide(event);
	if (settlement) await applySettlement(tx, event, settlement, now);
}

/** The waiting events whose executions should be looked at now. Each is due again at `againAt`. */
export async function takeWaiters(
	tx: Transaction,
	endpointId: number,
	now: number,
	againAt: number,
): Promise<Waiter[]> {
	return await tx.query(sql`UPDATE events SET due_at = ${againAt} WHERE status = 'waiting' AND id IN
		(SELECT id FROM events WHERE endpoint_id = ${endpointId} AND status = 'waiting'
			AND due_at <= ${now} LIMIT 100)
		RETURNING id AS event_id, execution_id`);
}
