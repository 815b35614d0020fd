// The changing calls of earlier attempts, and which of them this run has met again. Each answers for one call.
import type { CallIdentity, CallRecord } from '../../../model/call';
import { differsByItself } from '../../../policy/calls/compare';
import { hashWithout } from '../../../policy/calls/pairing';
import { isFinished, madeUpFor, placeOf } from '../../../policy/calls/records';

/** What is known of the step that makes a call. */
export interface Caller {
	/** Whether the step has the parameters and inputs of this hash, and its reads have given what they gave. */
	isAsBefore(inputHash: string): boolean;
	/** With the same inputs, the step makes its calls in the same order. */
	callsInOrder: boolean;
	/** Whether a text is among the data that the step was given, and so is not made up by it. */
	isInput(text: string): boolean;
}

/** Calls by a name. A call can have several names. */
class Index {
	private readonly groups = new Map<string, Set<CallRecord>>();

	constructor(
		calls: CallRecord[],
		private readonly nameOf: (identity: CallIdentity) => string,
	) {
		for (const call of calls)
			for (const name of identitiesOf(call).map(nameOf))
				this.groups.set(name, (this.groups.get(name) ?? new Set()).add(call));
	}

	get = (name: string): CallRecord[] => [...(this.groups.get(name) ?? [])];

	delete(call: CallRecord): void {
		for (const name of identitiesOf(call).map(this.nameOf)) this.groups.get(name)?.delete(call);
	}
}

const identitiesOf = (call: CallRecord): CallIdentity[] => [call, ...(call.aliases ?? [])];

export class EarlierCalls {
	readonly all: CallRecord[];
	private readonly unmet: Map<number, CallRecord>;
	/** The unmet calls that are finished, unless a person or an option says that they do not matter. */
	private readonly finished: Set<CallRecord>;
	private readonly madeUp: Set<number>;
	private readonly byRequest: Index;
	private readonly byPlace: Index;
	private readonly byNode: Index;
	/** Their nodes have been taken out of the workflow, and another may now do their job. */
	private readonly orphans = new Set<CallRecord>();

	constructor(calls: CallRecord[]) {
		this.all = calls;
		this.madeUp = madeUpFor(calls);
		this.unmet = new Map(calls.map((call) => [call.position, call]));
		this.finished = new Set(
			calls.filter((call) => isFinished(call) && !call.optional && !call.retired),
		);
		this.byRequest = new Index(calls, ({ requestHash }) => requestHash);
		this.byPlace = new Index(calls, placeOf);
		this.byNode = new Index(calls, ({ stepId }) => stepId);
	}

	/** It is never sent again: it took effect, may have, or is a refusal that was made up for. */
	isSettled = (call: CallRecord): boolean => isFinished(call) || this.madeUp.has(call.position);

	isUnmet = ({ position }: CallRecord): boolean => this.unmet.has(position);
	allUnmet = (): CallRecord[] => [...this.unmet.values()];
	unmetOf = (stepId: string): CallRecord[] => this.byNode.get(stepId);
	unmetAt = (call: CallIdentity): CallRecord[] => this.byPlace.get(placeOf(call));

	/** The run is not done before it has met these. An alert about a refusal that is mended is not among them. */
	unaccountedFor = (): CallRecord[] =>
		[...this.finished].filter(({ reportsRefusals = [] }) =>
			reportsRefusals.every((position) => this.madeUp.has(position)),
		);

	/** At the end of a run. None is excused while a call that is still to be sent has not come up. */
	missing(): CallRecord[] {
		const hasSentAll = this.allUnmet().every(this.isSettled);
		return this.unaccountedFor().filter(({ mayBeAbsent }) => !(mayBeAbsent && hasSentAll));
	}

	/** The finished calls that have not come up, and of which an unknown call could be an edited form. */
	rivalsOf = ({ stepId, request }: CallIdentity): CallRecord[] =>
		[...this.finished].filter(
			(call) =>
				call.stepId === stepId || call.request.target === request.target || this.orphans.has(call),
		);

	/** The workflow whose steps' paths begin with `prefix` has just these nodes. */
	noteNodes(prefix: string, hasNode: (stepId: string) => boolean): void {
		for (const call of this.finished) {
			const isOwn = call.stepPath.startsWith(`${prefix}${call.stepId}#`);
			if (isOwn && !hasNode(call.stepId)) this.orphans.add(call);
		}
	}

	/** Finds the record of a call, which is met from then on: by its request, or else by its place. */
	recognise(call: CallIdentity, caller: Caller): CallRecord | undefined {
		if (this.unmet.size === 0) return undefined;
		const found =
			this.withSameRequest(call) ??
			this.atSamePlace(call, caller) ??
			this.withAcceptedChanges(call);
		if (found) this.meet(found);
		return found;
	}

	/** For a step that gives its recorded output. Nothing if one was met elsewhere, or a person has corrected it. */
	meetAll(positions: number[]): CallRecord[] | undefined {
		const calls = positions.flatMap((position) => this.unmet.get(position) ?? []);
		const isCorrected = calls.some(
			({ state }) => state === 'confirmedByUser' || state === 'unsent',
		);
		if (calls.length < positions.length || isCorrected) return undefined;
		for (const call of calls) this.meet(call);
		return calls;
	}

	meet(call: CallRecord): void {
		this.unmet.delete(call.position);
		this.finished.delete(call);
		for (const index of [this.byRequest, this.byPlace, this.byNode]) index.delete(call);
	}

	private preferSettled = (calls: CallRecord[]): CallRecord | undefined =>
		calls.find(this.isSettled) ?? calls.at(0);

	/** Another node's call counts too, since a node may have been deleted and added again. */
	private withSameRequest(call: CallIdentity): CallRecord | undefined {
		const equal = this.byRequest.get(call.requestHash);
		const own = equal.filter(({ stepId }) => stepId === call.stepId);
		return (
			this.preferSettled(own.filter((old) => placeOf(old) === placeOf(call))) ??
			own.find(this.isSettled) ??
			equal.find(this.isSettled) ??
			own.at(0)
		);
	}

	/** With the same parameters and inputs, a request can differ only in what the step makes up itself. */
	private atSamePlace(call: CallIdentity, caller: Caller): CallRecord | undefined {
		const isSame = (old: CallIdentity): boolean =>
			old.stepPath === call.stepPath &&
			old.request.target === call.request.target &&
			caller.isAsBefore(old.inputHash) &&
			(caller.callsInOrder
				? placeOf(old) === placeOf(call)
				: differsByItself(old.request, call.request, (text) => caller.isInput(text)));
		const candidates = caller.callsInOrder ? this.unmetAt(call) : this.unmetOf(call.stepId);
		return this.preferSettled(candidates.filter((old) => identitiesOf(old).some(isSame)));
	}

	private withAcceptedChanges({ stepId, request }: CallIdentity): CallRecord | undefined {
		return this.unmetOf(stepId).find(
			({ mayDifferIn, request: booked }) =>
				mayDifferIn && hashWithout(booked, mayDifferIn) === hashWithout(request, mayDifferIn),
		);
	}
}
