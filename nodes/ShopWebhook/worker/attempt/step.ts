// One step of a run: whether the journal answers for it, and what the journal keeps of it.
import { randomUUID } from 'node:crypto';

import { digest } from '../../basics/text';
import type { CallIdentity, CallKind, CallRecord, CallRequest, Slot } from '../../model/call';
import {
	ALL_ITEMS,
	type StepOutcome,
	type StepOutput,
	type StepRecord,
	type StepRef,
} from '../../model/step';
import type { HeldCall, HoldReason } from '../../model/testRun';
import { remadeBesideFresh } from '../../policy/calls/compare';
import { requestHashOf, withHashedQuery } from '../../policy/calls/fields';
import type { SideEffect } from '../../policy/calls/sideEffects';
import {
	fieldsSharedBy,
	inputItemOf,
	outputHashesOf,
	storableOutput,
} from '../../policy/calls/stepOutput';
import { CODE, type StepNode, type StepTraits } from '../../policy/steps';
import type { StepHabits } from '../../policy/steps/habits';
import { StepReads } from './calls/reads';
import type { Refusal } from './refusals';
import type { Run } from './run';

export interface StepStart {
	stepPath: string;
	node: StepNode;
	traits: StepTraits;
	habits: StepHabits;
	parametersHash: string;
	/** By input: where its items come from. */
	from: Array<{ step: Step; output: number } | undefined>;
	/** The latest runs of the nodes that it reads by name. */
	named: Step[];
	/** If it uses static or custom data: the step that did so last, and a hash of all that was done to it. */
	sharedData?: { after: Step; hash: string };
	itemCount: number;
	/** A trigger, or the node that a sub-workflow begins with. */
	isFirst: boolean;
	/** For a loop: its run before this one. */
	roundBefore?: Step;
	/** In a sub-workflow: the step that started it. */
	parent?: Step;
	/** In a sub-workflow that nothing waits for: its path, and whether it has the items that it had. */
	lane?: { path: string; isAsBefore: boolean };
	/** In a test run: why none of its changes may leave. */
	heldBecause?: HoldReason;
	hasLookUp?: boolean;
	/** Its node can make more than one call for each item: it is Code, or may run again in this attempt. */
	mayMakeMoreCalls: boolean;
	/** It, or a node behind it, looks at its answers closely enough to tell a refusal from a result. */
	isAnswerLookedAt: boolean;
	/** All the data that it can read. Seldom needed, and so worked out only then. */
	inputText(): string;
}

/** What a step gave, and what it did beside that. */
export interface StepResult {
	output: StepOutput;
	sideEffects: SideEffect[];
}

/** The first is the one to record: it leaves out input items that the step does not look at. */
function inputHashesOf({
	parametersHash,
	from,
	named,
	sharedData,
	habits,
	itemCount,
}: StepStart): string[] {
	const hashWith = (items: unknown): string => {
		const inputs = [items, named.map(({ outputHashes }) => outputHashes)];
		return digest(
			JSON.stringify([parametersHash, sharedData ? [...inputs, sharedData.hash] : inputs]),
		);
	};
	const ofEverything = hashWith(from.map((input) => input?.step.outputHashes[input.output]));
	// Which of a named step's items belongs to an input item depends on the input.
	const usesInput =
		habits.usesInput ||
		named.some(({ links }) => links.reduce((sum, { length }) => sum + length, 0) > 1);
	return usesInput ? [ofEverything] : [hashWith(itemCount), ofEverything];
}

