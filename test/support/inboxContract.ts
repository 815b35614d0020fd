import { erase, markDone, replay } from '../../nodes/ShopWebhook/actions/repair';
import { conclude } from '../../nodes/ShopWebhook/dispatch/conclude';
import { toSettings } from '../../nodes/ShopWebhook/endpoint/settings';
import { admit, settle } from '../../nodes/ShopWebhook/inbox/attempts';
import { carryOverStep } from '../../nodes/ShopWebhook/inbox/carryOver';
import { keepUnreadable, recordRefusals } from '../../nodes/ShopWebhook/inbox/deliveries';
import { bindEndpoint } from '../../nodes/ShopWebhook/inbox/endpoints';
import { lease, LEASE_MS, renewLease } from '../../nodes/ShopWebhook/inbox/leases';
import { findDeliveries, findEvents } from '../../nodes/ShopWebhook/inbox/lookup';
import { pruneStep } from '../../nodes/ShopWebhook/inbox/retention';
import { DAY_MS } from '../../nodes/ShopWebhook/inbox/rows';
import { sql } from '../../nodes/ShopWebhook/inbox/sql';
import { readStatistics } from '../../nodes/ShopWebhook/inbox/statistics';
import { store } from '../../nodes/ShopWebhook/inbox/store';
import {
	confirmAnnouncements,
	raiseWarning,
	takeAnnouncements,
} from '../../nodes/ShopWebhook/inbox/warnings';
import { sortable } from '../../nodes/ShopWebhook/receive/orderFields';
import { arrival, REF, sqliteInboxes, T0 } from './inbox';
import { inParallel, range } from './wait';

const settings = toSettings({}, {});
const HOLD = { event: 'order.line_item.created', until: 'order.created', forMs: 60_000 };
const SUCCEEDED = { kind: 'succeeded' };
const OUTAGE = { kind: 'failed', finished: [], failedStep: 'ERP', error: 'down' };
const PARTLY = { kind: 'failed', finished: ['Charge'], failedStep: 'Mail', error: 'no Müller' };

/** Shorthands for driving one inbox by hand. */
function driver(db) {
	const tx = (work) => db.transaction(work);
	const bind = (ref = REF, more = {}) => {
		const publication = { routing: JSON.stringify(settings), paused: false, problem: null };
		return tx((t) =>
			bindEndpoint(t, ref, { ...publication, boundAt: T0, dispatcherSeenAt: T0, ...more }),
		);
	};
	const put = (key, more = {}, ref = REF, limit = 1e6) => store(db, ref, arrival(key, more), limit);
	const take = async (now = T0, more = {}) => {
		const request = { now, concurrency: 10, maxStarts: Infinity, graceMs: () => 1000, ...more };
		const [{ id }] = await tx((t) => t.query(sql`SELECT id FROM endpoints ORDER BY id`));
		const emitted = [];
		for (let leased; leased?.more !== false; emitted.push(...leased.emit)) {
			leased = await tx((t) => lease(t, id, request));
		}
		return emitted;
	};
	const claim = (ticket, now = T0) =>
		tx((t) =>
			admit(t, { ...ticket, emitId: 'e', executionId: '1', workflowId: 'w1', steps: '' }, now),
		);
	const end = async (ticket, ending = SUCCEEDED, now = T0) => {
		const admission = await claim(ticket, now);
		await tx((t) => settle(t, ticket, (event) => conclude(event, ending, settings, now)));
		return admission;
	};
	const find = (filters = {}, limit = Infinity) =>
		findEvents(db, { credentialId: 'c1', ...filters }, limit);
	const get = async (idempotencyKey) => (await find({ idempotencyKey }))[0];
	const count = async (table) =>
		(await tx((t) => t.query(sql`SELECT count(*) AS n FROM ${table}`)))[0].n;
	return { db, tx, bind, put, take, claim, end, find, get, count };
}

const keys = (events) => events.map((event) => event.key ?? event.event.key);
const target = (idempotencyKey) => ({ credentialId: 'c1', idempotencyKey });

