// The shop connection against the stand-ins, on both databases and without n8n.
import fc from 'fast-check';

import { SECRET } from '../../harness/shop';
import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../nodes/ShopWebhook/basics/time';
import { Access } from '../../nodes/ShopWebhook/connection/access';
import { askToFetch, serveRequest } from '../../nodes/ShopWebhook/connection/requests';
import { Round } from '../../nodes/ShopWebhook/connection/round';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { problemsOf } from '../../nodes/ShopWebhook/policy/health';
import { intakeOf, toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { toCredential } from '../../nodes/ShopWebhook/verify/credential';
import { until } from '../../harness/wait';
import { REF } from './inbox';

// Nothing listens there, so a ping fails at once.
const ADDRESS = 'http://127.0.0.1:1/webhook/shop';

export async function plainTransport({ url, ...sent }) {
	const answer = await fetch(url, { ...sent, redirect: 'manual' });
	return {
		status: answer.status,
		headers: Object.fromEntries(answer.headers),
		raw: Buffer.from(await answer.arrayBuffer()),
	};
}

export function standIns() {
	const started = [];
	afterAll(() => started.forEach((shop) => shop.close()));
	return async (Kind) => started[started.push(await new Kind().start()) - 1];
}

const idsOf = (orders) => orders.map(({ id }) => id);

export function connectionContract(current) {
	const start = standIns();

	/** `wired` are the outputs that have a wire. */
	async function connected(
		shop,
		{ wired = [0], options = {}, routing = shop.sender, ...more } = {},
	) {
		const inbox = current();
		const settings = toSettings({ routing }, options);
		const said = {
			connects: true,
			boundAt: Date.now(),
			intake: JSON.stringify(intakeOf(settings)),
		};
		const { id } = (await inbox.bind(REF, said)).endpoint;
		const outputs = settings.outputs.map(({ pattern }, n) => ({
			pattern,
			targets: wired.includes(n) ? [{}] : [],
		}));
		await inbox.real.noteWiring(id, { routing, outputs });
		const host = {
			settings,
			address: ADDRESS,
			me: 'live',
			secret: SECRET,
			transport: plainTransport,
			credential: async () => toCredential({ scheme: shop.sender, secret: host.secret }),
			connectionCredential: async () => shop.credential,
			isClosed: () => false,
			...more,
		};
		const access = new Access(host);
		const endpoint = () => inbox.real.endpoint(id);
		return {
			...inbox,
			id,
			host,
			round: async () => await new Round(host, access, inbox.real, await endpoint()).run(),
			numbers: async () =>
				(
					await inbox.query(
						sql`SELECT order_number FROM events WHERE status = 'pending' AND role = 'opens'`,
					)
				)
					.map(({ orderNumber }) => Number(orderNumber.replace('#', '')))
					.sort((a, b) => a - b),
			told: async () =>
				(await inbox.real.takeAnnouncements(id, Date.now())).warnings
					.map(({ message }) => message)
					.join('\n'),
			problems: async () =>
				problemsOf(await inbox.statistics(), {}, Date.now())
					.map(({ kind }) => kind)
					.filter((kind) => kind !== 'unattended'),
			async ask(wish) {
				const asking = askToFetch(inbox.real, await endpoint(), wish);
				await until(
					async () => await serveRequest(host, access, inbox.real, await endpoint()),
					10_000,
					5,
				);
				return await asking;
			},
		};
	}

	describe.each([WooCommerce, Shopify, Stripe])('fetching from %p', (Kind) => {
		test.each([0, -2 * HOUR_MS, 2 * HOUR_MS])(
			'takes the new orders and no old one, if its clock is %i ms off',
			async (skewMs) => {
				const shop = Object.assign(await start(Kind), { skewMs });
				const [old] = shop.add(3, { createdAt: shop.now() - 10_000 });
				const connection = await connected(shop);
				await connection.round();
				old.changedAt = shop.now();
				const placed = shop.add(260);
				for (let rounds = 0; rounds < 2; rounds++)
					expect((await connection.round()).fetchTrouble).toBeUndefined();
				expect(await connection.numbers()).toEqual(idsOf(placed));
			},
		);

		test.each([
			['an error', { status: 502, body: 'Bad Gateway' }, 'down'],
			['a page of HTML', { body: '<html>Back soon</html>' }, 'notJson'],
			['half of its JSON', { body: '[{"id":1' }, 'notJson'],
			['JSON of another shape', { body: { success: false } }, 'notJson'],
			['a long Retry-After', { status: 429, headers: { 'Retry-After': 600 } }, 'throttled'],
			[
				'a redirect',
				{ status: 302, headers: { Location: 'http://127.0.0.1:1/x?key=a' } },
				'redirected',
			],
		])('loses nothing to %s on the second page', async (_name, answer, fault) => {
			const shop = await start(Kind);
			const connection = await connected(shop);
			await connection.round();
			const placed = shop.add(260);
			let pages = 0;
			shop.intercept = (request) => (shop.isListing(request) && ++pages === 2 ? answer : undefined);
			expect((await connection.round()).fetchTrouble).toMatchObject({ fault });
			expect(await connection.problems()).toEqual(['noFetching']);
			await connection.round();
			expect(await connection.numbers()).toEqual(idsOf(placed));
		});

		test('asks twice in an idle round, also after a crowded second', async () => {
			const shop = await start(Kind);
			const connection = await connected(shop);
			await connection.round();
			shop.add(260);
			const state = await connection.round();
			state.known.place.reachedAt -= MINUTE_MS;
			await connection.real.writeConnection(connection.id, state);
			await connection.round();
			const before = shop.requests.length;
			await connection.round();
			expect(shop.requests.slice(before)).toHaveLength(2);
		});

		test('lists earlier orders in a dry run, and then takes them once', async () => {
			const shop = await start(Kind);
			shop.add(1, { createdAt: shop.now() - 9 * DAY_MS, changedAt: shop.now() });
			const earlier = shop.add(120, { createdAt: shop.now() - DAY_MS });
			const connection = await connected(shop);
			await connection.round();
			const results = async (dryRun) =>
				(await connection.ask({ since: Date.now() - 2 * DAY_MS, dryRun })).found.map(
					({ result }) => result,
				);
			expect([await results(true), await connection.numbers()]).toEqual([
				Array(120).fill('wouldImport'),
				[],
			]);
			expect([await results(false), await results(false)]).toEqual(
				['imported', 'known'].map((result) => Array(120).fill(result)),
			);
			expect(await connection.numbers()).toEqual(idsOf(earlier));
			expect((await connection.real.readMissed(connection.id, 0, Date.now())).count).toBe(0);
		});

		test('finds one order by its number, and leaves an older one to a person', async () => {
			const shop = await start(Kind);
			const [old] = shop.add(1, { createdAt: shop.now() - DAY_MS });
			const connection = await connected(shop);
			await connection.round();
			const [fresh] = shop.add(1);
			const results = [];
			for (const id of [fresh.id, fresh.id, old.id, 100])
				results.push(
					(await connection.ask({ number: `${Kind === Stripe ? 'pi_' : '#'}${id}` })).found.map(
						({ result }) => result,
					),
				);
			expect(results).toEqual([['imported'], ['known'], ['needsPerson'], []]);
		});
	});

	test('an order that is delivered just after it was fetched does not count as missed', async () => {
		const shop = await start(WooCommerce);
		const connection = await connected(shop);
		const [late] = shop.add(2);
		await connection.round();
		await connection.put('late', {
			name: 'order.updated',
			order: { shop: '', ids: [`id ${late.id}`] },
		});
		expect(await connection.real.readMissed(connection.id, 0, Date.now())).toMatchObject({
			count: 1,
			examples: ['1001'],
		});
	});

	describe('no order is lost in silence', () => {
		const doubted = async (connection) =>
			(await connection.query(sql`SELECT order_number FROM events WHERE status = 'failed'`)).map(
				({ orderNumber }) => Number(orderNumber),
			);

		test('when the shop gets a new address during an outage', async () => {
			const [shop, moved] = [await start(WooCommerce), await start(WooCommerce)];
			const connection = await connected(shop);
			const state = await connection.round();
			await connection.real.writeConnection(connection.id, {
				...state,
				readAt: Date.now() - HOUR_MS,
			});
			moved.add(1, { createdAt: moved.now() - DAY_MS });
			const missed = moved.add(2, { createdAt: moved.now() - 30 * MINUTE_MS });
			connection.host.connectionCredential = async () => moved.credential;
			await connection.round();
			const placed = moved.add(1);
			await connection.round();
			expect([(await doubted(connection)).sort(), await connection.numbers()]).toEqual([
				idsOf(missed),
				idsOf(placed),
			]);
		});

		test("when the shop's clock is set back", async () => {
			const shop = await start(WooCommerce);
			const connection = await connected(shop);
			await connection.round();
			shop.skewMs = 2 * HOUR_MS;
			const placed = shop.add(1);
			await connection.round();
			shop.skewMs = HOUR_MS;
			placed.push(...shop.add(1));
			await connection.round();
			shop.skewMs = -HOUR_MS;
			const [early] = shop.add(1);
			await connection.round();
			expect([await connection.numbers(), await doubted(connection)]).toEqual([
				idsOf(placed),
				[early.id],
			]);
		});

		test('when a draft from before the connection is placed', async () => {
			const shop = await start(WooCommerce);
			const [draft, old] = shop.add(2, { createdAt: shop.now() - DAY_MS });
			const connection = await connected(shop);
			await connection.put('draft', {
				order: { shop: '', ids: [`id ${draft.id}`], isDraft: true },
			});
			await connection.round();
			draft.changedAt = old.changedAt = shop.now();
			await connection.round();
			expect(await connection.numbers()).toEqual([draft.id]);
		});
	});

	describe("WooCommerce's pages", () => {
		test('lose no order while any of them change in between', async () => {
			const shop = await start(WooCommerce);
			const connection = await connected(shop);
			await connection.round();
			const sizes = fc.array(fc.integer({ min: 1, max: 230 }), { minLength: 1, maxLength: 3 });
			const changes = fc.array(fc.array(fc.nat(), { maxLength: 40 }), {
				minLength: 4,
				maxLength: 10,
			});
			const property = fc.asyncProperty(sizes, changes, async (perSecond, perPage) => {
				const placed = perSecond.flatMap((count) => ((shop.skewMs += 3000), shop.add(count)));
				let page = 0;
				shop.intercept = (request) => {
					if (!shop.isListing(request)) return;
					shop.skewMs += 1000;
					for (const n of perPage[page++] ?? []) placed[n % placed.length].changedAt = shop.now();
				};
				await connection.round();
				expect(await connection.numbers()).toEqual(idsOf(shop.orders));
				shop.skewMs += 2 * MINUTE_MS;
			});
			await fc.assert(property, { seed: Number(process.env.SEED ?? 22), numRuns: 6 });
		});

		test('that are empty or short, or dated in the future, do not move the place past an order', async () => {
			const shop = await start(WooCommerce);
			const connection = await connected(shop);
			const { place } = (await connection.round()).known;
			shop.add(1);
			shop.skewMs = HOUR_MS;
			const later = {
				id: 7,
				number: '7',
				date_created_gmt: '2001-01-01T00:00:00',
				date_modified_gmt: new Date(shop.now()).toISOString().slice(0, 19),
			};
			for (const answer of [{ body: [] }, { headers: { 'X-WP-Total': 2 }, body: [later] }]) {
				let pages = 0;
				shop.intercept = (request) =>
					shop.isListing(request) && pages++ === 0 ? answer : undefined;
				expect((await connection.round()).known.place).toEqual(place);
			}
			shop.add(1, { createdAt: shop.now() + DAY_MS });
			await connection.round();
			shop.add(1);
			shop.add(1, { status: 'checkout-draft' });
			await connection.round();
			expect(await connection.numbers()).toEqual(idsOf(shop.orders.slice(0, 3)));
		});
	});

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
			expect(JSON.stringify(await connection.real.endpoint(connection.id))).not.toMatch(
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

		test("Stripe's is missed, revived if the key may, and says which events an output for all gets", async () => {
			const shop = Object.assign(await start(Stripe), { mayWrite: false });
			const connection = await connected(shop, { routing: 'other' });
			await connection.round();
			expect(await connection.told()).toMatch('is missing');
			shop.addHook('checkout.session.completed', ADDRESS, { status: 'disabled' });
			await connection.round();
			expect(await connection.told()).toMatch('write webhook_endpoints');
			shop.mayWrite = true;
			shop.add(1);
			await connection.round();
			expect([hooksOf(shop), await connection.count(sql`events`)]).toEqual([
				['checkout.session.completed active'],
				1,
			]);
		});
	});

	describe('without a connection, a gap', () => {
		async function gapsAfter(sender, awayMs, meanwhile = async () => {}) {
			const inbox = current();
			const t0 = Date.UTC(2027, 0, 4, 9);
			const { id } = (await inbox.bind(REF, { boundAt: t0 })).endpoint;
			await inbox.real.noteSender(id, sender);
			await inbox.real.acknowledgeGaps(id, Infinity);
			await meanwhile(inbox.real, id, t0);
			await inbox.bind(REF, { boundAt: t0 + awayMs });
			const { gaps } = await inbox.real.endpoint(id);
			return JSON.parse(gaps).map(({ from, to }) => [from - t0, to - t0]);
		}

		test.each([
			['woocommerce', 20_000, false],
			['woocommerce', MINUTE_MS, true],
			['shop', HOUR_MS, false],
			['shop', 2 * HOUR_MS, true],
			['stripe', 2 * DAY_MS, false],
			['stripe', 4 * DAY_MS, true],
		])('for %s of %i ms is one: %s', async (sender, awayMs, isOne) =>
			expect(await gapsAfter(sender, awayMs)).toEqual(isOne ? [[0, awayMs]] : []),
		);

		test('is only the time in which no receiver was there either', async () => {
			const gaps = await gapsAfter('woocommerce', 5 * MINUTE_MS, async (inbox, id, t0) => {
				await inbox.writeSeal(id, 'sealed');
				for (const seconds of [0, 20, 40, 60, 240, 260, 280])
					await inbox.noteReceiver(t0 + seconds * 1000);
			});
			expect(gaps).toEqual([[60_000, 240_000]]);
		});
	});
}
