// The package's own sender, so that tests, demo and benchmark run what users run.
import { shopBody } from '../nodes/ShopWebhook/senders/shop/samples';
import { range } from './wait';

export { deliver, type Delivered, type Target } from '../nodes/ShopWebhook/cli/deliver';
export { sign } from '../nodes/ShopWebhook/cli/signing';
export { Shop } from '../nodes/ShopWebhook/cli/shop';

export const SECRET = 'test_secret';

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
