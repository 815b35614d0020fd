// Turns the way in which an attempt ended into what the inbox writes.
import { quote } from '../basics/text';
import { HOUR_MS, MINUTE_MS } from '../basics/time';
import { describeEnding, explain, explainHeld } from '../messages/explain';
import { downWarning, upWarning } from '../messages/warnings';
import type { EventRow } from '../model/rows';
import type { Settlement } from '../model/settlement';
import { decide, type Decision, type RetrySettings, type Trouble } from './decide';
import type { Ending, OpenStep } from './ending';
import { toFault } from './faults';
import { afterFailure, isPassing } from './outage';
import { slowDown } from './pace';

// n8n needs a moment to go on, and the rest of the workflow to run.
const AFTER_WAIT_MS = 15_000;

/** When to look at a waiting execution: when its time is up, else ever less often. */
function checkTime(event: EventRow, until: number | undefined, now: number): number {
	if (until !== undefined && until > now) return until + AFTER_WAIT_MS;
	const waitedMs = now - (until ?? event.queuedAt);
	return now + Math.round(Math.min(Math.max(waitedMs / 2, MINUTE_MS / 2), HOUR_MS));
}

function findingOf(
	event: EventRow,
	ending: Trouble,
	decision: Decision,
	timeZone: string,
	now: number,
): Settlement['finding'] {
	if ((ending.kind !== 'failed' && ending.kind !== 'timedOut') || !ending.step?.callsOut)
		return undefined;
	const { step } = ending;
	const error = ending.kind === 'failed' ? ending.error : undefined;
	const fault = error ? toFault(error) : ({ way: 'unanswered', code: 'timeout' } as const);
	const stepId = step.id;
	if (isPassing(fault)) {
		const mayHaveTakenEffect =
			decision.action === 'fail' ? !!decision.doubt : decision.despiteDoubt;
		const { endpointId, id: eventId } = event;
		const again = event.fault === fault.code;
		const failure = { ...fault, endpointId, eventId, step, mayHaveTakenEffect, again };
		return {
			stepId,
			outage: (before) => afterFailure(before, failure, now),
			tellDown: downWarning(timeZone),
		};
	}
	if (fault.way === 'rejected') return { stepId, tellUp: upWarning(timeZone) };
	if (fault.way !== 'throttled') return undefined;
	const call = { startedAt: step.startedAt, retryAfterMs: error?.retryAfterMs };
	return { stepId, tellUp: upWarning(timeZone), slowDown: (budget) => slowDown(budget, call, now) };
}

function afterTrouble(
	event: EventRow,
	ending: Trouble,
	settings: RetrySettings,
	now: number,
): Settlement {
	const sinceFirstTryMs = now - (event.firstTryAt ?? now);
	const { tries } = event;
	const decision = decide({ ending, settings, tries, sinceFirstTryMs, random: Math.random() });
	const step = 'step' in ending ? ending.step : undefined;
	const fault = 'error' in ending && ending.error ? toFault(ending.error) : undefined;
	const stop = {
		stepId: step?.id ?? null,
		stepName: step?.name ?? null,
		fault: fault?.code ?? ending.kind,
		note: explain(ending, decision),
	};
	const attempt = { outcome: ending.kind, error: describeEnding(ending), answer: fault?.answer };
	const finding = findingOf(event, ending, decision, settings.timeZone, now);
	if (decision.action === 'fail')
		return {
			attempt,
			finding,
			next: { to: 'failed', stop, doubt: decision.doubt, reason: decision.reason },
		};

	// The same refusal of the same changing step has been announced already.
	const known = step?.kind === 'changing' && fault?.way !== 'unsent' && event.fault === stop.fault;
	const announce = decision.lasting && !known;
	const next = { to: 'later', stop, dueAt: now + decision.delayMs, announce } as const;
	return { attempt, finding, next, changed: decision.despiteDoubt };
}

export function settlementOf(
	event: EventRow,
	ending: Ending,
	settings: RetrySettings,
	now: number,
): Settlement {
	const attempt = { outcome: ending.kind };
	switch (ending.kind) {
		case 'succeeded':
			return { attempt, next: { to: 'done' } };
		case 'waiting':
			return { attempt, next: { to: 'waiting', checkAt: checkTime(event, ending.until, now) } };
		case 'held': {
			const { id: stepId, name: stepName } = ending.step;
			const stop = { stepId, stepName, fault: ending.why, note: explainHeld(ending) };
			return { attempt, next: { to: 'held', stop } };
		}
		default:
			return afterTrouble(event, ending, settings, now);
	}
}

// A workflow that cannot start at all must not be started in a tight loop.
const START_DELAYS_MS = [1000, 5000, 30_000, 5 * MINUTE_MS];

/** An execution ended before the trigger admitted it; with `error`, because n8n could not run it. */
export function unstarted(event: EventRow, error: string | undefined, now: number): Settlement {
	const dueAt = now + START_DELAYS_MS[Math.min(event.failedStarts, START_DELAYS_MS.length - 1)];
	const note =
		error && `n8n could not start the workflow: ${quote(error)}. It will be tried again.`;
	return { next: { to: 'unstarted', dueAt, note } };
}

/** An execution has died. The inbox's own record tells whether it was inside a changing step. */
export function afterSilence(event: EventRow, settings: RetrySettings, now: number): Settlement {
	if (event.leasePhase === 'offered') return unstarted(event, undefined, now);
	if (event.doubt === 'run')
		return settlementOf(event, { kind: 'unknown', afterWait: false }, settings, now);
	const step: OpenStep = {
		...{ id: event.stepId ?? '', name: event.stepName ?? '', kind: 'changing', startedAt: now },
		...{ callsOut: false, compound: false, allAtOnce: false, mayHaveTimedOut: false },
		...{ items: 1, calls: 0 },
	};
	const ending = { kind: 'crashed', step: event.doubt ? step : undefined } as const;
	return settlementOf(event, ending, settings, now);
}
