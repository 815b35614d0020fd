import type { Json } from '../verify/body';

const customer = { name: 'Sample Customer', email: 'customer@example.com' };
const lineItem = { id: 1, sku: 'MUG-BLUE', name: 'Blue mug', quantity: 2, unit_price: '12.50' };

/** An invented body for any event name. Real senders have other fields. */
export function sampleBody(event: string, orderNumber = '4711'): { [key: string]: Json } {
	if (event === 'notification.webhook_disabled') {
		return { event, endpoint: { url: 'https://erp.example/hooks/shop', failures: 10 } };
	}
	if (event === 'order.line_item.created') {
		return { event, order: { number: orderNumber }, line_item: lineItem };
	}
	const order = { number: orderNumber, currency: 'EUR', total: '25.00', customer };
	return { event, order: { ...order, line_items: [lineItem] } };
}
