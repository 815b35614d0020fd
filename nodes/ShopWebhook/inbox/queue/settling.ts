// Writes how an attempt has ended, and moves its event on.
import { sameSaleWarning } from '../../messages/orders';
import { WHOLE_RUN, type CallState } from '../../model/call';
import { causeOf, failureOf, stepOf, type Outcome, type Report } from '../../model/outcome';
import type { EventRow } from '../../model/rows';
import { isBooked } from '../../policy/calls/records';
import { afterSilence, decide, faultOf, type Next, type RetrySettings } from '../../policy/decide';
import { goesToShop } from '../../policy/orders/waiting';
import { afterSetback, setbackIn } from '../../policy/outage';
import { slowDown } from '../../policy/pace';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { raiseWarning } from '../health/warnings';
import { changeBudget } from './budgets';
import { leasedTo, lockEvent, updateEvent, type Lease } from './events';
import { writeHistory, type Progress } from '../journal/fence';
import { hasCall, readCalls, writeJournal } from '../journal';
import { noteErpIds } from '../orders/erpIds';
import { handOn } from '../orders/holders';
import { RECHECK_MS } from '../orders/line';
import { countWriteBack } from '../orders/loops';
import { dropOutdatedUpdate, renewIfSafe } from '../orders/renewal';
import { noteUnheard } from '../orders/unheard';
import { noteAnswer, readOutage, writeOutage } from './outages';
import { close, fail, handToWait, putOff, takeBack, type Stop } from './transitions';

export interface AttemptEnd extends Partial<Progress> {
	outcome: Outcome;
	/** A changing call was accepted in it. */
	progressed?: boolean;
	/** A change has gone to the shop, perhaps from a step that is safe and so has no record. */
	wroteToShop?: boolean;
}

const SAYS_NOTHING: Array<Outcome['kind']> = ['succeeded', 'ignored', 'waiting'];
// These ran nothing of the workflow, and so are no entry of the history.
const NO_ATTEMPT: Array<Outcome['kind']> = ['notStarted', 'rewired', 'behindLookUp'];

export async function applyOutcome(
	tx: Transaction,
	before: EventRow,
	end: AttemptEnd,
	settings: RetrySettings,
	now: number,
): Promise<EventRow> {
	const { outcome, journal, history, progressed } = end;
	if (outcome.kind === 'ignored') before = await handOn(tx, before, now);
	// A closed event keeps no steps or reads, so they need not be written first.
	if (journal)
		await writeJournal(
			tx,
			before.id,
			outcome.kind === 'succeeded' ? { ...journal, steps: [], reads: [] } : journal,
		);
	if (!NO_ATTEMPT.includes(outcome.kind)) {
		const cause = SAYS_NOTHING.includes(outcome.kind) ? null : JSON.stringify(outcome);
		await writeHistory(tx, before, { ...history, outcome: outcome.kind, cause, endedAt: now });
	}
	// Getting a call further starts the row of delays afresh.
	const event = progressed ? { ...before, tries: 1, announcedFault: null } : before;
	const next = decide({ event, outcome, settings, now, random: Math.random() });
	if (next.to === 'unstarted') return await takeBack(tx, event, outcome, next.dueAt);
	if (outcome.kind === 'ignored') {
		if (outcome.bar === 'undated') await noteUnheard(tx, event, 'refund', now);
		const cause = outcome.bar ? { kind: outcome.bar } : outcome;
		return await close(tx, event, { status: 'ignored', cause }, now);
	}
	await noteBookings(tx, event, end);
	if (next.to === 'done') return await close(tx, event, { status: 'done' }, now);

	const moved = await moveOn(tx, event, end, next, now);
	await learnFrom(tx, event, outcome, settings.timeZone, now);
	if (outcome.kind === 'held' && outcome.why === 'sameSale') {
		const twice = { events: [outcome.other, event.name], step: outcome.step.name };
		await raiseWarning(tx, event.endpointId, sameSaleWarning(twice), now);
	}
	await dropOutdatedUpdate(tx, moved, now);
	return await renewIfSafe(tx, moved, now);
}

/** What the order's later events need to know of this one's calls. */
async function noteBookings(tx: Transaction, event: EventRow, end: AttemptEnd): Promise<void> {
	const { outcome, progressed, wroteToShop = false } = end;
	if (outcome.kind === 'held' && !progressed) return;
	const calls = await readCalls(tx, event.id);
	const endpoint = await readEndpoint(tx, event.endpointId);
	await noteErpIds(tx, event, endpoint, calls);
	const hasWritten =
		wroteToShop || calls.some((call) => isBooked(call) && goesToShop(endpoint, call));
	if (outcome.kind === 'succeeded') await countWriteBack(tx, event, endpoint, hasWritten);
}

async function moveOn(
	tx: Transaction,
	event: EventRow,
	{ outcome, progressed }: AttemptEnd,
	next: Next,
	now: number,
): Promise<EventRow> {
	const step = stepOf(outcome);
	// With the policy "always", a call in doubt goes on without a person.
	const mayHave: CallState[] = next.to === 'later' ? ['sent', 'inDoubt'] : [];
	const changed =
		event.changed ||
		Number(await hasCall(tx, event.id, ['accepted', 'confirmedByUser', 'waiting', ...mayHave]));
	const stop: Stop = {
		stepId: step?.id ?? null,
		stepName: step?.name ?? null,
		fault: faultOf(outcome),
		cause: JSON.stringify(outcome),
		tries: event.tries,
		announcedFault: event.announcedFault,
		changed,
	};
	switch (next.to) {
		case 'waiting':
			return await handToWait(tx, event, stop, next.checkAt);
		case 'failed':
			return await fail(tx, event, { ...stop, doubt: next.doubt, reason: next.reason }, now);
		case 'later': {
			const fault = `${stop.stepId} ${stop.fault}`;
			const isNews = next.lasting && fault !== event.announcedFault;
			const announcement = isNews
				? { announceAt: now, announcedFault: fault }
				: { announceAt: event.announceAt };
			return await putOff(tx, event, {
				...stop,
				...announcement,
				dueAt: next.dueAt,
				waitsFor: null,
			});
		}
		default:
			return await hold(
				tx,
				event,
				stop,
				{ outcome, progressed, dueAt: 'dueAt' in next ? next.dueAt : 0 },
				now,
			);
	}
}

