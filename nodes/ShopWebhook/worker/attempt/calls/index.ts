// The calls of one step. A read is made anew. A change is looked up in the journal; if it is not
// there, it is made and written down.
import type { Answer, CallRecord, Failure } from '../../../model/call';
import { asRepeatable } from '../../../policy/calls/outcomes';
import { depart, noteFailure, type Call, type Reply, type Send } from './call';
import { StepChanges } from './changes';
import { holdBack } from './holdBack';
import { refuseUsedKey } from './keys';
import type { Step } from '../step';

// These say nothing of what was asked for, so they are no answer that could have changed.
const ABOUT_THE_LOGIN = ['401', '403', 'login', 'unsent'];

export class StepCalls {
	readonly changes: StepChanges;
	/** The items for which a call was made. */
	readonly items = new Set<number | undefined>();
	private readonly underWay = new Set<Promise<unknown>>();
	private finished?: Map<number | undefined, CallRecord>;

	/** `stopsAt` says whether the step is bound to end at a refusal. */
	constructor(
		private readonly step: Step,
		stopsAt: (failure: Failure) => boolean,
	) {
		this.changes = new StepChanges(step, stopsAt);
	}

	/** For a node that makes one call for each item. The journal answers for these, whatever they ask. */
	takeFinishedItems(): ReadonlyMap<number | undefined, CallRecord> {
		return (this.finished = this.changes.takeAccepted());
	}

	/** Throws where the run has to end. */
	async make(call: Call, send: Send): Promise<Reply> {
		const finished = this.finished?.get(call.item);
		this.items.add(call.item);
		if (call.kind === 'changing' && this.step.holdsBack) return holdBack(this.step, call);
		if (call.provisional) return await this.changes.makeProvisional(call, send);
		this.step.made.add(finished ? 'changing' : call.kind);
		if (finished) return this.changes.recallTaken(call, finished);
		const reply = this.byKind(call, send);
		this.underWay.add(reply.catch(() => {}));
		return await reply;
	}

	/** For a step that is about to read without any call of it being seen. */
	async awaitTurn(): Promise<void> {
		const { run, ref } = this.step;
		const traits = { local: true, optional: false, safe: false };
		const passage = await run.fence.pass({ step: ref, traits, kind: 'read' }, () => !run.halted);
		if (passage.kind === 'held') throw run.halt(passage);
	}

	/** A node can return, or throw, while calls of it are still queued. */
	async allEnded(): Promise<void> {
		for (const call of this.underWay) await call;
	}

	private async byKind(call: Call, send: Send): Promise<Reply> {
		const { run, start } = this.step;
		if (call.kind === 'login') return await this.sendFreely(call, send);
		if (call.kind === 'read') return await this.read(call, send);
		// A step that is safe to repeat is treated as a read, but its changes go out one at a time too.
		if (start.traits.safe)
			return await run.changes.add(async () => await this.repeatSafely(call, send));
		return await this.changes.make(call, send);
	}

	private async repeatSafely(call: Call, send: Send): Promise<Reply> {
		const usersKey = call.keying?.usersKey;
		refuseUsedKey(this.step, usersKey);
		const reply = await this.read(call, send);
		if (usersKey && !reply.failure) this.step.run.usersKeys.add(usersKey);
		return reply;
	}

	private async read(call: Call, send: Send): Promise<Reply> {
		const { step } = this;
		const { reads, ref } = step;
		step.run.throwIfHalted();
		const identity = step.identify(call.request(), { kind: 'request', nth: reads.count++ });
		const earlier = reads.recognise(identity);
		const recall = (old: Answer): Reply => {
			const recalled = { answer: old, failure: earlier?.failure, recalled: true };
			noteFailure(step, call, recalled);
			return recalled;
		};
		const kept = reads.keptAnswer(earlier);
		if (kept) return recall(kept);
		const reply = await this.sendFreely(call, send);
		const { answer, failure } = reply;
		if (failure && (failure.verdict !== 'refused' || ABOUT_THE_LOGIN.includes(failure.code)))
			return reply;
		const before =
			answer && !failure && call.kind === 'read' && reads.answerBeforeOwnBookings(earlier, answer);
		if (before) return recall(before);
		const read = { ...identity, stepName: ref.name, item: call.item, readAt: Date.now() };
		if (answer) reads.noteAnswer({ read, earlier, answer, failure });
		else reads.hasUnrecorded = true;
		return reply;
	}

	/** For a call that does no harm twice, and so needs no record before it leaves. */
	private async sendFreely(call: Call, send: Send): Promise<Reply> {
		const { step } = this;
		step.run.throwIfHalted();
		const sendNow = await step.run.departures.add(async () => await depart(step, call));
		const sent = await sendNow(send);
		const reply = { ...sent, failure: sent.failure && asRepeatable(sent.failure) };
		noteFailure(step, call, reply);
		return reply;
	}
}
