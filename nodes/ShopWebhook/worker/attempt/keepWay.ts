// A run keeps the way that it took to its finished calls. Once "Create Customer" has booked, "Find
// Customer" finds one, and that must not send the order down the other branch.
import type { Item, StepOutput } from '../../model/step';
import { linksOf } from '../../policy/calls/stepOutput';
import { isBranch } from '../../policy/steps';
import type { Step } from './step';

export interface KeptWay {
	output: StepOutput;
	/** The read behind the turn, and the steps between, with the outputs that they get back. */
	restored: Array<{ step: Step; output: StepOutput }>;
}

/** From a step back to the one read that has changed it. Nothing where several have. */
function trailToRead(step: Step): KeptWay['restored'] | undefined {
	const output = step.earlierOutput();
	if (!output || step.changedBy.edit) return undefined;
	if (step.dependsOnTheWorld()) return [{ step, output }];
	const changed = [...new Set(step.inputs)].filter(({ changedBy }) => changedBy.read);
	const rest = changed.length === 1 ? trailToRead(changed[0]) : undefined;
	return rest && [{ step, output }, ...rest];
}

/** The items that have come now, on the outputs that those at their places took last time. */
function reroute(earlier: StepOutput, input: Item[]): StepOutput {
	return earlier.map((items) =>
		items.map((item) => ({
			...item,
			...input[linksOf(item)[0]?.item],
			pairedItem: item.pairedItem,
		})),
	);
}

/** `counts` is how many items the step has just given on each output. Nothing if it stays on its way. */
export function keepWay(step: Step, counts: number[], input: Item[]): KeptWay | undefined {
	const { earlier, start, run } = step;
	if (!earlier?.counts || step.isEdited || step.made.has('changing')) return undefined;
	const cause = step.causesOfChange();
	const losses = earlier.counts.flatMap((before, output) =>
		(counts[output] ?? 0) < before && run.journal.ledToACall(start.place, output)
			? [counts[output] ?? 0]
			: [],
	);
	// An edit may well mean to drop some items, but hardly all of them.
	const isTurnedAside = cause.read && losses.some((left) => left === 0 || !cause.edit);
	const output = isTurnedAside ? step.earlierOutput() : undefined;
	if (!output) return undefined;

	const changed = (steps: Step[]): Step[] => steps.filter(({ changedBy }) => changedBy.read);
	const culprits = step.dependsOnTheWorld()
		? []
		: changed(start.named).length > 0
			? changed(start.named)
			: changed(step.inputs);
	const restored = culprits.flatMap((culprit) => trailToRead(culprit) ?? []);
	for (const { step: one } of restored) one.restore();

	const source = start.from[0]?.step;
	const hasFreshItems = source?.changedBy.read || source?.changedBy.edit;
	const reroutes = isBranch(start.node) && hasFreshItems && earlier.itemCount === start.itemCount;
	return { output: reroutes ? reroute(output, input) : output, restored };
}
