import type { StepKind } from '../model/outline';
import type { StepError } from './faults';

/** The step that was under way when a run ended. */
export interface OpenStep {
	id: string;
	name: string;
	kind: StepKind;
	callsOut: boolean;
	compound: boolean;
	items: number;
	/** Calls that n8n saw succeed, or tools that it started. */
	calls: number;
	/** It sends all its items at once, and each success is counted. */
	allAtOnce: boolean;
	/** With Retry On Fail, it took long enough for a try before the last to have timed out. */
	mayHaveTimedOut: boolean;
	startedAt: number;
}

/** How an attempt ended. */
export type Ending =
	| { kind: 'succeeded' }
	/** It reached a long Wait, and n8n goes on by itself; at `until`, if that is known. */
	| { kind: 'waiting'; until?: number }
	/** It stopped before a step, because that is down or n8n is shutting down. */
	| { kind: 'held'; step: Pick<OpenStep, 'id' | 'name'>; why: 'down' | 'shutdown' }
	| { kind: 'failed'; step?: OpenStep; error: StepError }
	| { kind: 'crashed' | 'timedOut' | 'stopped'; step?: OpenStep }
	/** The checkpoint cannot be used with the workflow as it is now. */
	| { kind: 'misfit'; why: string }
	/** It did not succeed, and its steps were not followed. */
	| { kind: 'unknown'; afterWait: boolean; stepName?: string; error?: StepError };

/** What n8n can say of a run whose steps were not followed. */
export type Report = Extract<Ending, { kind: 'succeeded' | 'waiting' | 'unknown' }>;
