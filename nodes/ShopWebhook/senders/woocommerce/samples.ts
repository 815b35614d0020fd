import type { Fields, Occasion } from '../sender';

const [LOCAL, GMT] = ['2026-03-02T09:30:00', '2026-03-02T08:30:00'];
const times = {
	date_created: LOCAL,
	date_created_gmt: GMT,
	date_modified: LOCAL,
	date_modified_gmt: GMT,
};
const name = { first_name: 'Sample', last_name: 'Customer' };
const shipping = {
	...name,
	company: '',
	address_1: 'Sample Street 1',
	address_2: '',
	postcode: '10115',
	city: 'Berlin',
	state: '',
	country: 'DE',
	phone: '',
};
const billing = { ...shipping, email: 'customer@example.com' };
const lineItem = {
	id: 31,
	name: 'Blue mug',
	product_id: 71,
	variation_id: 0,
	sku: 'MUG-BLUE',
	quantity: 2,
	price: 10.505,
	subtotal: '21.01',
	subtotal_tax: '3.99',
	total: '21.01',
	total_tax: '3.99',
	taxes: [{ id: 1, total: '3.99', subtotal: '3.99' }],
	meta_data: [],
};
const taxLine = {
	id: 33,
	rate_code: 'DE-VAT-1',
	rate_id: 1,
	label: 'VAT',
	compound: false,
	tax_total: '3.99',
	shipping_tax_total: '0.00',
	rate_percent: 19,
	meta_data: [],
};

const STATUSES = new Map([
	['created', 'pending'],
	['completed', 'completed'],
	['cancelled', 'cancelled'],
]);

/** An order lists a refund without its lines, which only the API has. */
const refund = { id: 91, reason: 'One mug came broken', total: '-12.50', total_tax: '-2.00' };
export const wooCommerceRefund = {
	...refund,
	amount: '12.50',
	date_created: LOCAL,
	date_created_gmt: GMT,
	line_items: [
		{
			...lineItem,
			id: 32,
			quantity: -1,
			subtotal: '-10.50',
			subtotal_tax: '-2.00',
			total: '-10.50',
			total_tax: '-2.00',
			taxes: [{ id: 1, total: '-2.00', subtotal: '-2.00' }],
		},
	],
	tax_lines: [{ ...taxLine, id: 34, tax_total: '-2.00' }],
	shipping_lines: [],
	fee_lines: [],
};

export function wooCommerceBody({ event, order: number }: Occasion): Fields | undefined {
	const [resource, action] = event.split('.');
	const id = Number(number) || 1;
	if (action === 'deleted') return { id };
	if (resource === 'customer')
		return {
			id,
			...times,
			email: billing.email,
			...name,
			role: 'customer',
			billing,
			shipping,
			meta_data: [],
		};
	if (resource === 'product')
		return {
			id,
			name: 'Blue mug',
			type: 'simple',
			status: 'publish',
			sku: 'MUG-BLUE',
			...times,
			price: '12.50',
			regular_price: '12.50',
			manage_stock: true,
			stock_quantity: 5,
			stock_status: 'instock',
			meta_data: [],
		};
	if (resource === 'coupon')
		return {
			id,
			code: 'sample10',
			amount: '10.00',
			discount_type: 'percent',
			...times,
			usage_count: 0,
		};
	if (resource !== 'order') return undefined;
	const isNew = action === 'created';
	return {
		id,
		number,
		status: STATUSES.get(action) ?? 'processing',
		currency: 'EUR',
		...times,
		date_paid: isNew ? null : LOCAL,
		date_paid_gmt: isNew ? null : GMT,
		date_completed: action === 'completed' ? LOCAL : null,
		date_completed_gmt: action === 'completed' ? GMT : null,
		prices_include_tax: true,
		discount_total: '0.00',
		shipping_total: '0.00',
		total_tax: '3.99',
		total: '25.00',
		customer_id: 12,
		customer_note: '',
		billing,
		shipping,
		payment_method: 'bacs',
		payment_method_title: 'Direct bank transfer',
		transaction_id: '',
		line_items: [lineItem],
		tax_lines: [taxLine],
		shipping_lines: [],
		fee_lines: [],
		coupon_lines: [],
		refunds: action === 'refunded' ? [refund] : [],
		meta_data: [],
	};
}

export const wooCommerceHeaders = ({
	event,
	key,
}: Omit<Occasion, 'order'>): Record<string, string> => ({
	'x-wc-webhook-source': 'https://shop.example/',
	'x-wc-webhook-topic': event,
	'x-wc-webhook-resource': event.split('.')[0],
	'x-wc-webhook-event': event.split('.')[1] ?? '',
	'x-wc-webhook-id': '1',
	'x-wc-webhook-delivery-id': key,
});
