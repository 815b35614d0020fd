// Whether an open event goes on by itself.
import { causeOf, failureOf } from '../model/outcome';
import type { EventRow } from '../model/rows';

/** The other side has said no, or a step's own check has. Waiting seldom changes that. */
export function isRefused(event: Pick<EventRow, 'cause'>): boolean {
	const verdict = failureOf(causeOf(event))?.verdict;
	return verdict === 'refused' || verdict === 'error';
}

export const needsPerson = (event: Pick<EventRow, 'status' | 'waitsFor' | 'cause'>): boolean =>
	event.status === 'failed' ||
	(event.status === 'pending' && event.waitsFor === null && isRefused(event));
