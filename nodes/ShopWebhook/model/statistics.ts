import type { Comparison } from './comparison';
import type { BudgetRow, DeliveryRow, EndpointRow, EventRow, EventStatus, OutageRow } from './rows';

/** Events count under the time they were received, and running ones as pending. */
export type TallyKind = `status ${Exclude<EventStatus, 'running'>}` | `answer ${string}` | 'orders';

export type Totals = Partial<Record<TallyKind, number>>;

export type Sample = Pick<DeliveryRow, 'receivedAt' | 'verdict' | 'status' | 'durationMs'>;

export interface Statistics {
	endpoint: EndpointRow;
	counts: Record<EventStatus, number>;
	totals: Totals;
	oldestPendingAt?: number;
	/** Since when the oldest event that is handed to n8n, or running, has been so. */
	oldestRunningAt?: number;
	/** Pending events whose last attempt did not get through, by where and why. */
	troubles: Array<Pick<EventRow, 'stepName' | 'fault'> & { total: number; isRefused: boolean }>;
	down: Array<OutageRow & { waiting: number }>;
	comparison?: Comparison;
	/** The inbox that it had before is gone, and nobody has said that they have seen to that. */
	hasLostInbox: boolean;
	/** Some order has changed in the shop, and no event has run for that. */
	hasUnheard: boolean;
	/** A workflow that replaces this one, or that this one has replaced, is at work. */
	isRelieved: boolean;
	budget?: BudgetRow;
	receiverSeenAt: number | null;
	/** The newest real events, newest first. */
	latest: Array<Pick<EventRow, 'name' | 'status' | 'erasedAt' | 'cause' | 'receivedAt'>>;
	lastDelivery?: Sample;
	/** Unlike the last delivery, a stranger cannot move it. */
	lastAcceptedAt?: number;
	/** The last hour's deliveries, at most 1,000. */
	recent: Sample[];
}
