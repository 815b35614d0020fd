// A change that another event of the order has made wrong, or has made already.
import type { Admission } from '../../../inbox/queue/admission';
import type { CallRecord } from '../../../model/call';
import type { Outcome } from '../../../model/outcome';
import type { StepRef } from '../../../model/step';
import { isBooked } from '../../../policy/calls/records';

export function objectionToChange(
	{ step, host, traits }: { step: StepRef; host?: string; traits: { safe: boolean } },
	{ order, journal }: Pick<Admission, 'order' | 'journal'>,
): Extract<Outcome, { kind: 'held' }> | undefined {
	const other = order.bookedAlready.get(step.id);
	if (other && !traits.safe) return { kind: 'held', step, why: 'sameSale', other };
	const { overtakenBy: by } = order;
	const isThere = (call: CallRecord): boolean =>
		call.host === host && call.state !== 'waiting' && isBooked(call);
	return by && journal.calls.some(isThere)
		? { kind: 'held', step, why: 'overtaken', by }
		: undefined;
}
