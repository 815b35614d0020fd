// The calls of one step. Look in the journal; if nothing is there, make the call and write it down.
import { describeError } from '../../basics/failures';
import { clip } from '../../basics/text';
import type {
	Answer,
	CallIdentity,
	CallKind,
	CallRecord,
	CallRequest,
	Failure,
} from '../../model/call';
import type { StepFailure } from '../../model/outcome';
import { isFromCheckpoint } from '../../policy/calls/compare';
import { fingerprintOf } from '../../policy/calls/fields';
import { forKind, mayPassLater } from '../../policy/calls/outcomes';
import { isBooked, isInDoubt } from '../../policy/calls/records';
import { callsInOrder, mayMakeUpValues } from '../../policy/steps';
import { ComparingRun } from './comparison';
import { StepReads } from './reads';
import { marksOfItem, noteAccepted } from './refusals';
import type { Step } from './step';

export interface Call {
	kind: CallKind;
	request(): CallRequest;
	host?: string;
	/** The input item that it is made for. */
	item?: number;
	check?(): Promise<Failure | undefined>;
	/** It stands for a whole step that may yet turn out to make its calls through the helpers. */
	provisional?: boolean;
}

export interface Reply {
	/** Nothing if the call was accepted. */
	failure?: Failure;
	answer?: Answer;
	/** It was not sent now. */
	recalled?: boolean;
}

/** `keep` says whether the answer is needed in a form that can be stored. */
export type Send = (keep: boolean) => Promise<Reply>;

/** Thrown into a step whose reads, answered anew, would turn it aside from its finished calls. */
export class TurnedAsideError extends Error {}

// A loop on the canvas may mend the cause and try again, but not for ever.
const MAX_REFUSALS_IN_A_LOOP = 3;

