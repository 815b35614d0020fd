// What a step says of itself in n8n's view of an execution.
import type { Note } from '../../messages/notes';
import {
	ANSWER_LOST,
	describeHiddenTrouble,
	describeRecalled,
	describeTaken,
} from '../../messages/steps';
import { describeHeldCalls, REALLY_BOOKED } from '../../messages/testRuns';
import type { CallRecord } from '../../model/call';
import { isBooked, isInDoubt } from '../../policy/calls/records';
import type { Step } from './step';

const callsOf = ({ run, callPositions }: Step): CallRecord[] =>
	[...callPositions].flatMap((position) => run.journal.call(position) ?? []);

/** Otherwise two green runs of one step read as two bookings. */
export function notesInProduction(step: Step): Note[] {
	const calls = callsOf(step);
	const recalled = calls.filter(
		(call) => call.state === 'accepted' && call.sentBy !== step.run.options.executionId,
	);
	// A sub-workflow's call may still be under way.
	const isLost = calls.some((call) => call.stepId === step.ref.id && isInDoubt(call));
	return [
		...(recalled.length > 0 ? [{ text: describeRecalled(recalled, calls.length) }] : []),
		...(isLost ? [{ text: ANSWER_LOST, isWarning: true }] : []),
	];
}

export function notesInTest(step: Step): Note[] {
	const { start, run, heldCalls, made } = step;
	const { heldBecause, traits, hasLookUp = false } = start;
	const notes: Note[] = [];
	if (heldBecause && heldCalls.length > 0)
		notes.push(describeHeldCalls(heldBecause, heldCalls, step.ref.name));
	else if (callsOf(step).some(isBooked)) notes.push({ text: REALLY_BOOKED, isWarning: true });

	const trouble = callsOf(step).find(({ failure }) => failure?.inside)?.failure;
	if (trouble) notes.push({ text: describeHiddenTrouble(trouble), isWarning: true });

	// A step that has failed before its call would be described as one that makes none.
	if (made.size > 0 || (!run.halted && run.lastError?.stepPath !== start.stepPath))
		notes.push({ text: describeTaken({ traits, hasLookUp, kinds: [...made] }) });
	return notes;
}
