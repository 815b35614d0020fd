// The calls of one step. Look in the journal; if nothing is there, make the call and write it down.
import { clip } from '../../basics/text';
import type { Answer, CallIdentity, CallRecord, Failure } from '../../model/call';
import { forKind, mayPassLater } from '../../policy/calls/outcomes';
import { isBooked } from '../../policy/calls/records';
import { depart, type Call, type Reply, type Send } from './departure';
import { Matching } from './matching';
import { StepReads } from './reads';
import { marksOfItem } from './refusals';
import type { Step } from './step';

/** Thrown into a step whose reads, answered anew, would turn it aside from its finished calls. */
export class TurnedAsideError extends Error {}

// A loop on the canvas may mend the cause and try again, but not for ever.
const MAX_REFUSALS_IN_A_LOOP = 3;

export class StepCalls {
	readonly matching: Matching;
	/** The items for which a call was made. */
	readonly items = new Set<number | undefined>();
	isTurnedAside = false;
	private readonly underWay = new Set<Promise<unknown>>();
	private readonly reads: StepReads;
	private finished?: Map<number | undefined, CallRecord>;
	private nth = 0;
	private provisional?: number;
	/** The refusal after which the step makes no further change. */
	private stoppedBy?: Reply;

	/** `stopsAt` says whether the step is bound to end at a refusal. */
	constructor(
		readonly step: Step,
		private readonly stopsAt: (failure: Failure) => boolean,
		keepsReads = false,
	) {
		this.reads = new StepReads(step, keepsReads);
		this.matching = new Matching(step, this.reads);
	}

	get hasMadeChanges(): boolean {
		return this.nth > 0;
	}

	/** For a node that makes one call for each item. The journal answers for these, whatever they ask. */
	takeFinishedItems(): ReadonlyMap<number | undefined, CallRecord> {
		return (this.finished = this.matching.takeAccepted());
	}

	/** Throws where the run has to end. A refusal is the workflow's to handle. */
	async make(call: Call, send: Send): Promise<Reply> {
		const finished = this.finished?.get(call.item);
		if (!call.provisional) this.step.made.add(finished?.kind ?? call.kind);
		this.items.add(call.item);
		if (finished) {
			this.nth++;
			return this.recall(call, finished);
		}
		const reply = this.inTurn(call, send);
		if (!call.provisional) this.underWay.add(reply.catch(() => {}));
		return await reply;
	}

	/** A node can return, or throw, while calls of it are still waiting for their turn. */
	async allEnded(): Promise<void> {
		for (const call of this.underWay) await call;
	}

	/** The step has shown that it uses the helpers, so it needs no call that stands for all of it. */
	withdrawProvisional(): void {
		if (this.provisional === undefined) return;
		this.step.run.journal.dropCall(this.provisional);
		this.step.callPositions.delete(this.provisional);
		this.provisional = undefined;
	}

	/** Whether its own reads have kept the step from some of its finished calls. */
	wasTurnedAside(): boolean {
		const { run, ref, start } = this.step;
		const left = (): boolean =>
			run.journal.earlierCalls.owedTo(new Set([ref.id])).some(({ place }) => place === start.place);
		return this.isTurnedAside || (this.reads.haveChanged && left());
	}

	/** For running the step once more, with the answers that its reads got last time. */
	again(): StepCalls {
		const { run, refusals } = this.step;
		this.matching.putAllBack();
		const own = refusals.splice(0).map(({ refusal }) => refusal);
		run.refusals = run.refusals.filter((refusal) => !own.includes(refusal));
		return new StepCalls(this.step, this.stopsAt, true);
	}

	/** Gives a recorded call's reply, as if it had just been made. */
	recall(call: Partial<Call>, record: CallRecord): Reply {
		const { run } = this.step;
		const answer =
			record.answer === undefined ? undefined : run.options.secrets.reveal<Answer>(record.answer);
		if (record.state === 'vouched' && !run.comparing) {
			this.matching.keep({ ...record, state: 'accepted', failure: undefined });
			this.step.source = 'person';
			run.progressed = true;
		}
		const lost: Failure = { verdict: 'inDoubt', code: 'crashed', words: 'No answer was recorded' };
		const failure = isBooked(record)
			? undefined
			: record.state === 'sent'
				? lost
				: (record.failure ?? lost);
		return this.conclude(
			{ ...call, kind: 'changing' },
			{ failure, answer, recalled: true },
			record,
		);
	}

	private async inTurn(call: Call, send: Send): Promise<Reply> {
		const { run, start } = this.step;
		if (call.kind !== 'changing') return await this.repeatable(call, send);
		if (start.nature.safe)
			return await run.changes.add(async () => await this.repeatable(call, send));
		const identity = this.matching.identify(call.request(), call.provisional ? -1 : this.nth++);
		const change = async (): Promise<Reply> => await this.change(call, identity, send);
		return await (call.provisional ? change() : run.changes.add(change));
	}

