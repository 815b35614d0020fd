// One step of a run: whether the journal answers for it, and what the journal keeps of it.
import { randomUUID } from 'node:crypto';

import { digest } from '../../basics/text';
import type { CallKind } from '../../model/call';
import type { StepOutcome, StepOutput, StepRecord, StepRef } from '../../model/step';
import { isReport, sentIn, type Sent } from '../../policy/calls/dealing';
import type { Swap } from '../../policy/calls/keptValues';
import { digestsOf, storableOutput } from '../../policy/calls/stepOutput';
import { readsVariables, type Nature, type StepNode } from '../../policy/steps';
import {
	marksAfter,
	marksOfItem,
	noteAccepted,
	type Mark,
	type Marks,
	type OwnRefusal,
	type Refusal,
} from './refusals';
import type { Run } from './run';

export interface StepStart {
	place: string;
	node: StepNode;
	nature: Nature;
	/** A hash of the node's parameters. */
	print: string;
	/** By input: where its items come from. */
	from: Array<{ step: Step; output: number } | undefined>;
	/** The latest runs of the nodes that it reads by name. */
	named: Step[];
	itemCount: number;
	/** In a sub-workflow: the step that started it. */
	parent?: Step;
	lane?: string;
	hasLookUp?: boolean;
	/** A person has corrected the event's body, which counts as an edit. */
	isCorrected?: boolean;
	/** The refusals that all its items carry, in place of those that come with `from`. */
	marks?: Mark[];
	/** For a workflow's first step. */
	nodeIds?: string[];
	/** All the data that it can read. Seldom needed, and so worked out only then. */
	inputText(): string;
}

export class Step {
	readonly ref: StepRef;
	readonly basis: string;
	readonly earlier?: StepRecord;
	readonly inputMarks: Marks;
	readonly refusals: OwnRefusal[] = [];
	/** The changing calls that it stands for, its sub-workflows' included. */
	readonly callPositions = new Set<number>();
	/** The kinds of call that it has made. */
	readonly made = new Set<CallKind>();
	/** The values that it has made up anew, where its finished calls had others. */
	readonly swaps: Swap[] = [];
	digests: string[] = [];
	outputMarks: Marks = [];
	/** Why its output is not what it was. */
	changedBy = { read: false, edit: false };
	/** Its output came from the journal, or from a person. */
	source: 'run' | 'journal' | 'person' = 'run';
	hasSecrets = false;
	/** A call of it other than a login has really left. */
	hasSent = false;
	private readonly startedAt: number;
	private reports = false;
	private isOnRecord = false;
	private mustRunAgain = false;

	constructor(
		readonly run: Run,
		readonly start: StepStart,
	) {
		const { place, node, print, from, named } = start;
		this.ref = { id: node.id, name: node.name };
		this.earlier = run.journal.earlierSteps.get(place);
		const inputs = [
			from.map((input) => input?.step.digests[input.output]),
			named.map(({ digests }) => digests),
		];
		this.basis = digest(JSON.stringify([print, inputs]));
		this.inputMarks = from.map((input) => input?.step.outputMarks[input.output] ?? []);
		if (start.marks) this.inputMarks = [[start.marks]];
		this.startedAt = run.options.now();
		run.current = this;
	}

	get inputs(): Step[] {
		return [...this.start.from.flatMap((input) => input?.step ?? []), ...this.start.named];
	}

	get isEdited(): boolean {
		return this.earlier?.print !== this.start.print;
	}

	/** A login, or a step under Steps Safe to Repeat: it runs in every attempt, and leaves no output. */
	get repeats(): boolean {
		return this.start.nature.safe || (this.made.size === 1 && this.made.has('login'));
	}

	private get isUnchanged(): boolean {
		if (this.earlier?.basis !== null) return this.earlier?.basis === this.basis;
		return (
			!this.isEdited && this.inputs.every(({ changedBy }) => !changedBy.read && !changedBy.edit)
		);
	}

	/** Its output of last time, unless a change of it was refused then. */
	earlierOutput(): StepOutput | undefined {
		return this.earlier?.refused ? undefined : this.storedOutput();
	}