/** What both databases must do alike. */
export function inboxContract(open) {
	const openSqlite = sqliteInboxes();
	let inbox;
	beforeEach(async () => {
		inbox = driver(await open());
		await inbox.bind();
	});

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
		const broken = inbox.tx(async (t) => {
			await t.query(sql`DELETE FROM endpoints`);
			await t.query(sql`SELECT nonsense`);
		});
		const [stored] = await Promise.all([inbox.put('k'), expect(broken).rejects.toThrow()]);
		expect([stored, await inbox.count(sql`endpoints`)]).toEqual(['stored', 1]);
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

		test('two endpoints share no keys, and a key at both must be named with its endpoint', async () => {
			await inbox.put('k');
			expect(await inbox.put('k', {}, { ...REF, path: 'two', workflowId: 'w2' })).toBe('stored');
			expect((await markDone(inbox.db, target('k'), T0)).message).toMatch('several endpoints');
			expect((await markDone(inbox.db, { ...target('k'), endpoint: 'two' }, T0)).ok).toBe(true);
			expect((await inbox.find({ status: 'done' })).map(({ event }) => event.path)).toEqual([
				'two',
			]);
		});
	});

	describe('leases', () => {
		test('go to the oldest first, and never to more than there are slots', async () => {
			for (const n of [3, 1, 4, 2]) await inbox.put(`k${n}`, { receivedAt: T0 + n });
			const taken = await Promise.all(range(4).map(() => inbox.take(T0, { concurrency: 3 })));
			expect(keys(taken.flat())).toEqual(['k1', 'k2', 'k3']);
		});

		test('of the executions that carry one ticket, one is admitted', async () => {
			await inbox.put('k');
			const [ticket] = await inbox.take();
			const kinds = (await Promise.all(range(5).map(() => inbox.claim(ticket)))).map(
				({ kind }) => kind,
			);
			expect(kinds.sort()).toEqual(['admitted', 'outdated', 'outdated', 'outdated', 'outdated']);
		});

		test('an execution that was queued for long is still admitted', async () => {
			await inbox.put('k');
			const [ticket] = await inbox.take();
			expect(await inbox.take(T0 + LEASE_MS)).toEqual([]);
			expect(keys(await inbox.take(T0 + LEASE_MS + 1000))).toEqual(['k']);
			expect(await inbox.claim(ticket)).toMatchObject({ kind: 'admitted', event: { attempt: 1 } });
		});

		test('a silent attempt is given up only after a grace, which a sign of life ends', async () => {
			await inbox.put('k');
			const [ticket] = await inbox.take();
			await inbox.claim(ticket);
			expect(await inbox.take(T0 + DAY_MS)).toEqual([]);
			await inbox.tx((t) => renewLease(t, ticket, T0));
			expect(await inbox.take(T0 + 2 * DAY_MS)).toEqual([]);
			const [again] = await inbox.take(T0 + 3 * DAY_MS);
			expect(await inbox.claim(again)).toMatchObject({ kind: 'abandoned', executionId: '1' });
		});

		test('a pause stops new leases and admits no execution that is already queued', async () => {
			await inbox.put('a');
			const [ticket] = await inbox.take();
			await inbox.put('b');
			await inbox.bind(REF, { paused: true });
			expect(await inbox.take()).toEqual([]);
			expect(await inbox.claim(ticket)).toEqual({ kind: 'outdated' });
		});
	});

	describe('order', () => {
		test('one value runs one at a time, through a retry, while other values do not wait', async () => {
			for (const key of ['a1', 'a2', 'a3', 'b1']) await inbox.put(key, { orderValue: key[0] });
			const [a1, b1] = await inbox.take();
			expect(keys([a1, b1])).toEqual(['a1', 'b1']);
			await inbox.end(b1);
			await inbox.end(a1, OUTAGE);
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
				for (const ticket of taken) await inbox.end(ticket);
				return keys(taken);
			};
			await inbox.put('line1', { name: HOLD.event, orderValue: '1' });
			await inbox.put('line2', { name: HOLD.event, orderValue: '1' });
			await inbox.put('draft', { name: 'draft_order.created', orderValue: '1' });
			await inbox.put('test', { test: true, orderValue: '1' });
			expect([await next(), await next()]).toEqual([['draft', 'test'], []]);
			await inbox.put('order', { orderValue: '1' });
			expect([await next(), await next(), await next()]).toEqual([['order'], ['line1'], ['line2']]);
		});

		test('a held line item runs when its time limit is up', async () => {
			await inbox.put('line', { name: HOLD.event, orderValue: '1' });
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
		await inbox.end(failed, PARTLY);
		await inbox.put('pending');
		const after = async (days) => {
			while (await inbox.tx((t) => pruneStep(t, done.endpointId, settings, T0 + days * DAY_MS)));
			return (await inbox.find()).map(({ event, body }) => `${event.key}${body ? '+' : ''}`).sort();
		};
		expect(await after(44)).toEqual(['done+', 'failed+', 'ignored+', 'pending+']);
		expect(await after(46)).toEqual(['done', 'failed+', 'ignored', 'pending+']);
		expect(await inbox.put('done')).toBe('duplicate');
		expect((await replay(inbox.db, target('done'), true, T0)).message).toMatch('no body');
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
			expect(await findDeliveries(inbox.db, { credentialId: 'c1' }, Infinity)).toHaveLength(2500);
		});

		test('another credential sees and changes nothing', async () => {
			await inbox.put('k');
			const stranger = { ...target('k'), credentialId: 'c2' };
			expect(await findEvents(inbox.db, stranger, 9)).toEqual([]);
			expect(await findDeliveries(inbox.db, stranger, 9)).toEqual([]);
			expect(await readStatistics(inbox.db, 'c2', T0)).toEqual([]);
			const tries = [
				replay(inbox.db, stranger, true, T0),
				markDone(inbox.db, stranger, T0),
				erase(inbox.db, stranger, T0),
			];
			expect((await Promise.all(tries)).map(({ ok }) => ok)).toEqual([false, false, false]);
			expect((await readStatistics(inbox.db, 'c1', T0))[0].counts.pending).toBe(1);
		});
	});

	describe('repairs', () => {
		test('a replay refuses a running event, and a partly done one without the switch', async () => {
			await inbox.put('k');
			const [ticket] = await inbox.take();
			expect((await replay(inbox.db, target('k'), true, T0)).message).toMatch('is running');
			await inbox.end(ticket, PARTLY);
			expect((await replay(inbox.db, target('k'), false, T0)).message).toMatch('partly done');
			await replay(inbox.db, target('k'), true, T0);
			expect((await inbox.claim((await inbox.take())[0])).event).toMatchObject({
				attempt: 2,
				tries: 1,
				replays: 1,
			});
		});

		test('a replay makes a pending event due now, and refuses one that has no output', async () => {
			await inbox.put('k');
			await inbox.end((await inbox.take())[0], OUTAGE);
			expect(await inbox.take()).toEqual([]);
			await replay(inbox.db, target('k'), false, T0);
			expect(keys(await inbox.take())).toEqual(['k']);
			await inbox.put('u', { name: 'unknown', hasOutput: false });
			expect((await replay(inbox.db, target('u'), false, T0)).message).toMatch('no output');
		});

		test('an erasure leaves the text in no row, and keeps the key', async () => {
			const body = Buffer.from('{"name":"Müller"}');
			await inbox.put('k', { body, orderValue: 'Müller' });
			await inbox.end((await inbox.take())[0], PARTLY);
			const record = {
				key: 'k',
				name: '',
				receivedAt: T0,
				verdict: 'unreadable',
				status: 400,
				durationMs: 1,
			};
			const keep = () => inbox.tx((t) => keepUnreadable(t, REF, record, body));
			expect([await keep(), await keep()]).toEqual([true, false]);

			expect(await erase(inbox.db, target('k'), T0)).toMatchObject({
				ok: true,
				executionIds: ['1'],
			});
			for (const table of [sql`events`, sql`bodies`, sql`attempts`, sql`deliveries`]) {
				const rows = await inbox.tx((t) => t.query(sql`SELECT * FROM ${table}`));
				expect(JSON.stringify(rows)).not.toContain('Müller');
				expect(rows.filter((row) => row.body)).toEqual([]);
			}
			expect(await inbox.put('k', { body })).toBe('duplicate');
		});

		test('an erased pending event never runs, and does not block its order', async () => {
			await inbox.put('a', { orderValue: '1' });
			await inbox.put('b', { orderValue: '1' });
			await inbox.end((await inbox.take())[0], OUTAGE);
			expect(await inbox.take()).toEqual([]);
			await erase(inbox.db, target('a'), T0);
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
		const result = await inbox.tx((t) =>
			recordRefusals(
				t,
				REF,
				range(1010).map(() => refusal),
				1010,
			),
		);
		expect([result.refusalsInRow, await inbox.count(sql`deliveries`)]).toEqual([1010, 1001]);
		await inbox.put('genuine', { usedPreviousSecret: true });
		const [{ endpoint }] = await readStatistics(inbox.db, 'c1', T0);
		expect(endpoint).toMatchObject({ refusalsInRow: 0, previousSecretAt: T0 });
	});

	test('an announcement comes again until it is confirmed, and a warning keeps quiet for its time', async () => {
		await inbox.put('k');
		const [ticket] = await inbox.take();
		await inbox.end(ticket, PARTLY);
		const raise = (now) =>
			inbox.tx((t) =>
				raiseWarning(t, ticket.endpointId, { kind: 'w', message: 'm', quietMs: DAY_MS }, now),
			);
		const due = async (now, confirm = true) => {
			const taken = await inbox.tx((t) => takeAnnouncements(t, ticket.endpointId, now));
			if (confirm) await inbox.tx((t) => confirmAnnouncements(t, taken));
			return [taken.failed.length, taken.warnings.length];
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

	test('a carry-over brings events, keys and history, and waits for an attempt in flight', async () => {
		const old = driver(openSqlite());
		await old.bind();
		await old.put('done', { fingerprint: 'f' });
		await old.put('running');
		const [done, running] = await old.take();
		await old.end(done);
		await old.claim(running);
		await inParallel(range(120), 10, (n) => old.put(`pending${n}`));
		await old.put('elsewhere', {}, { ...REF, path: 'other', workflowId: 'w2' });
		// A duplicate that outran its key.
		expect(await inbox.put('done')).toBe('stored');

		const carry = async () => {
			let state;
			do state = await carryOverStep(old.db, inbox.db, REF, T0);
			while (state === 'more');
			return state;
		};
		expect(await carry()).toBe('waiting');
		await old.end(running);
		expect(await carry()).toBe('finished');

		expect((await readStatistics(inbox.db, 'c1', T0))[0].counts).toMatchObject({
			done: 2,
			pending: 120,
		});
		expect(await inbox.get('done')).toMatchObject({
			attempts: [{ outcome: 'succeeded' }],
			deliveries: [{}, {}],
		});
		expect(await inbox.put('new', { fingerprint: 'f' })).toBe('replayed');
		expect(keys(await old.find())).toEqual(['elsewhere']);
	});
}
