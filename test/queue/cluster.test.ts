import { execFileSync } from 'node:child_process';

import { Visitor } from '../../harness/dashboard';
import { N8n } from '../../harness/n8n';
import { IS_N8N_1 } from '../../harness/provision';
import { Postgres, Redis } from '../../harness/services';
import { WooCommerce } from '../../harness/shops';
import { Site } from '../../harness/site';
import { get, rename } from '../../harness/workflows';
import { callCases, MAIN_CASES } from '../suites/callCases';
import { standIns } from '../support/connection';
import { raceCases } from '../suites/orderCases';
import { expectCatchingUp } from '../suites/outageStory';
import { expectPaced, twoShops } from '../suites/pacing';
import { expectGuardedBoot, refusalOfInbox } from '../suites/procedures';
import { furtherCases, mainCases, refuseLine } from '../suites/resuming';
import { expectNoRealOrderBooked, withBookedOrder } from '../suites/testRunCases';
import { statusWhileStopping, takesShortWay } from '../support/shortWay';
import { FAILED, once, QUICK_OFFERS, SAVES_NOTHING } from '../support/suite';
import { inParallel, keysUpTo, range, sleep, until } from '../../harness/wait';

let site, postgres, redis, env;
const workers = [];
const receivers = [];

beforeAll(async () => {
	[postgres, redis] = [await Postgres.create(), await Redis.create()];
	env = {
		...postgres.n8nEnv,
		EXECUTIONS_MODE: 'queue',
		OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS: 'true',
		QUEUE_BULL_REDIS_HOST: '127.0.0.1',
		QUEUE_BULL_REDIS_PORT: String(redis.port),
	};
	site = await Site.create({ env, clocks: QUICK_OFFERS });
	for (const command of ['worker', 'worker']) workers.push(await N8n.create({ env, command }));
	for (const command of ['webhook', 'webhook'])
		receivers.push(await N8n.create({ env: { ...env, N8N_LOG_LEVEL: 'debug' }, command }));
});

afterAll(async () => {
	for (const part of [...workers, ...receivers, site, redis, postgres]) await part?.destroy();
});

const startShop = standIns();
const chargeThenMail = (step) => [step('charge'), step('mail')];

/** Sends through one of the webhook processes, until it is acknowledged. */
const send = (shop, key, n = 0) =>
	until(
		async () =>
			(await shop.send(key, undefined, {}, { url: `${receivers[n % 2].url}/webhook/${shop.path}` }))
				.ok,
	);

test('the built-in inbox is refused, with the fix', async () => {
	expect(await refusalOfInbox(site, receivers[0])).toMatch(/queue mode.*Set Inbox to Postgres/);
});

