// One row for each order, on both databases.
import { range } from '../../harness/wait';
import { callRecord, failed, T0 } from '../support/inbox';

export function listingContract(current) {
	describe('a list of orders', () => {
		const filters = { credentialId: 'c1' };
		const put = (key, id, more) =>
			current().put(key, {
				order: { shop: '', ids: [`id ${id}`] },
				orderNumber: `B-${id}`,
				...more,
			});

		test('has each once, however its events are spread over pages', async () => {
			const { real } = current();
			for (const round of range(3))
				for (const id of range(60)) await put(`${id}.${round}`, id, { hasOutput: id % 2 === 0 });
			const [paged, all] = [[], []];
			for (let from, page; !page || from; from = page.next) {
				page = await real.books.searchOrders(filters, { limit: 7, forMs: Infinity, from });
				paged.push(...page.found.map(({ order }) => order.number));
			}
			for await (const orders of real.queries.allOrders(filters))
				all.push(...orders.map(({ number }) => number));
			const each = range(60).map((id) => `B-${id}`);
			expect([paged.sort(), all.sort()]).toEqual([each.sort(), each]);
		});

		test("has the ERP's ids by step, and finds an order by one, also after Mark Done and Erase", async () => {
			const inbox = current();
			await put('first', 1);
			await put('again', 1);
			const calls = ['7', '8'].map((erpId, position) =>
				callRecord({ state: 'accepted', position, erpId, stepName: `Step ${position}` }),
			);
			await inbox.end((await inbox.take())[0], failed('422'), T0, { journal: { calls } });
			for (const operation of ['markDone', 'erase']) await inbox.repair('first', operation);
			const bounds = { limit: 5, forMs: Infinity };
			const { found } = await inbox.real.books.searchOrders({ ...filters, erpId: '8' }, bounds);
			expect(found.map(({ order }) => order)).toMatchObject([
				{
					lead: { key: 'first' },
					events: [{ key: 'first' }, { key: 'again' }],
					erpIds: [
						{ stepName: 'Step 0', ids: ['7'] },
						{ stepName: 'Step 1', ids: ['8'] },
					],
				},
			]);

			await put('other', 2);
			const holder = async (key, step) =>
				await inbox.real.books.otherHolderOf((await inbox.get(key)).event, step, '7');
			expect([
				await holder('other', 'Step 0'),
				await holder('other', 'Step 1'),
				await holder('again', 'Step 0'),
			]).toEqual([{ orderNumber: 'B-1' }, undefined, undefined]);
		});
	});
}
