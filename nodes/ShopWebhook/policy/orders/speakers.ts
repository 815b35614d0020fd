// Which of an order's events speak for it. A duplicate or a draft that came first must not.
import { barOf } from '../../model/outcome';
import type { EventRow } from '../../model/rows';
import { needsPerson } from '../attention';

export const isOpening = ({ happening, role }: EventRow): boolean =>
	happening === 'opening' || role === 'opens';

/** The first event that passes the earliest of these tests that any passes. */
const best = <Event>(events: Event[], tests: Array<(event: Event) => boolean>): Event | undefined =>
	tests.map((test) => events.find(test)).find(Boolean);

/** The one that has booked the order, or would. `events` are oldest first, and at least one. */
export const mainEventOf = <Event extends EventRow>(events: Event[]): Event =>
	best(events, [
		(event) => isOpening(event) && event.status !== 'ignored',
		(event) => isOpening(event) && !barOf(event),
		(event) => event.status !== 'ignored',
	]) ?? events[events.length - 1];

/** The one that says how the order stands: what needs attention most, or else the main one. */
export const leadEventOf = <Event extends EventRow>(events: Event[]): Event =>
	best(events, [
		(event) => event.status === 'failed',
		needsPerson,
		(event) => event.endedAt === null && event.fault !== null,
		(event) => event.endedAt === null && event.waitsFor === null,
		(event) => event.endedAt === null,
	]) ?? mainEventOf(events);
