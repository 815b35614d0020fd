// Where an event goes when its attempt has ended. By default nothing that may have taken effect
// runs again.
import { HOUR_MS, MINUTE_MS } from '../basics/time';
import { WHOLE_RUN, type CallRecord } from '../model/call';
import type { LookUpResult } from '../model/lookUp';
import { failureOf, LOOKING_UP, lookUpOf, type Outcome } from '../model/outcome';
import type { Doubt, EventRow, Reason } from '../model/rows';
import { isInDoubt, stepOfCall, toSettleDoubt } from './calls/records';
import type { Settings } from './settings';

export type RetrySettings = Pick<Settings, 'retryPolicy' | 'retryHours' | 'timeZone'>;

export type Next =
	| { to: 'done' | 'ignored' }
	| { to: 'waiting'; checkAt: number }
	| { to: 'failed'; doubt: Doubt | null; reason: Reason }
	/** `lasting`: waiting seldom helps, so somebody should hear of it. */
	| { to: 'later'; dueAt: number; lasting: boolean }
	/** It stopped before a step: one that is down, or until `dueAt`. */
	| { to: 'held'; dueAt: number }
	| { to: 'unstarted'; dueAt: number };

export interface Situation {
	event: Pick<EventRow, 'tries' | 'firstTryAt' | 'queuedAt' | 'failedStarts'>;
	outcome: Outcome;
	settings: RetrySettings;
	now: number;
	/** From 0 to 1. */
	random: number;
}

type Objection = { reason: Reason; doubt: Doubt | null };

/** Why going on could do something twice, or against a person's will. */
function objectionTo(outcome: Outcome): Objection | undefined {
	switch (outcome.kind) {
		case 'misfit':
			return {
				reason: ['differs', 'newCall', 'gone'].includes(outcome.why) ? 'differs' : 'misfit',
				doubt: null,
			};
		case 'unknown':
			return { reason: 'unknown', doubt: 'run' };
		case 'waitLost':
			return { reason: 'stopped', doubt: null };
		case 'stopped':
			return { reason: 'stopped', doubt: outcome.inDoubt ? 'call' : null };
		case 'crashed':
		case 'timedOut':
			return outcome.inDoubt ? { reason: 'unanswered', doubt: 'call' } : undefined;
		case 'failed':
			if (outcome.failure.verdict !== 'inDoubt') return undefined;
			return { reason: outcome.failure.several ? 'partlyDone' : 'unanswered', doubt: 'call' };
		default:
			return undefined;
	}
}

const DELAYS_MS = [5000, 30_000, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 4 * HOUR_MS];
// A workflow that cannot start at all must not be started in a tight loop.
const START_DELAYS_MS = [1000, 5000, 30_000, 5 * MINUTE_MS];
// n8n needs a moment to go on after a Wait.
const AFTER_WAIT_MS = 15_000;
// A read may find nothing for a moment; three times is a fault.
const TRIES_UNTIL_LASTING = 3;

// Publishing, or Confirm Wiring, makes it due at once.
const UNTIL_WOKEN_MS = 30 * MINUTE_MS;

const nthOrLast = (list: number[], index: number): number =>
	list[Math.min(Math.max(index, 0), list.length - 1)];

const whileAwayMs = ({ firstTryAt }: Situation['event'], now: number): number =>
	now - (firstTryAt ?? now) < HOUR_MS ? 45_000 : 5 * MINUTE_MS;

function delayMs({ event, outcome, now, random }: Situation): number {
	const failure = failureOf(outcome);
	let ms = nthOrLast(DELAYS_MS, event.tries - 1);
	// Too few events to call a step down must still catch up soon. A 500 is often one order's own.
	if (failure?.verdict === 'notTaken' && failure.code !== '500')
		ms = Math.min(ms, whileAwayMs(event, now));
	// The endpoint's pace does the waiting, unless the answer stays the same.
	if (failure?.code === '429') ms = Math.min(250 * 2 ** event.tries, 5 * MINUTE_MS);
	return Math.round(
		Math.max(ms * (0.8 + 0.4 * random), Math.min(failure?.retryAfterMs ?? 0, HOUR_MS)),
	);
}

