// Two n8ns, or two versions of the package, at one inbox.
import { cpSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import { N8n } from '../../harness/n8n';
import { installReleased, NAME, PACKAGE } from '../../harness/provision';
import { Postgres } from '../../harness/services';
import { Site } from '../../harness/site';
import { keysUpTo, until } from '../../harness/wait';
import { PostgresDatabase } from '../../nodes/ShopWebhook/inbox/drivers/postgres';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { arrival, driver, REF, settings, sqliteInboxes, T0 } from '../support/inbox';
import { FAILED, WARNING, withSite } from '../support/suite';

let site, postgres, released;
beforeAll(
	async () => ([postgres, released] = [await Postgres.create(), await installReleased('0.1.0')]),
);
afterAll(() => postgres.destroy());

describe('a copy of n8n on the same Postgres inbox', () => {
	withSite((created) => (site = created));

	test('gets and changes none of its events, and is told why, until the endpoint is handed over', async () => {
		await site.usePostgres(postgres.config);
		const shop = await site.endpoint('production', {
			steps: (step) => [step('0', '{ ...$json, by: $execution.resumeUrl }')],
		});
		const original = site.n8n;
		site.erp.rules.set(
			shop.step('0'),
			({ idempotencyKey }) => idempotencyKey === 'refused' && { status: 422 },
		);
		await shop.send('refused');
		const { attempts } = await shop.stumbles('refused');
		await shop.byKey('markDone', 'refused');
		const warnings = () => shop.alerts(WARNING).filter((told) => !told.includes('is stuck'));
		const bookedBy = (n8n) =>
			shop
				.got()
				.filter(({ by }) => by.startsWith(n8n.url))
				.map((item) => item.idempotencyKey)
				.sort();
		await original.stop();
		const prepare = ({ folder }) => cpSync(original.folder, folder, { recursive: true });
		const copy = await N8n.create({ prepare, like: original });
		try {
			// The original is away just now, as in a restart.
			const told = await until(() => warnings()[0]);
			expect(told).toMatch('belongs to another n8n');
			await original.start();
			const staging = structuredClone(shop.workflow);
			staging.nodes[0].parameters.path = 'staging';
			await copy.publish(staging, shop.id);
			expect(await until(() => warnings()[1])).toMatch(
				/"staging".*"production".*gets none of its events/,
			);

			await until(() => original.isLive('production'));
			for (const key of keysUpTo(20)) await shop.send(key);
			await shop.send('trial', undefined, {}, { url: `${copy.url}/webhook/staging` });
			await until(() => shop.got().length === 21);
			expect([bookedBy(original), bookedBy(copy)]).toEqual([keysUpTo(20), ['trial']]);
			expect(await shop.operate({ resource: 'endpoint', operation: 'getHealth' })).toMatchObject([
				{ endpoint: 'production', healthy: true },
			]);

			const inCopy = Object.assign(new Site(copy, site.erp), { inbox: site.inbox });
			const change = async (operation) =>
				(
					await inCopy.operate(shop.credentials, {
						operation,
						idempotencyKey: 'k0',
						allowRepeat: true,
					})
				)[0];
			for (const operation of ['markDone', 'erase', 'replay', 'resume'])
				expect((await change(operation)).error).toMatch('belongs to another n8n');
			expect((await change('get')).status).toBe('done');
			expect((await copy.retry(attempts[0].executionId)).error).toMatch('belongs to another n8n');

			await copy.publish(shop.workflow, shop.id);
			const handOver = {
				owner: /with the code (\w+)/.exec(told)[1],
				options: { endpoint: 'production' },
			};
			for (const press of [1, 2])
				expect([press, (await shop.onEndpoint('handOver', handOver)).endpoint]).toEqual([
					press,
					'production',
				]);
			await shop.send('moved');
			expect(
				(await shop.send('k0', undefined, {}, { url: `${copy.url}/webhook/production` })).text,
			).toMatch('duplicate');
			await until(() => bookedBy(copy).includes('moved'));
			expect([shop.got().length, (await shop.health()).verdict]).toEqual([
				22,
				expect.stringContaining('belongs to another n8n'),
			]);
		} finally {
			await copy.destroy();
		}
	});
});

describe('the code of format 1, with the inbox open while it is migrated', () => {
	const openSqlite = sqliteInboxes();
	const old = (file) =>
		createRequire(__filename)(join(released, 'node_modules', NAME, 'dist/nodes/ShopWebhook', file));

	test.each(['SQLite', 'Postgres'])('changes nothing more on %s', async (kind) => {
		const config = { ...postgres.config, tls: false, schema: 'side_by_side' };
		const db = kind === 'SQLite' ? openSqlite() : new PostgresDatabase(config);
		const before =
			kind === 'SQLite'
				? new (old('inbox/sqlite').SqliteDatabase)(db.location)
				: new (old('inbox/postgres').PostgresDatabase)(config);
		const oldDo = (file, name, ...given) =>
			before.transaction((tx) => old(file)[name](tx, ...given));
		const publication = {
			routing: '{}',
			paused: false,
			problem: null,
			boundAt: T0,
			dispatcherSeenAt: T0,
		};
		const request = { now: T0, concurrency: 2, maxStarts: 2, graceMs: () => 0 };
		const id = await oldDo('inbox/endpoints', 'bindEndpoint', REF, publication);
		for (const key of ['admitted', 'offered', 'pending'])
			await old('inbox/store').store(before, REF, arrival(key), 9);
		const [admitted, offered] = (await oldDo('inbox/leases', 'lease', id, request)).emit;
		const claim = { emitId: 'e', executionId: '1', workflowId: 'w1', steps: '' };
		await oldDo('inbox/attempts', 'admit', { ...admitted, ...claim }, T0);

		const inbox = driver(db);
		const rows = () =>
			Promise.all(
				[sql`events`, sql`shop_endpoints`, sql`attempts`].map((table) =>
					inbox.query(sql`SELECT * FROM ${table} ORDER BY id`),
				),
			);
		const migrated = await rows();
		expect(migrated[0].map(({ status }) => status)).toEqual(['failed', 'pending', 'pending']);
		const target = { credentialId: 'c1', idempotencyKey: 'admitted' };
		const writes = await Promise.allSettled([
			old('inbox/store').store(before, REF, arrival('new'), 9),
			oldDo('inbox/endpoints', 'bindEndpoint', REF, publication),
			oldDo('inbox/leases', 'lease', id, request),
			oldDo('inbox/leases', 'renewLease', admitted, T0),
			oldDo('inbox/attempts', 'admit', { ...offered, ...claim }, T0),
			oldDo('inbox/attempts', 'settle', admitted, () => ({ change: { status: 'done' } })),
			oldDo('inbox/retention', 'pruneStep', id, settings, T0),
			old('actions/repair').replay(before, target, true, T0),
		]);
		expect([new Set(writes.map(({ status }) => status)), await rows()]).toEqual([
			new Set(['rejected']),
			migrated,
		]);
		await Promise.all([before.close(), db.close()]);
	});
});

test('after an update from 0.1.0, its workflow goes on, and what was running is left to a person', async () => {
	const updated = await Site.create({ prepare: (n8n) => n8n.install(released) });
	try {
		const shop = await updated.endpoint('updated', { settings: { concurrency: 1 } });
		await shop.send('done');
		await shop.reaches('done', 'done');
		const release = updated.erp.block(shop.step('0'));
		for (const key of ['running', 'pending']) await shop.send(key);
		await until(() => shop.keys().includes('running'));
		await updated.n8n.stop('SIGKILL');
		release();
		updated.n8n.install(PACKAGE);
		await updated.n8n.start();

		await shop.reaches('pending', 'done');
		expect((await shop.send('done')).text).toMatch('duplicate');
		expect(await until(() => shop.alerts(FAILED)[0])).toMatch(
			/"running".*when the package was updated/,
		);
		expect([shop.keys(), shop.alerts(WARNING)]).toEqual([['done', 'running', 'pending'], []]);
	} finally {
		await updated.destroy();
	}
});
