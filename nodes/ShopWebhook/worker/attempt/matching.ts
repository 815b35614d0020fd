// Which of one step's calls the journal knows already, and what that means for sending them.
import type { CallIdentity, CallRecord, CallRequest } from '../../model/call';
import { isFromCheckpoint } from '../../policy/calls/compare';
import { fingerprintOf } from '../../policy/calls/fields';
import { mayPassLater } from '../../policy/calls/outcomes';
import { isFinished, isInDoubt } from '../../policy/calls/records';
import { callsInOrder, mayMakeUpValues } from '../../policy/steps';
import { learnBookedValues } from './bookedValues';
import { ComparingRun } from './comparison';
import type { Call } from './departure';
import type { StepReads } from './reads';
import { marksOfItem } from './refusals';
import type { Step } from './step';

export class Matching {
	private readonly met = new Map<number, CallRecord>();

	constructor(
		private readonly step: Step,
		private readonly reads: StepReads,
	) {}

	identify(request: CallRequest, nth: number): CallIdentity {
		const { ref, start, basis } = this.step;
		const fingerprint = fingerprintOf(request);
		return { request, fingerprint, stepId: ref.id, place: start.place, nth, basis };
	}

	toRecord({ host, item }: Partial<Call>, identity: CallIdentity): Omit<CallRecord, 'position'> {
		const { ref, start, inputMarks } = this.step;
		const after = marksOfItem(inputMarks, item).flatMap(({ refusal: { failure }, branched }) =>
			failure.changing ? [{ position: failure.call ?? -1, branched }] : [],
		);
		return {
			...identity,
			kind: 'changing',
			state: 'unsent',
			stepName: ref.name,
			item,
			itemCount: start.node.executeOnce ? 1 : start.itemCount,
			hasLookUp: start.hasLookUp,
			host,
			lane: start.lane,
			optional: start.nature.optional || undefined,
			after,
		};
	}

	recognise(identity: CallIdentity): CallRecord | undefined {
		const { run, start } = this.step;
		const earlier = run.journal.earlierCalls.recognise(identity, {
			samePlaceIsSameCall: callsInOrder(start.node) && !this.reads.haveChanged,
			isInput: mayMakeUpValues(start.node)
				? (text) => start.inputText().includes(text) || this.reads.mention(text)
				: undefined,
		});
		if (!earlier) return undefined;
		this.meet(earlier);
		if (isFinished(earlier) && earlier.fingerprint !== identity.fingerprint)
			learnBookedValues(this.step, earlier, identity.request);
		return earlier;
	}

	/** By item: the accepted calls that this step has made with the parameters and inputs it has now. */
	takeAccepted(): Map<number | undefined, CallRecord> {
		const { run, ref, start, basis } = this.step;
		const { earlierCalls } = run.journal;
		const accepted = earlierCalls
			.unmetOf(ref.id)
			.filter(
				(call) =>
					call.state === 'accepted' &&
					call.item !== undefined &&
					call.place === start.place &&
					call.basis === basis &&
					run.options.secrets.canReveal(call.answer ?? ''),
			);
		for (const call of accepted) {
			earlierCalls.take(call);
			this.meet(call);
		}
		return new Map(accepted.map((call) => [call.item, call]));
	}

	/** The journal's word on a call that is no request of this step. Nothing if the step has to run. */
	recallOnly(request: CallRequest, nth: number): CallRecord | undefined {
		const identity = this.identify(request, nth);
		const earlier = this.recognise(identity);
		if (earlier) return earlier.state === 'unsent' ? undefined : earlier;
		if (!isFromCheckpoint(identity) || !this.mustCompare()) return undefined;
		const answer = this.compare({}, identity);
		return { ...this.toRecord({}, identity), position: -1, state: 'accepted', answer };
	}

	keep(record: CallRecord): void {
		this.met.set(record.position, record);
		this.step.run.journal.putCall(record);
	}

	/** So that a second pass through the step meets the same calls. */
	putAllBack(): void {
		for (const call of this.met.values()) this.step.run.journal.earlierCalls.putBack(call);
	}

	staysAsItIs(earlier: CallRecord): boolean {
		const { journal, options } = this.step.run;
		if (isInDoubt(earlier)) return !options.repeatsDoubt;
		if (journal.earlierCalls.isSettled(earlier)) return true;
		return (
			earlier.state === 'refused' &&
			!(options.rereads && earlier.failure && mayPassLater(earlier.failure))
		);
	}

	/** Whether a call that is new could be an edited form of a finished one. */
	mustCompare(): boolean {
		const { run, ref, start } = this.step;
		// After an outage, sub-workflows that run side by side may come to their calls in any order.
		const inLane = (lane?: string): boolean => run.options.rereads || lane === start.lane;
		return (
			run.comparing !== undefined ||
			run.journal.earlierCalls.owedTo(new Set([ref.id]), inLane).length > 0
		);
	}

	/** From here on the run sends nothing. Gives the answer of the finished call that it is most like. */
	compare(call: Partial<Call>, identity: CallIdentity): string | undefined {
		const { run } = this.step;
		run.comparing ??= new ComparingRun(run.journal);
		return run.comparing.note({
			...this.toRecord(call, identity),
			wasEdited: this.step.followsAnEdit(),
		});
	}

	private meet(call: CallRecord): void {
		this.met.set(call.position, call);
		this.step.include(call.position);
	}
}
