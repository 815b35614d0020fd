import { Queue } from '../../basics/queue';
import { clip } from '../../basics/text';
import { describeCause } from '../../messages/explain';
import type { CallRecord, CallRequest } from '../../model/call';
import { failureOf, type Outcome, type StepFailure } from '../../model/outcome';
import type { StepRef } from '../../model/step';
import { Lineage } from '../../policy/calls/lineage';
import type { OrderData } from '../../policy/calls/orderData';
import { isFinished, isInDoubt, stepOfCall, toSettleDoubt } from '../../policy/calls/records';
import type { Secrets } from '../../policy/calls/secrets';
import { EarlierCalls } from './journal/earlierCalls';
import { EarlierReads } from './journal/earlierReads';
import type { Gate } from './fence';
import type { StepHistory } from './history';
import type { Journal } from './journal';
import { askAboutGone } from './journal/mismatch';
import { isOpen, type Refusal } from './refusals';

/** How n8n says that the execution has ended. */
export type RunEnd =
	| { kind: 'succeeded' | 'timedOut' | 'stopped' }
	| { kind: 'waiting'; until?: number }
	| { kind: 'failed'; message: string };

export interface RunOptions {
	/** A run through the workflow may book. One through a look-up's branch only reads, and keeps nothing. */
	mode: 'workflow' | 'lookUp';
	secrets: Secrets;
	order: OrderData;
	history: StepHistory;
	/** The policy "always": a call in doubt is sent again. */
	repeatsDoubt?: boolean;
	/** The steps that read a login's output run again too. */
	distrustsLogin?: boolean;
	/** For texts that go where Erase cannot reach: n8n's log, and its error workflow. */
	withoutPerson: (text: string) => string;
	executionId?: string;
}

/** Thrown into a step, since n8n's nodes know no other way to stop. */
export class HaltedError extends Error {}

const isDoubt = (outcome: Outcome): boolean => failureOf(outcome)?.verdict === 'inDoubt';

/** One pass through the workflow and its sub-workflows: what its steps share, and how it ends. */
export class Run {
	readonly earlierCalls: EarlierCalls;
	readonly earlierReads: EarlierReads;
	/** Once this is set, no further step runs and no further call leaves. */
	halted?: Outcome;
	/** A changing call was accepted. */
	progressed = false;
	readonly refusals: Refusal[] = [];
	/** In a look-up's branch: what it has asked. */
	readonly asked: CallRequest[] = [];
	/** The last error of a step, which is the run's if n8n ends it there. */
	lastError?: Refusal;
	/** The step that began last, while it runs, and the one that went into a long Wait. */
	current?: { ref: StepRef; noteCutOff(): void };
	waitingAt?: StepRef;
	/** With changing calls one at a time, a crash leaves one in doubt at most. */
	readonly changes = new Queue();
	readonly departures = new Queue();
	/** The users' idempotency keys that have gone out in this run. */
	readonly usersKeys = new Set<string>();
	/** Times and random ids that a step has made up anew, because it had to hand on a read's fresh data. */
	readonly remadeBesideFresh = new Set<string>();
	private readonly detached = new Set<Promise<unknown>>();
	private readonly sent = new Set<number>();
	private lineage?: Lineage;

	constructor(
		readonly journal: Journal,
		readonly fence: Gate,
		readonly options: RunOptions,
	) {
		// A question that was not answered is put anew, if the workflow still raises it.
		for (const { position, isInQuestion, change } of journal.allCalls()) {
			if (isInQuestion) journal.dropCall(position);
			else if (change) journal.amendCall(position, { change: undefined });
		}
		this.earlierCalls = new EarlierCalls(journal.allCalls());
		this.earlierReads = new EarlierReads(journal);
	}

	/** The first reason counts, but a doubt outweighs any other. */
	halt(outcome: Outcome): HaltedError {
		if (!this.halted || (isDoubt(outcome) && !isDoubt(this.halted))) this.halted = outcome;
		return new HaltedError(this.options.withoutPerson(describeCause(this.halted)));
	}

	throwIfHalted(): void {
		if (this.halted) throw this.halt(this.halted);
	}

	/** The changes that were refused, or never made, and that nothing has made up for. */
	openRefusals(): Refusal[] {
		return this.refusals.filter(isOpen);
	}

	/** The event is done only when the sub-workflows that nothing waits for are, too. */
	include(subWorkflow: Promise<unknown>): void {
		this.detached.add(subWorkflow);
	}

