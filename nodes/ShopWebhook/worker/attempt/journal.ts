// An event's journal during one attempt: what earlier attempts left, and what is not saved yet.
import type { CallRecord } from '../../model/call';
import type { JournalChanges, JournalEntries, StepRecord } from '../../model/step';
import { EarlierCalls } from './earlierCalls';

type Unnumbered<Entry> = Omit<Entry, 'position'> & { position?: number };

export class Journal {
	/** By place, as the attempt found them. */
	readonly earlierSteps: ReadonlyMap<string, StepRecord>;
	readonly earlierCalls: EarlierCalls;
	private readonly stepPositions: Map<string, number>;
	private readonly calls: Map<number, CallRecord>;
	private readonly unsavedSteps = new Map<number, StepRecord>();
	private readonly unsavedCalls = new Map<number, CallRecord>();
	private readonly droppedCalls = new Set<number>();
	private nextCall: number;
	private nextStep: number;
	private ways?: Set<string>;

	constructor({ steps, calls }: JournalEntries) {
		this.earlierSteps = new Map(steps.map((step) => [step.place, step]));
		this.stepPositions = new Map(steps.map(({ place, position }) => [place, position]));
		this.calls = new Map(calls.map((call) => [call.position, call]));
		this.earlierCalls = new EarlierCalls(calls);
		const after = (entries: Array<{ position: number }>): number =>
			entries.reduce((next, { position }) => Math.max(next, position + 1), 0);
		this.nextCall = after(calls);
		this.nextStep = after(steps);
	}

	get hasUnsaved(): boolean {
		return this.unsavedSteps.size + this.unsavedCalls.size + this.droppedCalls.size > 0;
	}

	allCalls(): CallRecord[] {
		return [...this.calls.values()];
	}

	call(position: number): CallRecord | undefined {
		return this.calls.get(position);
	}

	putStep(step: Unnumbered<StepRecord>): void {
		const position = this.stepPositions.get(step.place) ?? this.nextStep++;
		this.stepPositions.set(step.place, position);
		this.unsavedSteps.set(position, { ...step, position });
	}

	newPosition(): number {
		return this.nextCall++;
	}

	putCall(call: CallRecord): void {
		this.calls.set(call.position, call);
		this.unsavedCalls.set(call.position, call);
	}

	/** The fence has written it already. */
	noteSent(call: CallRecord): void {
		this.calls.set(call.position, call);
		this.unsavedCalls.delete(call.position);
	}

	dropCall(position: number): void {
		this.calls.delete(position);
		this.unsavedCalls.delete(position);
		this.droppedCalls.add(position);
	}

	/** So that undoing an edit finds the steps as they were. */
	forgetUnsavedSteps(): void {
		this.unsavedSteps.clear();
	}

	unsaved(): JournalChanges {
		return {
			steps: [...this.unsavedSteps.values()],
			calls: [...this.unsavedCalls.values()],
			droppedCalls: [...this.droppedCalls],
		};
	}

	/** An entry that has changed again meanwhile stays unsaved. */
	saved({ steps, calls, droppedCalls }: JournalChanges): void {
		for (const step of steps)
			if (this.unsavedSteps.get(step.position) === step) this.unsavedSteps.delete(step.position);
		for (const call of calls)
			if (this.unsavedCalls.get(call.position) === call) this.unsavedCalls.delete(call.position);
		for (const position of droppedCalls) this.droppedCalls.delete(position);
	}

	/** Whether items from this output of an earlier step led to a finished call. */
	ledToACall(place: string, output: number): boolean {
		if (!this.ways) {
			this.ways = new Set();
			const places = new Set(this.earlierCalls.binding.map((call) => call.place));
			for (const next of places) {
				for (const [from, index] of this.earlierSteps.get(next)?.from ?? []) {
					this.ways.add(`${index} ${from}`);
					places.add(from);
				}
			}
		}
		return this.ways.has(`${output} ${place}`);
	}
}