describe('with the Postgres inbox', () => {
	beforeAll(() => site.usePostgres(postgres.config));

	raceCases(
		() => site,
		() => receivers.map(({ url }) => url),
	);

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

	describe('resuming', () => {
		mainCases(() => site, 'saved');
		furtherCases(() => site, { timeoutCutsSteps: !IS_N8N_1 });
		describe('in a workflow that saves no executions', () =>
			mainCases(() => site, 'unsaved', SAVES_NOTHING));
	});

	test('a test run on a worker books no real order', async () => {
		const { id } = await expectNoRealOrderBooked(await withBookedOrder(site, 'offloaded'));
		expect(workers.map(({ log }) => log).join()).toMatch(`started execution ${id} `);
	});

	describe('following calls', () => callCases(() => site, MAIN_CASES));

	test('the dashboard repairs through one webhook process what another has shown, and its metrics are valid', async () => {
		const shop = await site.orders('boarded', { settings: { orderField: 'order.number' } });
		const { id } = await site.dashboard(shop);
		const [one, other] = receivers.map(({ url }) => new Visitor(`${url}/webhook/boarded-board`));
		refuseLine(shop, 'sku-3', 504);
		await shop.order('4711');
		await shop.reaches('4711', 'failed');
		shop.erp.rules.clear();
		expect((await one.open()).text).toMatch(/Needs a person Order 4711.*1 Orders/);
		const event = await one.follow(await one.open('?q=customer@example.com'), 'Order 4711');
		await other.submit(await one.follow(event, 'No, it is not there'));
		await shop.reaches('4711', 'done');
		expect([shop.booked('4711'), await site.n8n.executions(id)]).toEqual([once(), []]);

		rename(shop.workflow, 'Notify', 'Tell \\\\ them');
		await shop.publish({ optionalSteps: '' });
		shop.erp.failing.add('messages');
		await shop.send('forged', undefined, {}, { secret: 'wrong' });
		for (const key of keysUpTo(3)) await shop.order(key, 1);
		await until(() => shop.alerts('has been down').length > 0);
		const { html: input } = await other.open('?view=metrics');
		shop.erp.failing.clear();
		execFileSync('promtool', ['check', 'metrics'], { input });
		for (const sample of [
			'events{endpoint="boarded",status="done"} 1',
			'answers_total{endpoint="boarded",verdict="stored"} 4',
			'verdict="signatureWrong"} 1',
			'steps_down{endpoint="boarded"} 1',
			'step="Tell \\\\ them"} 3',
		])
			expect(input).toContain(`${sample}\n`);
	});

	test('after main was killed and the webhook switched off, 500 orders run once', async () => {
		const settings = { publicUrl: receivers[0].url, fetchSeconds: 10 };
		await expectCatchingUp(site, [await startShop(WooCommerce)], settings);
	});

	test('a webhook process takes the short way, until the workflow is unpublished', async () => {
		const shop = await site.endpoint('short');
		await takesShortWay(receivers[0], shop);
		await site.n8n.unpublish(shop.id);
		const url = `${receivers[0].url}/webhook/short`;
		await until(async () => (await shop.send('k', undefined, {}, { url })).status === 404, 20_000);
	});

	test('a webhook process that is stopped answers a delivery that is under way', async () => {
		const shop = await site.endpoint('stopping');
		await takesShortWay(receivers[1], shop);
		const status = await statusWhileStopping(receivers[1], shop).finally(() =>
			receivers[1].start(),
		);
		expect(status).toBe(200);
		await shop.reaches('last', 'done');
	});

	test('two workers keep to one rate', async () => {
		const { erp } = await twoShops(site, 'paced', { callsPerSecond: 5, rateGroup: 'erp' }, 10, 10);
		expectPaced(erp);
	});

	test('a booting webhook process acknowledges no delivery', async () => {
		const shop = await site.endpoint('booting', { settings: { paused: true } });
		await send(shop, 'first');
		await expectGuardedBoot(receivers[0], shop);
	});

	test('a frozen worker books nothing when it thaws, since its events have gone on without it', async () => {
		const shop = await site.endpoint('frozen', {
			steps: (step) => [
				step('charge'),
				get('Look', `${site.erp.url}/frozen/look`),
				step('mail', "$('Trigger').item.json"),
			],
			settings: { concurrency: 14, overlap: true },
		});
		const release = site.erp.block(shop.step('look'));
		// More than one worker takes.
		await inParallel(keysUpTo(14), 4, (key, n) => send(shop, key, n));
		await until(() => shop.got('look').length === 14);
		workers[0].child.kill('SIGSTOP');
		release();
		try {
			expect(await shop.drained()).toMatchObject({ done: 14 });
		} finally {
			workers[0].child.kill('SIGCONT');
		}
		await until(async () => (await shop.executions()).every(({ status }) => status !== 'running'));
		const attempts = (await shop.events()).flatMap((event) => event.attempts);
		expect(attempts.map(({ outcome }) => outcome)).toContain('crashed');
		expect([shop.keys('charge').sort(), shop.keys('mail').sort()]).toEqual([
			keysUpTo(14),
			keysUpTo(14),
		]);
	});

	test('another main with the same database carries on, as in a rolling restart', async () => {
		const shop = await site.endpoint('rolling');
		// Under another address it would pass for a copy.
		const next = await N8n.create({ env: { ...env, WEBHOOK_URL: site.n8n.url }, like: site.n8n });
		try {
			await inParallel(keysUpTo(10), 2, (key, n) => send(shop, key, n));
			await site.n8n.stop();
			await send(shop, 'later');
			await until(() => shop.keys().includes('later') && shop.keys().length >= 11);
			expect([shop.keys().sort(), shop.alerts()]).toEqual([[...keysUpTo(10), 'later'], []]);
		} finally {
			await next.destroy();
			await site.n8n.restart();
		}
	});

	const restart = async (service, signal, downMs) => {
		await service.stop(signal);
		await sleep(downMs);
		await service.start();
	};

	async function replaceWorker() {
		await workers[0].destroy();
		workers[0] = await N8n.create({ env, command: 'worker' });
	}

	test.each([
		['a worker is killed and replaced', replaceWorker],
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
			for (const { idempotencyKey: key, status, mayHaveTakenEffect } of await shop.events()) {
				const calls = (step) => shop.keys(step).filter((got) => got === key).length;
				expect([calls('charge'), calls('mail')]).toEqual([1, status === 'done' ? 1 : 0]);
				if (status === 'done') continue;
				expect(mayHaveTakenEffect).toBe(true);
				await until(() => shop.alerts(FAILED).some((message) => message.includes(`"${key}"`)));
			}
			await send(shop, 'afterwards');
			await shop.reaches('afterwards', 'done');
		},
	);
});
