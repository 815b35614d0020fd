import fc from 'fast-check';

import { dispatch, SECRET, Shop } from '../../harness/shop';
import { inParallel, range, until } from '../../harness/wait';
import {
	hmac,
	postTo,
	shopify,
	standard,
	stripe,
	WELL_KNOWN,
	WHSEC,
	wooCommerce,
} from '../support/senders';
import { WARNING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

let serial = 0;
async function sender(credential, routing, { further = [], settings } = {}) {
	const outputs = (routing === 'other' ? 2 : 4) + further.length;
	const output = further.map((pattern) => ({ event: 'named', pattern }));
	const shop = await site.endpoint(`${credential.scheme}-${serial++}`, {
		credential,
		parameters: { routing, furtherOutputs: { output } },
		settings,
		outputs,
	});
	/** One after the other. Gives the answers. */
	const send = (...requests) => inParallel(requests, 1, (request) => postTo(shop.url, request));
	const received = async () =>
		(await shop.drained()) && range(outputs).map((n) => shop.got(String(n)));
	const warning = (text) => until(() => shop.alerts(WARNING).find((one) => one.includes(text)));
	return { shop, send, received, warning };
}

describe('a plain HMAC', () => {
	const change = hmac({ id: '1' });

	test('takes equal bodies for separate events if the credential says so', async () => {
		const { send, received } = await sender({ scheme: 'hmac', equalBodies: 'separate' }, 'other');
		expect(await send(change, change, { ...change, body: '{}' })).toEqual([
			'stored',
			'stored',
			'unauthorized',
		]);
		expect(await received()).toMatchObject([[{ event: 'unnamed' }, { event: 'unnamed' }], []]);
	});

	test('takes equal bodies that lack their id for duplicates, and warns', async () => {
		const { send, warning } = await sender({ scheme: 'hmac', keyFrom: 'body:meta.id' }, 'other');
		expect(await send(change, change)).toEqual(['stored', 'duplicate']);
		expect(await warning('same body')).toMatch('"Event ID From"');
	});

	test("warns if Event ID From names the order's id", async () => {
		const { send, warning } = await sender({ scheme: 'hmac', keyFrom: 'body:id' }, 'other');
		await send(hmac({ id: 1, type: 'created' }), hmac({ id: 1, type: 'paid' }));
		expect(await warning('same id')).toMatch('not that of the order');
	});
});

test('a sender that cannot be verified is named in the log, and the secret is not blamed', async () => {
	const { shop, send } = await sender({ scheme: 'hmac' }, 'other');
	const bodies = ['id=tr_invented', '{"notificationItems":[]}', '{}'];
	expect(await send(...bodies.map((body) => ({ body })))).toEqual(Array(3).fill('unauthorized'));
	await until(() => shop.logged().length === 3);
	expect(shop.logged()).toMatchObject([
		{ verdict: 'senderUnsupported', fix: expect.stringContaining('Mollie') },
		{ verdict: 'senderUnsupported', fix: expect.stringContaining('Adyen') },
		{ verdict: 'signatureMissing' },
	]);
});

test.each(WELL_KNOWN)(
	'$sender, set up as in the reference, runs each event once under its name',
	async ({ credential, name, event, trial }) => {
		const { send, received } = await sender(credential, 'other', { further: [name] });
		expect(await send(event('a', 1), event('a', 2), event('b', 1))).toEqual([
			'stored',
			'duplicate',
			'stored',
		]);
		if (trial) await send(trial);
		expect((await received()).map(({ length }) => length)).toEqual([0, trial ? 1 : 0, 2]);
	},
);

test('Standard Webhooks: an event without a name reaches Any Event, under either header names', async () => {
	const { send, received } = await sender({ scheme: 'standardWebhooks', secret: WHSEC }, 'other');
	const body = { scope: 'store/cart/created' };
	expect(await send(standard('a', body), standard('b', body, 'svix'), standard('b', body))).toEqual(
		['stored', 'stored', 'duplicate'],
	);
	expect(await received()).toMatchObject([[{ event: 'unnamed' }, { event: 'unnamed' }], []]);
});

describe('Stripe', () => {
	test('has its name, key and test flag in the body', async () => {
		const { send, received } = await sender({ scheme: 'stripe' }, 'stripe');
		const event = (id, livemode, secret?) =>
			stripe({ id, type: 'payment_intent.succeeded', livemode }, secret);
		expect(
			await send(event('e1', true), event('e1', true), event('e2', false), event('e3', true, 'x')),
		).toEqual(['stored', 'duplicate', 'stored', 'unauthorized']);
		expect(await received()).toMatchObject([
			[],
			[{ idempotencyKey: 'e1' }],
			[],
			[{ idempotencyKey: 'e2' }],
		]);
	});

	test("a delayed payment's success is told of, and runs once it has an output", async () => {
		const { shop, send, warning } = await sender({ scheme: 'stripe' }, 'stripe');
		const type = 'checkout.session.async_payment_succeeded';
		expect(await send(stripe({ id: 'late', type, livemode: true }))).toEqual(['ignored']);
		expect(await warning(type)).toMatch('replay');
		expect((await shop.health()).verdict).toMatch(type);

		shop.trigger.parameters.furtherOutputs = { output: [{ pattern: type }] };
		const { main } = shop.workflow.connections.Trigger;
		main.push(main[0]);
		await shop.publish();
		await shop.byKey('replay', 'late');
		await shop.reaches('late', 'done');
		expect([shop.keys(), (await shop.health()).healthy]).toEqual([['late'], true]);
	});
});

describe('Shopify', () => {
	const credential = { scheme: 'shopify' };
	const body = '{"id":820982911946154508}';

	test('may send one body under two topics', async () => {
		const { send, received } = await sender(credential, 'shopify');
		expect(
			await send(
				shopify('orders/create', 'a', body),
				shopify('orders/paid', 'b', body),
				shopify('orders/paid', 'b', body),
				shopify('orders/paid', 'c', body, { 'x-shopify-test': 'true' }),
			),
		).toEqual(['stored', 'stored', 'duplicate', 'stored']);
		expect(await received()).toMatchObject([
			[{ body: { id: '820982911946154508' } }],
			[{ idempotencyKey: 'b' }],
			[],
			[{ test: true }],
		]);
	});

	test("with the shop's outputs left in place, the user is told", async () => {
		const { send, warning } = await sender(credential, 'shop');
		expect(await send(shopify('orders/create', 'a', body))).toEqual(['ignored']);
		expect(await warning('Outputs')).toMatch('Set "Outputs" to "For Shopify"');
	});

	test('the item says which shop sent it, and headers can order events and mark them stale', async () => {
		const topic = 'inventory_levels/update';
		const { shop, send, received } = await sender(credential, 'shopify', {
			further: [topic],
			settings: {
				orderField: 'header:X-Shopify-Shop-Domain',
				sequenceField: 'header:X-Shopify-Triggered-At',
			},
		});
		const from = (name, second) => ({
			'x-shopify-shop-domain': `${name}.myshopify.com`,
			'x-shopify-triggered-at': `2026-05-04T10:00:0${second}.123456789Z`,
		});
		await send(
			shopify(topic, 'a', body, { ...from('tea', 2), cookie: 'c=1' }),
			shopify(topic, 'b', body, from('tea', 1)),
			shopify(topic, 'c', body, from('mugs', 1)),
		);
		await shop.onEndpoint('answer', { answer: 'anotherShop' });
		const items = (await received())[4].sort((a, b) =>
			a.idempotencyKey < b.idempotencyKey ? -1 : 1,
		);
		expect(items.map(({ stale }) => stale)).toEqual([false, true, false]);
		expect(items[0].headers).toEqual({
			...from('tea', 2),
			'x-shopify-topic': topic,
			'x-shopify-webhook-id': 'a',
		});
		expect(items[2].headers).toMatchObject(from('mugs', 1));
	});
});

test.each([
	['shopify', 'id', (name) => shopify(name, name, { id: 9 }), 'orders/create', 'orders/paid'],
	['woocommerce', 'id', (name) => wooCommerce(name, { id: 9 }), 'order.created', 'order.updated'],
	[
		'stripe',
		'data.object.payment_intent, data.object.id',
		(type) => {
			const object = type.startsWith('checkout')
				? { id: 'cs', payment_intent: 'pi' }
				: { id: 'pi' };
			return stripe({ id: type, type, livemode: true, data: { object } });
		},
		'checkout.session.completed',
		'payment_intent.succeeded',
	],
])(
	'%s: an event that comes first is held for its order',
	async (scheme, orderField, event, opens, follows) => {
		const { shop, send, received } = await sender({ scheme }, scheme, {
			settings: { orderField, holdLineItems: true },
		});
		await send(event(follows));
		await until(async () => (await shop.events())[0].summary.includes('Held until'));
		expect([shop.got('0'), shop.got('1')]).toEqual([[], []]);
		await send(event(opens));
		const [[first], [second]] = await received();
		expect([first.event, second.event, first.erpId < second.erpId]).toEqual([opens, follows, true]);
	},
);

describe('WooCommerce', () => {
	const credential = { scheme: 'woocommerce' };

	test('sends an unsigned ping, and two orders in one second', async () => {
		const { shop, send, received } = await sender(credential, 'woocommerce');
		const form = { 'content-type': 'application/x-www-form-urlencoded' };
		expect(await send({ body: 'webhook_id=7', headers: form })).toEqual(['ping']);
		await send(...[1, 2].map((id) => wooCommerce('order.updated', { id })));
		expect((await received()).map((items) => items.length)).toEqual([0, 2, 0, 0]);
		expect(await shop.events()).toHaveLength(2);
	});

	test('stock that returns to an earlier level reaches the ERP, in its order', async () => {
		const { send, received } = await sender(credential, 'woocommerce', {
			further: ['product.updated'],
		});
		const stock = (stock_quantity) => wooCommerce('product.updated', { id: 12, stock_quantity });
		await send(...[8, 8, 7, 8, 8, 7, 8].map(stock));
		expect((await received())[4].map(({ body }) => body.stock_quantity)).toEqual([8, 7, 8, 7, 8]);
	});

	test('an error in place of an order leaves by no output, is no duplicate, and is told of', async () => {
		const { shop, send, received, warning } = await sender(credential, 'woocommerce', {
			further: ['*'],
		});
		const error = wooCommerce('order.created', {
			code: 'woocommerce_rest_cannot_view',
			message: 'Not for you.',
			data: { status: 401 },
		});
		expect(await send(error, error)).toEqual(['ignored', 'ignored']);
		expect(await warning('an error in place')).toMatch('as an administrator');
		expect((await shop.health()).verdict).toMatch('an error in place');

		const keys = (await shop.events()).map(({ idempotencyKey }) => idempotencyKey);
		expect(await shop.byKey('replay', keys[0])).toHaveProperty('error');
		expect((await received()).flat()).toEqual([]);
		for (const key of keys) await shop.byKey('markDone', key);
		expect((await shop.health()).healthy).toBe(true);
	});

	test('its first refused delivery is told, by its own rules', async () => {
		const { shop, send, warning } = await sender(credential, 'woocommerce');
		await send(wooCommerce('order.created', { id: 1 }, {}, 'newer'));
		const message = await warning('1 delivery was refused');
		expect(message).toMatch(/never sends an event again.*seventh.*receiver.*secret/);
		expect(message).not.toMatch(/\b10\b/);
		await send(wooCommerce('order.created', { id: 2 }));
		expect(await shop.health()).toMatchObject({
			verdict: expect.stringContaining('compare the latest orders'),
			rejectionLimit: 7,
		});
	});
});

test.each([
	['shopify', 'orders/create', { order_number: 4711, total_price: '25.00' }],
	['woocommerce', 'order.created', { number: '4711', billing: { postcode: '10115' } }],
	['stripe', 'checkout.session.completed', { data: { object: { amount_total: 2500 } } }],
	['standardWebhooks', 'order.created', {}],
	['hmac', 'order.created', {}],
])('the command sends as %s', async (scheme, event, body) => {
	const routing = Object.keys(body).length > 0 ? scheme : 'other';
	const { shop, received } = await sender({ scheme, secret: WHSEC }, routing);
	await site.n8n.shopWebhook(['send', shop.url, '--sender', scheme], {
		SHOP_WEBHOOK_SECRET: WHSEC,
	});
	expect((await received())[0]).toMatchObject([{ event, test: false, body }]);
});

test('the shop gets 1,000 mixed events through, and each real one runs once', async () => {
	const endpoint = await site.endpoint('mixed');
	const names = [
		'order.created',
		'order.line_item.created',
		'draft_order.created',
		'order.created',
		'customer.updated',
	];
	const events = range(1000).map((n) => dispatch(`k${n}`, names[n % 5], { _test: n % 5 === 3 }));
	const all = [...events, ...events.slice(0, 200)];
	const [shuffled] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), {
		seed: 1,
		numRuns: 1,
	});

	const shop = new Shop({ url: endpoint.url, secret: SECRET }, { speed: 600 });
	expect(new Set(await inParallel(shuffled, 10, (event) => shop.send(event)))).toEqual(
		new Set(['delivered']),
	);
	expect(await endpoint.drained()).toMatchObject({ done: 800, ignored: 200, failed: 0 });
	for (const output of range(4)) {
		expect(endpoint.keys(String(output)).sort()).toEqual(
			range(200)
				.map((n) => `k${5 * n + output}`)
				.sort(),
		);
	}
});
