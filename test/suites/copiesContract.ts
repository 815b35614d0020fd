// Copies of n8n, of a workflow and of the shop, on both databases.
import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { ShopConnection } from '../../nodes/ShopWebhook/connection';
import { CounterKeeper } from '../../nodes/ShopWebhook/connection/counter';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { takeInParked } from '../../nodes/ShopWebhook/intake/parked';
import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { COUNTER_GRACE_MS } from '../../nodes/ShopWebhook/policy/copies';
import { intakeOf } from '../../nodes/ShopWebhook/policy/settings';
import { ADDRESS, connectedTo, standIns } from '../support/connection';
import { driver, REF, sqliteInboxes } from '../support/inbox';

const SHOPS = [[WooCommerce], [Shopify], [Stripe]];
const numbersIn = (ran) => ran.map(({ orderNumber }) => Number(orderNumber.replace('#', '')));

export function copiesContract(current) {
	const start = standIns();
	const openOther = sqliteInboxes();
	afterEach(() => current().expectTalliesRight());

	async function trigger(shop, given = {}, inbox = current()) {
		if (shop instanceof Stripe && shop.hooks.length === 0)
			shop.addHook('checkout.session.completed', ADDRESS);
		const endpoint = await connectedTo(inbox, shop, given);
		const { host, real, id } = endpoint;
		return {
			...endpoint,
			/** As after a start, so that it need not rest. */
			count: async () =>
				await new CounterKeeper(host, endpoint.access).attend(real, await endpoint.endpoint()),
			attend: async () => await new ShopConnection(host).attend(),
			async answer(answer, name?) {
				const isTaken = await real.endpoints.answer(id, answer, name);
				await takeInParked(real, host.ref, intakeOf(host.settings));
				return isTaken;
			},
			async sell() {
				const [order] = shop.add(1);
				await endpoint.receive(
					shop
						.messagesFor(order, 'place')
						.filter(({ topic }) => /created?$|completed$/i.test(topic)),
				);
				return order;
			},
			async letFetchedWait() {
				await inbox.query(sql`UPDATE events SET received_at = received_at - ${COUNTER_GRACE_MS},
					queued_at = queued_at - ${COUNTER_GRACE_MS} WHERE missed = 1`);
				const counter = JSON.parse((await endpoint.endpoint()).counter);
				for (const time of ['raisedFor', 'comparedAt']) counter[time] -= COUNTER_GRACE_MS + 1;
				await real.connection.writeCounter(id, counter);
			},
		};
	}

	/** A second inbox that is what this one's endpoint is now, before it has had any order. */
	async function copyOf(original, shop) {
		const copy = await trigger(shop, {}, driver(openOther()));
		const { connection, counter } = await original.endpoint();
		await copy.query(
			sql`UPDATE shop_endpoints SET connection = ${connection}, counter = ${counter}`,
		);
		await copy.query(sql`UPDATE inbox SET id = ${await original.real.upkeep.id()}`);
		return copy;
	}

	async function started(Kind) {
		const shop = await start(Kind);
		const live = await trigger(shop);
		await live.round();
		await live.count();
		await live.told();
		return { shop, live };
	}

	describe.each(SHOPS)('the counter at %p', (Kind) => {
		test('keeps a copy from running what was delivered to the original, which goes on', async () => {
			const { shop, live } = await started(Kind);
			const copy = await copyOf(live, shop);
			await copy.count();
			const order = await live.sell();
			await copy.round();
			await copy.count();
			expect(await copy.run()).toEqual([]);

			await live.count();
			await copy.letFetchedWait();
			await copy.count();
			await live.count();
			expect([await copy.run(), await copy.told(), await copy.problems()]).toEqual([
				[],
				expect.stringContaining('is ahead of this inbox'),
				['behindCounter', 'failed'],
			]);
			expect([numbersIn(await live.run()), await live.problems()]).toEqual([[order.id], []]);
		});

		test('lets a fetched order go once it has been compared, and is raised before that', async () => {
			const { shop, live } = await started(Kind);
			const copy = await copyOf(live, shop);
			const [order] = shop.add(1);
			for (const one of [live, copy]) {
				await one.round();
				await one.letFetchedWait();
			}
			for (const one of [live, copy]) await one.count();
			expect([numbersIn(await live.run()), await copy.run()]).toEqual([[order.id], []]);
		});

		test('pauses nothing after a crash at any request, or if the shop has lost it', async () => {
			const { shop, live } = await started(Kind);
			const { transport } = live.host;
			const sold = [];
			for (const crashAt of [1, 2, 3]) {
				for (const hasArrived of [false, true]) {
					let requests = 0;
					const crashing = await trigger(shop, {
						async transport(request) {
							if (++requests !== crashAt) return await transport(request);
							if (hasArrived) await transport(request);
							throw new Error('gone');
						},
					});
					sold.push((await live.sell()).id);
					await crashing.count();
					await live.count();
				}
			}
			await live.count();
			expect(await live.told()).not.toMatch('counter');
			for (const hook of shop.hooks) Object.assign(hook, { name: 'Renamed', metadata: {} });
			shop.metafields?.clear();
			await live.count();
			expect(await live.told()).toMatch('was missing or had gone back');
			expect([numbersIn(await live.run()), await live.problems()]).toEqual([sold, []]);
		});
	});

	describe('the counter', () => {
		const nameOf = (shop) => shop.hooks[0].name;

		test('is not raised by a start, and an older one at a restored shop is written again', async () => {
			const { shop, live } = await started(WooCommerce);
			expect(nameOf(shop)).toBe('n8n Shop Webhook: order.created');
			await live.sell();
			await live.count();
			const backedUp = nameOf(shop);
			await live.count();
			expect([backedUp, nameOf(shop)]).toEqual([
				expect.stringMatching(/ \[\w+ 1-\w+\]$/),
				backedUp,
			]);
			await live.sell();
			await live.count();
			shop.hooks[0].name = backedUp;
			await live.count();
			expect([nameOf(shop), await live.problems()]).toEqual([
				expect.stringMatching(/ 2-\w+\]$/),
				[],
			]);
		});

		test('is written again without a word if a delivery has put the old name back', async () => {
			const { shop, live } = await started(WooCommerce);
			const before = nameOf(shop);
			await live.sell();
			await live.count();
			shop.hooks[0].name = before;
			await live.count();
			expect([nameOf(shop), await live.told()]).toEqual([
				expect.stringMatching(/ 1-\w+\]$/),
				expect.not.stringContaining('counter'),
			]);
		});

		test('only warns with a read-only key, and fetched orders run', async () => {
			const { shop, live } = await started(WooCommerce);
			shop.isReadOnly = true;
			const [order] = shop.add(1);
			await live.round();
			await live.letFetchedWait();
			await live.count();
			expect([numbersIn(await live.run()), await live.told()]).toEqual([
				[order.id],
				expect.stringContaining('cannot keep its counter'),
			]);
		});

		test('gets a paused webhook of its own where the shop has none of ours', async () => {
			const { shop, live } = await started(WooCommerce);
			shop.hooks = [];
			await live.sell();
			await live.count();
			await live.round();
			expect(shop.hooks.map(({ status }) => status)).toEqual(['paused', 'active']);
			expect(await live.problems()).toEqual([]);
		});

		test.each(SHOPS)("at %p is not another inbox's that has the same address", async (Kind) => {
			const { shop, live } = await started(Kind);
			await live.sell();
			await live.count();
			const fresh = await trigger(shop, {}, driver(openOther()));
			await fresh.attend();
			await fresh.count();
			expect(await fresh.problems()).toEqual([]);
		});
	});

	describe('a workflow that is imported into another n8n', () => {
		async function imported(Kind) {
			const { shop, live } = await started(Kind);
			await live.sell();
			await live.count();
			const address = `${ADDRESS}-new`;
			if (Kind === Stripe) shop.addHook('checkout.session.completed', address);
			const fresh = await trigger(shop, { address }, driver(openOther()));
			await fresh.attend();
			const meanwhile = await fresh.sell();
			expect([await fresh.run(), await fresh.problems(), await fresh.told()]).toEqual([
				[],
				['question'],
				expect.stringContaining('Another n8n has taken'),
			]);
			return { fresh, meanwhile, shop };
		}

		test.each(SHOPS)(
			'of %p waits, and after Hand Over asks about the orders until then',
			async (Kind) => {
				const { fresh, meanwhile, shop } = await imported(Kind);
				await fresh.answer('handOver');
				await fresh.attend();
				shop.skewMs += 2000;
				const later = await fresh.sell();
				const failed = await fresh.query(
					sql`SELECT order_number FROM events WHERE status = 'failed'`,
				);
				expect(numbersIn(await fresh.run())).toEqual([later.id]);
				expect(numbersIn(failed)).toContain(meanwhile.id);
			},
		);

		test('runs them if it is a second job, and is not asked again', async () => {
			const { fresh, meanwhile } = await imported(WooCommerce);
			await fresh.answer('secondJob');
			await fresh.attend();
			expect(numbersIn(await fresh.run())).toContain(meanwhile.id);
			expect(await fresh.problems()).toEqual([]);
		});
	});

	describe('a trigger under another address', () => {
		const at = (address, publicUrl = '') => ({
			said: { home: { address, publicUrl } },
			address: `${address}/webhook/shop`,
			me: address,
		});
		const [OLD, NEW] = ['http://127.0.0.1:1/old', 'http://127.0.0.1:1/new'];

		test('leaves the shop alone and holds what was open until Hand Over, and loses no order', async () => {
			const shop = await start(WooCommerce);
			const before = await trigger(shop, at(OLD));
			await before.attend();
			const open = await before.sell();
			const [missed] = shop.add(1);

			const moved = await trigger(shop, at(NEW));
			const asked = shop.requests.length;
			await moved.attend();
			const delivered = await moved.sell();
			expect([numbersIn(await moved.run()), await moved.problems(), shop.requests.length]).toEqual([
				[delivered.id],
				['question'],
				asked,
			]);

			expect([await moved.answer('handOver'), await moved.answer('handOver')]).toEqual([
				true,
				false,
			]);
			await (await trigger(shop, at(NEW))).attend();
			expect(numbersIn(await moved.run())).toEqual([open.id, missed.id]);
			expect(shop.hooks).toMatchObject([{ address: `${NEW}/webhook/shop` }]);
		});

		test('asks nothing if Public URL has changed with it, or once it is back', async () => {
			const shop = await start(WooCommerce);
			const problemsAt = async (...place) => await (await trigger(shop, at(...place))).problems();
			expect([
				await problemsAt(OLD),
				await problemsAt(NEW),
				await problemsAt(OLD),
				await problemsAt(NEW, NEW),
			]).toEqual([[], ['question'], [], []]);
		});
	});

	describe('a copy of a connected workflow', () => {
		const COPY = { ref: { ...REF, path: 'copy', workflowId: 'w2' }, address: `${ADDRESS}-copy` };

		async function duplicated(Kind = WooCommerce) {
			const shop = await start(Kind);
			const original = await trigger(shop);
			await original.attend();
			const copy = await trigger(shop, COPY);
			await copy.attend();
			const order = await original.sell();
			await copy.receive(shop.messagesFor(order, 'place')[0]);
			expect([await copy.run(), await copy.problems(), await copy.told()]).toEqual([
				[],
				['question'],
				expect.stringContaining('is connected to the same shop'),
			]);
			expect(numbersIn(await original.run())).toEqual([order.id]);
			return { shop, original, copy, order };
		}

		test('runs the same orders if it is a second job', async () => {
			const { copy, order } = await duplicated();
			await copy.answer('secondJob');
			await copy.attend();
			expect([numbersIn(await copy.run()), await copy.problems()]).toEqual([[order.id], []]);
		});

		test.each(SHOPS)(
			'of %p that replaces the original knows its orders, and the other way round',
			async (Kind) => {
				const { shop, original, copy } = await duplicated(Kind);
				const [between] = shop.add(1);
				await copy.answer('replaces');
				await copy.attend();
				const later = await copy.sell();
				expect(numbersIn(await copy.run()).sort()).toEqual([between.id, later.id]);
				await original.attend();
				expect([await original.run(), await original.problems()]).toEqual([[], []]);

				while (await original.real.upkeep.removeStep(original.id));
				expect(
					await copy.receive(
						shop.messagesFor(shop.orders[0], 'place').at(Kind === WooCommerce ? 1 : 0),
					),
				).not.toEqual(['stored']);
			},
		);

		test('that was published before the upgrade goes on', async () => {
			const shop = await start(WooCommerce);
			const both = [await trigger(shop), await trigger(shop, COPY)];
			for (const one of both) await one.round();
			for (const one of both) await one.attend();
			expect([await both[0].problems(), await both[1].problems()]).toEqual([[], []]);
		});
	});

	describe('a copy of the shop', () => {
		const STAGING = 'https://staging.example/';

		async function withStaging() {
			const shop = await start(WooCommerce);
			const live = await trigger(shop, { wired: [0, 1] });
			const fromStaging = (order, action, more = {}) => {
				const { headers, content } = shop.messagesFor(order, action).at(-1);
				return live.receive({
					headers: { ...headers, 'X-WC-Webhook-Source': STAGING },
					content: { ...content, ...more },
				});
			};
			const known = await live.sell();
			await live.run();
			const [fresh] = shop.add(1);
			await fromStaging(fresh, 'place');
			await fromStaging(known, 'place', { order_key: undefined });
			expect([await live.run(), await live.told()]).toEqual([[], expect.stringContaining(STAGING)]);
			return { shop, live, known, fresh, fromStaging };
		}

		test.each([
			['shopMoved', [1001]],
			['anotherShop', [1001, 1000]],
			['discardShop', []],
		])('waits, and after %s these run: %j', async (answer, expected) => {
			const { shop, live, fromStaging } = await withStaging();
			await live.answer(answer);
			expect([numbersIn(await live.run()), await live.problems()]).toEqual([expected, []]);
			await fromStaging(shop.add(1)[0], 'place');
			expect(await live.run()).toHaveLength(answer === 'discardShop' ? 0 : 1);
		});

		test('changes nothing of the real order meanwhile', async () => {
			const { live, known, fromStaging } = await withStaging();
			await fromStaging(
				{ ...known, status: 'cancelled', changedAt: known.changedAt + 1000 },
				'cancel',
			);
			await live.answer('discardShop');
			const [{ event }] = await live.find({ status: 'done' });
			expect((await live.real.orders.ledger(event)).status).toBe('paid');
		});

		test('that gives a known id to another order has a person asked', async () => {
			const shop = await start(WooCommerce);
			const live = await trigger(shop);
			const order = await live.sell();
			await live.run();
			shop.content = { order_key: 'wc_order_zzzzzzzzzzzzz' };
			await live.receive(shop.messagesFor(order, 'place'));
			await live.round();
			const failed = await live.find({ status: 'failed' });
			expect([await live.run(), failed.map(({ event }) => explain(event))]).toEqual([
				[],
				[expect.stringContaining('under another order key')],
			]);
			await live.repair(failed[0].event.key, 'resume', { stoppedStep: 'repeat' });
			expect(numbersIn(await live.run())).toEqual([order.id]);
		});
	});
}
