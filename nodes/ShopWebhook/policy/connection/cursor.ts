// Where reading the shop's orders begins, and when to ask again.
import { MINUTE_MS, wholeSecond } from '../../basics/time';
import type { ConnectionState, Cursor } from '../../model/connection';

// An order is stamped a moment before others can see it, and a shop's servers may differ a little.
const OVERLAP_MS = MINUTE_MS;
const LONGEST_REST_MS = 15 * MINUTE_MS;

export function firstCursor(since: number, now: number): Cursor {
	const second = wholeSecond(since);
	return { since: second, changedAt: second, reachedAt: now, isSettled: false };
}

/**
 * The credential names another address. The shop may have moved, with orders that never came, or it
 * may be another shop, whose orders were booked in another way. So a person decides on those.
 */
export const afterMove = (cursor: Cursor, lastReadAt: number, now: number): Cursor => ({
	...firstCursor(Math.min(lastReadAt - OVERLAP_MS, cursor.since), now),
	doubtedBefore: cursor.since,
});

/** A shop's clock that was set back dates new orders before the cursor, and even before `since`. */
export function keptBehindClock(cursor: Cursor, shopNow: number, now: number): Cursor {
	const reachedAt = shopNow - (now - cursor.reachedAt);
	if (cursor.changedAt <= reachedAt + OVERLAP_MS) return cursor;
	const rewound = firstCursor(reachedAt, cursor.reachedAt);
	return {
		...rewound,
		since: Math.min(cursor.since, rewound.since),
		doubtedBefore: Math.max(cursor.since, cursor.doubtedBefore ?? 0),
	};
}

/** Once the overlap has been read late enough, an idle shop need not send it again and again. */
export const readFrom = ({ changedAt, isSettled }: Cursor): number =>
	isSettled ? changedAt + 1000 : changedAt - OVERLAP_MS;

/** An order with a date in the future must not take the cursor past those that are still to come. */
export function movedTo(cursor: Cursor, reached: number, shopNow: number, now: number): Cursor {
	const changedAt = Math.min(reached, wholeSecond(shopNow));
	return changedAt > cursor.changedAt
		? { ...cursor, changedAt, reachedAt: now, isSettled: false }
		: cursor;
}

/** After a whole reading that began at `startedAt`, and was not empty. */
export const settled = (cursor: Cursor, startedAt: number): Cursor => ({
	...cursor,
	isSettled: cursor.isSettled || startedAt - cursor.reachedAt >= OVERLAP_MS,
});

export function restMs({ failures, fetchTrouble }: ConnectionState, everyMs: number): number {
	const backedOff = Math.min(
		everyMs * 2 ** Math.min(Math.max(failures - 1, 0), 2),
		LONGEST_REST_MS,
	);
	return Math.max(everyMs, backedOff, Math.min(fetchTrouble?.retryAfterMs ?? 0, 60 * MINUTE_MS));
}
