// An order's whole life in a real n8n, counted in the ERP.
import { randomUUID } from 'node:crypto';

import { connect, WooCommerce } from '../../harness/shops';
import { range, until } from '../../harness/wait';
import { get, lookUp, post, wire } from '../../harness/workflows';
import { shopOf } from '../suites/orderCases';
import { standIns } from '../support/connection';
import { waitForWebhook, withAuthorization } from '../support/scripted';
import { shopify, stripe } from '../support/senders';
import { BOTH_OF_STRIPE, gmt, payment } from '../support/stories';
import { FAILED, WARNING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));
const start = standIns();

const UNPAID = { status: 'on-hold' };
const further = (...events) => ({ furtherOutputs: { output: events.map((event) => ({ event })) } });
const warning = (shop, text) => until(() => shop.alerts(WARNING).find((one) => one.includes(text)));
const SALE = "sale: $json.erpIds['sale'][0]";

/** `steps` and `wires` are as for any endpoint. */
async function connected(events, options) {
	const shop = await start(WooCommerce);
	const endpoint = await connect(site, shop, randomUUID(), {
		parameters: further(...events),
		...options,
	});
	return { shop, endpoint };
}

describe('while n8n runs', () => {
	/** Each update is written back to the shop, with this note. */
	async function writingBack(note, settings = {}) {
		const shop = await start(WooCommerce);
		shop.home = shop.url.replace('http', 'https');
		const write = post(
			'Write Back',
			`=${shop.url}/wp-json/wc/v3/orders/{{ $json.body.id }}`,
			`{ customer_note: ${note} }`,
		);
		write.parameters.method = 'PUT';
		const endpoint = await connect(site, shop, randomUUID(), {
			settings,
			steps: (step) => [
				step('0'),
				withAuthorization(write, `Basic ${btoa('ck_invented:cs_invented')}`),
			],
			wires: ['Trigger > 0', 'Trigger:1 > Write Back'],
		});
		const order = await shop.place(UNPAID);
		await shop.change(order, 'pay');
		const writes = () =>
			shop.requests.filter(({ method, path }) => method === 'PUT' && path.includes('/orders/'))
				.length;
		return { endpoint, writes };
	}

	test.concurrent('a write-back of the same values ends by itself', async () => {
		const { endpoint, writes } = await writingBack("'booked'");
		await until(async () =>
			(await endpoint.events()).some(({ summary }) => summary.includes('but for its time')),
		);
		await endpoint.drained();
		expect([writes(), endpoint.alerts('updates of')]).toEqual([2, []]);
	});

	test.concurrent.each([[{}], [{ safeSteps: 'Write Back' }]])(
		'a write-back of a time is stopped and announced, with %j',
		async (settings) => {
			const { endpoint, writes } = await writingBack('String(Date.now())', settings);
			expect(await warning(endpoint, 'updates of')).toMatch('10 updates of order "1000"');
			expect(writes()).toBe(10);
			await site.n8n.unpublish(endpoint.id);
		},
	);

	test.concurrent(
		'an order that Odoo has refused is booked as the shop has corrected it',
		async () => {
			const { shop, endpoint } = await connected([], {
				steps: (step) => [step('json/2/sale.order/create', '{ total: $json.body.total }')],
			});
			const sales = 'json/2/sale.order/create';
			const refusal = { status: 422, body: { name: 'odoo.exceptions.UserError', message: 'No' } };
			site.erp.rules.set(endpoint.step(sales), ({ total }) => total === '25.00' && refusal);
			const [mended, cancelled] = [await shop.place(UNPAID), await shop.place(UNPAID)];
			await endpoint.allStumble();
			shop.alter(mended, 'edit');
			shop.alter(cancelled, 'cancel');

			const board = await site.dashboard(endpoint);
			for (const { id } of [mended, cancelled]) {
				const page = await board.follow(await board.open(`?q=${id}`), `Order ${id}`);
				const at =
					/<form method="post" action="([^"]*)"><input type="hidden" name="action" value="refresh".*?name="token" value="([^"]*)"/s.exec(
						page.html,
					);
				await board.open(at[1], {}, { action: 'refresh', token: at[2] });
			}
			await endpoint.drained();
			expect(endpoint.got(sales)).toEqual([{ total: '37.50' }]);
		},
	);

	test.concurrent.each([
		['mail', 'done'],
		['erp', 'failed'],
	])(
		'a long Wait holds no cancellation, and a step to the %s after it is %s',
		async (where, end) => {
			const host = where === 'erp' ? site.erp.url : site.erp.url.replace('127.0.0.1', 'localhost');
			const path = randomUUID();
			const { shop, endpoint } = await connected(['order.cancelled'], {
				steps: (step) => [
					step('sale', '{ resumeUrl: $execution.resumeUrl }'),
					waitForWebhook(),
					post('Afterwards', `${host}/${path}`, '{}'),
					step('cancel', `{ ${SALE} }`),
				],
				wires: ['Trigger > sale > Wait > Afterwards', 'Trigger:4 > cancel'],
			});
			const order = await shop.place();
			const [{ idempotencyKey: key }] = await until(async () => {
				const waiting = await endpoint.events({ status: 'waiting' });
				return waiting.length > 0 && waiting;
			});
			await shop.change(order, 'cancel');
			const [sale] = endpoint.got('sale');
			expect(await until(() => endpoint.got('cancel')[0])).toEqual({ sale: sale.erpId });

			await until(async () => (await fetch(sale.resumeUrl, { method: 'POST' })).ok);
			await endpoint.reaches(key, end);
			if (end === 'failed') {
				expect(await until(() => endpoint.alerts(FAILED)[0])).toMatch(
					'was cancelled while this event waited',
				);
				expect(site.erp.got(path)).toEqual([]);
				await endpoint.byKey('resume', key);
				await endpoint.reaches(key, 'done');
			}
			expect([site.erp.got(path).length, endpoint.got('sale').length]).toEqual([1, 1]);
		},
	);

	test.concurrent.each([
		['Once per Order', 1],
		['Confirm Wiring', 2],
	])(
		"the second of Stripe's events for one step waits, and with %s books %i in all",
		async (way, bookings) => {
			const shop = await shopOf(site, 'stripe', {
				steps: (step) => [step('0')],
				wires: ['Trigger > 0', 'Trigger:1 > 0'],
			});
			await shop.post(...BOTH_OF_STRIPE.split('\n').map((type) => payment(1, type)));
			await shop.reaches('evt_1_payment_intent.succeeded', ({ summary }) =>
				summary.includes('has booked the same sale'),
			);
			expect(shop.got()).toHaveLength(1);
			if (bookings === 1) await shop.publish({ oncePerOrder: BOTH_OF_STRIPE });
			else await shop.onEndpoint('confirmWiring');
			await shop.drained();
			expect(shop.got()).toHaveLength(bookings);
		},
	);

	test.concurrent('a refund that comes before the late payment runs after its sale', async () => {
		const shop = await shopOf(site, 'shopify', {
			parameters: { routing: 'shopify', ...further('refunds/create') },
			settings: { opensWhen: 'paid' },
			outputs: 5,
		});
		const order = (financial_status) => ({
			id: 1,
			name: '#1',
			created_at: `${gmt()}Z`,
			financial_status,
		});
		await shop.post(
			shopify('orders/create', 'w8', order('authorized')),
			shopify('refunds/create', 'w9', { id: 91, order_id: 1 }),
			shopify('orders/paid', 'w10', order('paid')),
		);
		await shop.drained();
		expect(range(5).map((n) => shop.got(`${n}`).length)).toEqual([1, 0, 0, 0, 1]);
		expect(shop.got('4')).toMatchObject([
			{ orderNumber: '#1', refund: { id: 91 }, erpIds: { 0: [shop.got()[0].erpId] } },
		]);
	});

	test.concurrent("a subscription's first month runs once, and its renewal too", async () => {
		const shop = await shopOf(site, 'stripe', {
			parameters: { routing: 'stripe', ...further('invoice.paid') },
			settings: { oncePerOrder: 'checkout.session.completed\ninvoice.paid' },
			outputs: 5,
		});
		const event = (type, object) =>
			stripe({ id: `evt_${object.id}`, type, livemode: true, data: { object } });
		await shop.post(
			event('checkout.session.completed', { id: 'cs_1', payment_intent: null, invoice: 'in_1' }),
			...['in_1', 'in_2'].map((id) => event('invoice.paid', { id })),
		);
		await shop.drained();
		expect(range(5).map((n) => shop.got(`${n}`).length)).toEqual([1, 0, 0, 0, 1]);
	});

	test.concurrent(
		"a step that books behind a look-up's search holds the events, and is named",
		async () => {
			const shop = await site.endpoint(randomUUID(), {
				steps: (step) => [
					step('sale'),
					lookUp('Look-Up'),
					get('Search', `${site.erp.url}/search`),
					step('lines'),
				],
			});
			await shop.send('k', undefined, { order: { number: 'B-7' } });
			expect(await warning(shop, 'would never book')).toMatch('"lines"');
			await shop.reaches('k', ({ summary }) => summary.includes('"lines" would never book'));
			expect(shop.got('sale')).toEqual([]);

			shop.workflow.connections = {};
			wire(shop.workflow, 'Trigger > sale > lines', 'sale > Look-Up > Search');
			await shop.publish();
			const { attempts } = await shop.reaches('k', 'done');
			expect([shop.got('sale').length, shop.got('lines').length]).toEqual([1, 1]);
			expect((await site.n8n.execution(attempts.at(-1).executionId)).customData).toMatchObject({
				orderNumber: 'B-7',
			});
		},
	);
});

