import { HOUR_MS, MINUTE_MS } from '../basics/time';
import type { Doubt, Reason } from '../model/rows';
import type { Ending, OpenStep } from './ending';
import { toFault, type Fault, type StepError } from './faults';
import type { Settings } from './settings';

export type RetrySettings = Pick<Settings, 'retryPolicy' | 'retryHours' | 'timeZone'>;

export type Trouble = Exclude<Ending, { kind: 'succeeded' | 'waiting' | 'held' }>;

export interface Situation {
	ending: Trouble;
	settings: RetrySettings;
	/** Attempts since the event last got a step further, this one included. */
	tries: number;
	sinceFirstTryMs: number;
	/** From 0 to 1. */
	random: number;
}

export type Decision =
	/** `lasting`: waiting seldom helps, so somebody should hear of it. */
	| { action: 'resume'; delayMs: number; lasting: boolean; despiteDoubt: boolean }
	| { action: 'fail'; reason: Reason; doubt: Doubt | null };

/** Whether a changing step that failed may have done part of its work. */
function mayBePartlyDone(step: OpenStep, error: StepError, { way }: Fault): boolean {
	if (step.compound || step.calls > 0) return true;
	if (step.items <= 1) return false;
	// Only the first error is known, so an answer says nothing of the other items.
	return !(step.allAtOnce && !error.itemIndex && (way === 'unreached' || way === 'unsent'));
}

/** Why going on could do something twice, or against a person's will. */
function objection(ending: Trouble): { reason: Reason; doubt: Doubt | null } | undefined {
	if (ending.kind === 'misfit') return { reason: 'misfit', doubt: null };
	if (ending.kind === 'unknown') return { reason: 'unknown', doubt: 'run' };
	const step = ending.step?.kind === 'changing' ? ending.step : undefined;
	if (ending.kind === 'stopped') return { reason: 'stopped', doubt: step ? 'step' : null };
	if (!step) return undefined;
	if (ending.kind !== 'failed') return { reason: 'unanswered', doubt: 'step' };

	const fault = toFault(ending.error);
	if (mayBePartlyDone(step, ending.error, fault)) return { reason: 'partlyDone', doubt: 'step' };
	const unanswered = fault.way === 'unanswered' || step.mayHaveTimedOut;
	return unanswered ? { reason: 'unanswered', doubt: 'step' } : undefined;
}

const DELAYS_MS = [5000, 30_000, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 4 * HOUR_MS];

function delayMs({ ending, tries, sinceFirstTryMs, random }: Situation, fault?: Fault): number {
	const backOff = DELAYS_MS[Math.min(Math.max(tries, 1), DELAYS_MS.length) - 1];
	// Too few events to call a step down must still catch up soon. A 500 is often one order's own.
	const away = fault?.way === 'unreached' || (fault?.way === 'busy' && fault.code !== '500');
	let ms = away ? Math.min(backOff, sinceFirstTryMs < HOUR_MS ? 45_000 : 5 * MINUTE_MS) : backOff;
	// The endpoint's pace does the waiting, unless the answer stays the same.
	if (fault?.way === 'throttled') ms = Math.min(250 * 2 ** tries, 5 * MINUTE_MS);
	const asked = ending.kind === 'failed' ? (ending.error.retryAfterMs ?? 0) : 0;
	return Math.round(Math.max(ms * (0.8 + 0.4 * random), Math.min(asked, HOUR_MS)));
}

/** The table of what went wrong. By default nothing that may have taken effect runs again. */
export function decide(situation: Situation): Decision {
	const { ending, settings, tries } = situation;
	const objected = objection(ending);
	const final = ending.kind === 'misfit' || (ending.kind === 'unknown' && ending.afterWait);
	if (objected && (final || settings.retryPolicy !== 'always'))
		return { action: 'fail', ...objected };

	const doubt = objected?.doubt ?? null;
	if (settings.retryPolicy === 'never') return { action: 'fail', reason: 'never', doubt };
	if (situation.sinceFirstTryMs >= settings.retryHours * HOUR_MS)
		return { action: 'fail', reason: 'gaveUp', doubt };

	const fault = ending.kind === 'failed' ? toFault(ending.error) : undefined;
	const refused = fault?.way === 'rejected' || fault?.way === 'own';
	const changing = ending.kind === 'failed' && ending.step?.kind === 'changing';
	// A read may find nothing for a moment; three times is a fault.
	const lasting = (refused && changing) || ((refused || fault?.way === 'unsent') && tries === 3);
	return { action: 'resume', delayMs: delayMs(situation, fault), lasting, despiteDoubt: !!doubt };
}
