import { MINUTE_MS } from '../../basics/time';
import type { Hold, Role } from '../../model/order';
import type { Sender } from '../../senders/sender';
import type { Placement } from './placement';
import type { Settings } from '../settings';

const COMES_BEFORE = /^(draft_order|carts?|checkouts?|customers?)([./_s]|$)/;

/** An event leads if it opens an order or comes before one. The order's others may depend on it. */
export function roleOf(
	{ name, happening, bar }: Placement,
	{ orders: { follows } }: Sender,
): { role: Role | null; leads: boolean } {
	if (bar) return { role: null, leads: false };
	if (happening === 'opening') return { role: 'opens', leads: true };
	return follows.test(name)
		? { role: 'follows', leads: false }
		: { role: null, leads: COMES_BEFORE.test(name) };
}

export const holdOf = ({ holdLineItems, holdMinutes }: Settings): Hold | undefined =>
	holdLineItems ? { forMs: Math.round(holdMinutes * MINUTE_MS) } : undefined;
