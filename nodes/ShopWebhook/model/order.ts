import type { Money } from './orderSummary';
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

/** An order is held back at the first three, and has been let in at the last, which is final. */
export type Stage = 'draft' | 'unpaid' | 'cancelled' | 'placed';

/** How the order stands in the shop. */
export type OrderStatus = 'placed' | 'paid' | 'shipped' | 'cancelled' | 'deleted';

/** What can happen to an order after its opening, in the sequence in which those of one version run. */
export const LIFE = ['paid', 'shipped', 'edited', 'refund', 'cancelled', 'deleted'] as const;
export type LifeKind = (typeof LIFE)[number];

/** Why an event does not run. */
export const BARS = [
	/** Its order is held back. */
	'draft',
	'unpaid',
	'cancelled',
	/** Another event has told of the same. */
	'again',
	/** It is an update, and the version before it is newer, or differs only in its time. */
	'outdated',
	'unchanged',
	/** The opening has taken over the order's newest version, so this one has nothing left to do. */
	'replaced',
	/** It happened before its output was wired, or may have. */
	'earlier',
	'undated',
	/** A person has said that its shop's orders are not to run. */
	'discarded',
] as const;
export type Bar = (typeof BARS)[number];

/** Something that has happened to an order, as an event shows it. */
export interface Sign {
	kind: LifeKind;
	/** The shop's, for what can happen several times. */
	id?: string;
	/** Left out if the event does not say when. */
	at?: number;
	/** Of a refund. */
	amount?: number;
}

/** The whole order, as it stood at one moment. */
export interface Version {
	/** Of all but its time. */
	hash: string;
	/** Of its lines, totals and addresses. */
	contentHash: string;
	/** All that has happened to it so far, but for edits. */
	shows: Sign[];
}

/** What an event shows of its order. */
export interface OrderState {
	/** Left out if the event does not say. Both are by the shop's clock. */
	createdAt?: number;
	changedAt?: number;
	/** It carries the order with its lines, and so could be booked. */
	isWhole?: boolean;
	/** It is paid, or once was. */
	isPaid?: boolean;
	isDraft?: boolean;
	/** A random value that no other order has, in any shop. It holds when a shop changes its address. */
	token?: string;
	/** Left out if it says nothing that would end a cancellation. */
	status?: OrderStatus;
	total?: Money;
	/** The sum of all its refunds. */
	refunded?: number;
	/** What the event itself is sent for. */
	announces?: Sign;
	version?: Version;
}

/** The order that an event is about. */
export interface Mention extends OrderState {
	/** Empty if the event names none. */
	shop: string;
	/** The sender's id and the value under Order Number Field. Either tells the order. */
	ids: string[];
}

/** What decides which order an event is about, and whether only one such event may run. */
export interface OrderNaming {
	sender: string;
	numberFields: string[];
	oncePerOrder: string[];
}

export interface OrderRules extends OrderNaming {
	opensWhen: 'placed' | 'paid';
	keepKeysDays: number;
	/** The pattern of the output that a real event of this name leaves by. */
	outputOf(name: string): string | undefined;
}