	/** A change is about to leave. Finished calls that are still to come need the steps as they were. */
	commitForChange(): void {
		this.journal.commit(this.earlierCalls.unaccountedFor().length > 0);
	}

	/** Tells which calls on record as sent are this attempt's own. */
	noteSent(call: CallRecord): void {
		this.sent.add(call.position);
		this.journal.noteSent(call);
	}

	/** The outcome that starts the event again with an old answer, if a read may be why this call is missing. */
	blameReadsFor(missing: CallRecord): Outcome | undefined {
		return this.earlierReads.keepOthersFor(missing) === 'tryAgain'
			? readChanged(missing)
			: undefined;
	}

	/** A step has ended. Halts if a changed read has turned its items away from a finished call. */
	keepRecordedBranch(stepPath: string, links: number[][]): void {
		const { journal, earlierCalls, earlierReads } = this;
		if (!earlierReads.maySuspectAny) return;
		this.lineage ??= new Lineage(journal.earlierSteps, earlierCalls.unaccountedFor());
		const missing = this.lineage.callsCutOff(stepPath, links).filter(earlierCalls.isUnmet);
		if (missing.length === 0) return;
		const verdict = earlierReads.keepOthersFor(missing[0]);
		if (verdict === 'tryAgain') this.halt(readChanged(missing[0]));
		// An edit is the cause. The run cannot just go on, since it has old answers for nothing.
		if (verdict === 'exhausted') this.halt(askAboutGone(journal, missing));
	}

	async conclude(end: RunEnd): Promise<Outcome> {
		const { journal, earlierCalls } = this;
		if (end.kind === 'stopped' || end.kind === 'timedOut') this.halted = this.cutOff(end.kind);
		else {
			// A set also yields what is added meanwhile: one such sub-workflow may start another.
			for (const subWorkflow of this.detached) await subWorkflow;
			this.halted ??= this.outcomeAfter(end);
		}
		this.dropOutdatedCalls(this.halted.kind === 'succeeded');
		this.earlierReads.endSearches(earlierCalls.isUnmet);
		if (earlierCalls.unaccountedFor().length === 0 && this.halted.kind !== 'misfit')
			journal.commit();
		return this.halted;
	}

	/**
	 * Calls that never got through, and that this run has not asked for. Their node may just have booked
	 * the same with other data, and a later run must not take them as known and send them.
	 */
	private dropOutdatedCalls(isDone: boolean): void {
		const { journal, earlierCalls } = this;
		const sent = [...this.sent].flatMap((position) => journal.call(position) ?? []);
		const haveBooked = new Set(sent.filter(isFinished).map(({ stepId }) => stepId));
		for (const call of earlierCalls.allUnmet())
			if (!earlierCalls.isSettled(call) && (isDone || haveBooked.has(call.stepId)))
				journal.dropCall(call.position);
	}

	private cutOff(kind: 'stopped' | 'timedOut'): Outcome {
		if (this.halted && isDoubt(this.halted)) return this.halted;
		const open = this.journal
			.allCalls()
			.find((call) => isInDoubt(call) && this.sent.has(call.position));
		const step = open ? stepOfCall(open) : this.current?.ref;
		this.current?.noteCutOff();
		return {
			kind,
			step,
			inDoubt: open !== undefined,
			host: open?.host,
			lookUp: toSettleDoubt(open, Date.now()),
		};
	}

	private outcomeAfter(end: RunEnd): Outcome {
		const { journal, earlierCalls } = this;
		const missing = earlierCalls.missing();
		const [refusal] = this.openRefusals();
		if (end.kind === 'waiting') return { ...end, step: this.waitingAt };
		const again = missing.length > 0 && !refusal && this.blameReadsFor(missing[0]);
		if (again) return again;

		if (end.kind === 'failed') {
			const words = clip(end.message);
			const failure: StepFailure = { verdict: 'error', code: 'error', words, changing: false };
			const { step, failure: known } = refusal ?? this.lastError ?? {};
			return { kind: 'failed', step, failure: known ?? failure };
		}
		if (refusal)
			return { kind: 'failed', step: refusal.step, failure: refusal.failure, passedOver: true };
		if (missing.length > 0) return askAboutGone(journal, missing);
		if (journal.allCalls().some(({ state }) => state === 'waiting')) return { kind: 'waiting' };
		return { kind: 'succeeded' };
	}
}

const readChanged = (missing: CallRecord): Outcome => ({
	kind: 'held',
	why: 'readChanged',
	step: stepOfCall(missing),
});
