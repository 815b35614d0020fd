// Random lives of orders, with deliveries that are lost, repeated and reordered, and fetches between.
import fc from 'fast-check';

import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { refundedOf, totalOf } from '../../harness/shops/standIn';
import { connectedTo, standIns, wholeLife } from '../support/connection';

const SEED = Number(process.env.SEED ?? 29);
const RUNS = Number(process.env.RUNS ?? 25);

const isOpen = ({ status }) => status !== 'cancelled' && status !== 'refunded';
const POSSIBLE = {
	pay: (order) => isOpen(order) && !order.paidAt,
	ship: (order) => isOpen(order) && order.paidAt && !order.shippedAt,
	edit: isOpen,
	refund: (order) => isOpen(order) && order.paidAt,
	cancel: isOpen,
	revive: (order, { sender }) => order.status === 'cancelled' && sender === 'woocommerce',
	save: () => true,
};

const NAMES = {
	woocommerce: {
		...{ opening: 'order.created', paid: 'order.paid', shipped: 'order.completed' },
		...{ refund: 'order.refunded', cancelled: 'order.cancelled', update: 'order.updated' },
	},
	shopify: {
		...{ opening: 'orders/create', paid: 'orders/paid', shipped: 'orders/fulfilled' },
		...{ refund: 'refunds/create', cancelled: 'orders/cancelled', update: 'orders/updated' },
	},
	stripe: {
		...{ opening: 'checkout.session.completed', paid: 'payment_intent.succeeded' },
		refund: 'charge.refunded',
	},
};

const step = fc.oneof(
	{
		weight: 6,
		arbitrary: fc.record({ act: fc.constantFrom(...Object.keys(POSSIBLE), 'pay', 'refund') }),
	},
	{ weight: 6, arbitrary: fc.record({ deliver: fc.nat(), keeps: fc.boolean() }) },
	{ weight: 1, arbitrary: fc.record({ lose: fc.nat() }) },
	{ weight: 3, arbitrary: fc.record({ then: fc.constantFrom('fetch', 'run', 'run', 'crash') }) },
);

async function play(shop, connection, steps) {
	const isStripe = shop.sender === 'stripe';
	const [order] = shop.add(1, isStripe ? { paidAt: shop.now() } : { status: 'on-hold' });
	const onTheWay = shop.messagesFor(order, 'place');
	const [done, ran] = [[], []];
	for (const { act, deliver, keeps, lose, then } of steps) {
		if (act && POSSIBLE[act](order, shop) && (!isStripe || act === 'refund')) {
			done.push(act);
			onTheWay.push(...shop.alter(order, act));
		}
		const at = (deliver ?? lose) % onTheWay.length;
		if (deliver !== undefined && onTheWay[at]) await connection.receive(onTheWay[at]);
		if (at >= 0 && !keeps) onTheWay.splice(at, 1);
		if (then === 'fetch') await connection.round();
		if (then === 'run') ran.push(...(await connection.run()));
		if (then === 'crash')
			for (const lease of await connection.take())
				await connection.end(lease, { kind: 'crashed', inDoubt: false }, Date.now());
	}
	await connection.round();
	ran.push(...(await connection.run()));
	// What was still on its way comes too late to matter.
	await connection.receive(onTheWay);
	ran.push(...(await connection.run()));
	return { order, done, ran };
}

function expectItsLife(shop, { order, done, ran }) {
	const names = NAMES[shop.sender];
	const named = (...wanted) => ran.filter(({ name }) => wanted.includes(name));
	if (ran.length === 0) return expect(order.status).toBe('cancelled');

	expect([ran[0].name, named(names.opening).length]).toEqual([names.opening, 1]);
	expect(named(names.paid)).toHaveLength(order.paidAt ? 1 : 0);
	expect(named(names.shipped)).toHaveLength(order.shippedAt ? 1 : 0);
	const refunds = named(names.refund).map(({ happening }) => Number(/\d+$/.exec(happening)[0]));
	expect(refunds.sort()).toEqual(order.refunds.map(({ id }) => id));
	if (!names.update) return;

	const times = (action) => done.filter((one) => one === action).length;
	expect(named(names.cancelled).length).toBeLessThanOrEqual(times('cancel'));
	expect(named(names.cancelled).length).toBeGreaterThanOrEqual(
		Number(order.status === 'cancelled'),
	);
	expect(named('order.edited').length).toBeLessThanOrEqual(times('edit'));

	const withoutTime = (body) => ({ ...body, date_modified_gmt: 0, updated_at: 0 });
	const { content } = shop.messagesFor(order, 'save')[0];
	expect(withoutTime(named(names.opening, names.update).at(-1).body)).toEqual(withoutTime(content));
	if (shop.sender === 'woocommerce')
		expect(named(names.opening, 'order.edited').at(-1).body.total).toBe(content.total);
}

export function lifeProperty(current) {
	const start = standIns();

	test.each([[WooCommerce], [Shopify], [Stripe]])(
		"each thing that happens to an order of %p runs once, after its opening, and the shop's version last",
		async (Kind) => {
			const shop = await start(Kind);
			const connection = await connectedTo(current(), shop, wholeLife(shop));
			await connection.round();
			const property = fc.asyncProperty(
				fc.array(step, { maxLength: 40, size: 'max' }),
				async (steps) => {
					// Earlier orders would be listed again and again.
					shop.orders.forEach((order) =>
						Object.assign(order, { changedAt: 0, createdAt: 0, refunds: [] }),
					);
					const life = await play(shop, connection, steps);
					expectItsLife(shop, life);
					if (life.ran.length > 0) {
						const { total, refunded, unheard } = await connection.real.orders.ledger(life.ran[0]);
						const wasRevived = steps.some(({ act }) => act === 'revive');
						expect([
							total,
							refunded,
							unheard.filter((kind) => !wasRevived || kind !== 'revived'),
						]).toEqual([totalOf(life.order), refundedOf(life.order), []]);
					}
				},
			);
			await fc.assert(property, { seed: SEED, numRuns: RUNS });
			await connection.expectTalliesRight();
		},
	);
}
