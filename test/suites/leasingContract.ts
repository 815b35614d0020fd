// Which event runs when, and for which n8n.
import { inParallel, range } from '../../harness/wait';
import { DAY_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { GRACE_MS, LEASE_MS } from '../../nodes/ShopWebhook/inbox/queue/leases';
import { sortable } from '../../nodes/ShopWebhook/intake/orderFields';
import { BUSY, keys, NO_ANSWER, REF, settings, T0 } from '../support/inbox';

const HOLD = { forMs: 60_000 };
const LINE = 'order.line_item.created';

export function leasingContract(current) {
	let inbox;
	beforeEach(() => void (inbox = current()));

	describe('endpoints', () => {
		test.each([
			['a new path', { path: 'new' }],
			['a new credential', { credentialId: 'c2' }],
			["the path's move to a copy", { workflowId: 'w2', nodeId: 'n2' }],
		])('keys and pending events survive %s', async (_name, change) => {
			await inbox.put('k');
			await inbox.bind({ ...REF, ...change });
			expect(await inbox.put('k', {}, { ...REF, ...change })).toBe('duplicate');
			expect(keys(await inbox.take())).toEqual(['k']);
		});

		test('two endpoints share no keys', async () => {
			await inbox.put('k');
			expect(await inbox.put('k', {}, { ...REF, path: 'two', workflowId: 'w2' })).toBe('stored');
			expect((await inbox.find({ endpoint: 'two' })).map(({ event }) => event.path)).toEqual([
				'two',
			]);
		});

		test('another n8n gets neither the endpoint nor, through its own path, a place in it, until it is handed over', async () => {
			const [production, staging] = [
				{ ...REF, owner: 'a' },
				{ ...REF, owner: 'b' },
			];
			const { endpoint } = await inbox.bind(production);
			expect(await inbox.bind(staging, { paused: true })).toMatchObject({ kind: 'foreign' });
			await inbox.put('trial', {}, { ...staging, path: 'staging' });
			expect(await inbox.bind({ ...staging, path: 'staging' })).toMatchObject({
				kind: 'bound',
				twins: [{ path: 'shop' }],
			});
			expect(await inbox.real.endpoints.ownedEndpoints(production)).toMatchObject([
				{ path: 'shop', paused: 0 },
			]);
			expect(await inbox.take()).toEqual([]);

			await inbox.real.endpoints.handOver(endpoint.id, 'b');
			expect([(await inbox.bind(production)).kind, (await inbox.bind(staging)).kind]).toEqual([
				'foreign',
				'bound',
			]);
		});

		test('a removed one leaves no row behind, and the others whole', async () => {
			await inParallel(range(120), 10, (n) => inbox.put(`k${n}`, { fingerprint: `f${n}` }));
			const [lease] = await inbox.take();
			await inbox.end(lease, BUSY);
			await inbox.repair(lease.key, 'markDone');
			await inbox.put('kept', {}, { ...REF, path: 'two', workflowId: 'w2' });
			while (await inbox.real.upkeep.removeStep(lease.endpointId));
			const tables = [
				sql`shop_endpoints`,
				sql`events`,
				sql`bodies`,
				sql`deliveries`,
				sql`attempts`,
				sql`fingerprints`,
				sql`outages`,
				sql`repairs`,
				sql`tallies WHERE endpoint_id = ${lease.endpointId}`,
			];
			expect(await Promise.all(tables.map(inbox.count))).toEqual([1, 1, 1, 1, 0, 0, 0, 0, 0]);
		});
	});

	describe('leases', () => {
		test('go to the oldest first, and never to more than there are slots', async () => {
			for (const n of [3, 1, 4, 2]) await inbox.put(`k${n}`, { receivedAt: T0 + n });
			const taken = await Promise.all(range(4).map(() => inbox.take(T0, { concurrency: 3 })));
			expect(keys(taken.flat())).toEqual(['k1', 'k2', 'k3']);
		});

		test('large events run within one bound for the whole inbox, in turn, and small ones go past', async () => {
			const sized = (megabytes) => ({ body: Buffer.alloc(megabytes * 2 ** 20, ' ') });
			const other = { ...REF, path: 'two', workflowId: 'w2' };
			for (const [key, megabytes] of Object.entries({ a: 9, b: 9, c: 1, small: 0.1 }))
				await inbox.put(key, sized(megabytes));
			await inbox.put('elsewhere', sized(9), other);
			const [a, small] = await inbox.take();
			expect(keys([a, small])).toEqual(['a', 'small']);
			const { endpoint } = await inbox.bind(other);
			expect(
				(await inbox.real.queue.lease(endpoint.id, { now: T0, room: () => 9, settings })).offers,
			).toEqual([]);
			await inbox.end(a);
			expect(keys(await inbox.take())).toEqual(['b', 'c']);
		});

		test('one question tells which triggers have work, and names no idle or paused one', async () => {
			const wanted = async (now = T0) =>
				[
					...(await inbox.real.queue.urgentChores(now)),
					...(await inbox.real.queue.otherChores(now)),
				].map(({ workflowId, chore }) => `${workflowId} ${chore}`);
			const paused = { ...REF, path: 'two', workflowId: 'w2' };
			const { endpoint } = await inbox.bind(paused, { paused: true });
			await inbox.put('k', {}, paused);
			expect(await wanted()).toEqual([]);
			await inbox.put('k');
			expect(await wanted()).toEqual(['w1 dispatch']);
			await inbox.end((await inbox.take())[0], BUSY);
			expect([await wanted(), await wanted(T0 + 9000)]).toEqual([[], ['w1 dispatch']]);
			await inbox.end((await inbox.take(T0 + 9000))[0], NO_ANSWER);
			await inbox.real.receivers.askForSeal(endpoint.id, T0);
			expect(await wanted()).toEqual(['w2 seal', 'w1 attend']);
		});

		test('of the executions that carry one lease, one is admitted', async () => {
			await inbox.put('k');
			const [lease] = await inbox.take();
			const admissions = await Promise.all(range(5).map(() => inbox.claim(lease)));
			expect(admissions.filter(Boolean)).toHaveLength(1);
		});

		test('an execution that was queued for long is still admitted', async () => {
			await inbox.put('k');
			const [lease] = await inbox.take();
			expect(await inbox.take(T0 + 44_000)).toEqual([]);
			expect(await inbox.take(T0 + 45_000)).toMatchObject([{ leaseId: lease.leaseId }]);
			expect(await inbox.claim(lease)).toMatchObject({ event: { attempt: 1 } });
		});

		test('a silent attempt is given up only after a grace, which a sign of life ends, paused or not', async () => {
			await inbox.put('k');
			const [lease] = await inbox.take();
			await inbox.claim(lease);
			await inbox.bind(REF, { paused: true });
			const statusAt = async (now) =>
				(await inbox.take(now)) && (await inbox.get('k')).event.status;
			expect(await statusAt(T0 + DAY_MS)).toBe('running');
			await inbox.real.queue.renewLease(lease, T0);
			expect([await statusAt(T0 + LEASE_MS), await statusAt(T0 + LEASE_MS + GRACE_MS)]).toEqual([
				'running',
				'pending',
			]);
			expect(await inbox.real.queue.renewLease(lease, T0)).toBe(false);
		});

		test('a pause stops new leases and admits no execution that is already queued', async () => {
			await inbox.put('a');
			const [lease] = await inbox.take();
			await inbox.put('b');
			await inbox.bind(REF, { paused: true });
			expect(await inbox.take()).toEqual([]);
			expect(await inbox.claim(lease)).toBeUndefined();
		});
	});

	describe('order', () => {
		test('one value runs one at a time, through a retry, while other values do not wait', async () => {
			for (const key of ['a1', 'a2', 'a3', 'b1']) await inbox.put(key, { orderValue: key[0] });
			const [a1, b1] = await inbox.take();
			expect(keys([a1, b1])).toEqual(['a1', 'b1']);
			await inbox.end(b1);
			await inbox.end(a1, BUSY);
			expect(await inbox.take(T0 + 1000)).toEqual([]);
			for (const key of ['a1', 'a2', 'a3']) {
				const taken = await inbox.take(T0 + 7000);
				expect(keys(taken)).toEqual([key]);
				await inbox.end(taken[0]);
			}
		});

		test('line items are held for their order, drafts are not, and a test order releases nothing', async () => {
			const next = async () => {
				const taken = await inbox.take(T0, { hold: HOLD });
				for (const lease of taken) await inbox.end(lease);
				return keys(taken);
			};
			await inbox.put('line1', { name: LINE, orderValue: '1' });
			await inbox.put('line2', { name: LINE, orderValue: '1' });
			await inbox.put('draft', { name: 'draft_order.created', orderValue: '1' });
			await inbox.put('test', { test: true, orderValue: '1' });
			expect([await next(), await next()]).toEqual([['draft', 'test'], []]);
			await inbox.put('order', { orderValue: '1' });
			expect([await next(), await next(), await next()]).toEqual([['order'], ['line1'], ['line2']]);
		});

		test('an order does not wait behind its line item, whose back-off ends when the order is done', async () => {
			await inbox.put('line', { name: LINE, orderValue: '1' });
			await inbox.end((await inbox.take())[0], BUSY);
			await inbox.put('order', { orderValue: '1', receivedAt: T0 + 1 });
			for (const key of ['order', 'line']) {
				const taken = await inbox.take(T0 + 1);
				expect(keys(taken)).toEqual([key]);
				await inbox.end(taken[0]);
			}
		});

		test.each(['markDone', 'erase'])(
			'a hold does not run out while its order has failed, but ends with %s',
			async (operation) => {
				await inbox.put('order', { orderValue: '1' });
				await inbox.put('line', { name: LINE, orderValue: '1' });
				await inbox.end((await inbox.take(T0, { hold: HOLD }))[0], NO_ANSWER);
				expect(await inbox.take(T0 + DAY_MS, { hold: HOLD })).toEqual([]);
				await inbox.repair('order', operation);
				expect(keys(await inbox.take(T0 + DAY_MS, { hold: HOLD }))).toEqual(['line']);
			},
		);

		test('a held line item runs when its time limit is up', async () => {
			await inbox.put('line', { name: LINE, orderValue: '1' });
			expect(await inbox.take(T0 + 59_999, { hold: HOLD })).toEqual([]);
			expect(keys(await inbox.take(T0 + 60_000, { hold: HOLD }))).toEqual(['line']);
		});

		test('an event older than one that is done is stale', async () => {
			const stale = [];
			for (const version of ['9', '10', '2', '10']) {
				await inbox.put(`k${stale.length}`, { orderValue: '1', sequence: sortable(version) });
				stale.push((await inbox.end((await inbox.take())[0])).stale);
			}
			expect(stale).toEqual([false, false, true, false]);
		});
	});
}
