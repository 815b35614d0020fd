// An order opens once, on both databases, from the signed request on.
import fc from 'fast-check';

import { SECRET } from '../../harness/shop';
import { inParallel, range } from '../../harness/wait';
import { DAY_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { markRestored } from '../../nodes/ShopWebhook/inbox/upkeep/backup';
import { accept } from '../../nodes/ShopWebhook/intake/accept';
import { examine } from '../../nodes/ShopWebhook/intake/examine';
import { toImport } from '../../nodes/ShopWebhook/intake/imported';
import { takeInParked } from '../../nodes/ShopWebhook/intake/parked';
import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { hasOnlyPayments } from '../../nodes/ShopWebhook/policy/health';
import { orderRules } from '../../nodes/ShopWebhook/policy/orders/mention';
import { route } from '../../nodes/ShopWebhook/policy/outputs';
import { intakeOf, toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { toCredential } from '../../nodes/ShopWebhook/verify/credential';
import { NO_ANSWER, REF } from '../support/inbox';
import { hmac, shopify, stripe } from '../support/senders';
import { BOTH_OF_STRIPE, openings, payment, shopifyOrder, STORIES, woo } from '../support/stories';

export function openingContract(current) {
	/** The endpoint, as one of this sender's with these options. */
	async function shopOf(scheme, options = {}, further = []) {
		const inbox = current();
		const all = toSettings(
			{
				routing: scheme === 'hmac' ? 'other' : scheme,
				furtherOutputs: { output: further.map((event) => ({ event })) },
			},
			options,
		);
		const settings = intakeOf(all);
		const credential = toCredential({ scheme, secret: SECRET });
		const said = { routing: JSON.stringify(all), intake: JSON.stringify(settings) };
		const { id } = (await inbox.bind(REF, said)).endpoint;

		const deliver = async ({ headers, body }, receivedAt = Date.now()) => {
			const raw = Buffer.from(body);
			const genuine = examine({ headers, raw }, credential, {
				nowMs: Date.now(),
				windowSeconds: 300,
			});
			return await accept(inbox.real, REF, settings, { ...genuine, raw, receivedAt });
		};
		const send = (...requests) =>
			inParallel(requests, 1, async (one) => (await deliver(one)).verdict);
		const fetched = async (text, more = {}) => {
			const endpoint = await inbox.real.endpoints.endpoint(id);
			const arrival = toImport({ endpoint, settings, credential }, { text, ...more }, Date.now());
			return (
				arrival.rejection ?? (await inbox.real.orders.importOrder(endpoint, arrival, 1e6)).result
			);
		};
		const take = () => inbox.take(Date.now());
		/** Runs all that can run, and gives those events in their sequence. */
		const run = async () => {
			const ran = [];
			for (let leases; (leases = await take()).length > 0; ran.push(...leases))
				for (const lease of leases) await inbox.end(lease, undefined, Date.now());
			return ran;
		};
		const names = async () => (await run()).map(({ name }) => name);
		const perOutput = (ran) =>
			[0, 1].map((output) => ran.filter((event) => route(settings, event) === output).length);
		const learn = async () => {
			while (await inbox.real.upkeep.learnStep(id, orderRules(settings, scheme), Date.now()));
		};
		return { ...inbox, id, settings, deliver, send, fetched, take, run, names, perOutput, learn };
	}

	describe.each(STORIES)('$name', (story) => {
		test('gives the right runs, with the order first', async () => {
			const shop = await shopOf(story.sender, story.settings);
			await shop.send(...story.requests(41));
			const ran = await shop.run();
			expect(shop.perOutput(ran)).toEqual(story.runs);
			expect(ran.map(({ role }) => role).lastIndexOf('opens')).toBe(story.runs[0] - 1);
		});

		test('opens once if its deliveries are shuffled, repeated and sent at once', async () => {
			const shop = await shopOf(story.sender, story.settings);
			const indexes = range(story.requests(0).length);
			const sequences = fc
				.array(fc.constantFrom(...indexes), { maxLength: 6 })
				.chain((again) =>
					fc.shuffledSubarray([...indexes, ...again], { minLength: indexes.length + again.length }),
				);
			let id = 0;
			const property = fc.asyncProperty(
				sequences,
				fc.constantFrom(1, 2, 10),
				async (sequence, width) => {
					const requests = story.requests(++id);
					await inParallel(sequence, width, (index) => shop.deliver(requests[index]));
					const ran = await shop.run();
					expect(openings(story, shop.perOutput(ran))).toBe(story.runs[0]);
					expect(ran.map(({ role }) => role).lastIndexOf('opens')).toBe(story.runs[0] - 1);
					expect(ran.length).toBeLessThanOrEqual(requests.length);
				},
			);
			await fc.assert(property, { seed: Number(process.env.SEED ?? 21), numRuns: 15 });
		});
	});

	describe('the opening of an order', () => {
		test("is not made by an old order's update, unless that was seen as a draft", async () => {
			const shop = await shopOf('woocommerce');
			const old = Date.now() - DAY_MS;
			await shop.send(woo(1, 'updated processing', old));
			await shop.send(woo(2, 'updated checkout-draft', old), woo(2, 'updated on-hold', old));
			expect(await shop.run()).toMatchObject([
				{ orderNumber: '1', name: 'order.updated', sentAs: null },
				{ orderNumber: '2', name: 'order.created', sentAs: 'order.updated' },
			]);
		});

		test("is not made by a basket's deletion", async () => {
			const shop = await shopOf('woocommerce');
			expect(await shop.send(woo(2, 'created checkout-draft'), woo(2, 'deleted'))).toEqual([
				'ignored',
				'ignored',
			]);
		});

		test("is shared by a subscription's checkout and its first invoice, and a renewal has its own", async () => {
			const shop = await shopOf(
				'stripe',
				{ oncePerOrder: 'checkout.session.completed\ninvoice.paid' },
				['invoice.paid'],
			);
			const event = (type, object) =>
				stripe({ id: `evt_${object.id}`, type, livemode: true, data: { object } });
			const checkout = (n) =>
				event('checkout.session.completed', {
					id: `cs_${n}`,
					payment_intent: null,
					invoice: `in_${n}`,
				});
			const invoice = (n) => event('invoice.paid', { id: `in_${n}` });
			expect(await shop.send(checkout(1), invoice(1), invoice(2), invoice(3), checkout(3))).toEqual(
				['stored', 'ignored', 'stored', 'stored', 'ignored'],
			);
		});

		test('is warned of if Order Number Field finds nothing, or the same in two orders', async () => {
			const warnings = async ({ real, id }) =>
				(await real.health.takeAnnouncements(id, Date.now())).warnings;
			const typo = await shopOf('hmac', { orderNumberField: 'order.numbr' });
			await typo.send(hmac({ type: 'new_order', order: { number: 1 } }));
			expect(await warnings(typo)).toMatchObject([{ kind: 'noNumber' }]);
			const shared = await shopOf('shopify', { orderNumberField: 'email' });
			await shared.send(
				...[1, 2].map((id) => shopifyOrder(id, 'orders/create', 'paid', { email: 'a' })),
			);
			expect(await warnings(shared)).toMatchObject([{ kind: 'sharedNumber' }]);
		});

		test('that waits for a checkout which never comes is a problem', async () => {
			const shop = await shopOf('stripe', { opensWhen: 'paid' });
			const isProblem = async (laterMs) =>
				hasOnlyPayments(await shop.statistics(), Date.now() + laterMs);
			await shop.send(payment(1, 'payment_intent.succeeded'));
			expect([await isProblem(0), await isProblem(120_000)]).toEqual([false, true]);
			await shop.send(payment(1, 'checkout.session.completed'));
			expect(await isProblem(120_000)).toBe(false);
		});

		test('is not made by a test', async () => {
			const shop = await shopOf('shopify');
			const trial = (n) => shopifyOrder(1, 'orders/create', 'paid', { test: true, n });
			expect(await shop.send(trial(1), trial(2), shopifyOrder(1, 'orders/create', 'paid'))).toEqual(
				Array(3).fill('stored'),
			);
		});

		test('is known for any sender by Order Number Field, and a list apart from it runs once too', async () => {
			const shop = await shopOf('hmac', { orderNumberField: 'ref', oncePerOrder: 'payment.*' });
			const event = (type, ref, n) => hmac({ type, ref, n });
			expect(
				await shop.send(
					event('order.created', 7, 1),
					event('order.created', '7', 2),
					event('payment.made', 7),
					event('payment.booked', 7),
					event('order.created', undefined, 3),
					event('order.created', undefined, 4),
				),
			).toEqual(['stored', 'ignored', 'stored', 'ignored', 'stored', 'stored']);
		});

		test("holds its order's later events until it is done, also while it has failed", async () => {
			const shop = await shopOf('shopify');
			const refund = (order_id) => shopify('orders/cancelled', `c${order_id}`, { id: order_id });
			const { key } = await shop.deliver(shopifyOrder(1, 'orders/create', 'paid'));
			await shop.send(refund(1));
			await shop.end((await shop.take())[0], NO_ANSWER, Date.now());
			await shop.send(refund(2));
			expect((await shop.run()).map((event) => event.key)).toEqual(['c2']);
			await shop.repair(key, 'markDone');
			expect((await shop.run()).map((event) => event.key)).toEqual(['c1']);
		});

		test('is replayed a second time only on request, and never as a draft or unpaid', async () => {
			const shop = await shopOf('woocommerce', { opensWhen: 'paid' });
			const steps = [
				'created auto-draft',
				'created pending',
				'updated processing',
				'created completed',
			];
			const [draft, unpaid, , second] = await inParallel(
				steps,
				1,
				async (step) => (await shop.deliver(woo(1, step))).key,
			);
			await shop.run();
			expect(explain((await shop.get(second)).event)).toMatch('announced this order already');
			const allowed = { allowRepeat: true };
			expect(await shop.repair(draft, 'replay', allowed)).toMatch('is no order');
			expect(await shop.repair(unpaid, 'replay', allowed)).toMatch('whole and paid');
			expect(await shop.repair(second, 'replay')).toMatch('would book it twice');
			expect(await shop.repair(second, 'markDone')).toBe('nothing');
			expect(await shop.run()).toEqual([]);
			expect(await shop.repair(second, 'replay', allowed)).toBe('startOver');
			expect(await shop.names()).toEqual(['order.created']);
		});

		test('passes to the next event if the first has no wire, and is not given back', async () => {
			const shop = await shopOf('stripe', { oncePerOrder: BOTH_OF_STRIPE });
			const { key } = await shop.deliver(payment(1, 'payment_intent.succeeded'));
			expect(await shop.send(payment(1, 'checkout.session.completed'))).toEqual(['ignored']);
			await shop.end((await shop.take())[0], { kind: 'ignored', wire: 'never' }, Date.now());
			expect(await shop.names()).toEqual(['checkout.session.completed']);
			expect(await shop.repair(key, 'replay')).toMatch('would book it twice');
			expect((await shop.statistics()).totals.orders).toBe(1);
		});
	});

	describe('an import', () => {
		test('and a delivery run one order once, in either sequence or at once', async () => {
			const shop = await shopOf('woocommerce');
			const ways = (id) => [
				() => shop.fetched(woo(id, 'created processing').body),
				() => shop.deliver(woo(id, 'created pending')),
			];
			await Promise.all(
				range(20).flatMap((id) => [...ways(id + 1), ...ways(id + 1)].map((way) => way())),
			);
			for (const way of [...ways(21), ...ways(22).reverse()]) await way();
			const ran = await shop.run();
			expect(ran.map(({ orderNumber }) => Number(orderNumber)).sort((a, b) => a - b)).toEqual(
				range(22).map((n) => n + 1),
			);
			expect(ran.slice(-2).map(({ source }) => source)).toEqual(['imported', 'delivery']);
		});

		test('leaves out a draft, and lets an old unpaid order open when it is paid', async () => {
			const shop = await shopOf('woocommerce', { opensWhen: 'paid' });
			const old = Date.now() - DAY_MS;
			expect(await shop.fetched(woo(1, 'created checkout-draft').body)).toBe('draft');
			expect(await shop.fetched(woo(2, 'created on-hold', old).body)).toBe('unpaid');
			await shop.send(woo(2, 'updated processing', old));
			expect(await shop.names()).toEqual(['order.created']);
		});

		test("knows Stripe's checkout by its payment", async () => {
			const shop = await shopOf('stripe');
			const session = (id) =>
				JSON.stringify({ id: `cs_${id}`, payment_intent: { id: `pi_${id}` } });
			await shop.send(payment(1, 'checkout.session.completed'));
			expect([await shop.fetched(session(1)), await shop.fetched(session(2))]).toEqual([
				'known',
				'imported',
			]);
		});

		test('does not guess the shop or the id', async () => {
			const shop = await shopOf('shopify');
			const from = (name) =>
				shopifyOrder(1, 'orders/create', 'paid', {}, { 'x-shopify-shop-domain': name });
			await shop.send(from('tea.myshopify.com'), from('mugs.myshopify.com'));
			await shop.real.endpoints.answer(shop.id, 'anotherShop');
			await takeInParked(shop.real, REF, shop.settings);
			expect(await shop.fetched('{"id":1}')).toMatch('Several shops');
			expect(await shop.fetched('{"id":1}', { shop: 'mugs.myshopify.com' })).toBe('known');
			expect(await shop.fetched('{"order":{"id":2}}', { shop: 'mugs.myshopify.com' })).toMatch(
				'no id',
			);
			expect(await shop.fetched('{"id":1}', { shop: 'www.tea.example' })).toMatch('never sent');
			const ofThird = { id: 1, order_status_url: 'https://cups.myshopify.com/1/orders/a' };
			expect(await shop.fetched(JSON.stringify(ofThird))).toMatch('never sent');
			const customer = { id: 5, admin_graphql_api_id: 'gid://shopify/Customer/5' };
			expect(await shop.fetched(JSON.stringify(customer), { shop: 'tea.myshopify.com' })).toMatch(
				'no id',
			);
			expect(await shop.fetched('[]')).toMatch('one order');
			expect(await shop.fetched('{')).toMatch('not valid JSON');
		});
	});

	describe('what the inbox has forgotten', () => {
		test('through a restore waits for a person, while new orders run after Unpause', async () => {
			const shop = await shopOf('woocommerce');
			await shop.query(sql`UPDATE shop_endpoints SET owner = 'live', pause_option = 1`);
			await markRestored(shop.db, 'postgres', Date.now() - 2000);
			expect((await shop.bind({ ...REF, owner: 'copy' })).kind).toBe('foreign');
			await shop.bind({ ...REF, owner: 'live' });

			const before = Date.now() - 60_000;
			const { key } = await shop.deliver(woo(1, 'created pending', before));
			await shop.send(woo(2, 'created pending'));
			expect(await shop.run()).toEqual([]);
			await shop.real.endpoints.setPaused(shop.id, false, 'test', Date.now());
			expect(await shop.fetched(woo(3, 'created pending', before).body)).toBe('needsPerson');
			expect(await shop.run()).toMatchObject([{ orderNumber: '2' }]);

			expect(await shop.repair(key, 'resume')).toMatch('may have run');
			await shop.repair(key, 'resume', { stoppedStep: 'repeat' });
			expect(await shop.run()).toMatchObject([{ orderNumber: '1' }]);
		});

		test('through retention is not opened again by an update or an import', async () => {
			const shop = await shopOf('woocommerce', { keepKeysDays: 365 });
			const createdAt = Date.now();
			await shop.send(woo(1, 'created pending', createdAt));
			await shop.run();
			await shop.send(woo(2, 'created pending', createdAt));
			await shop.end((await shop.take())[0], NO_ANSWER, Date.now());
			const retention = { keepBodiesDays: 1, keepKeysDays: 1 };
			while (await shop.real.upkeep.pruneStep(shop.id, retention, createdAt + 401 * DAY_MS));

			expect(await shop.send(woo(2, 'created on-hold', createdAt))).toEqual(['ignored']);
			await shop.send(woo(1, 'updated completed', createdAt));
			expect(await shop.names()).toEqual(['order.updated']);
			expect(await shop.fetched(woo(1, 'created completed', createdAt).body)).toBe('needsPerson');
		});
	});

	test('orders that were stored without being known open no second time', async () => {
		const shop = await shopOf('woocommerce');
		const storeAsBefore = ({ headers, body }) => {
			const name = headers['x-wc-webhook-topic'];
			return shop.put(name + body, {
				name,
				headers,
				body: Buffer.from(body),
				receivedAt: Date.now(),
			});
		};
		await storeAsBefore(woo(1, 'created pending'));
		await storeAsBefore(woo(5, 'updated pending'));
		await shop.run();
		for (const [id, step] of [
			[1, 'created on-hold'],
			[2, 'created pending'],
			[2, 'created on-hold'],
			[3, 'created checkout-draft'],
			[4, 'created pending'],
		])
			await storeAsBefore(woo(id, step));
		// It comes before the stored ones have been read.
		await shop.send(woo(4, 'created processing'));
		await shop.learn();

		const bodies = await inParallel(await shop.run(), 1, async ({ id }) =>
			Buffer.from(await shop.real.queries.body(id)),
		);
		expect(bodies.map((raw) => JSON.parse(raw))).toMatchObject([
			{ id: 2, status: 'pending' },
			{ id: 4, status: 'pending' },
		]);
		await shop.send(
			woo(1, 'updated completed'),
			woo(3, 'updated pending'),
			woo(5, 'updated completed'),
		);
		expect(await shop.names()).toEqual(['order.updated', 'order.created', 'order.updated']);
	});
}
