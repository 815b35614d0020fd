import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { get } from '../../harness/workflows';
import { expectSafeRestore } from '../suites/procedures';
import {
	FAILED,
	once,
	outcomes,
	QUICK_OFFERS,
	QUICK_SILENCE,
	SAVES_NOTHING,
	WARNING,
	withSite,
} from '../support/suite';
import { inParallel, keysUpTo, range, sleep, until } from '../../harness/wait';

let site;

const stopping = () => until(() => /active executions to finish/.test(site.n8n.log));

async function restart(signal, meanwhile = () => {}) {
	const stopped = site.n8n.stop(signal);
	await meanwhile();
	await stopped;
	await site.n8n.start();
}

describe('with N8N_CONCURRENCY_PRODUCTION_LIMIT=2', () => {
	withSite((created) => (site = created), {
		env: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '2' },
		clocks: QUICK_OFFERS,
	});

	test('24 deliveries are answered while the workflow is blocked, and survive a restart in its queue', async () => {
		const shop = await site.endpoint('blocked');
		const release = site.erp.block(shop.step('0'));
		await Promise.all(['k0', 'k1'].map((key) => shop.send(key)));
		await until(() => shop.got().length === 2);
		const answers = await Promise.all(range(24).map((n) => shop.send(`k${n + 2}`)));
		expect(answers.map(({ status }) => status)).toEqual(Array(24).fill(200));
		expect(shop.got()).toHaveLength(2);

		await until(async () => (await shop.executions()).length === 10);
		await restart('SIGTERM', () => stopping().then(release));
		expect(await shop.drained()).toMatchObject({ done: 26 });
		expect(shop.keys().sort()).toEqual(keysUpTo(26));
	});
});

describe('on default settings', () => {
	withSite((created) => (site = created), { clocks: { ...QUICK_OFFERS, ...QUICK_SILENCE } });

	test('a graceful restart with runs in flight loses and repeats nothing', async () => {
		const shop = await site.endpoint('graceful', {
			steps: (step) => [step('charge'), step('mail')],
		});
		const release = site.erp.block(shop.step('charge'));
		await Promise.all(keysUpTo(25).map((key) => shop.send(key)));
		await until(() => shop.got('charge').length === 10);
		await restart('SIGTERM', () => stopping().then(release));
		expect(await shop.drained()).toMatchObject({ done: 25 });
		expect([shop.keys('charge').sort(), shop.keys('mail').sort()]).toEqual([
			keysUpTo(25),
			keysUpTo(25),
		]);
	});

	test('a run that would outlast a graceful restart stops between two calls, and goes on afterwards', async () => {
		const shop = await site.orders('long-order');
		shop.erp.held.set('order-lines', () => sleep(1000));
		await shop.order('k', 50);
		await until(() => shop.booked('k').lines.length > 0);
		await site.n8n.stop();
		shop.erp.held.clear();
		await site.n8n.start();
		expect(outcomes(await shop.reaches('k', 'done'))).toEqual(['held', 'succeeded']);
		expect([shop.booked('k'), shop.alerts()]).toEqual([once(50), []]);
	});

	test('after kill -9 in mid-order, each run goes on from the step that was cut off', async () => {
		const steps = (step) => [step('charge'), get('Look', `${site.erp.url}/look`), step('mail')];
		const between = await site.endpoint('between', { steps });
		const unsaved = await site.endpoint('unsaved', { steps, workflowSettings: SAVES_NOTHING });
		const byHand = await site.endpoint('by-hand', { steps, settings: { retryPolicy: 'never' } });
		const progress = await site.endpoint('progress', {
			steps,
			settings: { retryPolicy: 'never' },
			workflowSettings: { saveExecutionProgress: true },
		});
		const inside = await site.orders('inside');
		const releases = [
			site.erp.block('look'),
			inside.erp.block('order-lines', ({ sku }) => sku === 'sku-3'),
		];
		const shops = [between, unsaved, byHand, progress];
		for (const shop of shops) await shop.send('k');
		await inside.order('k');
		await until(() => site.erp.got('look').length === 4 && inside.booked('k').lines.length === 3);
		await site.n8n.restart('SIGKILL');
		for (const release of releases) release();

		for (const shop of [byHand, progress]) {
			const [{ executionId }] = (await shop.reaches('k', 'failed')).attempts;
			expect((await site.n8n.retry(executionId)).status).toBe('success');
			expect((await site.n8n.retry(executionId)).error).toMatch('is done');
		}
		for (const shop of shops) {
			expect(outcomes(await shop.reaches('k', 'done'))).toEqual(['crashed', 'succeeded']);
			expect([shop.keys('charge'), shop.got('mail').length]).toEqual([['k'], 1]);
		}

		const { summary, attempts, calls } = await inside.reaches('k', 'failed');
		expect(summary).toMatch(/crashed or froze in the step "Post Line".*may have taken effect/);
		expect(attempts[0].steps.at(-1)).toMatchObject({ name: 'Post Line', outcome: 'cutOff' });
		expect(calls.map(({ outcome }) => outcome)).toEqual([...Array(3).fill('accepted'), 'inDoubt']);
		expect((await site.n8n.retry(attempts[0].executionId)).error).toMatch('Retry did nothing');
		await inside.byKey('resume', 'k', { stoppedStep: 'skip' });
		await inside.reaches('k', 'done');
		expect(inside.booked('k')).toEqual(once());
	});

	test('three kills during 180 orders repeat no call, and leave only those cut off inside one', async () => {
		const shop = await site.orders('killed');
		const sending = inParallel(keysUpTo(180), 4, (key) =>
			until(async () => (await shop.order(key, 2)).ok, 300_000, 500),
		);
		for (const count of [20, 70, 120]) {
			await until(() => shop.erp.got('orders').length >= count, 300_000, 5);
			await site.n8n.restart('SIGKILL');
		}
		await sending;
		await shop.drained();

		const events = await shop.events();
		expect(events.map((event) => event.idempotencyKey).sort()).toEqual(keysUpTo(180));
		expect(events.some((event) => outcomes(event).includes('crashed'))).toBe(true);
		for (const { idempotencyKey: key, status, stoppedAt, attempts } of events) {
			const booked = shop.booked(key);
			if (status === 'done') {
				expect(booked).toEqual(once(2));
				continue;
			}
			expect([once(2), once(1), once(0), { orders: 0, lines: [] }]).toContainEqual(booked);
			expect(['Create Order', 'Post Line', 'Notify']).toContain(stoppedAt);
			expect(attempts.at(-1).steps.at(-1)).toMatchObject({ name: stoppedAt, outcome: 'cutOff' });
			await until(() => shop.alerts(FAILED).some((message) => message.includes(`"${key}"`)));
		}
		const messages = shop.erp.got('messages').map(({ text }) => text);
		expect(messages).toEqual([...new Set(messages)]);
	});

	test('a backup that is restored runs nothing doubtful by itself', () => expectSafeRestore(site));

	test('an inbox that has vanished is announced', async () => {
		const shop = await site.endpoint('vanished');
		await restart('SIGTERM', async () => {
			await site.n8n.exited;
			rmSync(dirname(site.n8n.inboxFile), { recursive: true });
		});
		expect(await until(() => shop.alerts(WARNING)[0])).toMatch(
			'The inbox that this endpoint used before is gone',
		);
		await shop.send('k');
		await shop.reaches('k', 'done');
		expect((await shop.health()).verdict).toMatch('is gone');
		await shop.onEndpoint('acknowledgeGap');
		expect((await shop.health()).healthy).toBe(true);
	});
});

