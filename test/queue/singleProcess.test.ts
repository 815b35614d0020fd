import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { deliver, dispatch, SECRET } from '../../harness/shop';
import { freePort } from '../../harness/process';
import { Nginx, Postgres, relay } from '../../harness/services';
import { Site } from '../../harness/site';
import { expectSafeRestore, refusalOfInbox } from '../suites/procedures';
import { WARNING, withSite } from '../support/suite';
import { range, sleep, until } from '../../harness/wait';

let site, postgres;
beforeAll(async () => (postgres = await Postgres.create()));
afterAll(() => postgres.destroy());

describe('n8n on its own database', () => {
	withSite((created) => (site = created));

	test('behind nginx and without a receiver, every 2xx during restarts belongs to a stored event', async () => {
		const shop = await site.endpoint('proxied', { settings: { paused: true } });
		const nginx = await Nginx.create({ n8n: site.n8n.port, receiver: await freePort() });
		const target = { url: `http://127.0.0.1:${nginx.port}/webhook/proxied`, secret: SECRET };
		const answers = [];
		let sent = 0;
		let streaming = true;
		// Dense enough to hit the 30 ms in which a booting n8n answers by itself.
		const streams = range(4).map(async () => {
			while (streaming && sent < 30_000) {
				const key = `k${sent++}`;
				answers.push({ key, ...(await deliver(target, dispatch(key))) });
				await sleep(20);
			}
		});
		try {
			for (const signal of ['SIGTERM', 'SIGKILL']) {
				await until(() => answers.at(-1)?.ok);
				await site.n8n.stop(signal);
				await site.n8n.start();
			}
			await until(() => answers.at(-1).ok);
		} finally {
			streaming = false;
			await Promise.all(streams);
			await nginx.destroy();
		}

		const stored = new Set((await shop.events()).map((event) => event.idempotencyKey));
		expect(answers.filter(({ ok, key }) => ok && !stored.has(key))).toEqual([]);
		expect(answers.map(({ status }) => status)).toEqual(expect.arrayContaining([200, 503]));
	});

	test('a backup that is restored to Postgres brings events and keys over', async () => {
		const shop = await site.endpoint('switch');
		await shop.send('done');
		await shop.reaches('done', 'done');

		const { n8n } = site;
		const file = join(n8n.folder, 'moving.sqlite');
		await n8n.unpublish(shop.id);
		await n8n.shopWebhook(['backup', file]);
		await n8n.shopWebhook(['restore', file], { SHOP_WEBHOOK_POSTGRES: postgres.url('moved') });
		await site.usePostgres({ ...postgres.config, schema: 'moved' });
		shop.trigger.parameters.inbox = 'postgres';
		Object.assign(shop.trigger.credentials, site.inbox.credentials);
		await shop.publish();
		await shop.onEndpoint('unpause');

		for (const key of ['done', 'new']) expect((await shop.send(key)).status).toBe(200);
		await shop.reaches('new', 'done');
		expect(await shop.health()).toMatchObject({ counts: { done: 2 }, inbox: { kind: 'postgres' } });
		expect(shop.keys()).toEqual(['done', 'new']);
		expect(shop.alerts('is a different one')).toEqual([]);
	});

	test('a backup of a Postgres inbox that is restored runs nothing doubtful by itself', async () => {
		await site.usePostgres({ ...postgres.config, schema: 'restored' });
		await expectSafeRestore(site, { SHOP_WEBHOOK_POSTGRES: postgres.url('restored') });
	});

	test("the inbox credential's test connects", async () => {
		const tryOut = async (data) => {
			const { shopWebhookInboxApi } = await site.n8n.credential('shopWebhookInboxApi', data);
			const credentials = { ...shopWebhookInboxApi, type: 'shopWebhookInboxApi', data };
			return await site.n8n.rest('POST', '/credentials/test', { credentials });
		};
		expect(await tryOut(postgres.config)).toMatchObject({ status: 'OK' });
		expect(await tryOut({ ...postgres.config, database: 'missing' })).toEqual({
			status: 'Error',
			message: 'database "missing" does not exist',
		});
	});

	test('with Postgres down or hanging the shop gets 503 in time, and everything resumes', async () => {
		const line = await relay(postgres.port);
		await site.usePostgres({ ...postgres.config, port: line.port });
		await postgres.stop('SIGINT');
		const shop = await site.endpoint('outage');
		const send = async (key) => (await shop.send(key, undefined, {}, { timeoutMs: 5000 })).status;
		try {
			expect(await send('down')).toBe(503);
			await postgres.start();
			const release = site.erp.block(shop.step('0'));
			await until(async () => (await send('down')) === 200);
			await until(() => shop.got().length === 1);

			line.hanging = true;
			release();
			expect(await Promise.all(range(8).map(() => send('hanging')))).toEqual(Array(8).fill(503));
			expect(await until(() => shop.alerts(WARNING)[0])).toMatch('The inbox cannot be used');
			line.hanging = false;
			await until(async () => (await send('hanging')) === 200);
			expect(await shop.drained()).toMatchObject({ done: 2 });
			expect(shop.keys()).toEqual(['down', 'hanging']);
		} finally {
			line.close();
		}
	});
});

(process.platform === 'linux' ? test : test.skip)(
	'with n8n on Postgres, a built-in inbox on a throw-away file system is refused',
	async () => {
		// As Docker's secrets give it.
		const DB_TYPE_FILE = join(postgres.folder, 'type');
		writeFileSync(DB_TYPE_FILE, 'postgresdb');
		const env = { ...postgres.n8nEnv, DB_TYPE: undefined, DB_TYPE_FILE };
		const container = await Site.create({ env, parent: '/dev/shm' });
		try {
			expect(await refusalOfInbox(container)).toMatch(
				/would vanish with this container. Mount a volume/,
			);
		} finally {
			await container.destroy();
		}
	},
);
