// What the inbox knows of an order, for its whole life. None of it is personal data.
import type { LifeKind, OrderStatus, Stage } from './order';

export const LEDGER_DAYS = 400;

/**
 * Something that runs at most once for an order: `opening`, `listed` for the first event under Once
 * per Order, or such as `paid` and `refund 33`.
 */
export type Happening = string;

/** In place of an event's id: it is known, and no event runs for it. */
export const NO_EVENT = 0;
/** In place of an event's id: the shop is about to send its event, which a fetch makes otherwise. */
export const DUE = -1;

/** What makes the ERP's record of an order untrue. */
export type Change = Extract<LifeKind, 'edited' | 'refund' | 'cancelled'>;

/** What the ERP may lack. The last two take back in the shop what has run here. */
export type UnheardKind = LifeKind | 'revived' | 'refundDeleted';

/** What the later events of an order that has not opened wait for. */
export type Awaited =
	/** Its payment, and then a person. */
	| 'payment'
	/** The connection's next reading, which brings its opening if there is one. */
	| 'fetch'
	/** Its opening, for a while. */
	| 'opening';

/** What only the rules for the order's next event need. */
export interface Course {
	/** Of its newest version: the two hashes, when it came, and the event that has its body. */
	versionHash?: string;
	contentHash?: string;
	versionSeenAt?: number;
	versionEventId?: number;
	/** The last version that was handed on as an opening or an update. */
	update?: { at: number; hash: string };
	/** When its deletion came. */
	deletedAt?: number;
	/** How many changes it has had, and the last. */
	changes?: number;
	lastChange?: Change;
	/** How many of the refunds that have run are gone from the shop. */
	refundsDeleted?: number;
	/** By event name: how many runs in a row have written to the shop. */
	writeBacks?: Record<string, number>;
	awaits?: Awaited;
	/** The key of its token, which leads to this row. */
	tokenKey?: string;
}

export interface Ledger {
	stage: Stage | null;
	/** The id of the event that runs for each. */
	happened: Record<Happening, number>;
	course: Course;
	number: string | null;
	/** By the shop's clock: when it was made, and its newest version. */
	createdAt: number | null;
	changedAt: number | null;
	/** By ours. `openedAt` is null for one that was opened before the ledger began. */
	firstSeenAt: number;
	openedAt: number | null;
	status: OrderStatus | null;
	wasPaid: number;
	currency: string | null;
	total: number | null;
	refunded: number;
	/** What has happened to it without any output hearing of it, until a person has seen to that. */
	unheard: UnheardKind[];
	unheardAt: number | null;
	/** The endpoint at which its opening may have to give way to a newer version, or to a cancellation. */
	reviewFor: number | null;
	/** When an event of it was last erased. */
	erasedAt: number | null;
}

/** By step name. */
export type ErpIds = Record<string, Array<string | number>>;
