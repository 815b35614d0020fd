// What both databases must do with orders' numbers, corrections, look-ups and dashboards.
import { repairEvent } from '../../nodes/ShopWebhook/worker/repair';
import { callRecord, failed, SUCCEEDED, T0 } from '../support/inbox';

export function ordersContract(current) {
	const bodyOf = (number, email = 'ann@example.com') =>
		JSON.stringify({ order: { number, email } });

	/** Stores an order, and runs it to this end. */
	async function run(number, outcome, state) {
		const inbox = current();
		await inbox.put(number, { body: Buffer.from(bodyOf(number)), orderNumber: number });
		const [lease] = await inbox.take();
		await inbox.end(lease, outcome, T0, { journal: { calls: [callRecord({ state })] } });
		return (await inbox.get(number)).event;
	}

	describe('an order', () => {
		test('is found by its number as people say it, with its other events', async () => {
			const inbox = current();
			const done = await run('B-01009', SUCCEEDED, 'accepted');
			const stuck = await run('B-21009', failed('422'), 'refused');
			await inbox.put('line', { orderNumber: 'B-01009' });
			const keys = async (filters) => {
				const found = [];
				for await (const rows of inbox.real.queries.allOrders({ credentialId: 'c1', ...filters }))
					found.push(...rows.map(({ number, events }) => [number, events.length]));
				return found;
			};
			expect(await keys({ reference: '1009' })).toEqual([['B-01009', 2]]);
			expect(await keys({ status: 'underWay' })).toEqual([['B-01009', 2]]);
			expect(await inbox.real.health.countStuck(done.endpointId)).toBe(1);
			expect(await inbox.real.journal.callsOfOthers(stuck, 'erp', 5)).toMatchObject([
				{ state: 'accepted' },
			]);

			const naming = { sender: 'shop', numberFields: ['order.email'], oncePerOrder: [] };
			while (await inbox.real.upkeep.learnStep(done.endpointId, naming, T0));
			expect((await inbox.get('B-01009')).event.orderNumber).toBeNull();
		});

		test('keeps what was signed beside its corrections, until it is erased', async () => {
			const inbox = current();
			const { id } = await run('B-1', failed('422'), 'refused');
			for (const email of ['anne@example.com', 'anna@example.com']) {
				const wish = {
					operation: 'resume',
					stoppedStep: 'ifSafe',
					output: '',
					body: bodyOf('B-2', email),
				};
				await repairEvent(inbox.real, id, wish, { by: 'office' });
			}
			const [story] = await inbox.find({ value: 'ann@example.com' });
			expect([story.original, story.body].map((raw) => Buffer.from(raw).toString())).toEqual([
				bodyOf('B-1'),
				bodyOf('B-2', 'anna@example.com'),
			]);
			expect([story.event.orderNumber, story.repairs[1].detail]).toEqual([
				'B-2',
				expect.stringContaining('anna@'),
			]);

			await inbox.repair('B-1', 'erase');
			const erased = await inbox.get('B-1');
			expect([erased.original, ...erased.repairs.map(({ detail }) => detail)]).toEqual([
				undefined,
				null,
				null,
				null,
			]);
		});
	});

	test('one of many executions gets to try a look-up, and again after an edit', async () => {
		const { real } = current();
		const { endpointId } = await run('B-1', SUCCEEDED, 'accepted');
		for (const version of ['1', '2']) {
			const claim = () => real.journal.claimVerification(endpointId, 'find', { version, at: T0 });
			expect((await Promise.all([claim(), claim(), claim()])).filter(Boolean)).toHaveLength(1);
		}
	});

	test("a copy of n8n does not take over the links to the original's dashboard", async () => {
		const { real } = current();
		const row = (owner) => ({
			credentialId: 'c1',
			workflowId: 'w',
			nodeId: 'n',
			owner,
			url: `http://${owner}/`,
		});
		for (const owner of ['live', 'copy', 'live']) await real.endpoints.noteDashboard(row(owner));
		await real.endpoints.forgetDashboard(row('copy'));
		expect([
			await real.endpoints.dashboardUrl('c1', 'live'),
			await real.endpoints.dashboardUrl('c1', 'copy'),
		]).toEqual(['http://live/', undefined]);
	});
}
