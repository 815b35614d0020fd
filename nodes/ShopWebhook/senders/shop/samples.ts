import type { Fields, Occasion } from '../sender';

const customer = { name: 'Sample Customer', email: 'customer@example.com' };
const lineItem = { id: 1, sku: 'MUG-BLUE', name: 'Blue mug', quantity: 2, unit_price: '12.50' };

/** Nothing is known of the shop's fields but `event` and `_test`. */
export function shopBody({ event, order: number, test }: Omit<Occasion, 'key'>): Fields {
	const known = { event, ...(test && { _test: true }) };
	if (event === 'notification.webhook_disabled')
		return { ...known, endpoint: { url: 'https://erp.example/hooks/shop', failures: 10 } };
	if (event === 'order.line_item.created')
		return { ...known, order: { number }, line_item: lineItem };
	return {
		...known,
		order: { number, currency: 'EUR', total: '25.00', customer, line_items: [lineItem] },
	};
}
