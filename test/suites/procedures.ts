// What an operator does, on either database.
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';

import { IS_N8N_1 } from '../../harness/provision';
import { deliver, dispatch, SECRET } from '../../harness/shop';
import { keysUpTo, range, sleep, until } from '../../harness/wait';
import { WARNING } from '../support/suite';

/** Restarts the process under a stream of deliveries to each of the paths in `answers`. */
async function bootUnderStream(n8n, ours, answers) {
	let streaming = true;
	await n8n.stop();
	const streams = Object.keys(answers).flatMap((path) =>
		range(3).map(async () => {
			for (let sent = 0; streaming && sent < 50_000; sent++) {
				const key = randomUUID();
				const answer = await deliver(
					{ url: `${n8n.url}/webhook/${path}`, secret: SECRET },
					dispatch(key),
				);
				answers[path].push({ key, ...answer });
				await sleep(answer.text.includes('stored') ? 200 : 3);
			}
		}),
	);
	try {
		await n8n.start();
		await until(() => answers[ours].at(-1).text.includes('stored'));
	} finally {
		streaming = false;
		await Promise.all(streams);
	}
}

export async function expectGuardedBoot(n8n, shop) {
	const answers = { [shop.path]: [], elsewhere: [] };
	const whileBooting = () =>
		Object.values(answers).map(
			(all) =>
				new Set(all.filter(({ text }) => text.includes('starting up')).map(({ status }) => status)),
		);
	// n8n's own answer lasts only milliseconds, so it can take several boots to meet it.
	for (let boots = 0; boots < 15 && whileBooting().some(({ size }) => size === 0); boots++)
		await bootUnderStream(n8n, shop.path, answers);

	expect(whileBooting()).toEqual([new Set([503]), new Set([200])]);
	const stored = new Set((await shop.events()).map((event) => event.idempotencyKey));
	expect(answers[shop.path].filter(({ ok, key }) => ok && !stored.has(key))).toEqual([]);
}

/** Backs up with five orders under way, lets them finish, and restores. */
export async function expectSafeRestore(site, env = {}) {
	const { n8n } = site;
	const shop = await site.endpoint('restored', {
		settings: { concurrency: 3 },
		steps: (step) => [step('charge'), step('mail')],
	});
	await shop.send('earlier');
	await shop.reaches('earlier', 'done');
	const release = site.erp.block(shop.step('charge'));
	for (const key of keysUpTo(5)) await shop.send(key);
	await until(() => shop.got('charge').length === 4);
	const file = join(n8n.folder, 'backup.sqlite');
	await n8n.shopWebhook(['backup', file], env);
	expect(statSync(file).mode & 0o777).toBe(0o600);
	release();
	await shop.send('forgotten');
	await shop.drained();

	await expect(n8n.shopWebhook(['restore', file, '--replace'], env)).rejects.toThrow('Stop n8n');
	await n8n.stop();
	await until(
		() =>
			n8n
				.shopWebhook(['restore', file], env)
				.catch(({ message }) => message.includes('add --replace')),
		60_000,
		2000,
	);
	expect(await n8n.shopWebhook(['restore', file, '--replace'], env)).toMatch(
		'may have run since the backup',
	);
	await n8n.start();

	expect(await until(() => shop.alerts(WARNING)[0])).toMatch('restored from a backup');
	expect(await shop.health()).toMatchObject({
		paused: true,
		verdict: expect.stringContaining('Compare'),
	});
	expect((await shop.send('forgotten')).text).toMatch('stored');
	await shop.onEndpoint('unpause');
	await shop.send('later');
	await shop.reaches('later', 'done');
	const doubtful = await shop.events({ status: 'failed' });
	expect(doubtful.map((event) => event.idempotencyKey).sort()).toEqual([
		'forgotten',
		...keysUpTo(5),
	]);
	for (const key of ['forgotten', ...keysUpTo(5)]) {
		expect((await shop.byKey('resume', key)).error).toMatch('comes from a backup');
		expect(await shop.byKey('markDone', key)).toMatchObject({ status: 'done' });
	}
	expect((await shop.send('earlier')).text).toMatch('duplicate');
	expect(shop.keys('charge').sort()).toEqual(['earlier', 'forgotten', ...keysUpTo(5), 'later']);
}

/** Publishes a trigger whose inbox must not be used, and gives what the user is told. */
export async function refusalOfInbox(site, server = site.n8n) {
	const shop = await site.endpoint('refused', { publish: false });
	// n8n 1 starts the trigger while it publishes, and so gives the reason at once.
	if (IS_N8N_1) return await shop.publish().catch(({ message }) => message);
	await shop.publish();
	const url = `${server.url}/webhook/${shop.path}`;
	expect((await shop.send('k', undefined, {}, { url })).status).toBe(503);
	const told = await until(() => shop.alerts(WARNING)[0]);
	await site.n8n.unpublish(shop.id);
	return told;
}
