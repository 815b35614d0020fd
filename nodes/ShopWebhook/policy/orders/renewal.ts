// When an opening that has stopped may give way to what the shop has said since.
import type { CallRecord } from '../../model/call';
import type { Ledger } from '../../model/ledger';
import type { EventRow } from '../../model/rows';
import { senderOf } from '../../senders';
import { isFinished } from '../calls/records';
import { holderOf, isCalledOff } from './ledger';

export type ShopNews = 'newer' | 'cancelled';

export const hasStopped = ({ status, fault }: EventRow): boolean =>
	status === 'failed' || (status === 'pending' && fault !== null);

/** An event of this name says no more than how the order stands, so a later one says it all. */
export function carriesVersion(name: string, sender: string | null): boolean {
	const { updateEvent, life } = senderOf(sender).orders;
	return name === updateEvent || (name === life?.edited?.name && life.edited.isOurs === true);
}

/** What the shop has said of the order since this event, if that is its opening and has stopped. */
export function newsFor(event: EventRow, ledger: Ledger): ShopNews | undefined {
	if (!hasStopped(event) || holderOf(ledger, 'opening') !== event.id) return undefined;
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