export class Step {
	readonly ref: StepRef;
	readonly earlier?: StepRecord;
	readonly reads: StepReads;
	readonly refusals: Refusal[] = [];
	/** The changing calls that it stands for. */
	readonly callPositions = new Set<number>();
	/** The kinds of call that it has made. */
	readonly made = new Set<CallKind>();
	/** In a test run: the changes that it and its sub-workflows would have sent. */
	readonly heldCalls: HeldCall[] = [];
	/** The last steps of its sub-workflows. */
	readonly subWorkflowEnds = new Map<string, Step>();
	source: 'run' | 'journal' | 'person' = 'run';
	sideEffects: SideEffect[] = [];
	outputHashes: string[] = [];
	/** For each output: the input item behind each of its items. */
	links: number[][] = [];
	/** A change of it has really left in this attempt. */
	hasSentChange = false;
	/** One of its calls was a login: by its kind, or in a step that is listed as safe, by its password. */
	hasLoggedIn = false;
	private isOnRecord = false;
	/** The step and output whose items it hands on. A loop hands out what it got at its start. */
	private itemSources: StepStart['from'];
	private readonly inputHashes: string[];
	private readonly startedAt = performance.now();

	constructor(
		readonly run: Run,
		readonly start: StepStart,
	) {
		const { stepPath, node, habits } = start;
		const { journal, earlierReads, options } = run;
		this.ref = { id: node.id, name: node.name };
		this.earlier = journal.earlierSteps.get(stepPath);
		this.inputHashes = inputHashesOf(start);
		this.itemSources =
			(start.roundBefore?.hasMoreRounds && start.roundBefore.itemSources) || start.from;
		const { hasInputs } = this;
		this.reads = new StepReads(stepPath, {
			...habits,
			journal,
			earlierReads,
			secrets: options.secrets,
			hasInputs,
		});
		run.current = this;
	}

	hasInputs = (inputHash: string | undefined): boolean =>
		this.inputHashes.some((hash) => hash === inputHash);

	/** It has the parameters and inputs that it had last time. */
	get isUnchanged(): boolean {
		return this.hasInputs(this.earlier?.inputHash);
	}

	/** A step that is safe to repeat may still book, unless it is one like a login, which sees no order. */
	get holdsBack(): boolean {
		const { heldBecause, traits, habits } = this.start;
		return heldBecause !== undefined && (!traits.safe || habits.seesOrder);
	}

	noteHeld(call: HeldCall): void {
		this.heldCalls.push(call);
		this.start.parent?.noteHeld(call);
	}

	identify(request: CallRequest, slot: Slot): CallIdentity {
		const { stepPath } = this.start;
		const [inputHash] = this.inputHashes;
		const { journal, options } = this.run;
		const isKnown = (text: string): boolean =>
			options.order.mentions(text) || journal.hasAnswerWith(text);
		return {
			request: withHashedQuery(request, isKnown),
			requestHash: requestHashOf(request),
			stepId: this.ref.id,
			stepPath,
			slot,
			inputHash,
		};
	}

	/** What it gave last time, if it need not run at all. */
	recordedResult(): StepResult | undefined {
		const { earlier } = this;
		const kept = this.reads.keptOutput();
		if (kept) return { output: kept, sideEffects: this.storedResult()?.sideEffects ?? [] };
		const holds = this.isUnchanged && !earlier?.reads && !earlier?.refused;
		return holds || earlier?.wait === 'ended' ? this.storedResult() : undefined;
	}

	/**
	 * What it gave last time, if it has just run and met nothing new. It had to run for its reads, its
	 * refusals or a secret, but its times and random ids must stay the ones that later calls carried.
	 */
	resultIfNothingNew(): StepResult | undefined {
		const isSame = this.hasMetNothingNew() && !this.hasUnseenReads();
		return isSame && this.source === 'run' ? this.storedResult() : undefined;
	}

	/** Lets the journal answer for the step, and gives its calls. Nothing if one has turned up in another step. */
	takeFromJournal(): CallRecord[] | undefined {
		const calls = this.run.earlierCalls.meetAll(this.earlier?.calls ?? []);
		if (calls) this.source = 'journal';
		for (const { position } of calls ?? []) this.include(position);
		return calls;
	}

	include(position: number): void {
		this.callPositions.add(position);
		this.start.parent?.include(position);
	}

	exclude(position: number): void {
		this.callPositions.delete(position);
		this.start.parent?.exclude(position);
	}

	/** A change is about to leave. All that led to it must be on record with it. */
	putOnRecord(): void {
		this.reads.flush();
		if (!this.isOnRecord) this.run.journal.draftStep(this.record());
		this.isOnRecord = true;
		this.start.parent?.putOnRecord();
	}

