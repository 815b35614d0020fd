// What happens to an order after its opening, on both databases.
import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { DAY_MS, HOUR_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { orderRules } from '../../nodes/ShopWebhook/policy/orders/mention';
import { connectedTo, standIns, wholeLife } from '../support/connection';
import { callRecord, failed, STEP } from '../support/inbox';

const UNPAID = { status: 'on-hold' };
const booked = (id, more = {}) =>
	callRecord({
		state: 'accepted',
		answer: JSON.stringify({ text: JSON.stringify(id) }),
		sentAt: 1,
		...more,
	});

export function lifeContract(current) {
	const start = standIns();
	afterEach(() => current().expectTalliesRight());

	/** A shop, its endpoint, and an order that has been delivered. */
	async function withOrder(Kind, given = {}, fields = UNPAID) {
		const shop = await start(Kind);
		const endpoint = await connectedTo(current(), shop, { ...wholeLife(shop), ...given });
		const [order] = shop.add(1, fields);
		const placing = shop.messagesFor(order, 'place');
		if (!given.isLost) await endpoint.receive(placing);
		const tell = (...actions) => endpoint.receive(...actions.map((one) => shop.alter(order, one)));
		const listed = async () =>
			(await endpoint.real.orders.unheard(endpoint.id, 9)).orders.map(
				({ ledger }) => ledger.unheard,
			);
		/** Ends the next attempt in this way, and gives its event. */
		async function attempt(outcome, more) {
			const [lease] = await endpoint.take();
			return { ...(await endpoint.end(lease, outcome, Date.now(), more)), ...lease };
		}
		return { ...endpoint, shop, order, placing, tell, listed, attempt };
	}

	describe("an order's life", () => {
		test('in one delivery gives several events, in their sequence', async () => {
			const { shop, order, receive, run } = await withOrder(WooCommerce);
			const [last] = ['edit', 'pay', 'ship', 'refund', 'refund', 'cancel']
				.map((action) => shop.alter(order, action))
				.reverse();
			await receive(last, last);
			expect((await run()).map(({ name }) => name.slice(6))).toEqual(
				'created updated paid completed edited refunded refunded cancelled'.split(' '),
			);
		});

		test('gives no events of its own to a pattern', async () => {
			const { tell, names } = await withOrder(WooCommerce, { further: ['order.*'], wired: [0, 4] });
			await tell('pay', 'refund');
			expect(await names()).toEqual(['order.created', 'order.updated', 'order.updated']);
		});

		test('ignores an update that is older, or the same but for its time and the sequence of its meta data', async () => {
			const { shop, order, receive, run, get } = await withOrder(WooCommerce, {
				further: [],
				wired: [0, 1],
			});
			const meta = [
				{ id: 1, key: 'a', value: 1 },
				{ id: 2, key: 'b', value: 2 },
			];
			shop.content = { meta_data: meta };
			const [older, newer] = [shop.alter(order, 'edit'), shop.alter(order, 'edit')];
			shop.content = { meta_data: meta.toReversed() };
			expect(await receive(newer, older, shop.alter(order, 'save'))).toEqual([
				'stored',
				'ignored',
				'ignored',
			]);
			expect((await run()).map(({ body }) => body.total)).toEqual(['25.00', '50.00']);
			const { key } = (await current().find({ status: 'ignored' }))[1].event;
			expect(explain((await get(key)).event)).toMatch('newer version');
			expect(await current().repair(key, 'replay')).toMatch('Allow Repeating');
		});

		test('takes two changes in one second by arrival, and a fetch mends a lost one', async () => {
			const { shop, order, receive, run, round } = await withOrder(WooCommerce);
			order.quantity = 3;
			await receive(shop.messagesFor(order, 'save'));
			order.quantity = 4;
			await round();
			await round();
			const edits = (await run()).filter(({ name }) => name === 'order.edited');
			expect(edits.map(({ body }) => body.total)).toEqual(['37.50', '50.00']);
		});

		test('can be cancelled again once it is revived', async () => {
			const { tell, names } = await withOrder(WooCommerce, {
				further: ['order.cancelled'],
				wired: [0, 4],
			});
			await tell('cancel', 'save', 'revive', 'cancel');
			expect((await names()).filter((name) => name === 'order.cancelled')).toHaveLength(2);
		});

		test('does not open if it is cancelled and unpaid when first seen, until it is revived', async () => {
			const { shop, order, placing, receive, round, names, tell } = await withOrder(WooCommerce, {
				isLost: true,
			});
			shop.alter(order, 'cancel');
			await round();
			await receive(placing);
			expect(await names()).toEqual([]);
			await tell('revive');
			expect(await names()).toEqual(['order.created']);
		});

		test('runs its cancellation all the same if nothing books orders', async () => {
			const { tell, names } = await withOrder(Shopify, { isLost: true, wired: [2] });
			await tell('cancel');
			expect(await names()).toContain('orders/cancelled');
		});

		test('is brought up to date by its number, also after it went into the bin', async () => {
			const { shop, order, ask, names, round } = await withOrder(WooCommerce, {
				further: ['order.paid'],
				wired: [0, 2, 4],
			});
			shop.alter(order, 'pay');
			const results = async () =>
				(await ask({ number: String(order.id), onlyChanges: true })).found;
			await current().real.endpoints.noteDispatcher(1, Date.now());
			expect([...(await results()), ...(await results())]).toMatchObject([
				{ result: 'updated' },
				{ result: 'known' },
			]);
			shop.alter(order, 'save');
			order.status = 'trash';
			await round();
			await round();
			expect(await names()).toEqual(['order.created', 'order.paid', 'order.deleted']);
		});

		test("runs once under two of Shopify's subscriptions, whatever the event", async () => {
			const { shop, order, receive, names } = await withOrder(Shopify, {
				further: ['refunds/create', 'products/update'],
				wired: [0, 1, 4, 5],
			});
			const headers = { 'X-Shopify-Topic': 'products/update', 'X-Shopify-Event-Id': 'e1' };
			const messages = [
				shop.alter(order, 'pay')[0],
				shop.alter(order, 'refund')[0],
				{ content: { id: 5 }, headers },
			];
			for (const id of ['a', 'b'])
				await receive(
					messages.map((one, n) => ({
						...one,
						headers: { ...one.headers, 'X-Shopify-Webhook-Id': id + n },
					})),
				);
			expect((await names()).sort()).toEqual([
				'orders/create',
				'orders/paid',
				'products/update',
				'refunds/create',
			]);
		});

		test('drops an update that has waited for an opening with a newer version', async () => {
			const { shop, order, receive, round, names } = await withOrder(Shopify, { isLost: true });
			const [, older] = shop.alter(order, 'pay');
			shop.alter(order, 'ship');
			await receive(older);
			await round();
			expect(await names()).toEqual(['orders/create', 'orders/paid', 'orders/fulfilled']);
		});

		test('makes no payment for an order whose opening is listed with it under Once per Order', async () => {
			const options = { oncePerOrder: 'orders/create\norders/paid' };
			const { shop, order, round, names } = await withOrder(Shopify, {
				further: [],
				wired: [0, 1],
				options,
			});
			shop.alter(order, 'pay');
			await round();
			expect(await names()).toEqual(['orders/create']);
		});

		test('holds a later event while an earlier one is tried again, or has failed', async () => {
			const { tell, run, attempt, names, repair } = await withOrder(Shopify, {
				further: [],
				wired: [0, 1, 2],
			});
			await run();
			await tell('pay', 'cancel');
			expect((await attempt({ kind: 'crashed', inDoubt: false })).name).toBe('orders/paid');
			const { name, key } = await attempt({ kind: 'crashed', inDoubt: true });
			expect([name, await names()]).toEqual(['orders/paid', []]);
			await repair(key, 'markDone');
			expect(await names()).toEqual(['orders/cancelled']);
		});

		test('waits for an opening that is on its way, but not for long', async () => {
			const { tell, names, placing, receive, shop, real, id } = await withOrder(Shopify, {
				isLost: true,
				said: { connects: false },
			});
			await tell('pay');
			expect(await names()).toEqual([]);
			await receive(placing);
			expect(await names()).toEqual(['orders/create', 'orders/paid', 'orders/updated']);
			await receive(shop.alter(shop.add(1, UNPAID)[0], 'pay')[0]);
			expect(await current().take(Date.now() + HOUR_MS)).toMatchObject([{ name: 'orders/paid' }]);
			expect(await real.health.countEvents(id, ['failed'])).toBe(0);
		});

		test.each([[false], [true]])(
			'under Order Opens When paid has a refund wait for the payment, and then for a person (first to come: %s)',
			async (isLost) => {
				const { shop, order, receive, run, find } = await withOrder(Shopify, {
					isLost,
					options: { opensWhen: 'paid' },
				});
				const [[paid], [refund]] = [shop.alter(order, 'pay'), shop.alter(order, 'refund')];
				await receive(refund);
				expect([await run(), await current().take(Date.now() + HOUR_MS)]).toEqual([[], []]);
				expect(explain((await find({ status: 'failed' }))[0].event)).toMatch('has not opened');
				await receive(paid, {
					...paid,
					headers: { ...paid.headers, 'X-Shopify-Webhook-Id': 'second' },
				});
				expect((await run()).map(({ name }) => name)).toEqual(['orders/create', 'refunds/create']);
			},
		);

		test('gives its later events the ids that were booked, also after Erase and Mark Done', async () => {
			const { shop, tell, attempt, repair } = await withOrder(WooCommerce, {
				further: ['order.paid'],
				wired: [0, 4],
			});
			const calls = [
				booked([7, 8], { stepName: 'Lines' }),
				booked({ Id: '9' }, { position: 1, stepName: 'Sale' }),
				booked({ id: 1000 }, { position: 2, stepName: 'Note', host: new URL(shop.url).host }),
			];
			const { key } = await attempt(failed('504'), { journal: { calls } });
			await repair(key, 'markDone');
			await repair(key, 'erase');
			await tell('pay');
			expect((await attempt()).order.erpIds).toEqual({ Lines: [7, 8], Sale: ['9'] });
		});

		test('is erased again once a further event of it is finished', async () => {
			const { run, tell, repair, count } = await withOrder(WooCommerce);
			await run();
			for (const { event } of await current().find()) await repair(event.key, 'erase');
			await tell('pay', 'save');
			expect((await run()).map(({ body }) => body.status)).toEqual(['processing', 'processing']);
			expect(await count(sql`bodies`)).toBe(0);
		});

		test('stops its updates after ten that wrote to the shop, until Resume or a new version', async () => {
			const { order, tell, attempt, names, told, find, repair, real, id } =
				await withOrder(WooCommerce);
			await real.endpoints.noteWorkflow(id, { version: 'a', errorWorkflow: '', stepIds: [] });
			await attempt();
			const loop = async () => {
				for (let runs = 0; ; runs++) {
					order.note = `${Math.random()}`;
					await tell('save');
					const [lease] = await current().take(Date.now());
					if (!lease) return runs;
					await current().end(lease, undefined, Date.now(), { wroteToShop: true });
				}
			};
			expect([await loop(), await told()]).toEqual([
				10,
				expect.stringContaining('10 updates of order'),
			]);
			await tell('pay');
			expect(await names()).toEqual(['order.paid']);
			await repair((await find({ status: 'pending' }))[0].event.key, 'resume');
			expect([await names(), await loop()]).toEqual([['order.updated', 'order.updated'], 10]);
			await real.endpoints.noteWorkflow(id, { version: 'b', errorWorkflow: '', stepIds: [] });
			expect(await names()).toEqual(['order.updated']);
		});

		test.each([
			[[booked(1)], ['order.updated', 'order.cancelled']],
			[[], []],
		])('goes on past a long Wait only if that has booked: %j', async (calls, expected) => {
			const { tell, attempt, names } = await withOrder(WooCommerce);
			await attempt({ kind: 'waiting', step: STEP }, { journal: { calls } });
			await tell('cancel');
			expect(await names()).toEqual(expected);
		});
	});

	describe('an opening that is stuck', () => {
		const refusal = (booksNothing) => {
			const outcome = failed('422', { booksNothing });
			return [
				outcome,
				{ journal: { calls: [callRecord({ state: 'refused', failure: outcome.failure })] } },
			];
		};
		const summary = async (run) => (await run()).map(({ name, body }) => `${name} ${body.total}`);

		test.each([['before'], ['after']])(
			'takes a newer version that came %s it stopped',
			async (when) => {
				const { shop, order, tell, attempt, run, round } = await withOrder(WooCommerce);
				if (when === 'before') await tell('edit', 'pay');
				await attempt(...refusal(true));
				if (when === 'after') for (const action of ['edit', 'pay']) shop.alter(order, action);
				await round();
				expect(await summary(run)).toEqual(['order.created 37.50', 'order.paid 37.50']);
			},
		);

		test('takes a fetched one although no output is for updates', async () => {
			const { shop, order, attempt, run, round, listed } = await withOrder(WooCommerce, {
				further: [],
				wired: [0],
			});
			await attempt(...refusal(true));
			shop.alter(order, 'edit');
			await round();
			expect([await summary(run), await listed()]).toEqual([['order.created 37.50'], []]);
		});

		test('is closed by a cancellation, and opens anew if the order is revived', async () => {
			const { tell, attempt, names } = await withOrder(WooCommerce);
			await attempt(...refusal(true));
			await tell('pay', 'cancel', 'save');
			expect(await names()).toEqual([]);
			await tell('revive');
			expect(await names()).toEqual(['order.created', 'order.paid']);
		});

		test.each([
			['edit', 'takeNewer', ['order.created 37.50']],
			['cancel', 'callOff', []],
		])(
			'leaves an %s to a person if its refusal may have booked',
			async (action, repairing, expected) => {
				const { tell, attempt, run, repair, get } = await withOrder(WooCommerce);
				const { key } = await attempt(...refusal(undefined));
				await tell(action);
				expect(await current().take(Date.now())).toEqual([]);
				expect((await get(key)).event).toMatchObject({ status: 'pending', fault: '422' });
				expect([await repair(key, repairing), await summary(run)]).toEqual([repairing, expected]);
			},
		);

		test.each([['before'], ['after']])(
			'is like a stuck edit, which is dropped for one that came %s it stopped',
			async (when) => {
				const { tell, attempt, run, id, host } = await withOrder(WooCommerce, {
					further: ['order.edited'],
					wired: [0, 4],
				});
				await run();
				await tell('edit', ...(when === 'before' ? ['edit'] : []));
				await attempt({ kind: 'ignored' });
				expect((await attempt(...refusal(true))).name).toBe('order.edited');
				if (when === 'after') await tell('edit');
				// Unlike `attempt`, this does not make the stuck one due.
				const [update] = await current().take(Date.now(), {
					settings: host.settings,
					endpointId: id,
				});
				await current().end(update, { kind: 'ignored' }, Date.now());
				expect(await summary(run)).toEqual(['order.edited 50.00']);
			},
		);

		test("keeps a person's correction", async () => {
			const { tell, attempt, query, get, repair } = await withOrder(WooCommerce);
			const { key } = await attempt(...refusal(true));
			await query(sql`UPDATE bodies SET original = body`);
			await tell('edit');
			await current().take(Date.now());
			expect(JSON.parse(Buffer.from((await get(key)).body)).total).toBe('25.00');
			expect(await repair(key, 'takeNewer')).toBe('nothing');
		});
	});

	describe('a change that no output hears of', () => {
		test.each([
			[WooCommerce, ['edit', 'pay', 'refund', 'cancel'], ['edited', 'refund', 'cancelled']],
			[Shopify, ['edit', 'pay', 'refund', 'cancel'], ['edited', 'refund', 'cancelled']],
			[Stripe, ['refund'], ['refund']],
		])('of %p is listed, and announced once a day', async (Kind, actions, expected) => {
			const { shop, order, run, round, listed, real, id, told } = await withOrder(Kind, {
				further: [],
				wired: [0],
			});
			await run(({ role }) => (role === 'opens' ? undefined : { kind: 'ignored' }));
			for (const action of actions) shop.alter(order, action);
			await round();
			expect(await listed()).toEqual([expected]);
			const announced = async (now) => {
				await real.orders.announceUnheard(id, now);
				return (await real.health.takeAnnouncements(id, now)).warnings.filter(
					({ kind, alertTries }) => kind === 'unheard' && alertTries === 1,
				).length;
			};
			await told();
			expect([await announced(Date.now()), await announced(Date.now() + 2 * DAY_MS)]).toEqual([
				1, 0,
			]);
			await real.orders.dismissUnheard({ endpointId: id, orderKey: null }, Date.now());
			expect(await listed()).toEqual([]);
		});

		test('is also a revival, or a deleted refund, once', async () => {
			const { tell, order, listed, real, id } = await withOrder(WooCommerce);
			await tell('pay', 'refund', 'cancel');
			expect(await listed()).toEqual([]);
			order.refunds = [];
			await tell('revive');
			expect(await listed()).toEqual([['revived', 'refundDeleted']]);
			await real.orders.dismissUnheard({ endpointId: id, orderKey: null }, Date.now());
			await tell('save');
			expect(await listed()).toEqual([]);
		});

		test('is also what had run before its opening was started over, until that is too', async () => {
			const { tell, run, listed, repair } = await withOrder(WooCommerce);
			await tell('pay', 'cancel');
			const ran = await run();
			const startOver = (name) =>
				repair(ran.find((one) => one.name === name).key, 'replay', { allowRepeat: true });
			await startOver('order.created');
			expect(await listed()).toEqual([['paid', 'cancelled']]);
			await startOver('order.paid');
			expect(await listed()).toEqual([['cancelled']]);
		});

		test('is none if Updated is wired', async () => {
			const { tell, listed } = await withOrder(WooCommerce, { further: [], wired: [0, 1] });
			await tell('edit', 'cancel');
			expect(await listed()).toEqual([]);
		});
	});

	describe('an order from before its outputs', () => {
		/** It was paid and refunded yesterday, unseen. The outputs are from an hour ago. */
		async function old(given = {}) {
			const createdAt = Date.now() - 2 * DAY_MS;
			const refunds = [{ id: 7, amount: 5, at: createdAt + DAY_MS }];
			const fields = { createdAt, changedAt: createdAt + DAY_MS, paidAt: createdAt, refunds };
			return await withOrder(WooCommerce, { isLost: true, ...given }, fields);
		}

		test('runs nothing when it is saved, lists what has no date, and runs what happens then', async () => {
			const { tell, names, listed, find, repair } = await old({ said: { connects: false } });
			await tell('save');
			expect([await names(), await listed()]).toEqual([['order.updated'], [['refund']]]);
			await tell('refund');
			expect(await names()).toEqual(['order.updated', 'order.refunded']);
			await repair((await find({ status: 'ignored' }))[0].event.key, 'replay');
			expect([await names(), await listed()]).toEqual([['order.refunded'], []]);
		});

		test("has its refund dated by the shop's API, if there is a connection", async () => {
			const { tell, run, round } = await old();
			await round();
			await tell('save');
			expect(await run()).toMatchObject([
				{ name: 'order.updated' },
				{ name: 'order.refunded', runsIfAfter: expect.any(Number) },
			]);
		});

		test('is known from the events that an older version has stored', async () => {
			const { shop, order, put, real, id, host, tell, names, listed, run } = await old();
			const { headers, body } = shop.signed(shop.messagesFor(order, 'place')[1]);
			const stored = {
				name: 'order.created',
				headers: Object.fromEntries(new Headers(headers)),
				body: Buffer.from(body),
			};
			await put('old', { ...stored, sender: 'woocommerce', receivedAt: order.changedAt });
			await run();
			while (await real.upkeep.learnStep(id, orderRules(host.settings, 'woocommerce'), Date.now()));
			await tell('save');
			expect([await names(), await listed()]).toEqual([[], []]);
		});
	});

	test("Stripe's thin events are announced", async () => {
		const shop = await start(Stripe);
		const { receive, told, problems } = await connectedTo(current(), shop);
		const content = {
			id: 'evt_1',
			object: 'v2.core.event',
			type: 'v1.checkout.session.completed',
			livemode: true,
		};
		expect([await receive({ content, headers: {} }), await told(), await problems()]).toEqual([
			['ignored'],
			expect.stringContaining('thin events'),
			['thinEvents'],
		]);
	});
}
