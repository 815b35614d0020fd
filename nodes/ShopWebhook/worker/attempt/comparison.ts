// A run meets a new call while finished ones have not come up again. The new one may be one of those
// with other data, or the lines may merely be in another order. Only the rest of the run can tell.
// So it goes on without sending or recording anything, and the requests are then compared.
import { clip } from '../../basics/text';
import type { CallIdentity, CallRecord } from '../../model/call';
import type { Outcome } from '../../model/outcome';
import { differingFields, pairUp } from '../../policy/calls/compare';
import { identityOf, isBooked, stepOfCall } from '../../policy/calls/records';
import type { Journal } from './journal';

// The answers that it is given are not real, and could keep a loop turning.
const MAX_STEPS = 20_000;

export class ComparingRun {
	private readonly unknown: Array<Omit<CallRecord, 'position'>> = [];
	private readonly stepIds = new Set<string>();
	private steps = 0;

	constructor(private readonly journal: Journal) {}

	/** Returns the answer to go on with. */
	note(call: Omit<CallRecord, 'position'>): string | undefined {
		this.unknown.push(call);
		this.stepIds.add(call.stepId);
		const own = this.journal.earlierCalls.unmetOf(call.stepId).filter(isBooked);
		return (own.find(({ place, nth }) => place === call.place && nth === call.nth) ?? own[0])
			?.answer;
	}

	/** Asked before each step. */
	hasSeenEnough(): boolean {
		return this.journal.earlierCalls.owedTo(this.stepIds).length === 0 || ++this.steps > MAX_STEPS;
	}

	conclude(): Outcome {
		const { journal, unknown } = this;
		const { earlierCalls, earlierSteps } = journal;
		const owed = earlierCalls.owedTo(this.stepIds);
		const pairs = pairUp({
			recorded: journal.allCalls(),
			missing: [
				...owed,
				...earlierCalls.allUnmet().filter((call) => !earlierCalls.isSettled(call)),
			],
			unknown,
			shifted: earlierCalls.shifted,
			formerNodes: new Set([...earlierSteps.values()].flatMap(({ nodeIds }) => nodeIds ?? [])),
		});
		const changed = owed.filter(
			(call) => pairs.has(call) || !earlierCalls.followsOpenRefusal(call),
		);
		if (changed.length > 0) return leaveToAPerson(journal, changed, pairs);

		// They are new indeed. The next attempt finds them as calls that were never sent.
		for (const call of unknown) journal.putCall({ ...call, position: journal.newPosition() });
		return { kind: 'compared' };
	}
}

export function leaveToAPerson(
	journal: Journal,
	changed: CallRecord[],
	pairs = new Map<CallRecord, CallIdentity & Pick<CallRecord, 'wasEdited'>>(),
): Outcome {
	journal.forgetUnsavedSteps();
	for (const call of journal.allCalls())
		if (call.change) journal.putCall({ ...call, change: undefined });
	for (const call of changed) {
		const now = pairs.get(call);
		journal.putCall({ ...call, change: now ? identityOf(now) : 'gone', wasEdited: now?.wasEdited });
	}
	const differing = changed.find((call) => pairs.has(call));
	if (!differing) return { kind: 'misfit', why: 'gone', step: stepOfCall(changed[0]) };
	const fields = changed
		.filter(({ stepId }) => stepId === differing.stepId)
		.flatMap((call) => differingFields(call.request, (pairs.get(call) ?? call).request));
	return {
		kind: 'misfit',
		why: 'differs',
		step: stepOfCall(differing),
		fields: [...new Set(fields)].slice(0, 50).map(clip),
	};
}
