// The calls of earlier attempts, and which of them this run has met again. Each answers for one call.
import type { CallIdentity, CallRecord } from '../../model/call';
import { differsByItself } from '../../policy/calls/compare';
import { dealtWith, isFinished } from '../../policy/calls/records';

/** What a request may differ in, and still be the same call. */
export interface Tolerance {
	/** The step's inputs and its own reads are as they were, and so is the order of its calls. */
	samePlaceIsSameCall: boolean;
	/** Set if the step may put in times or random ids of its own. */
	isInput?(text: string): boolean;
}

function addTo<Value>(groups: Map<string, Set<Value>>, name: string, value: Value): void {
	groups.set(name, (groups.get(name) ?? new Set()).add(value));
}

const identitiesOf = (call: CallRecord): CallIdentity[] => [call, ...(call.aliases ?? [])];
const slotOf = ({ place, nth }: CallIdentity): string => `${nth} ${place}`;

export class EarlierCalls {
	/** The calls that a run must meet again before it may send a new one. */
	readonly binding: CallRecord[];
	/** The nodes of which a call was met at another place than before. */
	readonly shifted = new Set<string>();
	private readonly unmet = new Map<number, CallRecord>();
	private readonly owed = new Set<CallRecord>();
	private readonly dealt: Set<number>;
	private readonly byFingerprint = new Map<string, Set<CallRecord>>();
	private readonly bySlot = new Map<string, Set<CallRecord>>();
	private readonly byNode = new Map<string, Set<CallRecord>>();
	private readonly readsByPlace = new Map<string, Set<CallRecord>>();

	constructor(calls: CallRecord[]) {
		this.dealt = dealtWith(calls);
		for (const call of calls) {
			if (call.kind === 'read') addTo(this.readsByPlace, call.place, call);
			else this.putBack(call);
		}
		this.binding = [...this.owed].filter((call) => !this.followsOpenRefusal(call));
	}

	/** It is never sent again: it took effect, may have, or is a refusal that the workflow dealt with. */
	isSettled = (call: CallRecord): boolean => isFinished(call) || this.dealt.has(call.position);

	/** Such as an alert on an error output. Once the refusal is mended, the run does not come there. */
	followsOpenRefusal = ({ after = [] }: CallRecord): boolean =>
		after.some(({ position }) => !this.dealt.has(position));

	readsAt = (place: string): CallRecord[] => [...(this.readsByPlace.get(place) ?? [])];

	/** Whether a finished call had this text in its request. */
	carried = (text: string): boolean =>
		this.binding.some(({ request }) =>
			Object.values(request.fields).some((value) => value.includes(text)),
		);

	unmetOf = (stepId: string): CallRecord[] => [...(this.byNode.get(stepId) ?? [])];

	allUnmet = (): CallRecord[] => [...this.unmet.values()];

	/** The finished calls that a new call of this node could be an edited form of. */
	owedTo(stepIds: Set<string>, inLane: (lane?: string) => boolean = () => true): CallRecord[] {
		return [...this.owed].filter(
			(call) => inLane(call.lane) && (stepIds.has(call.stepId) || !this.followsOpenRefusal(call)),
		);
	}

	/** By its request, and failing that by its place. */
	recognise(call: CallIdentity, tolerance: Tolerance): CallRecord | undefined {
		const atSlot = [...(this.bySlot.get(slotOf(call)) ?? [])];
		const found = this.withRequest(call, atSlot) ?? this.tolerated(call, atSlot, tolerance);
		if (!found) return undefined;
		if (found.stepId === call.stepId && !atSlot.includes(found)) this.shifted.add(call.stepId);
		this.take(found);
		return found;
	}

	/** For a step that gives its recorded output. Nothing if one was met elsewhere, or a person has corrected it. */
	meetAll(positions: number[]): CallRecord[] | undefined {
		const calls = positions.flatMap((position) => this.unmet.get(position) ?? []);
		const isCorrected = calls.some(({ state }) => state === 'vouched' || state === 'unsent');
		if (calls.length < positions.length || isCorrected) return undefined;
		for (const call of calls) this.take(call);
		return calls;
	}

	take(call: CallRecord): void {
		this.unmet.delete(call.position);
		this.owed.delete(call);
		for (const identity of identitiesOf(call)) {
			this.byFingerprint.get(identity.fingerprint)?.delete(call);
			this.bySlot.get(slotOf(identity))?.delete(call);
			this.byNode.get(identity.stepId)?.delete(call);
		}
	}

	putBack(call: CallRecord): void {
		this.unmet.set(call.position, call);
		if (this.isSettled(call) && !call.optional && !call.retired) this.owed.add(call);
		for (const identity of identitiesOf(call)) {
			addTo(this.byFingerprint, identity.fingerprint, call);
			addTo(this.bySlot, slotOf(identity), call);
			addTo(this.byNode, identity.stepId, call);
		}
	}

	private withRequest(
		{ fingerprint, stepId }: CallIdentity,
		atSlot: CallRecord[],
	): CallRecord | undefined {
		const equal = this.byFingerprint.get(fingerprint);
		if (!equal) return undefined;
		const here = atSlot.filter((call) => equal.has(call));
		if (here.length > 0) return here.find(this.isSettled) ?? here[0];
		const [own, all] = [[...equal].filter((call) => call.stepId === stepId), [...equal]];
		return own.find(this.isSettled) ?? all.find(this.isSettled) ?? own[0];
	}

	private tolerated(
		call: CallIdentity,
		atSlot: CallRecord[],
		{ samePlaceIsSameCall, isInput }: Tolerance,
	): CallRecord | undefined {
		const firstThat = (
			among: CallRecord[],
			fits: (old: CallIdentity) => boolean,
		): CallRecord | undefined => {
			const fitting = among.filter((old) => identitiesOf(old).some(fits));
			return fitting.find(this.isSettled) ?? fitting[0];
		};
		const unchanged = (old: CallIdentity): boolean =>
			samePlaceIsSameCall &&
			slotOf(old) === slotOf(call) &&
			old.basis === call.basis &&
			old.request.target === call.request.target;
		const alike = (old: CallIdentity): boolean =>
			isInput !== undefined && differsByItself(old.request, call.request, isInput);
		return (
			firstThat(atSlot, unchanged) ??
			firstThat(atSlot, alike) ??
			(isInput && firstThat(this.unmetOf(call.stepId), alike))
		);
	}
}
