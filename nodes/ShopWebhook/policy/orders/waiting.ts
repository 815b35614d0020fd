// What an event that is first in its order's line may still have to wait for.
import { MINUTE_MS } from '../../basics/time';
import type { CallRecord } from '../../model/call';
import type { Ledger } from '../../model/ledger';
import type { EndpointRow, EventRow } from '../../model/rows';
import { senderOf } from '../../senders';
import { connectionOf } from '../../policy/connection/state';
import { leavesShopAlone } from '../copies';
import { shopName, shopsOf } from './shops';

/** So many runs of an order's updates in a row may write to the shop. */
export const MAX_WRITE_BACKS = 10;

const LOOK_AGAIN_MS = 2000;
// Stripe lists a checkout's event a moment after that of its payment.
const EVENTS_LAG_MS = MINUTE_MS;

/** Until when it waits for its order to open. Nothing once it may go without that. */
export function openingAwaitedUntil(
	{ course, firstSeenAt }: Ledger,
	event: EventRow,
	endpoint: EndpointRow,
	{ holdMinutes, now }: { holdMinutes: number; now: number },
): number | 'overdue' | undefined {
	const holdMs = Math.round(holdMinutes * MINUTE_MS);
	if (course.awaits === 'payment')
		return event.queuedAt + holdMs > now ? event.queuedAt + holdMs : 'overdue';
	if (course.awaits === 'opening' && firstSeenAt + holdMs > now) return firstSeenAt + holdMs;
	const connection =
		course.awaits === 'fetch' && !leavesShopAlone(endpoint) && connectionOf(endpoint);
	if (!connection) return undefined;
	const lagMs = senderOf(endpoint.sender).connection?.fetches === 'events' ? EVENTS_LAG_MS : 0;
	if ((connection.readAt ?? 0) > firstSeenAt + lagMs) return undefined;
	return now + Math.min(LOOK_AGAIN_MS + Math.round((now - firstSeenAt) / 10), MINUTE_MS);
}

export function isUpdate(name: string, sender: string | null): boolean {
	const { updateEvent, life } = senderOf(sender).orders;
	return name === updateEvent || name === life?.edited?.name;
}

/** By its host, or by its path, since n8n may reach the shop under another name. */
export function goesToShop(
	endpoint: EndpointRow,
	{ host, request }: Pick<CallRecord, 'host'> & { request: Pick<CallRecord['request'], 'target'> },
): boolean {
	const shops = [...shopsOf(endpoint), connectionOf(endpoint)?.tried.shop ?? ''];
	const isItsHost = !!host && shops.some((shop) => shopName(shop).split('/')[0] === shopName(host));
	return isItsHost || (senderOf(endpoint.sender).orders.ownApi?.test(request.target) ?? false);
}
