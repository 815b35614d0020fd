// What comes of comparing the ERP's sales with the ledger.
import type { Ledger } from './ledger';
import type { OrderStatus } from './order';

export const DIFFERENCES = [
	'missing',
	'twice',
	'total',
	'cancelledInShop',
	'cancelledInErp',
	'unknown',
] as const;
export type DifferenceKind = (typeof DIFFERENCES)[number];

/** The orders that were placed at `since` or later, and before `until`. */
export interface Period {
	since: number;
	until: number;
}

/** One record of the ERP. */
export interface Sale {
	/** The index of its input item. */
	item: number;
	number: string;
	total?: number;
	isCancelled: boolean;
}

/** As much of an order's ledger as a comparison needs. */
export type LedgerOrder = { orderKey: string } & Pick<
	Ledger,
	| 'number'
	| 'stage'
	| 'status'
	| 'createdAt'
	| 'changedAt'
	| 'firstSeenAt'
	| 'total'
	| 'currency'
	| 'refunded'
>;

export interface BookDifference {
	kind: DifferenceKind;
	number: string;
	/** Left out if the ledger does not know the number. */
	shop?: Pick<Ledger, 'total' | 'currency' | 'refunded'> & {
		placedAt: number;
		/** Null for a sender whose events do not say. */
		status: OrderStatus | null;
	};
	sales: Sale[];
}

/** The last comparison, as the inbox keeps it. */
export interface Comparison extends Period {
	comparedAt: number;
	/** Set if the period begins before the ledger does. */
	knownSince?: number;
	/** The period's orders: those compared, and those left out for one of two reasons. */
	orders: number;
	underWay: number;
	withoutNumber: number;
	sales: number;
	differences: number;
	byKind: Partial<Record<DifferenceKind, number>>;
	/** A person has seen to them, and no new one has come since. */
	isAcknowledged: boolean;
}
