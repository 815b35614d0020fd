import type { Settings } from '../endpoint/settings';
import { HOUR_MS, MINUTE_MS, type Risk } from '../inbox/rows';
import type { Ending } from './ending';
import type { Steps } from './steps';

export type RetrySettings = Pick<Settings, 'retryPolicy' | 'safeSteps' | 'retryHours'>;

export interface Situation {
	ending: Ending;
	steps: Steps;
	settings: RetrySettings;
	/** Attempts so far, this one included. */
	tries: number;
	/** Earlier executions in a row that were never admitted. */
	misses: number;
	sinceFirstTryMs: number;
	/** From 0 to 1. */
	random: number;
}

export type Decision =
	| { action: 'run'; delayMs: number }
	| { action: 'done' }
	| { action: 'retry'; delayMs: number }
	| { action: 'fail'; reason: Risk | 'gaveUp' | 'never'; risk: Risk | null; wouldRepeat: string[] };

const RETRY_DELAYS_MS = [5000, 30_000, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 4 * HOUR_MS];
// A workflow that cannot start at all must not be started in a tight loop.
const MISS_DELAYS_MS = [0, 5000, 30_000, 5 * MINUTE_MS];

const nth = (delays: number[], index: number): number => delays[Math.min(index, delays.length - 1)];

/** By default a retry never repeats a step that may have changed something, and never guesses. */
export function decide(situation: Situation): Decision {
	const { ending, steps, settings } = situation;
	if (ending.kind === 'notAdmitted')
		return { action: 'run', delayMs: nth(MISS_DELAYS_MS, situation.misses) };
	if (ending.kind === 'succeeded' || ending.kind === 'waiting') return { action: 'done' };

	let risk: Risk | null = 'unknown';
	let wouldRepeat: string[] = [];
	if (ending.kind === 'failed') {
		const nested = steps.nesting.filter((name) => name === ending.failedStep);
		wouldRepeat = [...new Set([...ending.finished, ...nested])].filter(
			(name) => !steps.repeatable.includes(name) && !settings.safeSteps.includes(name),
		);
		risk = wouldRepeat.length > 0 ? 'partlyDone' : null;
	}

	const fail = { action: 'fail', risk, wouldRepeat } as const;
	if (risk && settings.retryPolicy !== 'always') return { ...fail, reason: risk };
	if (settings.retryPolicy === 'never') return { ...fail, reason: 'never' };
	if (situation.sinceFirstTryMs >= settings.retryHours * HOUR_MS)
		return { ...fail, reason: 'gaveUp' };

	const jitter = 0.8 + 0.4 * situation.random;
	return {
		action: 'retry',
		delayMs: Math.round(nth(RETRY_DELAYS_MS, situation.tries - 1) * jitter),
	};
}
