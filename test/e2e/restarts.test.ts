import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';

import { deliver, dispatch, SECRET } from '../support/shop';
import { FAILED, outcomes, WARNING, withSite } from '../support/suite';
import { inParallel, range, sleep, until } from '../support/wait';

let site;
const keysUpTo = (count) =>
	range(count)
		.map((n) => `k${n}`)
		.sort();

async function restart(signal, meanwhile = () => {}) {
	const stopped = site.n8n.stop(signal);
	await meanwhile();
	await stopped;
	await site.n8n.start();
}

describe('with N8N_CONCURRENCY_PRODUCTION_LIMIT=2', () => {
	withSite((created) => (site = created), { env: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '2' } });

	test('24 deliveries are answered while the workflow is blocked, and survive a restart in its queue', async () => {
		const shop = await site.endpoint('blocked');
		const release = site.erp.block(shop.step('0'));
		await Promise.all(['k0', 'k1'].map((key) => shop.send(key)));
		await until(() => shop.got().length === 2);
		const answers = await Promise.all(range(24).map((n) => shop.send(`k${n + 2}`)));
		expect(answers.map(({ status }) => status)).toEqual(Array(24).fill(200));
		expect(shop.got()).toHaveLength(2);

		await until(async () => (await shop.executions()).length === 10);
		await restart('SIGTERM', () => sleep(2000).then(release));
		expect(await shop.drained()).toMatchObject({ done: 26 });
		expect(shop.keys().sort()).toEqual(keysUpTo(26));
	});
});

describe('on default settings', () => {
	withSite((created) => (site = created));

	test('a graceful restart with runs in flight loses and repeats nothing', async () => {
		const shop = await site.endpoint('graceful', {
			steps: (step) => [step('charge'), step('mail')],
		});
		const release = site.erp.block(shop.step('charge'));
		await Promise.all(keysUpTo(25).map((key) => shop.send(key)));
		await until(() => shop.got('charge').length === 10);
		await restart('SIGTERM', () => sleep(2000).then(release));
		expect(await shop.drained()).toMatchObject({ done: 25 });
		expect([shop.keys('charge').sort(), shop.keys('mail').sort()]).toEqual([
			keysUpTo(25),
			keysUpTo(25),
		]);
	});

	test('after kill -9, a run cut off in its first step is retried, one after a charge is not, and none is guessed at', async () => {
		const steps = (step) => [step('charge'), step('mail')];
		const early = await site.endpoint('early', { steps });
		const late = await site.endpoint('late', { steps });
		const unsaved = await site.endpoint('unsaved', {
			steps,
			workflowSettings: { saveDataErrorExecution: 'none' },
		});
		const releases = [early.step('charge'), late.step('mail'), unsaved.step('mail')].map((name) =>
			site.erp.block(name),
		);
		for (const shop of [early, late, unsaved]) await shop.send('k');
		await until(
			() => early.got('charge').length + late.got('mail').length + unsaved.got('mail').length === 3,
		);
		await sleep(1000);
		await restart('SIGKILL');
		for (const release of releases) release();

		expect(outcomes(await early.reaches('k', 'done'))).toEqual(['failed', 'succeeded']);
		expect((await late.reaches('k', 'failed')).summary).toMatch(
			/finished: "charge".*"mail" failed with "n8n crashed"/,
		);
		expect((await unsaved.reaches('k', 'failed')).summary).toMatch('the outcome is unknown');
		expect([late.keys('charge'), unsaved.keys('charge')]).toEqual([['k'], ['k']]);
	});

	test('kill -9 three times during 500 deliveries loses no acknowledged event', async () => {
		const shop = await site.endpoint('killed');
		let acknowledged = 0;
		const sending = inParallel(keysUpTo(500), 4, async (key) => {
			// A booting n8n answers 200 by itself; the example proxy closes that gap.
			const taken = async () =>
				/stored|duplicate/.test(
					(await deliver({ url: shop.url, secret: SECRET }, dispatch(key))).text,
				);
			await until(taken, 300_000, 500);
			acknowledged++;
			await sleep(150);
		});
		const kills = [];
		for (const count of [100, 250, 400]) {
			await until(() => acknowledged >= count, 300_000, 20);
			const before = shop.got().length;
			await until(() => shop.got().length > before, 300_000, 1);
			await restart('SIGKILL', () => kills.push(Date.now()));
		}
		await sending;
		await shop.drained();

		const events = await shop.events();
		expect(events.map((event) => event.idempotencyKey).sort()).toEqual(keysUpTo(500));
		const inFlight = ({ startedAt, durationMs }) =>
			kills.some(
				(at) => Date.parse(startedAt) <= at + 100 && at <= Date.parse(startedAt) + durationMs,
			);
		for (const { idempotencyKey: key, status, attempts } of events) {
			const runs = shop.keys().filter((got) => got === key).length;
			if (status === 'done') expect(runs).toBeGreaterThan(0);
			else await until(() => shop.alerts(FAILED).some((message) => message.includes(`"${key}"`)));
			if (status !== 'done' || runs > 1) expect(attempts.some(inFlight)).toBe(true);
		}
		expect(events.some(({ attempts }) => attempts.some(inFlight))).toBe(true);
	});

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