	/**
	 * Its output of last time, if it has just run only to meet the same refusals in the journal. An
	 * error that is made from a record is not the same to the letter, nor are its random ids.
	 */
	outputAfterSameRefusals(): StepOutput | undefined {
		const isSame = this.isUnchanged && this.earlier?.refused?.join() === this.refused().join();
		return isSame && !this.hasSent && this.source === 'run' ? this.storedOutput() : undefined;
	}

	/** Its recorded output, if that still holds. Nothing if it has to run. */
	recordedOutput(): StepOutput | undefined {
		const { earlier, run } = this;
		const holds = this.isUnchanged && !(run.options.rereads && earlier?.reads);
		if (!earlier || this.start.nature.safe || !(holds || earlier.wait === 'ended'))
			return undefined;
		return this.earlierOutput();
	}

	/** Lets the journal answer for the step. False if one of its calls has turned up in another. */
	takeFromJournal(): boolean {
		const calls = this.run.journal.earlierCalls.meetAll(this.earlier?.calls ?? []);
		if (!calls) return false;
		for (const call of calls) {
			this.include(call.position);
			this.noteAccepted(sentIn(call));
		}
		this.source = 'journal';
		return true;
	}

	noteAccepted(call: Sent, item?: number): void {
		const marks = marksOfItem(this.inputMarks, item);
		noteAccepted(marks, call);
		this.reports ||= marks.length > 0 && isReport(call);
	}

	include(position: number): void {
		this.callPositions.add(position);
		this.start.parent?.include(position);
	}

	/** A call needs its step on record, to know later by which way the run came to it. */
	putOnRecord(): void {
		if (this.isOnRecord || this.run.comparing) return;
		this.isOnRecord = true;
		this.run.journal.putStep(this.record());
		this.start.parent?.putOnRecord();
	}

	addRefusal(refusal: Refusal, item?: number): void {
		if (this.start.nature.optional) return;
		this.refusals.push({ refusal, item });
		if (!this.run.refusals.includes(refusal)) this.run.refusals.push(refusal);
		if (refusal.failure.changing) this.keepNoOutput();
	}

	/** Its output will not do for another attempt, which has to meet its calls one by one. */
	keepNoOutput(): void {
		this.mustRunAgain = true;
		this.start.parent?.keepNoOutput();
	}

	/** Returns whether the output holds a secret of the step's own, such as a token or a password. */
	learnSecrets(output: StepOutput): boolean {
		const { place, nature } = this.start;
		const { secrets } = this.run.options;
		if (this.repeats) return secrets.learnFromOutput(place, output, 'tokens');
		const isSetting =
			!this.made.has('changing') && nature.following !== 'loop' && output.flat().length === 1;
		return isSetting && secrets.learnFromOutput(place, output, 'named');
	}

	/** `output` is what n8n hands to the next steps. */
	finish(output: StepOutput, errorOutput?: number): void {
		const { run, start, earlier } = this;
		const { secrets, rereads, distrustsLogin } = run.options;
		this.outputMarks = start.marks
			? output.map((items) => items.map(() => start.marks ?? []))
			: marksAfter(
					{ node: start.node, input: this.inputMarks, own: this.refusals, reports: this.reports },
					output,
					errorOutput,
				);

		// A new token is no change, and after an outage nothing that a listed step gives is one.
		const countsAsSame = this.repeats
			? !this.isEdited && (!rereads || this.hasSecrets)
			: this.source === 'journal' && earlier?.wait !== 'passed';
		this.digests = (countsAsSame && earlier?.digests) || digestsOf(output, secrets);
		if (this.repeats && distrustsLogin) this.digests = this.digests.map(() => randomUUID());
		if (this.digests.join() !== earlier?.digests?.join()) this.changedBy = this.causesOfChange();

		if (run.current === this) run.current = start.parent;
		this.noteInHistory(this.outcome(errorOutput !== undefined && output[errorOutput]?.length > 0));
		const isAsRecorded =
			earlier?.basis === this.basis &&
			this.digests.join() === earlier.digests?.join() &&
			(earlier.refused ?? []).join() === this.refused().join();
		const refused = start.nature.following === 'subWorkflow' ? [] : this.refused();
		const keepsOutput =
			!this.repeats &&
			(!this.mustRunAgain || refused.length > 0) &&
			start.nature.following !== 'loop' &&
			!start.nodeIds &&
			earlier?.wait !== 'passed';
		if (
			run.comparing ||
			(isAsRecorded && !this.isOnRecord && keepsOutput === (earlier.output !== undefined))
		)
			return;
		run.journal.putStep({
			...this.record(),
			digests: this.digests,
			counts: output.map(({ length }) => length),
			output: keepsOutput ? secrets.hide(storableOutput(output)) : undefined,
			calls: [...this.callPositions],
			refused: refused.length > 0 ? refused : undefined,
			reads: this.source === 'journal' ? earlier?.reads : this.dependsOnTheWorld(),
			wait: this.source === 'journal' ? earlier?.wait : undefined,
		});
	}

