// When an opening that has stopped may give way to what the shop has said since.
import type { CallRecord } from '../../model/call';
import type { Ledger } from '../../model/ledger';
import type { EventRow } from '../../model/rows';
import { isFinished } from '../calls/records';
import { holderOf, isCalledOff } from './ledger';

export type ShopNews = 'newer' | 'cancelled';

/** What the shop has said of the order since this event, if that is its opening and has stopped. */
export function newsFor(event: EventRow, ledger: Ledger): ShopNews | undefined {
	const hasStopped = event.status === 'failed' || (event.status === 'pending' && !!event.fault);
	if (!hasStopped || holderOf(ledger, 'opening') !== event.id) return undefined;
	const { versionEventId = event.id } = ledger.course;
	if (versionEventId === event.id && ledger.status !== 'deleted') return undefined;
	return isCalledOff(ledger) ? 'cancelled' : 'newer';
}

/** Some systems book half of a request and then refuse it, unless their file says otherwise. */
export const mayHaveBooked = (event: EventRow, calls: CallRecord[]): boolean =>
	event.changed > 0 ||
	event.doubt !== null ||
	calls.some(
		(call) =>
			isFinished(call) || (call.failure?.verdict === 'refused' && !call.failure.booksNothing),
	);