test('the ERP follows orders that are paid, edited, refunded and cancelled, half of them while n8n is down', async () => {
	const { shop, endpoint } = await connected(
		['order.paid', 'order.edited', 'order.refunded', 'order.cancelled'],
		{
			steps: (step) => [
				step('sale', '{ number: $json.orderNumber, total: $json.body.total }'),
				step('confirm', `{ ${SALE} }`),
				step('edit', `{ ${SALE}, total: $json.body.total }`),
				step(
					'credit',
					`{ ${SALE}, amount: $json.refund.amount, sku: $json.refund.line_items[0].sku }`,
				),
				step('cancel', `{ ${SALE} }`),
			],
			wires: [
				'Trigger > sale',
				...['confirm', 'edit', 'credit', 'cancel'].map((name, n) => `Trigger:${4 + n} > ${name}`),
			],
		},
	);
	const LIVES = [
		[['pay', 'save'], { total: '25.00', confirmed: 1, credits: [], cancelled: 0 }],
		[['edit', 'edit', 'pay'], { total: '50.00', confirmed: 1, credits: [], cancelled: 0 }],
		[['pay', 'refund', 'save'], { total: '25.00', confirmed: 1, credits: ['12.50'], cancelled: 0 }],
		[
			['pay', 'refund', 'refund', 'save'],
			{ total: '25.00', confirmed: 1, credits: ['12.50', '12.50'], cancelled: 0 },
		],
		[['cancel', 'save'], { total: '25.00', confirmed: 0, credits: [], cancelled: 1 }],
	];
	const orders = [];
	for (const [actions, expected] of [...LIVES, ...LIVES])
		orders.push({ order: await shop.place(UNPAID), actions, expected });
	const live = async (some) => {
		for (const { order, actions } of some)
			for (const action of actions) await shop.change(order, action);
	};
	await live(orders.slice(0, LIVES.length));
	await endpoint.drained();
	await site.n8n.stop('SIGKILL');
	await live(orders.slice(LIVES.length));
	shop.alter(await shop.place(UNPAID), 'cancel');
	await site.n8n.start();

	const inErp = ({ order }) => {
		const [sale, ...doubles] = endpoint
			.got('sale')
			.filter(({ number }) => number === String(order.id));
		const of = (name) => endpoint.got(name).filter((call) => call.sale === sale.erpId);
		return {
			...(doubles.length > 0 && { doubles }),
			total: [sale, ...of('edit')].at(-1).total,
			confirmed: of('confirm').length,
			credits: of('credit').map(({ amount, sku }) => sku && amount),
			cancelled: of('cancel').length,
		};
	};
	await until(() => endpoint.got('credit').length >= 6);
	await endpoint.drained();
	expect(orders.map(inErp)).toEqual(orders.map(({ expected }) => expected));
	expect([endpoint.got('sale').length, (await endpoint.health()).problems]).toEqual([
		orders.length,
		[],
	]);
});
