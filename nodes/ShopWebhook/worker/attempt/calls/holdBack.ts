// In a test run with a real order, a change is only described. The order's journal answers for it if it can.
import type { CallIdentity, CallRecord } from '../../../model/call';
import { answerOf } from '../../../policy/calls/answers';
import { differingFields } from '../../../policy/calls/compare';
import { isBooked } from '../../../policy/calls/records';
import type { Step } from '../step';
import type { Call, Reply } from './call';

/** Nothing is sent on the strength of this, so the likeliest one will do. */
function sentInPlaceOf({ run, ref }: Step, now: CallIdentity): CallRecord | undefined {
	const distance = ({ request }: CallRecord): number =>
		differingFields(request, now.request).length;
	// A copy of a workflow may have other ids.
	const isOwn = (call: CallRecord): boolean =>
		call.stepId === ref.id ||
		call.requestHash === now.requestHash ||
		(call.stepName === ref.name && call.request.target === now.request.target);
	const [sent] = run.earlierCalls
		.allUnmet()
		.filter((call) => call.state !== 'unsent' && isOwn(call))
		.sort((a, b) => distance(a) - distance(b) || Number(isBooked(b)) - Number(isBooked(a)));
	return sent;
}

/** Throws if there is no answer, since n8n's nodes know no other way to stop. */
export function holdBack(step: Step, call: Call): Reply {
	const { run, ref } = step;
	const now = step.identify(call.request(), { kind: 'request', nth: step.heldCalls.length });
	const sent = sentInPlaceOf(step, now);
	const isAnswered = sent !== undefined && isBooked(sent) && sent.answer !== undefined;
	step.made.add('changing');
	step.noteHeld({ stepName: ref.name, request: now.request, sent, isAnswered });
	if (sent) run.earlierCalls.meet(sent);
	if (!isAnswered) throw new Error('This test run has held the call back.');
	step.include(sent.position);
	return { answer: answerOf(sent, run.options.secrets), recalled: true };
}
