import type { EventRow } from './rows';

/** Holds an order's events that depend on its opening event, until that is done. */
export interface Hold {
	forMs: number;
}

export type Wait = Pick<EventRow, 'waitsFor' | 'dueAt'>;

/** An event opens its order, or depends on the one that does. */
export type Role = 'opens' | 'follows';

/** How an event has come into the inbox. */
export type Source = 'delivery' | 'fetched' | 'imported';

/**
 * What only one event of an order can have: to open it, or to be the first of those that are listed
 * under Once per Order.
 */
export type Slot = 'opening' | 'listed';

/** How far an order has got, in this sequence. It never goes back. */
export const STAGES = ['draft', 'unpaid', 'placed'] as const;
export type Stage = (typeof STAGES)[number];

/** Why an event does not run: its order is a draft, is not paid yet, or another has its slot. */
export type Bar = 'draft' | 'unpaid' | 'again';

/** What the inbox knows of an order. */
export interface KnownOrder {
	stage: Stage | null;
	/** The ids of the events that have its slots. */
	opening: number | null;
	listed: number | null;
}

/** What an event shows of its order. */
export interface OrderState {
	/** Left out if the event does not say. */
	createdAt?: number;
	/** It carries the order with its lines, and so could be booked. */
	isWhole?: boolean;
	isPaid?: boolean;
	isDraft?: boolean;
	/** A random value that no other order has, in any shop. It holds when a shop changes its address. */
	token?: string;
}

/** The order that an event is about. */
export interface Mention extends OrderState {
	/** Empty if the event names none. */
	shop: string;
	/** The sender's id and the value under Order Number Field. Either tells the order. */
	ids: string[];
}

/** What decides which order an event is about, and whether it needs a slot. */
export interface OrderNaming {
	sender: string;
	numberFields: string[];
	oncePerOrder: string[];
}

export interface OrderRules extends OrderNaming {
	opensWhen: 'placed' | 'paid';
	keepKeysDays: number;
	/** The trigger has an output for the event that opens an order. */
	hasOpeningOutput: boolean;
}