	private async change(call: Call, identity: CallIdentity, send: Send): Promise<Reply> {
		const { run } = this.step;
		run.throwIfHalted();
		if (this.isTurnedAside) throw new TurnedAsideError();
		if (!call.provisional) this.withdrawProvisional();
		const earlier = this.matching.recognise(identity);
		if (earlier && this.matching.staysAsItIs(earlier)) return this.recall(call, earlier);
		if (this.stoppedBy) return { ...this.stoppedBy, recalled: true };

		if (!earlier && (this.isTurnedAside = this.wasTurnedAside())) throw new TurnedAsideError();
		if (run.comparing || (!earlier && this.matching.mustCompare())) {
			const standIn = earlier ? undefined : this.matching.compare(call, identity);
			return {
				answer: standIn ? run.options.secrets.reveal(standIn) : { given: [] },
				recalled: true,
			};
		}
		this.refuseToCircle(call, identity);
		const position = earlier?.position ?? run.journal.newPosition();
		return await this.sendOnRecord(
			call,
			{ ...this.matching.toRecord(call, identity), position, resends: earlier?.resends },
			send,
		);
	}

	/** An error output that leads back to the step would send a refused request again and again. */
	private refuseToCircle({ item }: Call, { fingerprint }: CallIdentity): void {
		const same = marksOfItem(this.step.inputMarks, item)
			.map(({ refusal }) => refusal)
			.filter((refusal) => refusal.fingerprint === fingerprint);
		if (same.length === 0) return;
		const [{ step, failure }] = same;
		if (!mayPassLater(failure) || same.length >= MAX_REFUSALS_IN_A_LOOP)
			throw this.step.run.halt({ kind: 'failed', step, failure });
	}

	private async sendOnRecord(call: Call, unsent: CallRecord, send: Send): Promise<Reply> {
		const { step } = this;
		const { fence, options } = step.run;
		const record: CallRecord = { ...unsent, state: 'sent', sentBy: options.executionId };
		step.putOnRecord();
		step.include(record.position);
		this.reads.putOnRecord();
		options.history.noteOpen(step.ref.name);
		const recover = await depart(this.step, call, record).catch((error: unknown) => {
			// The fence's commit may have landed all the same.
			this.matching.keep(unsent);
			throw error;
		});
		step.run.noteDeparture(record);
		if (call.provisional) this.provisional = record.position;

		const sentAt = options.now();
		const reply = await send(true);
		if (call.provisional) {
			if (this.provisional === undefined) return reply;
			step.made.add('changing');
		}
		const failure = reply.failure && this.withoutSecrets(reply.failure);
		const answer =
			reply.answer && failure?.verdict !== 'notTaken'
				? options.secrets.hide(reply.answer)
				: undefined;
		const answered: CallRecord = {
			...record,
			state: failure?.verdict ?? 'accepted',
			failure,
			answer,
		};
		this.matching.keep(answered);
		fence.writer.saveSoon();
		if (!failure) {
			step.run.progressed = true;
			await recover?.();
		}
		return this.conclude(call, { ...reply, failure }, answered, sentAt);
	}

	/** A read, a login, or any call of a step that is safe to repeat. */
	private async repeatable(call: Call, send: Send): Promise<Reply> {
		const { run } = this.step;
		run.throwIfHalted();
		if (call.kind === 'changing' && run.comparing) return { answer: { given: [] }, recalled: true };
		const read =
			call.kind === 'read'
				? this.reads.begin((nth) => this.matching.identify(call.request(), nth))
				: undefined;
		if (read?.recalled) return this.conclude(call, read.recalled);

		const recover = await run.departures.add(
			async () => await depart(this.step, { ...call, check: undefined }),
		);
		const sentAt = run.options.now();
		const sent = await send(read !== undefined);
		const failure = sent.failure && this.withoutSecrets(forKind(sent.failure, false));
		const reply = { ...sent, failure };
		if (!reply.failure) await recover?.();
		read?.end(reply);
		return this.conclude(call, reply, undefined, sentAt);
	}

	private withoutSecrets({ words, ...failure }: Failure): Failure {
		return { ...failure, words: words && clip(this.step.run.options.secrets.mask(words)) };
	}

	private conclude(call: Partial<Call>, reply: Reply, record?: CallRecord, sentAt?: number): Reply {
		const { step } = this;
		const { run, start } = step;
		const changing = call.kind === 'changing';
		const sent = {
			host: call.host,
			stepName: step.ref.name,
			target: record?.request.target ?? step.ref.id,
		};
		if (!reply.failure) {
			if (changing) step.noteAccepted(sent, call.item);
			return reply;
		}
		if (start.nature.optional) return reply;

		// A recalled failure says nothing new of the other side.
		const code =
			reply.recalled && reply.failure.verdict === 'inDoubt' ? 'error' : reply.failure.code;
		const failure = {
			...reply.failure,
			code,
			changing,
			call: record?.position,
			host: call.host,
			sentAt,
		};
		if (failure.verdict !== 'refused') throw run.halt({ kind: 'failed', step: step.ref, failure });
		const dealtWith = record !== undefined && run.journal.earlierCalls.isSettled(record);
		step.addRefusal(
			{
				step: step.ref,
				place: start.place,
				failure,
				fingerprint: record?.fingerprint,
				sent,
				dealtWith,
			},
			call.item,
		);
		if (changing && this.stopsAt(failure)) this.stoppedBy ??= reply;
		return reply;
	}
}
