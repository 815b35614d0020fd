import { iso } from '../basics/time';
import type { EventRow } from '../model/rows';
import { parseBody, type Json } from '../verify/body';

/** Only bodies that were read once are stored as events. */
export function storedBody(raw: Uint8Array): Json {
	const parsed = parseBody(raw);
	if (!parsed.ok) throw new Error(`The inbox is damaged. ${parsed.cause}.`);
	return parsed.body;
}

type ItemSource = Pick<EventRow, 'name' | 'key' | 'receivedAt'> &
	Partial<Pick<EventRow, 'attempt' | 'replays' | 'headers'>> & { test: boolean | number };

/** What leaves the trigger. */
export function toItem(event: ItemSource, body: Json, stale = false): Record<string, Json> {
	return {
		event: event.name,
		idempotencyKey: event.key,
		test: Boolean(event.test),
		attempt: event.attempt || 1,
		receivedAt: iso(event.receivedAt),
		replay: Boolean(event.replays),
		stale,
		headers: JSON.parse(event.headers ?? '{}') as Json,
		body,
	};
}