function isLasting({ event, outcome }: Situation): boolean {
	if (outcome.kind === 'shopAway') return event.tries >= TRIES_UNTIL_LASTING;
	const failure = failureOf(outcome);
	if (failure?.verdict !== 'refused' && failure?.verdict !== 'error') return false;
	const mayBeEarly = !failure.changing && (failure.verdict === 'error' || failure.code === '404');
	return !mayBeEarly || event.tries >= TRIES_UNTIL_LASTING;
}

/** When to look at a waiting execution: when its time is up, else ever less often. */
export function checkTime(queuedAt: number, until: number | undefined, now: number): number {
	if (until !== undefined && until > now) return until + AFTER_WAIT_MS;
	const waitedMs = now - (until ?? queuedAt);
	return now + Math.round(Math.min(Math.max(waitedMs / 2, MINUTE_MS / 2), HOUR_MS));
}

/** Nothing unless a look-up or a key has settled the doubt, or may yet. */
function askedLookUp(outcome: Outcome): LookUpResult | undefined {
	const lookUp = lookUpOf(outcome);
	return lookUp?.is === 'unclear' || outcome.kind === 'stopped' ? undefined : lookUp;
}

function nextLookAt(lookUp: LookUpResult, { event, now }: Situation): number {
	if (lookUp.is !== 'open' && lookUp.is !== 'resend') return 0;
	const soon = now + Math.min(nthOrLast(DELAYS_MS, event.tries - 1), whileAwayMs(event, now));
	return (lookUp.is === 'open' && lookUp.askAt) || soon;
}

function afterTrouble(situation: Situation): Next {
	const { event, outcome, settings, now } = situation;
	const objection = objectionTo(outcome);
	const lookUp = settings.retryPolicy === 'safe' ? askedLookUp(outcome) : undefined;
	if (lookUp?.is === 'found') return { to: 'later', dueAt: 0, lasting: false };
	const isFinal =
		outcome.kind === 'misfit' ||
		outcome.kind === 'waitLost' ||
		(outcome.kind === 'unknown' && outcome.afterWait);
	if (objection && !lookUp && (isFinal || settings.retryPolicy !== 'always'))
		return { to: 'failed', ...objection };

	const doubt = objection?.doubt ?? null;
	if (settings.retryPolicy === 'never') return { to: 'failed', reason: 'never', doubt };
	if (now - (event.firstTryAt ?? now) >= settings.retryHours * HOUR_MS)
		return { to: 'failed', reason: 'gaveUp', doubt };
	if (lookUp) return { to: 'later', dueAt: nextLookAt(lookUp, situation), lasting: false };
	return { to: 'later', dueAt: now + delayMs(situation), lasting: isLasting(situation) };
}

export function decide(situation: Situation): Next {
	const { event, outcome, now } = situation;
	switch (outcome.kind) {
		case 'succeeded':
			return { to: 'done' };
		case 'ignored':
			return { to: 'ignored' };
		case 'waiting':
			return { to: 'waiting', checkAt: checkTime(event.queuedAt, outcome.until, now) };
		case 'held':
			if (outcome.why === 'overtaken') return { to: 'failed', doubt: null, reason: 'overtaken' };
			return { to: 'held', dueAt: outcome.why === 'sameSale' ? now + UNTIL_WOKEN_MS : 0 };
		case 'rewired':
		case 'behindLookUp':
			return { to: 'held', dueAt: now + UNTIL_WOKEN_MS };
		case 'notStarted':
			return { to: 'unstarted', dueAt: now + nthOrLast(START_DELAYS_MS, event.failedStarts) };
		default:
			return afterTrouble(situation);
	}
}

/** One word for why an attempt stopped, free of customer data. */
export function faultOf(outcome: Outcome): string {
	if (outcome.kind === 'held') return outcome.why;
	if (askedLookUp(outcome)) return LOOKING_UP;
	return failureOf(outcome)?.code ?? outcome.kind;
}

/** An execution has died. The journal tells whether a call of it was under way. */
export function afterSilence(
	event: Pick<EventRow, 'leasePhase'>,
	calls: CallRecord[],
	now: number,
): Outcome {
	if (event.leasePhase === 'offered') return { kind: 'notStarted' };
	const open = calls.find(isInDoubt);
	if (open?.stepId === WHOLE_RUN.id) return { kind: 'unknown', afterWait: false };
	return {
		kind: 'crashed',
		step: open && stepOfCall(open),
		inDoubt: open !== undefined,
		lookUp: toSettleDoubt(open, now),
	};
}
