import { inParallel, range } from '../../harness/wait';
import { DAY_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { GRACE_MS, LEASE_MS } from '../../nodes/ShopWebhook/inbox/queue/leases';
import { sortable } from '../../nodes/ShopWebhook/intake/orderFields';
import { attemptsContract } from './attemptsContract';
import { openingContract } from './openingContract';
import { ordersContract } from './ordersContract';
import { BUSY, driver, keys, NO_ANSWER, REF, settings, T0 } from './inbox';

const HOLD = { forMs: 60_000 };
const LINE = 'order.line_item.created';
const UNREADABLE = {
	key: 'k',
	name: '',
	receivedAt: T0,
	verdict: 'unreadable',
	status: 400,
	durationMs: 1,
};

/** What both databases must do alike. */
export function inboxContract(open) {
	let inbox;
	beforeEach(async () => {
		inbox = driver(await open());
		await inbox.bind();
	});

	afterEach(() => inbox.expectTalliesRight());

	attemptsContract(() => inbox);
	ordersContract(() => inbox);
	openingContract(() => inbox);

	describe('duplicates', () => {
		test('of 20 deliveries at once, one is stored', async () => {
			const verdicts = await Promise.all(
				range(20).map((n) => inbox.put('k', { fingerprint: `f${n % 3}` })),
			);
			expect(verdicts.filter((verdict) => verdict === 'stored')).toHaveLength(1);
			expect(verdicts.filter((verdict) => verdict === 'duplicate')).toHaveLength(19);
		});

		test('the first key is still known after more than 10,000 others', async () => {
			const verdicts = await inParallel(range(10_050), 50, (n) => inbox.put(`k${n}`));
			expect(new Set(verdicts)).toEqual(new Set(['stored']));
			expect(await inbox.put('k0')).toBe('duplicate');
		});

		test('a captured request under other keys at once is stored once, and uses up no key', async () => {
			const verdicts = await Promise.all(
				range(8).map((n) => inbox.put(`k${n}`, { fingerprint: 'f' })),
			);
			expect(verdicts.filter((verdict) => verdict === 'stored')).toHaveLength(1);
			expect(await inbox.put(`k${verdicts.indexOf('replayed')}`, { fingerprint: 'fresh' })).toBe(
				'stored',
			);
		});

		test('a captured retry, or a captured request that got 429, cannot come back either', async () => {
			await inbox.put('a', { fingerprint: 'first' });
			await inbox.put('a', { fingerprint: 'retry' });
			expect(await inbox.put('b', { fingerprint: 'full' }, REF, 1)).toBe('overloaded');
			expect(await inbox.put('x', { fingerprint: 'retry' })).toBe('replayed');
			expect(await inbox.put('y', { fingerprint: 'full' })).toBe('replayed');
		});

		test("an object's earlier state is new once another came between, also if it is sent twice at once", async () => {
			const put = (state, id = 'mug', topic = 'updated') =>
				inbox.put(`${id} ${topic} ${state}`, { subject: { id, state, recurs: true } });
			const stored = [];
			for (const state of ['5', '5', '4', '5', '4', '4']) {
				const verdicts = await Promise.all([put(state), put(state)]);
				stored.push(verdicts.filter((verdict) => verdict === 'stored').length);
			}
			expect(stored).toEqual([1, 0, 1, 1, 1, 0]);
			// Neither another object nor the same state under another topic comes between.
			await put('9', 'cup');
			await put('4', 'mug', 'restored');
			expect(await put('4')).toBe('duplicate');
			expect(await inbox.take()).toHaveLength(2);
		});

		test('a key of 0.1.0 is still known, until another state of its object has come', async () => {
			const subject = (state) => ({ subject: { id: 'mug', state, recurs: true } });
			await inbox.put('five');
			expect([
				await inbox.put('five', subject('5')),
				await inbox.put('four', subject('4')),
				await inbox.put('five', subject('5')),
			]).toEqual(['duplicate', 'stored', 'stored']);
		});

		test('endless duplicates do not grow the inbox without bound', async () => {
			for (let n = 0; n < 130; n++) await inbox.put('k');
			expect(await inbox.count(sql`deliveries`)).toBe(100);
		});

		test('a full endpoint refuses new events only, and takes them again once there is room', async () => {
			const put = (key, more = {}) => inbox.put(key, more, REF, 2);
			expect([await put('a'), await put('b'), await put('c')]).toEqual([
				'stored',
				'stored',
				'overloaded',
			]);
			expect([await put('a'), await put('u', { hasOutput: false })]).toEqual([
				'duplicate',
				'ignored',
			]);
			await inbox.end((await inbox.take())[0]);
			expect(await put('c')).toBe('stored');
		});
	});

	test('at the limit, a burst of deliveries does not count the backlog each time', async () => {
		// Alone, so that the first count is exact.
		await inbox.put('first');
		await inParallel(range(1999), 50, (n) => inbox.put(`k${n}`));
		let counts = 0;
		const transaction = inbox.db.transaction.bind(inbox.db);
		jest.spyOn(inbox.db, 'transaction').mockImplementation((work) =>
			transaction((tx) =>
				work({
					...tx,
					query: (statement) => (
						(counts += Number(statement.strings[0].includes('count('))),
						tx.query(statement)
					),
				}),
			),
		);
		const clock = jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
		const verdicts = await inParallel(range(50), 1, (n) => inbox.put(`over${n}`, {}, REF, 2000));
		clock.mockRestore();
		expect([new Set(verdicts), counts]).toEqual([new Set(['overloaded']), 1]);
	});

	test("a sender's text comes back as it went in", async () => {
		const long = range(3000)
			.map((n) => n.toString(36))
			.join('');
		const texts = [
			"'; DROP TABLE events; --",
			'a\0b',
			'a\0c',
			'\ud800',
			'\ud801',
			'a\\u0000b',
			'$1 ?1 "',
			long,
		];
		for (const text of texts) {
			const body = Buffer.from(JSON.stringify({ text }));
			expect(await inbox.put(text, { name: text, orderValue: text, body })).toBe('stored');
			const [story, ...others] = await inbox.find({ orderValue: text, idempotencyKey: text });
			expect(others).toEqual([]);
			expect(story.event).toMatchObject({ key: text, name: text.slice(0, 255) });
			expect(body.equals(story.body)).toBe(true);
		}
	});

	test('a transaction that throws leaves nothing, and does not harm its neighbours', async () => {
		const broken = inbox.db.transaction(async (t) => {
			await t.query(sql`DELETE FROM shop_endpoints`);
			await t.query(sql`SELECT nonsense`);
		});
		const [stored] = await Promise.all([inbox.put('k'), expect(broken).rejects.toThrow()]);
		expect([stored, await inbox.count(sql`shop_endpoints`)]).toEqual(['stored', 1]);
	});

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
			expect(await inbox.real.ownedEndpoints(production)).toMatchObject([
				{ path: 'shop', paused: 0 },
			]);
			expect(await inbox.take()).toEqual([]);

			await inbox.real.handOver(endpoint.id, 'b');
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
			while (await inbox.real.removeStep(lease.endpointId));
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
			expect((await inbox.real.lease(endpoint.id, { now: T0, room: () => 9 })).offers).toEqual([]);
			await inbox.end(a);
			expect(keys(await inbox.take())).toEqual(['b', 'c']);
		});

		test('one question tells which triggers have work, and names no idle or paused one', async () => {
			const wanted = async (now = T0) =>
				[...(await inbox.real.urgentChores(now)), ...(await inbox.real.otherChores(now))].map(
					({ workflowId, chore }) => `${workflowId} ${chore}`,
				);
			const paused = { ...REF, path: 'two', workflowId: 'w2' };
			const { endpoint } = await inbox.bind(paused, { paused: true });
			await inbox.put('k', {}, paused);
			expect(await wanted()).toEqual([]);
			await inbox.put('k');
			expect(await wanted()).toEqual(['w1 dispatch']);
			await inbox.end((await inbox.take())[0], BUSY);
			expect([await wanted(), await wanted(T0 + 9000)]).toEqual([[], ['w1 dispatch']]);
			await inbox.end((await inbox.take(T0 + 9000))[0], NO_ANSWER);
			await inbox.real.askForSeal(endpoint.id, T0);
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
			await inbox.real.renewLease(lease, T0);
			expect([await statusAt(T0 + LEASE_MS), await statusAt(T0 + LEASE_MS + GRACE_MS)]).toEqual([
				'running',
				'pending',
			]);
			expect(await inbox.real.renewLease(lease, T0)).toBe(false);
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

	test('retention drops bodies after 45 days and keys after 90, but nothing pending or failed', async () => {
		await inbox.put('done');
		await inbox.put('failed');
		await inbox.put('ignored', { hasOutput: false, fingerprint: 'f' });
		const [done, failed] = await inbox.take();
		await inbox.end(done);
		await inbox.end(failed, NO_ANSWER);
		await inbox.put('pending');
		const after = async (days) => {
			while (await inbox.real.pruneStep(done.endpointId, settings, T0 + days * DAY_MS));
			return (await inbox.find()).map(({ event, body }) => `${event.key}${body ? '+' : ''}`).sort();
		};
		expect(await after(44)).toEqual(['done+', 'failed+', 'ignored+', 'pending+']);
		expect(await after(46)).toEqual(['done', 'failed+', 'ignored', 'pending+']);
		expect(await inbox.put('done')).toBe('duplicate');
		expect(await inbox.repair('done', 'replay', { allowRepeat: true })).toMatch('no body');
		expect(await after(91)).toEqual(['failed+', 'pending+']);
		expect([await inbox.count(sql`deliveries`), await inbox.count(sql`fingerprints`)]).toEqual([
			0, 0,
		]);
	});

	describe('lookups', () => {
		test('text is found however the sender escaped it, and in any case', async () => {
			await inbox.put('php', {
				body: Buffer.from('{"n":"M\\u00fcller \\ud83d\\ude00","u":"a\\/b"}'),
			});
			await inbox.put('plain', { body: Buffer.from('{"n":"Müller 😀","u":"a/b"}') });
			await inbox.put('other');
			for (const text of ['MÜLLER 😀', 'a/b'])
				expect(keys(await inbox.find({ text }))).toEqual(['plain', 'php']);
			expect(await inbox.find({ text: '%' })).toEqual([]);
		});

		test.each([
			[
				'4711',
				[4711, '4711', '#4711', 'Order 4711, urgent'],
				[47115, 14711, '4711.50', 'A4711', { 4711: 1 }],
			],
			['#4712', [4712, '#4712'], ['#47120']],
			[
				'ann@example.com',
				['Ann@Example.com', 'Ann <ann@example.com>.'],
				['joann@example.com', 'jo.ann@example.com', 'ann@example.com.au'],
			],
			['ann@', ['ann@example.com'], ['joann@example.com']],
			['müller (b)', ['Ann Müller (B)'], ['Obermüller (b)']],
		])('the value %s matches as a whole', async (value, matches, others) => {
			for (const [n, v] of [...matches, ...others].entries())
				await inbox.put(`k${n}`, { body: Buffer.from(JSON.stringify({ list: [v] })) });
			expect((await inbox.find({ value })).reverse().map(({ places }) => places)).toEqual(
				matches.map((v) => [{ path: 'list[0]', value: String(v) }]),
			);
		});

		test('a search that runs out of time says how far it got, and goes on from there', async () => {
			await Promise.all(
				range(3).map((lane) =>
					inParallel(range(1500), 1, (n) =>
						inbox.put(`k${lane}-${n}`, { name: `e${n}`, hasOutput: n % 2 === 0 }),
					),
				),
			);
			for (const [name, status] of [['e0'], ['e1', 'ignored'], ['e1498', 'pending']]) {
				const found = [];
				let [from, pages] = [undefined, 0];
				do {
					const page = await inbox.real.searchEvents(
						{ credentialId: 'c1', name, status },
						{ limit: 2, forMs: 0, from },
					);
					found.push(...keys(page.hits));
					[from, pages] = [page.next, pages + 1];
				} while (from);
				expect([found.sort(), pages > 1]).toEqual([
					range(3).map((lane) => `k${lane}-${name.slice(1)}`),
					true,
				]);
			}
		});

		test.each([{}, { reference: '4711' }, { value: 'ann' }])(
			'an event that fails at any moment of a search is found, and comes first: %j',
			async (filter) => {
				for (const moment of range(9)) {
					const more = { name: `e${moment}`, orderValue: '4711', body: Buffer.from('["ann"]') };
					await inbox.put(`done${moment}`, more);
					await inbox.end((await inbox.take())[0]);
					await inbox.put(`fails${moment}`, more);
					const [lease] = await inbox.take();
					let [asked, failing] = [0, undefined];
					const transaction = async (work, options) => {
						if (asked++ === moment) await (failing = inbox.end(lease, NO_ANSWER));
						return inbox.db.transaction(work, options);
					};
					const { hits } = await driver({ transaction }).real.searchEvents(
						{ credentialId: 'c1', name: more.name, ...filter },
						{ limit: 50, forMs: Infinity },
					);
					expect(keys(hits)).toEqual([`fails${moment}`, `done${moment}`]);
					await (failing ?? inbox.end(lease));
					await inbox.repair(`fails${moment}`, 'markDone');
				}
			},
		);

		test('an order that fills several pages has its failed event on the first', async () => {
			await inbox.put('failed', { orderNumber: '4711' });
			await inbox.end((await inbox.take())[0], NO_ANSWER);
			for (const n of range(4)) await inbox.put(`k${n}`, { orderNumber: '4711', hasOutput: n < 2 });
			const pages = [];
			let from;
			do {
				const page = await inbox.real.searchEvents(
					{ credentialId: 'c1', reference: '4711' },
					{ limit: 2, forMs: Infinity, from },
				);
				pages.push(keys(page.hits));
				from = page.next;
			} while (from);
			expect(pages).toEqual([['failed', 'k1'], ['k0', 'k3'], ['k2']]);
			const { event } = await inbox.get('k3');
			expect(keys(await inbox.real.group(event, 4))).toEqual(['failed', 'k1', 'k0', 'k3']);
		});

		test('filters and limits hold across slices, newest first', async () => {
			await inParallel(range(2500), 1, (n) =>
				inbox.put(`k${n}`, { receivedAt: T0 + n, name: `e${n % 1000}` }),
			);
			expect(keys(await inbox.find({ name: 'e499' }))).toEqual(['k2499', 'k1499', 'k499']);
			expect(keys(await inbox.find({ name: 'e498' }))).toEqual(['k2498', 'k1498', 'k498']);
			expect(keys(await inbox.find({ receivedAfter: T0 + 7, receivedBefore: T0 + 9 }))).toEqual([
				'k8',
				'k7',
			]);
			expect(keys(await inbox.find({ endpoint: 'shop' }, 2))).toEqual(['k2499', 'k2498']);
			expect(await inbox.real.findDeliveries({ credentialId: 'c1' }, Infinity)).toHaveLength(2500);
		});

		test('a body that could not be read is found in whichever encoding', async () => {
			const bodies = {
				latin: Buffer.from('{"n":"Müller@x"}', 'latin1'),
				wide: Buffer.from('{"n":"Müller@x"}', 'utf16le'),
				cut: Buffer.from('{"n":"M\\u00fcller@x'),
				form: Buffer.from('n=M%C3%BCller%40x'),
				other: Buffer.from('{"n":'),
			};
			for (const [key, body] of Object.entries(bodies))
				await inbox.real.keepUnreadable(REF, { ...UNREADABLE, key }, body);
			const found = await inbox.real.findDeliveries({ credentialId: 'c1', text: 'müller@x' }, 9);
			expect(keys(found)).toEqual(['form', 'cut', 'wide', 'latin']);
			const whole = (value) => inbox.real.findDeliveries({ credentialId: 'c1', value }, 9);
			expect([await whole('müller@x'), await whole('ller@x')]).toEqual([found, []]);
		});

		test('another credential sees nothing', async () => {
			await inbox.put('k');
			const stranger = { idempotencyKey: 'k', credentialId: 'c2' };
			const { real } = inbox;
			const found = [
				real.findEvents(stranger, 9),
				real.findDeliveries(stranger, 9),
				real.findEventsByKey(stranger),
				real.endpointsOf('c2'),
			];
			expect(await Promise.all(found)).toEqual([[], [], [], []]);
		});
	});

	describe('repairs', () => {
		test('a replay refuses a running event, and one in doubt without the switch', async () => {
			await inbox.put('k');
			const [lease] = await inbox.take();
			expect(await inbox.repair('k', 'replay', { allowRepeat: true })).toMatch('is running');
			await inbox.end(lease, NO_ANSWER);
			expect(await inbox.repair('k', 'replay')).toMatch('partly done');
			await inbox.repair('k', 'replay', { allowRepeat: true });
			expect((await inbox.claim((await inbox.take())[0])).event).toMatchObject({
				attempt: 2,
				tries: 1,
				replays: 1,
			});
		});

		test('a replay makes an untouched pending event due now, and refuses one that has no output', async () => {
			await inbox.put('k');
			await inbox.end((await inbox.take())[0], BUSY);
			expect(await inbox.take()).toEqual([]);
			await inbox.repair('k', 'replay');
			expect(keys(await inbox.take())).toEqual(['k']);
			await inbox.put('u', { name: 'unknown', hasOutput: false });
			expect(await inbox.repair('u', 'replay')).toMatch('no output');
		});

		test('an event whose execution died can be repaired though no dispatcher has noticed', async () => {
			await inbox.put('k');
			await inbox.claim((await inbox.take())[0]);
			expect(await inbox.repair('k', 'markDone', {}, T0 + LEASE_MS)).toMatch('is running');
			expect(await inbox.repair('k', 'markDone', {}, T0 + 60_000)).toBe('markDone');
		});

		test('an erasure leaves the text in no row, and keeps the key', async () => {
			const body = Buffer.from('{"name":"Müller"}');
			await inbox.put('k', { body, orderValue: 'Müller' });
			const [lease] = await inbox.take();
			await inbox.claim(lease);
			const steps = [{ position: 0, place: 'map#0', output: '"Müller"' }];
			await inbox.start(lease, { journal: { steps } });
			await inbox.end(lease, NO_ANSWER);
			await inbox.repair('k', 'resume', { stoppedStep: 'repeat' });
			const keep = () => inbox.real.keepUnreadable(REF, UNREADABLE, body);
			expect([await keep(), await keep()]).toEqual([true, false]);

			await inbox.repair('k', 'erase');
			await inbox.real.eraseUnreadable({ credentialId: 'c1', idempotencyKey: 'k' });
			expect(await inbox.real.executionsOf(lease.id)).toEqual([
				{ workflowId: 'w1', executionId: '1' },
			]);
			expect([await inbox.count(sql`steps`), await inbox.count(sql`calls`)]).toEqual([0, 0]);
			for (const table of [
				sql`events`,
				sql`bodies`,
				sql`attempts`,
				sql`deliveries`,
				sql`outages`,
				sql`warnings`,
			]) {
				const rows = await inbox.query(sql`SELECT * FROM ${table}`);
				expect(JSON.stringify(rows)).not.toContain('Müller');
				expect(rows.filter((row) => row.body)).toEqual([]);
			}
			expect(await inbox.put('k', { body })).toBe('duplicate');
		});

		test("an erased event is still found by its order's number, but not by a name or an address", async () => {
			const values = ['#4711', 'Smith', 'ann1@example.com'];
			for (const orderValue of values) {
				await inbox.put(orderValue, { orderValue });
				await inbox.repair(orderValue, 'erase');
			}
			expect(
				keys((await Promise.all(values.map((orderValue) => inbox.find({ orderValue })))).flat()),
			).toEqual(['#4711']);
		});

		test('an erased pending event never runs, and does not block its order', async () => {
			await inbox.put('a', { orderValue: '1' });
			await inbox.put('b', { orderValue: '1' });
			await inbox.end((await inbox.take())[0], BUSY);
			expect(await inbox.take()).toEqual([]);
			await inbox.repair('a', 'erase');
			expect(keys(await inbox.take(T0 + 10_000))).toEqual(['b']);
		});
	});

	test('only the newest 1,000 refusals are kept, and an accepted delivery ends their row', async () => {
		const refusal = {
			key: 'x',
			name: '',
			receivedAt: T0,
			verdict: 'signatureWrong',
			status: 401,
			durationMs: 1,
		};
		await inbox.put('genuine');
		await inbox.real.recordRefusals(
			REF,
			{
				records: Array(1010).fill(refusal),
				totals: new Map([['signatureWrong', 1010]]),
				inRow: () => 1010,
				warn: () => undefined,
			},
			T0,
		);
		expect([
			(await inbox.statistics()).endpoint.refusalsInRow,
			await inbox.count(sql`deliveries`),
		]).toEqual([1010, 1001]);
		await inbox.put('genuine', { usedPreviousSecret: true });
		const { endpoint } = await inbox.statistics();
		expect(endpoint).toMatchObject({ refusalsInRow: 0, previousSecretAt: T0 });
	});

	test('an announcement comes again until it is confirmed, and a warning keeps quiet for its time', async () => {
		await inbox.put('k');
		const [lease] = await inbox.take();
		await inbox.end(lease, NO_ANSWER);
		const raise = (now) =>
			inbox.real.raiseWarning(lease.endpointId, { kind: 'w', message: 'm', quietMs: DAY_MS }, now);
		const due = async (now, confirm = true) => {
			const taken = await inbox.real.takeAnnouncements(lease.endpointId, now);
			if (confirm) await inbox.real.confirmAnnouncements(taken);
			return [taken.events.length, taken.warnings.length];
		};
		await raise(T0);
		expect(await due(T0, false)).toEqual([1, 1]);
		expect(await due(T0 + 1000)).toEqual([0, 0]);
		expect(await due(T0 + 60_000)).toEqual([1, 1]);
		await raise(T0 + DAY_MS - 1);
		expect(await due(T0 + DAY_MS)).toEqual([0, 0]);
		await raise(T0 + DAY_MS);
		expect(await due(T0 + DAY_MS)).toEqual([0, 1]);
	});
}