export class StepCalls {
	readonly reads: StepReads;
	/** The items for which a call was made. */
	readonly items = new Set<number | undefined>();
	isTurnedAside = false;
	private readonly underWay = new Set<Promise<unknown>>();
	private readonly met = new Map<number, CallRecord>();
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
	}

	get hasMadeChanges(): boolean {
		return this.nth > 0;
	}

	/** Throws where the run has to end. A refusal is the workflow's to handle. */
	async make(call: Call, send: Send): Promise<Reply> {
		const { run, start } = this.step;
		const isJournaled = call.kind === 'changing' && !start.nature.safe;
		if (!call.provisional) this.step.made.add(call.kind);
		this.items.add(call.item);
		let reply: Promise<Reply>;
		if (isJournaled) {
			const identity = this.identify(call.request(), call.provisional ? -1 : this.nth++);
			const change = async (): Promise<Reply> => await this.change(call, identity, send);
			reply = call.provisional ? change() : run.changes.add(change);
		} else reply = this.repeatable(call, send);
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
		for (const call of this.met.values()) run.journal.earlierCalls.putBack(call);
		const own = refusals.splice(0).map(({ refusal }) => refusal);
		run.refusals = run.refusals.filter((refusal) => !own.includes(refusal));
		return new StepCalls(this.step, this.stopsAt, true);
	}

	/** The journal's word on a call that is no request of this step. Nothing if the step has to run. */
	recallOnly(request: CallRequest, nth: number): CallRecord | undefined {
		const identity = this.identify(request, nth);
		const earlier = this.recognise(identity);
		if (earlier) return earlier.state === 'unsent' ? undefined : earlier;
		if (!isFromCheckpoint(identity) || !this.mustCompare()) return undefined;
		return {
			...this.toRecord({}, identity),
			position: -1,
			state: 'accepted',
			answer: this.compare({}, identity),
		};
	}

	identify(request: CallRequest, nth: number): CallIdentity {
		const { ref, start, basis } = this.step;
		return {
			request,
			fingerprint: fingerprintOf(request),
			stepId: ref.id,
			place: start.place,
			nth,
			basis,
		};
	}

	toRecord({ host, item }: Partial<Call>, identity: CallIdentity): Omit<CallRecord, 'position'> {
		const { ref, start, inputMarks } = this.step;
		const after = marksOfItem(inputMarks, item).flatMap(({ refusal: { failure }, branched }) =>
			failure.changing ? [{ position: failure.call ?? -1, branched }] : [],
		);
		const optional = start.nature.optional || undefined;
		return {
			...identity,
			kind: 'changing',
			state: 'unsent',
			stepName: ref.name,
			host,
			lane: start.lane,
			optional,
			after,
		};
	}

	/** Gives a recorded call's reply, as if it had just been made. */
	recall(call: Partial<Call>, record: CallRecord): Reply {
		const { run } = this.step;
		const answer =
			record.answer === undefined ? undefined : run.options.secrets.reveal<Answer>(record.answer);
		if (record.state === 'vouched' && !run.comparing) {
			this.keep({ ...record, state: 'accepted', failure: undefined });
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

	private recognise(identity: CallIdentity): CallRecord | undefined {
		const { run, start } = this.step;
		const earlier = run.journal.earlierCalls.recognise(identity, {
			samePlaceIsSameCall: callsInOrder(start.node) && !this.reads.haveChanged,
			isInput: mayMakeUpValues(start.node)
				? (text) => start.inputText().includes(text) || this.reads.mention(text)
				: undefined,
		});
		if (!earlier) return undefined;
		this.met.set(earlier.position, earlier);
		this.step.include(earlier.position);
		return earlier;
	}

	private keep(record: CallRecord): void {
		this.met.set(record.position, record);
		this.step.run.journal.putCall(record);
	}

	private staysAsItIs(earlier: CallRecord): boolean {
		const { journal, options } = this.step.run;
		if (isInDoubt(earlier)) return !options.repeatsDoubt;
		if (journal.earlierCalls.isSettled(earlier)) return true;
		return (
			earlier.state === 'refused' &&
			!(options.rereads && earlier.failure && mayPassLater(earlier.failure))
		);
	}

	private mustCompare(): boolean {
		const { run, ref, start } = this.step;
		// After an outage, sub-workflows that run side by side may come to their calls in any order.
		const inLane = (lane?: string): boolean => run.options.rereads || lane === start.lane;
		return (
			run.comparing !== undefined ||
			run.journal.earlierCalls.owedTo(new Set([ref.id]), inLane).length > 0
		);
	}

	private compare(call: Partial<Call>, identity: CallIdentity): string | undefined {
		const { run } = this.step;
		run.comparing ??= new ComparingRun(run.journal);
		return run.comparing.note(this.toRecord(call, identity));
	}

	private async change(call: Call, identity: CallIdentity, send: Send): Promise<Reply> {
		const { run } = this.step;
		run.throwIfHalted();
		if (this.isTurnedAside) throw new TurnedAsideError();
		if (!call.provisional) this.withdrawProvisional();
		const earlier = this.recognise(identity);
		if (earlier && this.staysAsItIs(earlier)) return this.recall(call, earlier);
		if (this.stoppedBy) return { ...this.stoppedBy, recalled: true };

		if (!earlier && (this.isTurnedAside = this.wasTurnedAside())) throw new TurnedAsideError();
		if (run.comparing || (!earlier && this.mustCompare())) {
			const standIn = earlier ? undefined : this.compare(call, identity);
			return {
				answer: standIn ? run.options.secrets.reveal(standIn) : { given: [] },
				recalled: true,
			};
		}
		this.refuseToCircle(call, identity);
		const position = earlier?.position ?? run.journal.newPosition();
		return await this.sendOnRecord(call, { ...this.toRecord(call, identity), position }, send);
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
		const { journal, fence, options } = step.run;
		const record: CallRecord = { ...unsent, state: 'sent' };
		step.putOnRecord();
		step.include(record.position);
		this.reads.putOnRecord();
		options.history.noteOpen(step.ref.name);
		const recover = await this.depart(call, record).catch((error: unknown) => {
			// The fence's commit may have landed all the same.
			this.keep(unsent);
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
		const failure = reply.failure && {
			...reply.failure,
			words: reply.failure.words && clip(options.secrets.mask(reply.failure.words)),
		};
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
		this.met.set(record.position, answered);
		journal.putCall(answered);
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
				? this.reads.begin((nth) => this.identify(call.request(), nth))
				: undefined;
		if (read?.recalled) return this.conclude(call, read.recalled);

		const recover = await run.departures.add(
			async () => await this.depart({ ...call, check: undefined }),
		);
		const sentAt = run.options.now();
		const sent = await send(read !== undefined);
		const words = sent.failure?.words && clip(run.options.secrets.mask(sent.failure.words));
		const reply = { ...sent, failure: sent.failure && { ...forKind(sent.failure, false), words } };
		if (!reply.failure) await recover?.();
		read?.end(reply);
		return this.conclude(call, reply, undefined, sentAt);
	}

	/** Passes the fence. Gives what to do if the call is then accepted. */
	private async depart(
		call: Call,
		record?: CallRecord,
	): Promise<(() => Promise<void>) | undefined> {
		const { run, ref, start } = this.step;
		const departure = {
			...call,
			step: ref,
			nature: start.nature,
			changing: call.kind === 'changing',
			record,
		};
		const passed = await run.fence
			.pass(departure, () => !run.halted)
			.catch((error: unknown) => {
				// Whatever On Error says, the run must not go on as if the call had failed.
				const failure: StepFailure = {
					verdict: 'error',
					code: 'inbox',
					words: describeError(error),
					changing: false,
				};
				throw run.halt({ kind: 'failed', step: ref, failure });
			});
		if (passed.kind === 'held') throw run.halt(passed);
		// n8n runs a step that it has begun even if the execution was stopped meanwhile.
		run.throwIfHalted();
		return passed.ailing ? async () => await run.fence.noteRecovery(departure) : undefined;
	}

	private conclude(call: Partial<Call>, reply: Reply, record?: CallRecord, sentAt?: number): Reply {
		const { step } = this;
		const { run, start } = step;
		const changing = call.kind === 'changing';
		if (!reply.failure) {
			if (changing) noteAccepted(marksOfItem(step.inputMarks, call.item), call.host);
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
			{ step: step.ref, place: start.place, failure, fingerprint: record?.fingerprint, dealtWith },
			call.item,
		);
		if (changing && this.stopsAt(failure)) this.stoppedBy ??= reply;
		return reply;
	}
}
