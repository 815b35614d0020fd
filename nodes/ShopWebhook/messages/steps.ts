// The notes on a step: what it would do after a fault, and what it has done after one.
import { clip, quote } from '../basics/text';
import type { CallKind, CallRecord, Failure } from '../model/call';
import { mayBeGoodAnswer } from '../policy/calls/outcomes';
import type { TrackingMode, StepTraits } from '../policy/steps';

/** How a step would be taken in production, going by what it did in a test run. */
export interface Taken {
	traits: StepTraits;
	kinds: CallKind[];
	hasLookUp: boolean;
}

const WAITS_OR_STOPS =
	'If the ERP is down or does not answer, the order waits and tries again; if it refuses, the order stops and you are told.';
const IF_IT_BOOKS = 'if it does book, name it under "Steps That Change Something"';

const WITHOUT_CALLS: Partial<Record<TrackingMode, string>> = {
	loop: 'After a fault, this loop runs again. The steps in it send nothing twice.',
	wait: 'This Wait waits once, also if the order needs another attempt.',
	subWorkflow: 'After a fault, the steps of the sub-workflow go on like the steps here.',
};

function describeChange({ traits, hasLookUp }: Taken): string {
	if (traits.optional)
		return 'This step books something, and is under "Steps That May Fail". If the other system is down, refuses or does not answer, the order goes on without it.';
	const asked = hasLookUp
		? 'its Look-Up checks whether it was booked'
		: 'you are asked whether it was booked, unless you add a Look-Up';
	return `This step books something. If the ERP is down, the order waits here and goes on later; if it refuses, the order stops and you are told; if it does not answer, ${asked}.`;
}

export function describeTaken(taken: Taken): string {
	const { traits, kinds } = taken;
	if (traits.safe)
		return `This step is under "Steps Safe to Repeat", so it runs again in every attempt. ${WAITS_OR_STOPS}`;
	if (kinds.includes('changing')) return describeChange(taken);
	if (kinds.includes('read')) return `This step only reads (${IF_IT_BOOKS}). ${WAITS_OR_STOPS}`;
	if (kinds.includes('login'))
		return `This step logs in, and does so again in every attempt. ${WAITS_OR_STOPS}`;
	return (
		WITHOUT_CALLS[traits.tracking] ??
		'This step has called no other system, so it can safely run again after a fault.'
	);
}

export const ANSWER_LOST =
	"No clear answer came, so this call may or may not have been booked. What this step shows is not the other system's answer.";

/** `recalled` are those of the step's calls that the journal has answered for. */
export function describeRecalled(recalled: CallRecord[], all: number): string {
	const what =
		recalled.length === all
			? 'Nothing was sent now: an earlier attempt has booked this'
			: `${recalled.length} of ${all} calls were not sent now: an earlier attempt has booked them`;
	return recalled.some(({ found }) => found)
		? `${what}. An answer was lost then, and what the Look-Up found stands in for it.`
		: `${what}, and the answer comes from the order's journal.`;
}

export const IF_GOOD_ANSWER =
	'If this is how the system answers when all is well, name the step under the trigger\'s option "Steps That Succeed With Any 2xx". Its failures with a 2xx are then for your workflow to catch.';

export function describeHiddenTrouble(failure: Failure): string {
	const { verdict, words = '' } = failure;
	const said = quote(clip(words));
	const what = {
		refused: `The other system has refused this call, although its status says success: ${said}. The order stops here, unless the next step branches on the error.`,
		inDoubt: `This answer does not show that the call was booked: ${said}. In production, the order would stop here, and a person would be asked.`,
		notTaken: `The other system has not taken this call, although its status says success: ${said}. In production, it would be sent again later.`,
	};
	return mayBeGoodAnswer(failure) ? `${what[verdict]} ${IF_GOOD_ANSWER}` : what[verdict];
}
