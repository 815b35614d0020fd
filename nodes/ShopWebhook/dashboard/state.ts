import type { EventRow } from '../model/rows';

/** An event's status as staff need it: a test or an erased event is never simply done. */
export type State = EventRow['status'] | 'stuck' | 'erased' | 'tested';

export function stateOf({ status, fault, waitsFor, erasedAt, test }: EventRow): State {
	if (erasedAt !== null) return 'erased';
	if (status === 'pending' && fault !== null && waitsFor === null) return 'stuck';
	return status === 'done' && test ? 'tested' : status;
}

/** Worst first. */
export const STATES: State[] = [
	'failed',
	'stuck',
	'pending',
	'waiting',
	'running',
	'ignored',
	'erased',
	'done',
	'tested',
];
