// Comparing the ERP's sales with a ledger that a connected shop has filled, on both databases.
import { WooCommerce } from '../../harness/shops';
import { range } from '../../harness/wait';
import { DAY_MS, HOUR_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { compare } from '../../nodes/ShopWebhook/worker/comparison';
import { connectedTo, standIns } from '../support/connection';
import { BUSY, failed, NO_ANSWER, SUCCEEDED } from '../support/inbox';

export function comparingContract(current) {
	describe('a comparison with the ERP', () => {
		const start = standIns();
		let shop, inbox, began;
		beforeEach(async () => {
			shop = await start(WooCommerce);
			inbox = await connectedTo(current(), shop);
			await inbox.round();
			began = (await endpoint()).trackedSince - ((await endpoint()).trackedSince % 1000);
		});

		const endpoint = async () => ({
			...(await inbox.real.endpoints.endpoint(inbox.id)),
			sender: 'woocommerce',
		});
		/** Places orders 1000, 1001 and so on, each of 25.00, and runs each to its end. */
		async function place(...endings) {
			const orders = shop.add(endings.length);
			await inbox.round();
			for (const lease of await inbox.take(Date.now() + HOUR_MS)) {
				const { orderNumber } = (await inbox.get(lease.key)).event;
				await inbox.end(lease, endings[orderNumber - orders[0].id], Date.now());
			}
			return orders;
		}
		const book = (count) => place(...range(count).map(() => SUCCEEDED));
		async function change(order, status) {
			Object.assign(order, { status, changedAt: order.changedAt + 1000 });
			expect((await inbox.ask({ catchUpFrom: began })).trouble).toBeUndefined();
		}
		const sale = (number, total = 25, isCancelled = false) => ({
			item: 0,
			number: String(number),
			total,
			isCancelled,
		});
		async function run(sales, more = {}) {
			const asked = { since: began, until: Date.now() + 1, readAt: Date.now() + 1 };
			return await compare(inbox.real, await endpoint(), {
				...asked,
				sales,
				tolerance: 0.02,
				...more,
			});
		}
		const found = async (...given) =>
			(await run(...given)).differences.map(({ kind, number }) => `${kind} ${number}`);

		test('finds each kind of difference, with the values of both sides', async () => {
			const orders = await book(7);
			await change(orders[3], 'cancelled');
			await change(orders[5], 'cancelled');
			const { differences, summary } = await run([
				...[sale(1001), sale(1001), sale(1002, 29.75), sale(1003), sale(1004, 25, true)],
				...[sale(1005, 25, true), sale(1006, 25, true), sale(1006), sale(77), sale(78, 5, true)],
			]);
			expect(differences).toMatchObject([
				{ kind: 'missing', number: '1000', sales: [] },
				{ kind: 'twice', number: '1001', sales: [{}, {}] },
				{ kind: 'total', shop: { total: 25, currency: 'EUR' }, sales: [{ total: 29.75 }] },
				{ kind: 'cancelledInShop', number: '1003', shop: { status: 'cancelled' } },
				{ kind: 'cancelledInErp', number: '1004', shop: { status: 'paid' } },
				{ kind: 'unknown', number: '77' },
			]);
			expect(summary).toMatchObject({ orders: 7, sales: 10, byKind: { missing: 1, unknown: 1 } });
		});

		test('finds none in clean books, whatever sign, spaces and rounding they have', async () => {
			await book(3);
			expect(await found([sale('#1000', 25.02), sale('# 10 01', 24.98), sale(1002)])).toEqual([]);
			expect([await inbox.told(), await inbox.problems()]).toEqual([
				expect.not.stringMatching('comparison'),
				[],
			]);
			expect(await found([sale('10-00'), sale(1001, 25.03), sale(1002)])).toEqual([
				'missing 1000',
				'total 1001',
				'unknown 10-00',
			]);
		});

		test('takes a refund as a credit note, a smaller sale or a cancelled one', async () => {
			const orders = await book(2);
			shop.content = { refunds: [{ id: 1, total: '-10.00' }] };
			await change(orders[0], 'processing');
			for (const total of [25, 15])
				expect(await found([sale(1000, total), sale(1001)])).toEqual([]);
			expect(await found([sale(1000, 25, true), sale(1001)])).toEqual(['cancelledInErp 1000']);
			shop.content = { refunds: [{ id: 2, total: '-25.00' }] };
			await change(orders[0], 'refunded');
			expect(await found([sale(1000, 25, true), sale(1001)])).toEqual([]);
		});

		test('leaves out what is under way or was booked after the ERP was read, but not what needs a person', async () => {
			const readAt = Date.now();
			await place(SUCCEEDED, BUSY, failed('422'), NO_ANSWER);
			expect(await found([])).toEqual(['missing 1000', 'missing 1002', 'missing 1003']);
			expect((await run([], { readAt })).summary).toMatchObject({ underWay: 2, differences: 2 });
		});

		test('announces a difference once, and is a problem until a person has seen to it', async () => {
			await book(2);
			const { summary } = await run([sale(1001), sale('Ann Müller')]);
			const told = await inbox.told();
			expect(told).toMatch(
				'2 new differences. Order 1000 is not in the ERP. The ERP has a sale, but',
			);
			expect(told + JSON.stringify(await inbox.real.books.listed(inbox.id))).not.toMatch('Müller');
			expect(await inbox.problems()).toEqual(['differences']);
			await inbox.real.books.acknowledge(inbox.id, summary.comparedAt);
			await run([sale(1001)]);
			expect([await inbox.told(), await inbox.problems()]).toEqual(['', []]);
			await run([sale(1001, 1)]);
			expect([await inbox.told(), await inbox.problems()]).toEqual([
				expect.stringMatching(/1 new difference. Order 1001 .* 25.00 in the shop, and 1.00 in the/),
				['differences'],
			]);
		});

		test('reaches back beyond the bodies, and says so if the ledger does not', async () => {
			await book(2);
			const retention = { keepBodiesDays: 7, keepKeysDays: 30 };
			while (await inbox.real.upkeep.pruneStep(inbox.id, retention, Date.now() + 60 * DAY_MS));
			expect([await inbox.count(sql`bodies`), await inbox.count(sql`events`)]).toEqual([0, 0]);
			expect(await found([sale(1000, 26)])).toEqual(['missing 1001', 'total 1000']);
			expect((await run([])).summary.knownSince).toBeUndefined();
			expect((await run([], { since: began - DAY_MS })).summary.knownSince).toBe(began);
			expect(await run([], { since: began - DAY_MS, until: began })).toBeUndefined();
			// Their orders are known, and only not of this period.
			const later = { since: began + DAY_MS, until: began + 2 * DAY_MS };
			expect(await found([sale(1000, 1)], later)).toEqual([]);
		});

		test("first fetches what was missed and what is in the shop's bin, but no order from before the connection", async () => {
			const [trashed] = await book(1);
			shop.add(1, { createdAt: shop.now() - HOUR_MS, changedAt: shop.now() });
			shop.add(1);
			Object.assign(trashed, { status: 'trash', changedAt: trashed.changedAt + 1000 });
			shop.intercept = ({ query }) =>
				query.get('status') === 'trash'
					? { headers: { 'X-WP-Total': 1 }, body: [shop.show(trashed)] }
					: undefined;
			await inbox.ask({ catchUpFrom: began - DAY_MS });
			expect(await inbox.numbers()).toEqual([1002]);
			expect(await found([sale(1000), sale(1001)], { since: began - DAY_MS })).toEqual([
				'cancelledInShop 1000',
			]);
		});
	});
}
