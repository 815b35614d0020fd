// What an attempt needs of the engine that runs the workflow, in words that are not n8n's.
import type { StepError } from '../../policy/faults';
import type { StepNode } from '../../policy/steps';

export interface StartingStep {
	node: StepNode;
	items: number;
	/** It runs out of order, to bring its output up to date; or is not run, as a person said. */
	role: 'normal' | 'refresh' | 'skip';
	/** The node's own Retry On Fail: the time spent between its tries. */
	retryPausesMs?: number;
}

export type RunEnd =
	| { kind: 'succeeded' | 'timedOut' | 'stopped' }
	| { kind: 'waiting'; until?: number }
	| { kind: 'failed'; error: StepError }
	| { kind: 'misfit'; why: string };

/** Told of each step of a run, one at a time. The run waits for every answer. */
export interface Follower {
	/**
	 * `state` gives what is needed to go on at this step. `stop` ends the run before it without an
	 * error; a throw, with one.
	 */
	starting(step: StartingStep, state: () => object): Promise<'go' | { stop: string }>;
	/** A call of the step under way has succeeded, or one of its tools has started. */
	called(): void;
	/** Without `state`, nothing is left to run. */
	finished(continued: boolean, state?: () => object): Promise<void>;
	/** Returns whether the inbox has taken the end, so that n8n's own alert is not needed. */
	ended(end: RunEnd): Promise<boolean>;
}
