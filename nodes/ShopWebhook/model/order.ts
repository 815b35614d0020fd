import type { EventRow } from './rows';

/** Holds an order's events that depend on its opening event, until that is done. */
export interface Hold {
	forMs: number;
}

export type Wait = Pick<EventRow, 'waitsFor' | 'dueAt'>;

/** An event opens its order, or depends on the one that does. */
export type Role = 'opens' | 'follows';
