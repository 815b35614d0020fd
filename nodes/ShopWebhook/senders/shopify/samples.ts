import type { Fields, Occasion } from '../sender';

const AT = '2026-03-02T09:30:00+01:00';
const times = { created_at: AT, updated_at: AT };
const name = { first_name: 'Sample', last_name: 'Customer' };
const address = {
	...name,
	name: 'Sample Customer',
	company: null,
	address1: 'Sample Street 1',
	address2: null,
	zip: '10115',
	city: 'Berlin',
	province: null,
	country: 'Germany',
	country_code: 'DE',
	phone: null,
};
const customer = {
	id: 7100000000001,
	email: 'customer@example.com',
	...name,
	phone: null,
	state: 'enabled',
	...times,
	default_address: address,
};
const taxLines = [{ title: 'VAT', price: '3.99', rate: 0.19 }];
const lineItem = {
	id: 13100000000001,
	product_id: 8100000000001,
	variant_id: 44100000000001,
	sku: 'MUG-BLUE',
	title: 'Mug',
	variant_title: 'Blue',
	name: 'Mug - Blue',
	quantity: 2,
	current_quantity: 2,
	price: '12.50',
	total_discount: '0.00',
	discount_allocations: [],
	taxable: true,
	tax_lines: taxLines,
	requires_shipping: true,
	properties: [],
};

function order({ event, order: number, test }: Occasion, id: number): Fields {
	const cancelled = event === 'orders/cancelled';
	return {
		id,
		admin_graphql_api_id: `gid://shopify/Order/${id}`,
		name: `#${number}`,
		order_number: Number(number) || 0,
		email: customer.email,
		...times,
		cancelled_at: cancelled ? AT : null,
		cancel_reason: cancelled ? 'customer' : null,
		financial_status: cancelled ? 'voided' : event === 'orders/create' ? 'pending' : 'paid',
		fulfillment_status: event === 'orders/fulfilled' ? 'fulfilled' : null,
		currency: 'EUR',
		subtotal_price: '25.00',
		total_discounts: '0.00',
		total_tax: '3.99',
		total_price: '25.00',
		taxes_included: true,
		tax_lines: taxLines,
		note: null,
		tags: '',
		test,
		customer,
		billing_address: address,
		shipping_address: address,
		line_items: [lineItem],
		shipping_lines: [],
		discount_codes: [],
		refunds: [],
	};
}

const fulfillment = ({ order: number }: Occasion, orderId: number): Fields => ({
	id: 4100000000001,
	order_id: orderId,
	name: `#${number}.1`,
	status: 'success',
	...times,
	location_id: 6100000001,
	tracking_company: 'Sample Carrier',
	tracking_number: 'SAMPLE-0001',
	tracking_numbers: ['SAMPLE-0001'],
	email: customer.email,
	destination: address,
	line_items: [lineItem],
});

const draftOrder = ({ order: number }: Occasion): Fields => ({
	id: 1100000000001,
	name: `#D${number}`,
	status: 'open',
	order_id: null,
	email: customer.email,
	...times,
	currency: 'EUR',
	total_price: '25.00',
	customer,
	line_items: [lineItem],
});

const transaction = ({ test }: Occasion, orderId: number): Fields => ({
	id: 6200000000001,
	order_id: orderId,
	kind: 'sale',
	status: 'success',
	gateway: 'manual',
	amount: '25.00',
	currency: 'EUR',
	created_at: AT,
	test,
});

export function shopifyBody(occasion: Occasion): Fields | undefined {
	const { event } = occasion;
	const orderId = 5_100_000_000_000 + (Number(occasion.order) || 0);
	const variant = {
		id: lineItem.variant_id,
		title: 'Blue',
		sku: lineItem.sku,
		price: lineItem.price,
		inventory_item_id: 46100000000001,
		inventory_quantity: 5,
	};
	if (event === 'orders/delete') return { id: orderId };
	if (/^orders\/(create|paid|cancelled|updated|fulfilled|partially_fulfilled)$/.test(event))
		return order(occasion, orderId);
	if (event === 'orders/edited')
		return {
			order_edit: {
				id: 7800000001,
				order_id: orderId,
				created_at: AT,
				notify_customer: false,
				staff_note: '',
				line_items: { additions: [{ id: lineItem.id, delta: 1 }], removals: [] },
			},
		};
	if (/^customers\/(create|update)$/.test(event)) return customer;
	if (/^products\/(create|update)$/.test(event))
		return {
			id: lineItem.product_id,
			title: 'Mug',
			handle: 'mug',
			status: 'active',
			...times,
			variants: [variant],
		};
	if (event === 'inventory_levels/update')
		return {
			inventory_item_id: variant.inventory_item_id,
			location_id: 6100000001,
			available: 5,
			updated_at: AT,
		};
	if (/^(customers|products)\/delete$/.test(event))
		return { id: event === 'customers/delete' ? customer.id : lineItem.product_id };
	if (/^fulfillments\/(create|update)$/.test(event)) return fulfillment(occasion, orderId);
	if (/^draft_orders\/(create|update)$/.test(event)) return draftOrder(occasion);
	if (event === 'order_transactions/create') return transaction(occasion, orderId);
	if (event !== 'refunds/create') return undefined;
	const refunded = {
		id: 3100000001,
		line_item_id: lineItem.id,
		quantity: 1,
		subtotal: 12.5,
		total_tax: 2,
		line_item: lineItem,
	};
	return {
		id: 9100000001,
		order_id: orderId,
		created_at: AT,
		note: null,
		refund_line_items: [refunded],
		transactions: [{ ...transaction(occasion, orderId), kind: 'refund', amount: '12.50' }],
	};
}

export const shopifyHeaders = ({
	event,
	key,
	test,
}: Omit<Occasion, 'order'>): Record<string, string> => ({
	'x-shopify-topic': event,
	'x-shopify-webhook-id': key,
	'x-shopify-event-id': key,
	'x-shopify-shop-domain': 'sample-shop.myshopify.com',
	'x-shopify-api-version': '2026-01',
	'x-shopify-triggered-at': new Date().toISOString(),
	...(test && { 'x-shopify-test': 'true' }),
});