describe('with a disk that takes no more', () => {
	withSite((created) => (site = created));

	// prlimit comes with Linux only.
	(process.platform === 'linux' ? test : test.skip)(
		'deliveries get 503, and service resumes without a restart',
		async () => {
			const shop = await site.endpoint('disk');
			const limitFileSize = (bytes) =>
				execFileSync('prlimit', ['--pid', String(site.n8n.child.pid), `--fsize=${bytes}:`]);
			await shop.send('before');
			await shop.reaches('before', 'done');

			// n8n's own files still fit, so the answer is the node's.
			limitFileSize(12 * 2 ** 20);
			const send = (key) => shop.send(key, 'bulk', { filler: 'x'.repeat(13 * 2 ** 20) });
			expect(await send('big')).toMatchObject({ status: 503, text: '{"status":"unavailable"}' });
			limitFileSize('unlimited');

			expect((await send('big')).text).toBe('{"status":"ignored"}');
			await shop.send('after');
			await shop.reaches('after', 'done');
			expect(shop.keys()).toEqual(['before', 'after']);
			expect((await shop.deliveries({ outcome: 'refused' }))[0].fix).toMatch(/disk/);
		},
	);
});

describe("without n8n-core's hooks", () => {
	// As a future n8n might: the trigger's context no longer shows them.
	const hide = `
		const { execute } = exports.ShopWebhookTrigger.prototype;
		exports.ShopWebhookTrigger.prototype.execute = function () {
			const get = (real, name) =>
				name === 'additionalData' ? undefined : typeof real[name] === 'function' ? real[name].bind(real) : real[name];
			return execute.call(new Proxy(this, { get }));
		};`;
	const prepare = (n8n) =>
		appendFileSync(
			join(n8n.packageFolder, 'dist/nodes/ShopWebhook/ShopWebhookTrigger.node.js'),
			hide,
		);
	withSite((created) => (site = created), { prepare });

	test('events still run, and every failure is left to a person', async () => {
		const shop = await site.endpoint('unfollowed', {
			steps: (step) => [step('charge'), step('mail')],
		});
		const release = site.erp.block(
			shop.step('mail'),
			({ idempotencyKey }) => idempotencyKey === 'long',
		);
		await shop.send('long');
		site.erp.rules.set(
			shop.step('charge'),
			({ idempotencyKey }) => idempotencyKey === 'busy' && { status: 503 },
		);
		await shop.send('busy');
		const { summary, attempts } = await shop.reaches('busy', 'failed');
		expect(summary).toMatch('Any step may have taken effect');
		expect((await shop.byKey('resume', 'busy', { stoppedStep: 'repeat' })).error).toMatch(
			'no record of its calls',
		);
		expect(attempts).toHaveLength(1);
		expect(await until(() => shop.alerts(WARNING)[0])).toMatch('does not let the trigger follow');

		await shop.reaches(
			'long',
			({ attempts: [{ startedAt }] }) => Date.now() - Date.parse(startedAt) > 26_000,
		);
		release();
		expect(outcomes(await shop.reaches('long', 'done'))).toEqual(['succeeded']);
		expect(shop.keys('charge')).toEqual(['long']);
	});
});
