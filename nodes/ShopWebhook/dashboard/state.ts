import type { Order } from '../inbox/queries/orders';
import type { EventRow } from '../model/rows';
import { holderOf } from '../policy/orders/ledger';

/** An event's status as staff need it: a test or an erased event is never simply done. */
type EventState = EventRow['status'] | 'stuck' | 'erased' | 'tested';
export type State = EventState | 'earlier';

export function stateOf({ status, fault, waitsFor, erasedAt, test }: EventRow): EventState {
	if (erasedAt !== null) return 'erased';
	if (status === 'pending' && fault !== null && waitsFor === null) return 'stuck';
	return status === 'done' && test ? 'tested' : status;
}

/** Once the event that booked it is cleared out, a later one that did not run must not speak for it. */
export function stateOfOrder({ lead, events, ledger }: Order): State {
	const opening = ledger && holderOf(ledger, 'opening');
	const isClearedOut = opening !== undefined && !events.some(({ id }) => id === opening);
	return isClearedOut && lead.status === 'ignored' ? 'earlier' : stateOf(lead);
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
	'earlier',
	'tested',
];
