import type { OrderState, OrderStatus, Sign } from '../../model/order';
import { textAt, valueAt, type Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { firstTime } from '../times';
import { amountAt, columnsOf, hashOf, listAt, sumOf } from '../versions';

const OF_AN_ORDER = /^(orders|refunds|fulfillments|order_transactions)\//;
const VERSION = /^orders\/(create|updated|paid|fulfilled|partially_fulfilled|cancelled)$/;
const NOISE = { ignored: new Set(['updated_at']) };
const ADDRESS = ['name', 'company', 'address1', 'address2', 'zip', 'city', 'country_code', 'phone'];

const ANNOUNCED = new Map<string, Sign['kind']>([
	['orders/paid', 'paid'],
	['orders/fulfilled', 'shipped'],
	['orders/cancelled', 'cancelled'],
]);

/** A line's `current_quantity` is left out, since Shopify makes a refund of each line that is taken away. */
const contentOf = (order: Json): Json => [
	columnsOf([order], ['total_price', 'total_tax', 'currency']),
	columnsOf(listAt(order, 'line_items'), ['variant_id', 'quantity', 'price']),
	...['billing_address', 'shipping_address'].map((name) =>
		columnsOf([valueAt(order, name) ?? null], ADDRESS),
	),
];

const idOf = (entry: Json): string | undefined => firstValue(entry, ['id']);

function toRefund(refund: Json): Sign {
	const paidBack = listAt(refund, 'transactions').filter(
		(one) => textAt(one, 'kind') === 'refund' && !/failure|error/.test(textAt(one, 'status')),
	);
	return {
		kind: 'refund',
		id: idOf(refund),
		at: firstTime(refund, ['created_at']),
		amount: sumOf(paidBack.map((one) => amountAt(one, 'amount'))),
	};
}

function readVersion(name: string, order: Json): OrderState {
	const payment = textAt(order, 'financial_status') || textAt(order, 'displayFinancialStatus');
	const announced = ANNOUNCED.get(name);
	const isPaid = announced === 'paid' || /^(paid|(partially_)?refunded)$/i.test(payment);
	const isShipped = announced === 'shipped' || textAt(order, 'fulfillment_status') === 'fulfilled';
	const isCancelled = announced === 'cancelled' || textAt(order, 'cancelled_at') !== '';
	const refunds = listAt(order, 'refunds').map(toRefund);
	const lastParcel = listAt(order, 'fulfillments').at(-1) ?? null;
	const signs: Array<Sign | false> = [
		isPaid && { kind: 'paid' },
		isShipped && { kind: 'shipped', at: firstTime(lastParcel, ['created_at']) },
		...refunds.filter(({ id }) => id !== undefined),
		isCancelled && { kind: 'cancelled', at: firstTime(order, ['cancelled_at']) },
	];
	const shows = signs.filter((sign) => sign !== false);
	const last = shows.findLast(({ kind }) => kind !== 'refund');
	const amount = amountAt(order, 'total_price');
	return {
		isPaid,
		// A cancellation carries the whole order too, but must not be taken for a new one.
		isWhole: !isCancelled,
		changedAt: firstTime(order, ['updated_at', 'updatedAt']),
		status: (last?.kind ?? 'placed') as OrderStatus,
		total: amount === undefined ? undefined : { amount, currency: textAt(order, 'currency') },
		refunded: sumOf(refunds.map((refund) => refund.amount)),
		announces: shows.find(({ kind }) => kind === announced),
		version: { hash: hashOf(order, NOISE), contentHash: hashOf(contentOf(order)), shows },
	};
}

/** For an event that does not carry the order. */
function readOther(name: string, body: Json): OrderState {
	const changedAt = firstTime(body, ['order_edit.created_at', 'updated_at', 'created_at']);
	const editId = firstValue(body, ['order_edit.id']);
	if (name === 'refunds/create' && idOf(body)) return { changedAt, announces: toRefund(body) };
	if (name === 'orders/edited' && editId)
		return { changedAt, announces: { kind: 'edited', id: editId } };
	return name === 'orders/delete'
		? { status: 'deleted', announces: { kind: 'deleted' } }
		: { changedAt };
}

export const shopifyOrders: Orders = {
	openingEvent: 'orders/create',
	opens: /^orders\/create$/,
	follows: OF_AN_ORDER,
	// Refunds and fulfilments name their order by its id alone.
	numberFields: (name) => (/^(draft_)?orders\//.test(name) ? ['name', 'order_number'] : []),
	read(name, body) {
		if (!OF_AN_ORDER.test(name)) return undefined;
		if (!name.startsWith('orders/'))
			return { id: firstValue(body, ['order_id']), ...readOther(name, body) };
		// The GraphQL API writes the same id as gid://shopify/Order/1.
		const id = firstValue(body, ['order_id', 'order_edit.order_id', 'id'])?.split('/').pop();
		const isOrder = /^$|\/Order\//.test(textAt(body, 'admin_graphql_api_id'));
		const token = textAt(body, 'token');
		return {
			id: isOrder ? id : undefined,
			token: /^[\da-f]{32}$/.test(token) ? `${id} ${token}` : undefined,
			createdAt: firstTime(body, ['created_at', 'createdAt']),
			...(VERSION.test(name) ? readVersion(name, body) : readOther(name, body)),
		};
	},
	updateEvent: 'orders/updated',
	life: {
		paid: { name: 'orders/paid' },
		shipped: { name: 'orders/fulfilled' },
		// Its body lists what was added and taken away, which no version of the order shows.
		edited: { name: 'orders/edited', cannotBeMade: true },
		refund: { name: 'refunds/create', isAboutRefund: true },
		cancelled: { name: 'orders/cancelled' },
	},
	refundIn: (body, id) =>
		firstValue(body, ['order_id']) ? body : listAt(body, 'refunds').find((one) => idOf(one) === id),
	ownApi: /\/admin\/api\/[^/]+\/(graphql|orders)/,
	shopHeaders: ['x-shopify-shop-domain', 'shopify-shop-domain'],
	shopInBody: (body) =>
		/^https:\/\/([\w-]+\.myshopify\.com)\//.exec(textAt(body, 'order_status_url'))?.[1],
	shopForm: /\.myshopify\.com\/?$/i,
};