	addRefusal(refusal: Refusal): void {
		if (this.start.traits.optional) return;
		this.refusals.push(refusal);
		if (!this.run.refusals.includes(refusal)) this.run.refusals.push(refusal);
	}

	/** Looks for a token or a password in what the step has given, so that none is stored. */
	learnSecrets(output: StepOutput): void {
		const { stepPath, traits } = this.start;
		const { secrets } = this.run.options;
		const items = output.flat().map(({ json }) => json);
		if (this.isLogin) secrets.learn(stepPath, items, 'tokens');
		else if (!this.made.has('changing') || traits.safe) {
			// What differs from item to item is some record's field, and so are such names deeper down.
			const shared = items.length > 1 ? [fieldsSharedBy(items)] : items;
			if (traits.tracking !== 'loop') secrets.learn(stepPath, shared, 'named', 3);
		}
		if (this.isLogin) this.reads.forget();
	}

	/** `output` is what n8n hands to the next steps. */
	finish(output: StepOutput, hasErrorItems: boolean): void {
		const { run, start, earlier } = this;
		this.outputHashes = this.hashesOf(output);
		// What a loop gives when it is done comes from all its rounds.
		const isLoopEnd = start.traits.tracking === 'loop' && !output.at(-1)?.length;
		if (isLoopEnd) this.itemSources = [...this.itemSources, ...start.from];
		const links = (this.links = output.map((items) =>
			items.map((item) => (isLoopEnd ? ALL_ITEMS : inputItemOf(item))),
		));
		if (run.current === this) run.current = start.parent;

		if (this.source === 'journal' && earlier) {
			const isAsRecorded =
				earlier.links && this.outputHashes.join() === earlier.outputHashes?.join();
			if (!isAsRecorded)
				run.journal.draftStep({
					...earlier,
					...this.record(),
					outputHashes: this.outputHashes,
					links,
				});
		} else {
			this.draft(output, links);
			const isContinued = hasErrorItems || this.refusals.length > 0;
			this.noteInHistory(
				isContinued ? 'continued' : earlier?.outputHashes ? 'refreshed' : 'finished',
			);
		}
		run.keepRecordedBranch(start.stepPath, links);
	}

	/** n8n has put the execution aside, and gives the step its output when it goes on. */
	beginWait(): void {
		this.run.journal.draftStep({ ...this.record(), calls: [...this.callPositions], wait: 'begun' });
		this.run.commitForChange();
		this.noteInHistory('finished');
	}

	noteCutOff(): void {
		this.noteInHistory('started');
	}

	noteInHistory(outcome: StepOutcome): void {
		// A step that has only met its finished calls again must not look as if it had booked again.
		const isRecalled =
			outcome === 'refreshed' &&
			(this.callPositions.size > 0 ? !this.hasSentChange : this.isConstant && this.isUnchanged);
		if (this.start.isFirst || (isRecalled && this.source === 'run')) return;
		const shown = this.source === 'person' && outcome !== 'failed' ? 'skipped' : outcome;
		this.run.options.history.add(
			this.ref.name,
			shown,
			Math.round(performance.now() - this.startedAt),
		);
	}

	/** A loop's body hangs on its last output. */
	private get hasMoreRounds(): boolean {
		return (this.links.at(-1)?.length ?? 0) > 0;
	}

	private get isConstant(): boolean {
		return this.start.habits.isConstant && this.made.size === 0;
	}

	private get isLogin(): boolean {
		return this.hasLoggedIn && (this.start.traits.safe || this.made.size === 1);
	}

	private hasMetNothingNew(): boolean {
		this.reads.flush();
		const isSameRefusals = (this.earlier?.refused ?? []).join() === this.refusedCalls().join();
		return this.isUnchanged && isSameRefusals && !this.hasSentChange && !this.reads.haveChanged;
	}

	/** It has read something that is not on record: n8n's variables, a download, or by a client of its own. */
	private hasUnseenReads(): boolean {
		const { habits, traits } = this.start;
		const isUnseen =
			habits.readsVariables || this.reads.hasUnrecorded || (traits.reads && this.reads.count === 0);
		return isUnseen && this.callPositions.size === 0 && !this.isLogin;
	}

