// What is known of an order at a glance, for its row in a list or a spreadsheet, and for its page.
import type { Order } from '../inbox/queries/orders';
import type { Money } from '../model/orderSummary';
import { barOf } from '../model/outcome';
import type { EventRow } from '../model/rows';
import { storedBody } from '../policy/item';
import { isCalledOff, kindOf } from '../policy/orders/ledger';
import { isOpening } from '../policy/orders/speakers';
import { summarize } from '../policy/orders/summary';
import { senderOf } from '../senders';
import type { Visit } from './visit';

export interface Glance {
	customer?: string;
	total?: Money;
	refunded?: Money;
	/** Only for a sender whose events say how an order stands. */
	inShop?: string;
}

const ordersOf = ({ endpoints }: Visit, event: EventRow): ReturnType<typeof senderOf>['orders'] =>
	senderOf(endpoints.find(({ id }) => id === event.endpointId)?.sender ?? null).orders;

export function glanceAt(visit: Visit, { ledger, main, body }: Order): Glance {
	const { customer, email, total: shown } = summarize(body ? storedBody(body) : null);
	const currency = ledger?.currency ?? undefined;
	// The total in a refund or a line is not the order's.
	const ofBody = isOpening(main) || main.orderNumber === null ? shown : undefined;
	const isRefunded = !!ledger?.total && ledger.refunded >= ledger.total && !isCalledOff(ledger);
	const status = ledger?.stage === 'draft' ? 'draft' : isRefunded ? 'refunded' : ledger?.status;
	return {
		customer: customer ?? email,
		total: typeof ledger?.total === 'number' ? { amount: ledger.total, currency } : ofBody,
		refunded: ledger?.refunded ? { amount: ledger.refunded, currency } : undefined,
		inShop: status && ordersOf(visit, main).read ? visit.words.order.inShopAs[status] : undefined,
	};
}

/** Such as `Create Order: 1001`. Which of them is the sale's is not known, so each stands with its step. */
export const describeIds = ({ stepName, ids }: Order['erpIds'][number], limit = Infinity): string =>
	`${stepName}: ${ids.slice(0, limit).join(', ')}${ids.length > limit ? ', …' : ''}`;

/** What an event tells of its order. The sender's own name for it is the last resort. */
export function nameOfEvent(visit: Visit, event: EventRow): string {
	const { told } = visit.words.order;
	const kind = kindOf(event.happening);
	if (barOf(event) === 'again') return told.again;
	if (isOpening(event)) return told.opening;
	if (Object.hasOwn(told, kind ?? '')) return told[kind];
	if (event.name === ordersOf(visit, event).updateEvent) return told.update;
	return event.name || visit.words.unnamed;
}
