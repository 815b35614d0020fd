// The package's own sender, so that tests, demo and benchmark run what users run.
import { signatureHeaders, type Body } from '../nodes/ShopWebhook/cli/signing';
import { shopBody } from '../nodes/ShopWebhook/senders/shop/samples';
import { range } from './wait';

export { deliver, type Delivered, type Target } from '../nodes/ShopWebhook/cli/deliver';
export { Shop } from '../nodes/ShopWebhook/cli/shop';

export const SECRET = 'test_secret';

/** The value of the shop's signature header. */
export const sign = (secret: string, body: Body, time?: number): string =>
	signatureHeaders({ secret }, '', body, time)['X-Shop-Signature'];

/** A dispatch whose body is unique to its key. */
export function dispatch(
	key: string,
	event = 'order.created',
	more = {},
): { key: string; body: string } {
	return {
		key,
		body: JSON.stringify({ ...shopBody({ event, order: key, test: false }), ...more }),
	};
}

/** The `order` of a body, with the lines sku-1, sku-2 and so on. */
export function orderOf(number: string, lines: number, email = 'customer@example.com'): object {
	const line_items = range(lines).map((n) => ({ sku: `sku-${n + 1}`, quantity: 1 }));
	return { order: { number, customer: { name: 'Sample Customer', email }, line_items } };
}
