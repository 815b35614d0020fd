// How shops announce one order. The bodies are invented, and the sequences are those of real shops.
import { shopify, stripe, wooCommerce } from './senders';

export const gmt = (ms = Date.now()) => new Date(ms).toISOString().slice(0, 19);

// After any trigger's start, and the same for each request: a second later would be a newer version.
const NEW = Date.now() + 3_600_000;

/** One delivery of a WooCommerce order, such as `updated on-hold`. */
export function woo(id, step, createdAt = NEW, headers = {}) {
	const [topic, status] = step.split(' ');
	const times = { date_created_gmt: gmt(createdAt), date_modified_gmt: gmt(createdAt) };
	const body = topic === 'deleted' ? { id } : { id, number: String(id), status, ...times };
	return wooCommerce(`order.${topic}`, body, headers);
}

export const shopifyOrder = (id, topic, status, more = {}, headers = {}) =>
	shopify(
		topic,
		`${id} ${topic} ${status} ${JSON.stringify([more, headers])}`,
		{ id, name: `#${id}`, financial_status: status, created_at: `${gmt()}Z`, ...more },
		headers,
	);

export function payment(id, type, payment_status = 'paid') {
	const object = type.startsWith('checkout')
		? { id: `cs_${id}`, payment_intent: `pi_${id}`, payment_status }
		: { id: `pi_${id}` };
	return stripe({ id: `evt_${id}_${type}`, type, livemode: true, data: { object } });
}

export const BOTH_OF_STRIPE = 'checkout.session.completed\npayment_intent.succeeded';

const ofWoo = (name, runs, ...steps) => ({
	name,
	sender: 'woocommerce',
	runs,
	requests: (id, now = Date.now()) => steps.map((step) => woo(id, step, now)),
});

/** `runs` is how many events leave by the first outputs, if they come in this sequence. */
export const STORIES = [
	ofWoo(
		'a block checkout',
		[1, 2],
		'updated on-hold',
		'created on-hold',
		'updated processing',
		'updated completed',
	),
	ofWoo(
		'an order made in wp-admin',
		[1, 1],
		'updated pending',
		'created pending',
		'updated processing',
	),
	ofWoo(
		'an order made through the API',
		[1, 1],
		'created pending',
		'updated pending',
		'updated processing',
	),
	ofWoo(
		'a checkout that is refused at first',
		[1, 0],
		'updated checkout-draft',
		'updated on-hold',
		'created on-hold',
	),
	ofWoo('a queue that runs late', [1, 0], 'updated completed', 'created completed'),
	ofWoo(
		'a draft and its order, both created',
		[1, 1],
		'created auto-draft',
		'created pending',
		'updated processing',
	),
	ofWoo(
		'a basket that is never ordered',
		[0, 0],
		'created checkout-draft',
		'updated checkout-draft',
	),
	{
		...ofWoo(
			'a WooCommerce order that is paid later',
			[1, 1],
			'updated on-hold',
			'created on-hold',
			'updated processing',
			'updated completed',
		),
		settings: { opensWhen: 'paid' },
	},
	{
		name: "Stripe's two events for one payment",
		sender: 'stripe',
		settings: { oncePerOrder: BOTH_OF_STRIPE },
		runs: [1, 0],
		opensByEither: true,
		requests: (id) => BOTH_OF_STRIPE.split('\n').map((type) => payment(id, type)),
	},
	{
		name: 'a Stripe checkout that is paid later',
		sender: 'stripe',
		settings: { opensWhen: 'paid' },
		runs: [1, 0],
		requests: (id) => [
			payment(id, 'checkout.session.completed', 'unpaid'),
			payment(id, 'payment_intent.succeeded'),
			payment(id, 'checkout.session.async_payment_succeeded'),
		],
	},
	{
		name: 'a Shopify order under two subscriptions',
		sender: 'shopify',
		runs: [1, 1],
		requests: (id) => [
			shopifyOrder(id, 'orders/create', 'pending'),
			shopifyOrder(id, 'orders/create', 'pending', { note: 'again' }),
			shopifyOrder(id, 'orders/paid', 'paid'),
		],
	},
	{
		name: 'a Shopify order that is paid later',
		sender: 'shopify',
		settings: { opensWhen: 'paid' },
		runs: [1, 0],
		requests: (id) => [
			shopifyOrder(id, 'orders/create', 'pending'),
			shopifyOrder(id, 'orders/paid', 'paid'),
		],
	},
];

/** How often the order itself must run, whatever the sequence. */
export const openings = ({ opensByEither }, runs) => runs[0] + (opensByEither ? runs[1] : 0);
