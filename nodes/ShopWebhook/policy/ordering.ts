import { MINUTE_MS } from '../basics/time';
import type { Hold } from '../inbox/ordering';
import type { Settings } from './settings';

const OPENERS = ['order.created', 'orders/create'];

/** It opens an order or comes before one. An order's other events may depend on these. */
export const leads = (name: string): boolean =>
	OPENERS.includes(name) || /^(draft_order|carts?|checkouts?|customers?)([./_s]|$)/.test(name);

export function holdOf({ holdLineItems, holdMinutes }: Settings): Hold | undefined {
	if (!holdLineItems) return undefined;
	const forMs = Math.round(holdMinutes * MINUTE_MS);
	return { event: 'order.line_item.created', until: OPENERS, forMs };
}
