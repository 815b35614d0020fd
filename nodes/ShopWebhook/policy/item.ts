import { iso } from '../basics/time';
import type { ErpIds } from '../model/ledger';
import type { EventRow } from '../model/rows';
import { senderOf } from '../senders';
import { parseBody, valueAt, type Json } from '../verify/body';
import { refundIdIn } from './orders/ledger';
import { orderNumberOf } from './orders/number';
import type { EventContent } from './orders/mention';
import type { Settings } from './settings';

/** Only bodies that were read once are stored as events. */
export function storedBody(raw: Uint8Array): Json {
	const parsed = parseBody(raw);
	if (!parsed.ok) throw new Error(`The inbox is damaged. ${parsed.cause}.`);
	return parsed.body;
}

export const contentOf = (event: EventRow, raw: Uint8Array): EventContent => ({
	name: event.name,
	test: event.test,
	body: storedBody(raw),
	headers: JSON.parse(event.headers ?? '{}') as Record<string, string>,
});

type ItemSource = Pick<EventRow, 'name' | 'key' | 'receivedAt'> &
	Partial<Pick<EventRow, 'attempt' | 'replays' | 'headers' | 'orderNumber' | 'source'>> & {
		test: boolean | number;
	};

/** In a refund's event, that refund as far as the body shows it. */
export function listedRefund(
	{ name, happening = null }: Pick<EventRow, 'name'> & Partial<Pick<EventRow, 'happening'>>,
	body: Json,
	sender: string | null,
): Json | undefined {
	const { life, refundIn } = senderOf(sender).orders;
	return name === life?.refund?.name ? refundIn?.(body, refundIdIn(happening)) : undefined;
}

/** What leaves the trigger. */
export function toItem(
	event: ItemSource,
	body: Json,
	{ stale = false, erpIds = {}, refund }: { stale?: boolean; erpIds?: ErpIds; refund?: Json } = {},
): Record<string, Json> {
	return {
		event: event.name,
		idempotencyKey: event.key,
		orderNumber: event.orderNumber ?? null,
		source: event.source ?? 'delivery',
		test: Boolean(event.test),
		attempt: event.attempt || 1,
		receivedAt: iso(event.receivedAt),
		replay: Boolean(event.replays),
		stale,
		erpIds,
		...(refund !== undefined && { refund }),
		headers: JSON.parse(event.headers ?? '{}') as Json,
		body,
	};
}

/** The item of an event in the editor, which no inbox has seen. */
export function unstoredItem(
	event: EventContent & Pick<EventRow, 'key' | 'receivedAt'>,
	sender: string,
	{ orderNumberFields }: Pick<Settings, 'orderNumberFields'>,
): Record<string, Json> {
	const orderNumber = orderNumberOf(event, senderOf(sender), orderNumberFields);
	const { samples } = senderOf(sender);
	const listed = listedRefund(event, event.body, sender);
	const isSample = samples.refund && valueAt(listed ?? null, 'id') === samples.refund.id;
	const source = { ...event, orderNumber, headers: JSON.stringify(event.headers) };
	return toItem(source, event.body, { refund: isSample ? samples.refund : listed });
}
