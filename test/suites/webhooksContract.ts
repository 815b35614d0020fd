// Looking after the stand-ins' webhooks, on both databases.

import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { ADDRESS, connectedTo, idsOf, plainTransport, standIns } from '../support/connection';

export function webhooksContract(current) {
	const start = standIns();
	const connected = (...given) => connectedTo(current(), ...given);

	describe('webhooks', () => {
		const hooksOf = (shop) => shop.hooks.map(({ topic, status }) => `${topic} ${status}`);

		test.each([
			[WooCommerce, { wired: [0, 2] }, ['order.created', 'order.deleted']],
			[WooCommerce, { options: { opensWhen: 'paid' } }, ['order.created', 'order.updated']],
			[WooCommerce, { routing: 'single' }, ['order.created']],
			[Shopify, { wired: [0, 1, 3] }, ['ORDERS_CREATE', 'ORDERS_PAID']],
		])('of %p are registered once for %j, and brought back', async (Kind, given, topics) => {
			const shop = await start(Kind);
			const connection = await connected(shop, given);
			const all = topics.map((topic) => `${topic} active`);
			for (let rounds = 0; rounds < 2; rounds++) await connection.round();
			expect([hooksOf(shop), await connection.told()]).toEqual([
				all,
				expect.not.stringContaining('active again'),
			]);
			shop.switchOff();
			await connection.round();
			expect([hooksOf(shop), await connection.told()]).toEqual([
				all,
				expect.stringContaining('active again'),
			]);
		});

		test('follow a new secret and address, but only those that this n8n has made', async () => {
			const shop = await start(WooCommerce);
			const stranger = {
				...shop.addHook('order.created', 'https://other.example/', { status: 'disabled' }),
			};
			shop.addHook('order.updated', ADDRESS, { secret: 'old' });
			const connection = await connected(shop, { wired: [0, 1] });
			const hooks = () =>
				shop.hooks
					.slice(1)
					.map(({ topic, address, secret }) => `${topic} ${address.slice(-1)} ${secret}`);
			connection.host.secret = 'new';
			await connection.round();
			expect(hooks()).toEqual(['order.updated p new', 'order.created p new']);
			Object.assign(connection.host, { address: `${ADDRESS}2`, secret: 'newer' });
			await connection.round();
			expect(hooks()).toEqual([
				'order.updated p new',
				'order.created 2 newer',
				'order.updated 2 newer',
			]);
			Object.assign(connection.host, { address: `${ADDRESS}3`, me: 'copy' });
			await connection.round();
			expect(hooks().slice(1, 3)).toEqual(['order.created 2 newer', 'order.updated 2 newer']);
			expect(shop.hooks[0]).toEqual(stranger);
			expect(JSON.stringify(await connection.real.endpoints.endpoint(connection.id))).not.toMatch(
				/newer|c[ks]_invented/,
			);
		});

		test('that a person has paused stay paused, and one of ours too many is deleted', async () => {
			const shop = await start(WooCommerce);
			const connection = await connected(shop, { wired: [0, 1] });
			await connection.round();
			shop.hooks[0].status = 'paused';
			shop.addHook('order.updated', ADDRESS, { name: shop.hooks[1].name });
			connection.host.secret = 'new';
			await connection.round();
			expect(shop.hooks[0].secret).toBe('new');
			expect(hooksOf(shop)).toEqual(['order.created paused', 'order.updated active']);
			expect([await connection.told(), await connection.problems()]).toEqual([
				expect.stringContaining('paused by someone'),
				['webhook'],
			]);
		});

		test('that cannot be registered keep no order from being fetched', async () => {
			const shop = Object.assign(await start(WooCommerce), { isReadOnly: true });
			const connection = await connected(shop);
			const placed = shop.add(1);
			await connection.round();
			expect([await connection.told(), await connection.numbers()]).toEqual([
				expect.stringContaining('read-only'),
				idsOf(placed),
			]);
		});

		test('are not registered for an address that a public shop cannot reach', async () => {
			const shop = Object.assign(await start(WooCommerce), { home: 'https://shop.example' });
			const connection = await connected(shop, {
				connectionCredential: async () => ({ ...shop.credential, url: 'shop.example/wp-admin/' }),
				transport: (request) =>
					plainTransport({ ...request, url: request.url.replace(shop.home, shop.url) }),
			});
			const placed = shop.add(1);
			await connection.round();
			expect([shop.hooks, await connection.problems(), await connection.numbers()]).toEqual([
				[],
				[],
				idsOf(placed),
			]);
			expect(await connection.told()).toMatch('fetching alone');
		});

		test("Shopify's throttling inside a 200, and a token that has ended, pass", async () => {
			const shop = Object.assign(await start(Shopify), { throttles: 1 });
			const connection = await connected(shop);
			const placed = shop.add(1);
			expect((await connection.round()).fetchTrouble).toMatchObject({ fault: 'throttled' });
			shop.token = 'renewed';
			await connection.round();
			expect([await connection.numbers(), await connection.problems(), shop.hooks.length]).toEqual([
				idsOf(placed),
				[],
				1,
			]);
		});

		test("Stripe's is missed, is never switched on, and says which events an output for all gets", async () => {
			const shop = await start(Stripe);
			const connection = await connected(shop, { routing: 'other' });
			await connection.round();
			expect(await connection.told()).toMatch('is missing');
			shop.addHook('checkout.session.completed', ADDRESS, { status: 'disabled' });
			shop.add(1);
			await connection.round();
			expect([hooksOf(shop), await connection.told(), await connection.count(sql`events`)]).toEqual(
				[['checkout.session.completed disabled'], expect.stringContaining('is switched off'), 1],
			);
		});

		test("for an order's life are WooCommerce's one for updates", async () => {
			const shop = await start(WooCommerce);
			await (
				await connected(shop, { further: ['order.paid', 'order.refunded'], wired: [0, 4, 5] })
			).round();
			expect(hooksOf(shop)).toEqual(['order.created active', 'order.updated active']);
		});

		test('that Shopify denies name the scope that is missing', async () => {
			const shop = await start(Shopify);
			const connection = await connected(shop, { further: ['customers/update'], wired: [0, 4] });
			await connection.round();
			expect(await connection.told()).toMatch('lacks the scope read_customers');
		});
	});
}
