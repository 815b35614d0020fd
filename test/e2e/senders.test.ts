import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';

import { postRaw } from '../../harness/http';
import { dispatch, SECRET, Shop } from '../../harness/shop';
import { WARNING, withSite } from '../support/suite';
import { inParallel, range, until } from '../../harness/wait';

let site;
withSite((created) => (site = created));

const digest = (body, encoding) => createHmac('sha256', SECRET).update(body).digest(encoding);

async function sender(scheme, routing, credential = {}) {
	const outputs = routing === 'other' ? 2 : 4;
	const shop = await site.endpoint(`${scheme}-${routing}`, {
		credential: { scheme, ...credential },
		parameters: { routing },
		outputs,
	});
	const send = async (body, headers) =>
		JSON.parse(
			(await postRaw(shop.url, [body], { 'Content-Type': 'application/json', ...headers })).text,
		).status;
	const received = async () =>
		(await shop.drained()) && range(outputs).map((output) => shop.got(String(output)));
	return { shop, send, received };
}

test('a configurable HMAC', async () => {
	const { send, received } = await sender('hmac', 'other');
	const body = '{"type":"sale"}';
	const signed = { 'X-Signature': digest(body, 'hex') };
	expect([await send(body, signed), await send(body, signed), await send('{}', signed)]).toEqual([
		'stored',
		'duplicate',
		'unauthorized',
	]);
	expect(await received()).toMatchObject([[{ event: 'sale' }], []]);
});

test('Stripe', async () => {
	const { send, received } = await sender('stripe', 'stripe');
	const event = (id, livemode, secret = SECRET) => {
		const payload = JSON.stringify({ id, type: 'payment_intent.succeeded', livemode }, null, 2);
		return send(payload, {
			'Stripe-Signature': Stripe.webhooks.generateTestHeaderString({ payload, secret }),
		});
	};
	expect([
		await event('evt_1', true),
		await event('evt_1', true),
		await event('evt_2', false),
		await event('evt_3', true, 'x'),
	]).toEqual(['stored', 'duplicate', 'stored', 'unauthorized']);
	expect(await received()).toMatchObject([
		[],
		[{ idempotencyKey: 'evt_1' }],
		[],
		[{ idempotencyKey: 'evt_2' }],
	]);
});

describe('Shopify', () => {
	const body = '{"id":820982911946154508}';
	const headers = (topic, id) => ({
		'X-Shopify-Hmac-Sha256': digest(body, 'base64'),
		'X-Shopify-Topic': topic,
		'X-Shopify-Webhook-Id': id,
	});

	test('may send one body under two topics', async () => {
		const { send, received } = await sender('shopify', 'shopify');
		const deliveries = [
			headers('orders/create', 'a'),
			headers('orders/paid', 'b'),
			headers('orders/paid', 'b'),
			{ ...headers('orders/paid', 'c'), 'X-Shopify-Test': 'true' },
		];
		expect(await inParallel(deliveries, 1, (sent) => send(body, sent))).toEqual([
			'stored',
			'stored',
			'duplicate',
			'stored',
		]);
		expect(await received()).toMatchObject([
			[{ body: { id: '820982911946154508' } }],
			[{ idempotencyKey: 'b' }],
			[],
			[{ test: true }],
		]);
	});

	test("with the shop's outputs left in place, the user is told", async () => {
		const { shop, send } = await sender('shopify', 'shop');
		expect(await send(body, headers('orders/create', 'a'))).toBe('ignored');
		expect(await until(() => shop.alerts(WARNING)[0])).toMatch('Set "Outputs" to "For Shopify"');
	});
});

test('WooCommerce, with its unsigned ping', async () => {
	const { shop, send, received } = await sender('woocommerce', 'woocommerce');
	expect(await send('webhook_id=7', { 'Content-Type': 'application/x-www-form-urlencoded' })).toBe(
		'ping',
	);
	for (const body of ['{"id":1}', '{"id":2}']) {
		await send(body, {
			'X-WC-Webhook-Signature': digest(body, 'base64'),
			'X-WC-Webhook-Topic': 'order.updated',
			'X-WC-Webhook-Delivery-ID': 'same-second',
		});
	}
	expect((await received()).map((items) => items.length)).toEqual([0, 2, 0, 0]);
	expect(await shop.events()).toHaveLength(2);
});

test('Standard Webhooks', async () => {
	const secret = `whsec_${Buffer.from('a secret of 24 bytes ...').toString('base64')}`;
	const { send, received } = await sender('standardWebhooks', 'other', { secret });
	const body = '{"type":"invoice.paid"}';
	const time = new Date();
	const message = (id) =>
		send(body, {
			'webhook-id': id,
			'webhook-timestamp': String(Math.floor(time / 1000)),
			'webhook-signature': new Webhook(secret).sign(id, time, body),
		});
	expect([await message('a'), await message('b'), await message('a')]).toEqual([
		'stored',
		'stored',
		'duplicate',
	]);
	expect(await received()).toMatchObject([
		[{ event: 'invoice.paid' }, { event: 'invoice.paid' }],
		[],
	]);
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