	/** It has got its output of last time back. */
	restore(): void {
		if (!this.earlier?.digests) return;
		this.digests = this.earlier.digests;
		this.changedBy = { read: false, edit: false };
		if (!this.run.comparing) this.run.journal.putStep({ ...this.earlier, basis: this.basis });
	}

	/** n8n has put the execution aside, and gives the step its output when it goes on. */
	beginWait(): void {
		this.run.journal.putStep({ ...this.record(), calls: [...this.callPositions], wait: 'begun' });
		this.noteInHistory('finished');
	}

	noteInHistory(outcome: StepOutcome): void {
		const { history, now } = this.run.options;
		// A step that has only met its finished calls again must not look as if it had booked again.
		const isRecalled = outcome === 'refreshed' && this.made.has('changing') && !this.hasSent;
		if (this.source === 'journal' || isRecalled || this.start.nodeIds) return;
		history.add(this.ref.name, outcome, now() - this.startedAt);
	}

	causesOfChange(): Step['changedBy'] {
		const { inputs, start, earlier } = this;
		const edit = start.isCorrected ?? false;
		if (start.nodeIds) return start.parent?.causesOfChange() ?? { read: !edit, edit };
		if (this.dependsOnTheWorld() && !this.isEdited && earlier?.itemCount === start.itemCount)
			return { read: true, edit: false };
		return {
			read: inputs.some(({ changedBy }) => changedBy.read),
			edit: this.followsAnEdit(),
		};
	}

	followsAnEdit(): boolean {
		return this.isEdited || this.inputs.some(({ changedBy }) => changedBy.edit);
	}

	dependsOnTheWorld(): boolean {
		const { node, nature } = this.start;
		if (nature.following === 'subWorkflow') return true;
		return !this.made.has('changing') && (this.made.size > 0 || readsVariables(node));
	}

	/** Nothing until all the secrets in it are known again. */
	private storedOutput(): StepOutput | undefined {
		const json = this.earlier?.output;
		const { secrets } = this.run.options;
		return json !== undefined && secrets.canReveal(json) ? secrets.reveal(json) : undefined;
	}

	private refused(): number[] {
		return this.refusals.flatMap(({ refusal: { failure } }) =>
			failure.changing ? (failure.call ?? -1) : [],
		);
	}

	private outcome(hasErrorItems: boolean): StepOutcome {
		if (this.source === 'person') return 'skipped';
		if (hasErrorItems || this.refusals.length > 0) return 'continued';
		return this.earlier?.digests ? 'refreshed' : 'finished';
	}

	private record(): Omit<StepRecord, 'position'> {
		const { place, print, from, itemCount, parent, nodeIds } = this.start;
		const sources = from.flatMap((input): StepRecord['from'] =>
			input ? [[input.step.start.place, input.output]] : [],
		);
		// The way to a call in a sub-workflow leads through the step that started it.
		if (parent && nodeIds) sources.push([parent.start.place, -1]);
		return { place, print, basis: this.basis, from: sources, itemCount, nodeIds };
	}
}
