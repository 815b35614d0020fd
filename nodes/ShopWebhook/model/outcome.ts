import type { Failure } from './call';
import type { ShopTrouble } from './connection';
import type { Change } from './ledger';
import type { LookUpResult } from './lookUp';
import { BARS, type Bar } from './order';
import type { Shift } from './outline';
import type { EventStatus } from './rows';
import type { StepOutput, StepRef } from './step';

/** A step's own error is one more verdict beside those on a call. */
export interface StepFailure extends Omit<Failure, 'verdict'> {
	verdict: Failure['verdict'] | 'error';
	/** The call, or the step, would have changed something. */
	changing: boolean;
	/** The call's number in the journal. */
	call?: number;
	host?: string;
	sentAt?: number;
}

/** One field in which a finished call differs from what the workflow would send now. */
export interface Difference {
	field: string;
	booked?: string;
	now?: string;
}

/** Why an event cannot go on with the workflow as it is now. */
export type Mismatch =
	/** A finished call would now carry other data. `isUnclear`: or it may be another call altogether. */
	| { why: 'differs'; step: StepRef; fields: string[]; values?: Difference[]; isUnclear?: boolean }
	/** The step would make a new call, while a finished one has not come up again. */
	| { why: 'newCall'; step: StepRef; values: Difference[] }
	/** A finished call would no longer be made. */
	| { why: 'gone'; step: StepRef }
	/** The step would send a second change to one address under the user's same idempotency key. */
	| { why: 'sameKey'; step: StepRef }
	| { why: 'outputRemoved' | 'cannotFollow' };

/** How an attempt ended. It goes from the engine to the inbox as it is, and is worded when shown. */
export type Outcome =
	| { kind: 'succeeded' }
	/** Its output is gone, or has no wire: it has `never` had one, or has `lost` it. */
	| { kind: 'ignored'; wire?: 'never' | 'lost'; bar?: Bar }
	/** The shop could not be asked for its refund. */
	| { kind: 'shopAway'; trouble: ShopTrouble }
	/** n8n goes on by itself: at `step`, or else in a sub-workflow. At `until`, if that is known. */
	| { kind: 'waiting'; step?: StepRef; until?: number }
	/** It stopped before a call. With `failure`, the other side has just failed a harmless check. */
	| { kind: 'held'; step: StepRef; why: 'down' | 'shutdown'; failure?: StepFailure }
	/**
	 * It gave way, and starts again as if this attempt had not been: another order has the `turn`,
	 * or a read has changed and must give its old answer.
	 */
	| { kind: 'held'; step: StepRef; why: 'turn' | 'readChanged' }
	/** Another kind of event has booked the same sale at this step. */
	| { kind: 'held'; step: StepRef; why: 'sameSale'; other: string }
	/** Its order has changed while it rested in a Wait, and it would write to the ERP again. */
	| { kind: 'held'; step: StepRef; why: 'overtaken'; by: Change }
	/** `passedOver`: the workflow went on as if nothing had happened. */
	| {
			kind: 'failed';
			step?: StepRef;
			failure: StepFailure;
			passedOver?: boolean;
			lookUp?: LookUpResult;
	  }
	| {
			kind: 'crashed' | 'timedOut' | 'stopped';
			step?: StepRef;
			inDoubt: boolean;
			host?: string;
			lookUp?: LookUpResult;
	  }
	/** The execution that was in a long Wait has ended there, or is gone. */
	| { kind: 'waitLost'; step?: StepRef }
	| ({ kind: 'misfit' } & Mismatch)
	/** It did not succeed, and the whole run counts as one call. */
	| { kind: 'unknown'; afterWait: boolean; stepName?: string; error?: string }
	| { kind: 'rewired'; shifts: Shift[] }
	/** This step books, but is wired into a look-up's branch, where it never would. */
	| { kind: 'behindLookUp'; step: StepRef }
	/** Its execution ended before the trigger admitted it; with `error`, because n8n could not run it. */
	| { kind: 'notStarted'; error?: string };

/** Why an event stands as it does: its last attempt's outcome, or what was done to it since. */
export type Cause =
	| Outcome
	| { kind: 'restored' | 'forgotten' | 'sameId' | 'markedDone' | 'unopened' | Bar }
	| { kind: 'erased'; was: EventStatus };

export const causeOf = ({ cause }: { cause: string | null }): Cause | undefined =>
	cause === null ? undefined : (JSON.parse(cause) as Cause);

export const stepOf = (cause: Cause | undefined): StepRef | undefined =>
	cause && 'step' in cause ? cause.step : undefined;

export const failureOf = (cause: Cause | undefined): StepFailure | undefined =>
	cause && 'failure' in cause ? cause.failure : undefined;

export const lookUpOf = (cause: Cause | undefined): LookUpResult | undefined =>
	cause && 'lookUp' in cause ? cause.lookUp : undefined;

/** Nothing unless the event was ignored for the sake of its order. */
export function barOf(event: { cause: string | null }): Bar | undefined {
	const kind = causeOf(event)?.kind;
	return BARS.find((bar) => bar === kind);
}

/** The fault of an event whose doubt its look-up is settling. */
export const LOOKING_UP = 'looking up';

/** What n8n can say of an execution that nobody follows. */
export type Report =
	| { kind: 'succeeded'; output?: StepOutput }
	| Extract<Outcome, { kind: 'waiting' | 'unknown' }>;

/** Names an execution that went into a long Wait. */
export interface Waiter {
	eventId: number;
	executionId: string;
}
