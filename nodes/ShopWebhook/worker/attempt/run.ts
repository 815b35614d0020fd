import { Queue } from '../../basics/queue';
import { clip } from '../../basics/text';
import { describeCause } from '../../messages/explain';
import type { CallRecord, CallRequest } from '../../model/call';
import { failureOf, type Outcome, type StepFailure } from '../../model/outcome';
import type { StepRef } from '../../model/step';
import type { Swap } from '../../policy/calls/keptValues';
import { isFinished, isInDoubt, stepOfCall, toLookUp } from '../../policy/calls/records';
import type { Secrets } from '../../policy/calls/secrets';
import { leaveToAPerson, type ComparingRun } from './comparison';
import type { Gate } from './fence';
import type { StepHistory } from './history';
import type { Journal } from './journal';
import type { LookUps } from './lookUps';
import type { Refusal } from './refusals';
import type { Step } from './step';

/** How n8n says that the execution has ended. */
export type RunEnd =
	| { kind: 'succeeded' | 'timedOut' | 'stopped' }
	| { kind: 'waiting'; until?: number }
	| { kind: 'failed'; message: string };

export interface RunOptions {
	secrets: Secrets;
	history: StepHistory;
	/** After a refusal, an edit or Resume, the world may have been mended. */
	rereads?: boolean;
	/** The policy "always": a call in doubt is sent again. */
	repeatsDoubt?: boolean;
	/** The steps that read a login's output run again too. */
	distrustsLogin?: boolean;
	/** Nothing where the policy leaves no room for them. */
	lookUps?: LookUps;
	/** The run is a look-up's branch. */
	onlyReads?: boolean;
	/** For texts that go where Erase cannot reach: n8n's log, and its error workflow. */
	withoutPerson(text: string): string;
	executionId?: string;
	/** When the event came. */
	receivedAt: number;
	now(): number;
}

/** Thrown into a step, since n8n's nodes know no other way to stop. */
export class HaltedError extends Error {}

const isDoubt = (outcome: Outcome): boolean => failureOf(outcome)?.verdict === 'inDoubt';

/** One pass through the workflow and its sub-workflows, against the journal. */
export class Run {
	/** Once this is set, no further step runs and no further call leaves. */
	halted?: Outcome;
	comparing?: ComparingRun;
	/** A changing call was accepted. */
	progressed = false;
	refusals: Refusal[] = [];
	/** In a look-up's branch: what it has asked. */
	readonly asked: CallRequest[] = [];
	/** Where a person has left a call as it was booked, the steps after it go on with its references. */
	readonly swaps: Array<{ stepId: string; swap: Swap }> = [];
	/** The last error of a step, which is the run's if n8n ends it there. */
	lastError?: Refusal;
	/** The step that began last, while it runs, and the one that went into a long Wait. */
	current?: Step;
	waitingAt?: StepRef;
	/** With changing calls one at a time, a crash leaves one in doubt at most. */
	readonly changes = new Queue();
	readonly departures = new Queue();
	private readonly detached = new Set<Promise<unknown>>();
	private readonly underWay = new Set<number>();

	constructor(
		readonly journal: Journal,
		readonly fence: Gate,
		readonly options: RunOptions,
	) {}

	/** The first reason counts, but a doubt outweighs any other. */
	halt(outcome: Outcome): HaltedError {
		if (!this.halted || (isDoubt(outcome) && !isDoubt(this.halted))) this.halted = outcome;
		return new HaltedError(this.options.withoutPerson(describeCause(this.halted)));
	}

	throwIfHalted(): void {
		if (this.halted) throw this.halt(this.halted);
	}

	/** The changes that were refused, or never made, and that the workflow has not dealt with. */
	openRefusals(): Refusal[] {
		return this.refusals.filter(({ failure, dealtWith }) => failure.changing && !dealtWith);
	}

	/** The event is done only when the sub-workflows that nothing waits for are, too. */
	include(subWorkflow: Promise<unknown>): void {
		this.detached.add(subWorkflow);
	}

	/** Tells which calls on record as sent are this attempt's own. */
	noteDeparture(call: CallRecord): void {
		this.underWay.add(call.position);
		this.journal.noteSent(call);
	}

	async conclude(end: RunEnd): Promise<Outcome> {
		if (end.kind === 'stopped' || end.kind === 'timedOut')
			return (this.halted = this.cutOff(end.kind));
		// A set also yields what is added meanwhile: one such sub-workflow may start another.
		for (const subWorkflow of this.detached) await subWorkflow;
		return (this.halted = this.outcomeAfter(end));
	}

	private cutOff(kind: 'stopped' | 'timedOut'): Outcome {
		if (this.halted && isDoubt(this.halted)) return this.halted;
		const open = this.journal
			.allCalls()
			.find((call) => isInDoubt(call) && this.underWay.has(call.position));
		const step = open ? stepOfCall(open) : this.current?.ref;
		this.current?.noteInHistory('started');
		return { kind, step, inDoubt: open !== undefined, host: open?.host, lookUp: toLookUp(open) };
	}

	private outcomeAfter(end: RunEnd): Outcome {
		const { journal, halted, comparing } = this;
		if (comparing && (!halted || halted.kind === 'compared')) return comparing.conclude();
		if (halted) return halted;

		const [refusal] = this.openRefusals();
		if (end.kind === 'failed') {
			const failure: StepFailure = {
				verdict: 'error',
				code: 'error',
				words: clip(end.message),
				changing: false,
			};
			const { step, failure: known } = refusal ?? this.lastError ?? {};
			return { kind: 'failed', step, failure: known ?? failure };
		}
		if (end.kind === 'waiting') return { ...end, step: this.waitingAt };
		if (refusal)
			return { kind: 'failed', step: refusal.step, failure: refusal.failure, passedOver: true };

		const missed = journal.earlierCalls.owedTo(new Set());
		if (missed.length > 0) return leaveToAPerson(journal, missed);
		if (journal.allCalls().some(({ state }) => state === 'waiting')) return { kind: 'waiting' };
		// What an edit has done away with, and was never booked, says nothing of the finished event.
		for (const call of journal.earlierCalls.allUnmet())
			if (!isFinished(call)) journal.dropCall(call.position);
		return { kind: 'succeeded' };
	}
}
