// Keeps a run to the references under which its order is booked.
import type { CallRecord, CallRequest } from '../../model/call';
import type { StepOutput } from '../../model/step';
import {
	isSameNumber,
	swapsBetween,
	swapsInOutput,
	withSwaps,
	type Swap,
} from '../../policy/calls/keptValues';
import { CODE, mayMakeUpValues } from '../../policy/steps';
import type { Step } from './step';

/** A finished call has come up again with another request. */
export function learnBookedValues(step: Step, booked: CallRecord, now: CallRequest): void {
	if (!booked.aliases?.length) {
		// Only Code carries a value from one call to the next.
		if (step.start.node.type === CODE) step.swaps.push(...swapsBetween(booked.request, now));
		return;
	}
	// An edit may be meant for the calls that are left, unless it only spells a number anew.
	const swaps = swapsBetween(
		booked.request,
		now,
		(swap) => !booked.wasEdited || isSameNumber(swap),
	);
	step.run.swaps.push(...swaps.map((swap) => ({ stepId: step.ref.id, swap })));
}

/** What the step's requests carry in place of values that have changed since they were booked. */
export function swapsFor({ run, ref, swaps }: Step): Swap[] {
	const ofOthers = run.swaps.filter(({ stepId }) => stepId !== ref.id);
	return [...swaps, ...ofOthers.map(({ swap }) => swap)];
}

/** For a step that has run again: its output, with the times and random ids that are booked. */
export function outputAsBooked(step: Step, output: StepOutput): StepOutput {
	const { run, start } = step;
	const before =
		step.earlier && !step.hasSent && mayMakeUpValues(start.node) && step.earlierOutput();
	const jsons = (items: StepOutput): unknown => items.flat().map(({ json }) => json);
	const madeUp = before
		? swapsInOutput(jsons(before), jsons(output), {
				isInput: (text) => start.inputText().includes(text),
				elapsedMs: run.options.now() - run.options.receivedAt,
			})
		: [];
	const booked = madeUp.filter(([, old]) => run.journal.earlierCalls.carried(old));
	const swaps = [...booked, ...step.swaps];
	if (swaps.length === 0) return output;
	return output.map((items) =>
		items.map((item) => ({ ...item, json: withSwaps(item.json, swaps) })),
	);
}
