import { N8n } from '../support/n8n';
import { Postgres, Redis } from '../support/services';
import { Site } from '../support/site';
import { FAILED, outcomes, WARNING } from '../support/suite';
import { inParallel, range, sleep, until } from '../support/wait';

let site, postgres, redis, env;
const workers = [];
const receivers = [];

beforeAll(async () => {
	[postgres, redis] = [await Postgres.create(), await Redis.create()];
	env = {
		...postgres.n8nEnv,
		EXECUTIONS_MODE: 'queue',
		QUEUE_BULL_REDIS_HOST: '127.0.0.1',
		QUEUE_BULL_REDIS_PORT: String(redis.port),
	};
	site = await Site.create({ env });
	for (const command of ['worker', 'worker']) workers.push(await N8n.create({ env, command }));
	for (const command of ['webhook', 'webhook']) receivers.push(await N8n.create({ env, command }));
});

afterAll(async () => {
	for (const part of [...workers, ...receivers, site, redis, postgres]) await part?.destroy();
});

const keysUpTo = (count) =>
	range(count)
		.map((n) => `k${n}`)
		.sort();
const chargeThenMail = (step) => [step('charge'), step('mail')];

/** Sends through one of the webhook processes, until it is acknowledged. */
const send = (shop, key, n = 0) =>
	until(
		async () =>
			(await shop.send(key, undefined, {}, { url: `${receivers[n % 2].url}/webhook/${shop.path}` }))
				.ok,
	);

test('the built-in inbox is refused, with the fix', async () => {
	const shop = await site.endpoint('built-in');
	expect(
		(await shop.send('k', undefined, {}, { url: `${receivers[0].url}/webhook/built-in` })).status,
	).toBe(503);
	expect(await until(() => shop.alerts(WARNING)[0])).toMatch(/queue mode.*Set Inbox to Postgres/);
	await site.n8n.unpublish(shop.id);
});

describe('with the Postgres inbox', () => {
	beforeAll(() => site.usePostgres(postgres.config));

	test.each([false, true])(
		'200 events, each sent 4 times, give 200 runs (main killed midway: %s)',
		async (kill) => {
			const shop = await site.endpoint(`burst-${kill}`);
			const sending = inParallel(range(800), 8, (n) => send(shop, `k${Math.floor(n / 4)}`, n));
			if (kill) {
				await until(() => shop.got().length >= 40, 300_000, 5);
				await site.n8n.stop('SIGKILL');
			}
			await sending;
			if (kill) await site.n8n.start();
			expect(await shop.drained()).toMatchObject({ done: 200, failed: 0 });
			expect(shop.keys().sort()).toEqual(keysUpTo(200));
		},
	);

	test('failures are judged by their record: retried if safe, announced if not', async () => {
		const shop = await site.endpoint('failing', { steps: chargeThenMail });
		site.erp.failing.add(shop.step('charge')).add(shop.step('mail'));
		await send(shop, 'k');
		await until(() => shop.alerts().length > 0);
		site.erp.failing.delete(shop.step('charge'));
		expect(await until(() => shop.alerts(FAILED)[0])).toMatch(/finished: "charge".*"mail" failed/);
		expect(shop.keys('charge')).toEqual(['k']);
	});

	test.each(['stop', 'timeout'])(
		'after a %s, which n8n records like a success, the event fails and frees its slot',
		async (how) => {
			const workflowSettings = how === 'timeout' ? { executionTimeout: 8 } : {};
			const shop = await site.endpoint(how, {
				steps: chargeThenMail,
				settings: { concurrency: 1 },
				workflowSettings,
			});
			const release = site.erp.block(shop.step('charge'), (item) => item.idempotencyKey === 'a');
			for (const key of ['a', 'b']) await send(shop, key);
			await until(() => shop.got('charge').length > 0);
			if (how === 'stop')
				await site.n8n.rest('POST', `/executions/${(await shop.executions())[0].id}/stop`);
			expect(outcomes(await shop.reaches('a', 'failed'))).toEqual(['stopped']);
			release();
			await shop.reaches('b', 'done');
			expect(await until(() => shop.alerts(FAILED)[0])).toMatch('"a"');
			expect(await shop.drained()).toMatchObject({ done: 1, failed: 1 });
		},
	);

	const restart = async (service, signal, downMs = 0) => {
		await service.stop(signal);
		await sleep(downMs);
		await service.start();
	};

	/** The new one has a new folder, and so no event log from which n8n could rebuild records. */
	async function replaceWorker() {
		await workers[0].destroy();
		workers[0] = await N8n.create({ env, command: 'worker' });
	}

	test.each([
		['a worker is killed and replaced', replaceWorker],
		['a worker is killed and comes back', () => restart(workers[0], 'SIGKILL')],
		['Postgres restarts', () => restart(postgres, 'SIGINT', 3000)],
		['Redis restarts empty', () => restart(redis, 'SIGKILL', 1000)],
	])(
		'when %s, each event ends done, or failed and announced, and no slot stays taken',
		async (name, disturb) => {
			// More slots than the workers have, so that some executions wait in Redis.
			const shop = await site.endpoint(name.replaceAll(' ', '-'), {
				steps: chargeThenMail,
				settings: { concurrency: 24 },
			});
			const release = site.erp.block(shop.step('charge'));
			await inParallel(keysUpTo(40), 4, (key, n) => send(shop, key, n));
			await until(() => shop.got('charge').length === 20);
			await Promise.all([disturb(), sleep(500).then(release)]);

			const { done, failed } = await shop.drained();
			expect(done + failed).toBe(40);
			for (const { idempotencyKey: key, status, attempts } of await shop.events()) {
				const calls = (step) => shop.keys(step).filter((got) => got === key).length;
				// Only a charge that a rebuilt record shows as cut off may be sent again.
				const cutOff = attempts.filter(({ error }) =>
					error?.includes('"charge" failed with "n8n crashed"'),
				);
				expect(calls('charge')).toBe(1 + cutOff.length);
				if (status === 'done') expect(calls('mail')).toBe(1);
				else await until(() => shop.alerts(FAILED).some((message) => message.includes(`"${key}"`)));
			}
			await send(shop, 'afterwards');
			await shop.reaches('afterwards', 'done');
		},
	);
});
