import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Inbox } from '../../nodes/ShopWebhook/inbox';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { SqliteDatabase } from '../../nodes/ShopWebhook/inbox/drivers/sqlite';
import { describeDenial } from '../../nodes/ShopWebhook/messages/repairs';
import { judgeHop } from '../../nodes/ShopWebhook/policy/calls/outcomes';
import { wholeRunCall } from '../../nodes/ShopWebhook/policy/calls/records';
import { orderRules } from '../../nodes/ShopWebhook/policy/orders/mention';
import { nameOf, planRepair } from '../../nodes/ShopWebhook/policy/repairs';
import { toSettings } from '../../nodes/ShopWebhook/policy/settings';

export const REF = { credentialId: 'c1', path: 'shop', workflowId: 'w1', nodeId: 'n1' };
export const T0 = Date.UTC(2026, 0, 1);
export const settings = toSettings({}, {});

export const arrival = (key: string, more = {}) => ({
	key,
	name: 'order.created',
	source: 'delivery',
	rules: orderRules(settings, more.sender ?? 'shop'),
	order: { shop: '', ids: [] },
	test: false,
	body: Buffer.from(JSON.stringify({ event: 'order.created', key })),
	receivedAt: T0,
	hasOutput: true,
	...more,
});

export const STEP = { id: 'erp', name: 'ERP' };

/** An attempt whose changing call has met this status, or this system code before it was connected. */
export function failed(code, more = {}, step = {}) {
	const hop = /^\d+$/.test(code) ? { status: Number(code) } : { errorCode: code, connected: false };
	const failure = {
		...judgeHop(hop, T0),
		changing: true,
		host: 'erp.example',
		sentAt: T0,
		...more,
	};
	return { kind: 'failed', step: { ...STEP, ...step }, failure };
}
export const callRecord = (more = {}) => ({
	...wholeRunCall(0),
	stepId: 'erp',
	stepName: 'ERP',
	...more,
});
export const SUCCEEDED = { kind: 'succeeded' };
export const BUSY = failed('503');
export const NO_ANSWER = failed('504', { words: 'no Müller' });

/** Gives a function that makes SQLite databases, which are removed after the suite. */
export function sqliteInboxes() {
	const made: Array<{ db: SqliteDatabase; folder: string }> = [];
	afterAll(async () => {
		for (const { db, folder } of made) {
			await db.close();
			rmSync(folder, { recursive: true, force: true });
		}
	});
	return () => {
		const folder = mkdtempSync(join(tmpdir(), 'inbox-'));
		const db = new SqliteDatabase(join(folder, 'shop-webhook', 'inbox.sqlite'));
		made.push({ db, folder });
		return db;
	};
}

/** Shorthands for driving one inbox by hand. */
export function driver(db) {
	const inbox = new Inbox(db);
	const query = (statement) => db.transaction((tx) => tx.query(statement));
	const bind = (ref = REF, more = {}) => {
		const said = {
			routing: JSON.stringify(settings),
			intake: '{}',
			retention: null,
			callsPerSecond: null,
			rateGroup: '',
		};
		return inbox.endpoints.bind(ref, {
			...said,
			paused: false,
			problem: null,
			boundAt: T0,
			...more,
		});
	};
	const put = (key, more = {}, ref = REF, limit = 1e6) =>
		inbox.deliveries.store(ref, arrival(key, more), limit).then(({ verdict }) => verdict);
	const take = async (now = T0, { concurrency = 10, endpointId, ...more } = {}) => {
		const request = {
			now,
			room: ({ running, resting }) => concurrency - running - resting,
			isAwaited: () => false,
			offerMs: () => 45_000,
			settings,
			...more,
		};
		const [{ id }] = await query(sql`SELECT id FROM shop_endpoints ORDER BY id`);
		const offers = [];
		for (let leased; leased?.more !== false; offers.push(...leased.offers))
			leased = await inbox.queue.lease(endpointId ?? id, request);
		return offers;
	};
	const claim = (lease, now = T0) =>
		inbox.queue.admit({ ...lease, emitId: 'e', executionId: '1', workflowId: 'w1' }, now);
	const start = (lease, more = {}, now = T0) =>
		inbox.journal.startChange(
			lease,
			{
				stepId: 'erp',
				host: 'erp.example',
				record: callRecord(),
				heedsOutages: true,
				journal: {},
				...more,
			},
			now,
		);
	const end = async (lease, outcome = SUCCEEDED, now = T0, more = {}) => {
		const admission = await claim(lease, now);
		await inbox.queue.settle(lease, { outcome, ...more }, settings, now);
		return admission;
	};
	const find = (filters = {}, limit = Infinity) =>
		inbox.queries.findEvents({ credentialId: 'c1', ...filters }, limit);
	const get = async (idempotencyKey) => (await find({ idempotencyKey }))[0];
	const count = async (table) => (await query(sql`SELECT count(*) AS n FROM ${table}`))[0].n;
	/** Gives the action taken, or the refusal's message. */
	const repair = async (key, operation, more = {}, now = T0) => {
		const wish = { operation, stoppedStep: 'ifSafe', output: '', ...more };
		const request = {
			record: { madeBy: 'test', action: nameOf(wish) },
			plan: (subject) => planRepair(wish, subject, now),
			settings,
		};
		const [event] = await inbox.queries.findEventsByKey({
			credentialId: 'c1',
			idempotencyKey: key,
		});
		const { repair: planned, event: after } = await inbox.queue.repair(event.id, request, now);
		return planned.why ? describeDenial(planned.why, after) : planned.action;
	};
	const statistics = async (now = T0) =>
		inbox.health.statistics((await inbox.endpoints.endpointsOf('c1'))[0], now);
	/** The running counts agree with the events themselves. */
	const expectTalliesRight = async () => {
		const tallied =
			await query(sql`SELECT endpoint_id, kind, CAST(sum(total) AS BIGINT) AS total FROM tallies
			WHERE kind LIKE 'status %' GROUP BY 1, 2 HAVING sum(total) <> 0 ORDER BY 1, 2`);
		const counted =
			await query(sql`SELECT endpoint_id, 'status ' || replace(status, 'running', 'pending') AS kind,
			count(*) AS total FROM events GROUP BY 1, 2 ORDER BY 1, 2`);
		expect(tallied).toEqual(counted);
	};
	return {
		expectTalliesRight,
		db,
		real: inbox,
		query,
		bind,
		put,
		take,
		claim,
		start,
		end,
		find,
		get,
		count,
		repair,
		statistics,
	};
}

export const keys = (events) => events.map((event) => event.key ?? event.event.key);

/** The record of a signed body that could not be read. */
export const UNREADABLE = {
	key: 'k',
	name: '',
	receivedAt: T0,
	verdict: 'unreadable',
	status: 400,
	durationMs: 1,
};
