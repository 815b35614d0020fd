import type { OrderState, OrderStatus, Sign } from '../../model/order';
import { textAt, valueAt, type Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { toTime } from '../times';
import { amountAt, columnsOf, hashOf, listAt, sumOf } from '../versions';

const DRAFT = ['checkout-draft', 'auto-draft'];
// WooCommerce itself counts these as paid, also for cash on delivery.
const PAID = ['processing', 'completed'];
const STATUSES = new Map<string, OrderStatus>([
	['processing', 'paid'],
	['completed', 'shipped'],
	['cancelled', 'cancelled'],
	['trash', 'deleted'],
]);

// It reads an order's meta data in no fixed sequence.
const NOISE = {
	ignored: new Set(['date_modified', 'date_modified_gmt', '_links']),
	unordered: 'meta_data',
};

export const timeAt = (body: Json, name: string): number | undefined =>
	toTime(textAt(body, `${name}_gmt`).replace(/Z?$/, 'Z'));

/** A line's name and SKU are left out, since they change with the product. */
const contentOf = (order: Json): Json => [
	columnsOf([order], ['total', 'total_tax', 'currency']),
	columnsOf(listAt(order, 'line_items'), ['product_id', 'variation_id', 'quantity', 'total']),
	columnsOf(listAt(order, 'shipping_lines'), ['method_id', 'total']),
	columnsOf(listAt(order, 'fee_lines'), ['name', 'total']),
	valueAt(order, 'billing') ?? null,
	valueAt(order, 'shipping') ?? null,
];

const idOf = (entry: Json): string | undefined => firstValue(entry, ['id']);

/** An order lists them newest first, as negative sums, and without a date. */
const refundsIn = (order: Json): Sign[] =>
	listAt(order, 'refunds')
		.map((refund): Sign => {
			const amount = Math.abs(amountAt(refund, 'total') ?? 0);
			return { kind: 'refund', id: idOf(refund), amount };
		})
		.filter(({ id }) => id !== undefined)
		.reverse();

function readVersion(order: Json, status: string): OrderState {
	const [paidAt, shippedAt] = [timeAt(order, 'date_paid'), timeAt(order, 'date_completed')];
	const isPaid = PAID.includes(status) || paidAt !== undefined;
	const refunds = refundsIn(order);
	const signs: Array<Sign | false> = [
		isPaid && { kind: 'paid', at: paidAt },
		(status === 'completed' || shippedAt !== undefined) && { kind: 'shipped', at: shippedAt },
		...refunds,
		status === 'cancelled' && { kind: 'cancelled' },
		status === 'trash' && { kind: 'deleted' },
	];
	const amount = amountAt(order, 'total');
	return {
		isPaid,
		changedAt: timeAt(order, 'date_modified'),
		// A cancelled order that is refunded in full gets the status `refunded`, and is not revived.
		status:
			status === 'refunded' ? undefined : (STATUSES.get(status) ?? (isPaid ? 'paid' : 'placed')),
		total: amount === undefined ? undefined : { amount, currency: textAt(order, 'currency') },
		refunded: sumOf(refunds.map((refund) => refund.amount)),
		version: {
			hash: hashOf(order, NOISE),
			contentHash: hashOf(contentOf(order)),
			shows: signs.filter((sign) => sign !== false),
		},
	};
}

export const wooCommerceOrders: Orders = {
	openingEvent: 'order.created',
	opens: /^order\.created$/,
	follows: /^order\./,
	numberFields: (name) => (name.startsWith('order.') ? ['number', 'id'] : []),
	read(name, body) {
		if (!name.startsWith('order.')) return undefined;
		const [id, key, status] = [idOf(body), textAt(body, 'order_key'), textAt(body, 'status')];
		if (name === 'order.deleted') return { id, status: 'deleted', announces: { kind: 'deleted' } };
		return {
			id,
			// A shop in several languages can name itself in several ways.
			token: /^wc_order_[a-z\d]{13}$/i.test(key) ? `${id} ${key}` : undefined,
			createdAt: timeAt(body, 'date_created'),
			isDraft: DRAFT.includes(status) || (status === 'trash' && name === 'order.created'),
			isWhole: ['order.created', 'order.updated'].includes(name) && status !== 'trash',
			...readVersion(body, status),
		};
	},
	updateComesFirst: true,
	updateEvent: 'order.updated',
	life: {
		paid: { name: 'order.paid', isOurs: true },
		shipped: { name: 'order.completed', isOurs: true },
		edited: { name: 'order.edited', isOurs: true },
		refund: { name: 'order.refunded', isOurs: true },
		cancelled: { name: 'order.cancelled', isOurs: true },
		deleted: { name: 'order.deleted' },
	},
	refundIn(order, id) {
		const refund = listAt(order, 'refunds').find((one) => id === undefined || idOf(one) === id);
		// The API's own entry of a refund has the sum like this.
		const amount = firstValue(refund ?? null, ['total'])?.replace('-', '');
		return amount === undefined ? refund : { ...(refund as object), amount };
	},
	ownApi: /\/wp-json\/wc\//,
	shopHeaders: ['x-wc-webhook-source'],
	shopForm: /^\S+$/,
	shopInBody: (body) =>
		/^(.+?\/)(index\.php\/)?wp-json\//.exec(textAt(body, '_links.self.0.href'))?.[1],
};