	/** A new token is no change of the data, and nor is an answer that was only put into words anew. */
	private hashesOf(output: StepOutput): string[] {
		const { earlier, start, reads } = this;
		const { secrets, distrustsLogin } = this.run.options;
		if (this.isLogin && distrustsLogin) return output.map(() => randomUUID());
		const isSame = this.isLogin
			? earlier?.parametersHash === start.parametersHash
			: this.source === 'journal'
				? earlier?.wait !== 'passed'
				: reads.count > 0 &&
					!this.hasUnseenReads() &&
					this.source === 'run' &&
					this.hasMetNothingNew();
		return (isSame && earlier?.outputHashes) || outputHashesOf(output, secrets);
	}

	private draft(output: StepOutput, links: number[][]): void {
		const { run, start, earlier, outputHashes, sideEffects } = this;
		const { secrets } = run.options;
		const { node, traits, isFirst } = start;
		const isCode = node.type === CODE;
		const storable = storableOutput(output);
		const hasUnseenReads = this.hasUnseenReads();
		// An app node that books reads only for that. Code may hand what it has read to later steps.
		const reads =
			hasUnseenReads || (this.reads.count > 0 && (isCode || this.callPositions.size === 0));
		const whole = {
			...this.identify({ target: 'the whole step', fields: {} }, { kind: 'wholeStep' }),
			stepName: node.name,
		};
		this.reads.end(
			hasUnseenReads ? { read: whole, output: storable } : undefined,
			outputHashes.join() !== earlier?.outputHashes?.join(),
		);

		const alwaysRuns =
			isFirst ||
			this.isConstant ||
			this.isLogin ||
			traits.safe ||
			['loop', 'subWorkflow'].includes(traits.tracking);
		const keepsOutput = !alwaysRuns && (!reads || isCode);
		if (earlier?.parametersHash === start.parametersHash && this.made.size === 0)
			this.noteRemade(storable);
		const refused = this.refusedCalls();
		run.journal.draftStep({
			...this.record(),
			outputHashes,
			links,
			output: keepsOutput ? secrets.hide(storable) : undefined,
			sideEffects: keepsOutput && sideEffects.length > 0 ? secrets.hide(sideEffects) : undefined,
			calls: [...this.callPositions],
			refused: refused.length > 0 ? refused : undefined,
			reads,
		});
	}

	private noteRemade(output: StepOutput): void {
		const before = this.storedResult()?.output;
		const isInput = (text: string): boolean => this.start.inputText().includes(text);
		for (const value of before ? remadeBesideFresh(before, output, isInput) : [])
			this.run.remadeBesideFresh.add(value);
	}

	/** Nothing until all the secrets in it are known again. */
	private storedResult(): StepResult | undefined {
		const { output, sideEffects = '[]' } = this.earlier ?? {};
		const { secrets } = this.run.options;
		if (output === undefined || this.start.traits.safe || !secrets.canReveal(output + sideEffects))
			return undefined;
		return { output: secrets.reveal(output), sideEffects: secrets.reveal(sideEffects) };
	}

	/** A change that never came to a call counts as -1. */
	private refusedCalls(): number[] {
		return this.refusals.flatMap(({ failure }) => (failure.changing ? (failure.call ?? -1) : []));
	}

	private record(): Omit<StepRecord, 'position'> {
		const { stepPath, parametersHash, named, sharedData, itemCount, parent, isFirst } = this.start;
		const others = [
			...named,
			sharedData?.after,
			isFirst ? parent : undefined,
			...this.subWorkflowEnds.values(),
		];
		return {
			stepPath,
			parametersHash,
			inputHash: this.inputHashes[0],
			from: this.itemSources.flatMap((input): StepRecord['from'] =>
				input ? [[input.step.start.stepPath, input.output]] : [],
			),
			uses: others.flatMap((step) => step?.start.stepPath ?? []),
			itemCount,
		};
	}
}