/** Stopping before a step is no attempt, unless it got other calls done. */
async function hold(
	tx: Transaction,
	event: EventRow,
	stop: Stop,
	{ outcome, progressed, dueAt }: AttemptEnd & { dueAt: number },
	now: number,
): Promise<EventRow> {
	if (!progressed) await writeHistory(tx, event, { attempt: null });
	const attempt = event.attempt - Number(!progressed);
	await updateEvent(tx, event.id, { attempt, firstTryAt: attempt > 0 ? event.firstTryAt : null });

	const asBefore = { tries: event.tries - 1, announceAt: event.announceAt, changed: stop.changed };
	const why = outcome.kind === 'held' && outcome.why;
	// Giving way says nothing of the event, so it keeps the fault that it had.
	if (why === 'readChanged') return await putOff(tx, event, { ...asBefore, waitsFor: null, dueAt });
	if (why === 'turn') {
		const inLine = { waitsFor: 'otherOrder', wantsTurn: 1, dueAt: now + RECHECK_MS } as const;
		return await putOff(tx, event, { ...asBefore, ...inLine });
	}

	// It may have come back since the attempt asked.
	const outage = await readOutage(tx, { endpointId: event.endpointId, stepId: stop.stepId ?? '' });
	const failedCheck = failureOf(causeOf(stop)) !== undefined;
	const waits = failedCheck || (outage !== undefined && outage.probeAt !== null);
	const queue = waits
		? { waitsFor: 'step' as const, dueAt: now + RECHECK_MS }
		: { waitsFor: null, dueAt };
	return await putOff(tx, event, { ...stop, ...queue, ...asBefore });
}

/** What the attempt has shown of the other side: that it is away, or wants fewer calls. */
async function learnFrom(
	tx: Transaction,
	event: EventRow,
	outcome: Outcome,
	timeZone: string,
	now: number,
): Promise<void> {
	const { endpointId, id: eventId } = event;
	const step = { endpointId, stepId: stepOf(outcome)?.id ?? '' };
	const setback = setbackIn(outcome);
	const failure = failureOf(outcome);
	if (setback) {
		const again = event.stepId === step.stepId && event.fault === setback.failure.code;
		const outage = afterSetback(
			await readOutage(tx, step),
			{ ...setback, endpointId, eventId, again },
			now,
		);
		return await writeOutage(tx, outage, timeZone, now);
	}
	if (failure?.sentAt === undefined) return;
	await noteAnswer(tx, step);
	if (failure.code !== '429') return;
	const call = { startedAt: failure.sentAt, retryAfterMs: failure.retryAfterMs };
	const { budget } = await readEndpoint(tx, endpointId);
	await changeBudget(tx, budget, (row) => slowDown(row, call, now));
}

/** Nothing if the lease has ended already. */
export async function settle(
	tx: Transaction,
	held: Lease,
	end: AttemptEnd,
	settings: RetrySettings,
	now: number,
): Promise<EventRow | undefined> {
	const event = await lockEvent(tx, held.eventId);
	return event?.leaseId === held.leaseId
		? await applyOutcome(tx, event, end, settings, now)
		: undefined;
}

/** Its execution has died. The caller holds the locks. */
export async function settleSilent(
	tx: Transaction,
	event: EventRow,
	settings: RetrySettings,
	now: number,
): Promise<EventRow> {
	const outcome = afterSilence(event, await readCalls(tx, event.id), now);
	return await applyOutcome(tx, event, { outcome }, settings, now);
}

/** n8n's report counts for an execution that was never admitted, or whose whole run is one call. */
export async function settleReported(
	tx: Transaction,
	{ eventId, leaseId, emitId, report }: Lease & { emitId: string; report: Report },
	settings: RetrySettings,
	now: number,
): Promise<void> {
	// Nearly always the attempt has spoken for itself, and then no lock is needed.
	if (!(await first(tx, sql`SELECT id FROM events WHERE ${leasedTo({ eventId, leaseId })}`)))
		return;
	const event = await lockEvent(tx, eventId);
	if (event?.leaseId !== leaseId) return;
	if (event.leasePhase === 'offered') {
		const error = report.kind === 'unknown' ? report.error : undefined;
		return void (await applyOutcome(
			tx,
			event,
			{ outcome: { kind: 'notStarted', error } },
			settings,
			now,
		));
	}
	// An execution that was turned away also ends as a success.
	const call =
		event.emitId === emitId &&
		(await readCalls(tx, eventId)).find(({ stepId }) => stepId === WHOLE_RUN.id);
	if (!call || call.state !== 'sent') return;
	const state = ({ succeeded: 'accepted', waiting: 'waiting', unknown: 'inDoubt' } as const)[
		report.kind
	];
	const journal = { calls: [{ ...call, state, executionId: event.executionId ?? undefined }] };
	const outcome: Outcome = report.kind === 'succeeded' ? { kind: 'succeeded' } : report;
	await applyOutcome(tx, event, { outcome, journal }, settings, now);
}
