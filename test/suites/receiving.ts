import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { SECRET } from '../../harness/shop';
import { inParallel, keysUpTo, sleep, until } from '../../harness/wait';

/** What must hold for the receiver on either database. `env` chooses the inbox for the command. */
export function receiverCases(current, env = () => ({})) {
	test('the shop sends 500 events while n8n is killed, restarted, unpublished and published', async () => {
		const site = current();
		const shop = await site.endpoint('disturbed');
		const args = ['send', shop.url, '--as-shop', '--count', '500', '--order', '1', '--rate', '7'];
		const sending = site.n8n.shopWebhook(args, { SHOP_WEBHOOK_SECRET: SECRET });
		const storedMore = async (count) => {
			const before = shop.logged().length;
			await until(() => shop.logged().length >= Math.min(500, before + count));
		};
		// Or a failure below would be reported twice.
		sending.catch(() => {});
		await until(() => shop.got().length >= 20);
		await site.n8n.restart('SIGKILL');
		const booked = shop.got().length;
		await until(() => shop.got().length > booked);
		await site.n8n.unpublish(shop.id);
		await storedMore(12);
		await until(async () => /Nothing is processing/.test((await shop.health()).verdict), 60_000);
		await shop.publish();
		await storedMore(12);
		await site.n8n.restart();

		const answers = (await sending).trim().split('\n');
		expect(answers.filter((line) => line.endsWith(' 200 {"status":"stored"}'))).toHaveLength(500);
		expect(answers).toHaveLength(500);
		await shop.drained();
		// A call that the kill cut off is left to a person, who looks in the ERP.
		for (const { idempotencyKey: key } of await shop.events({ status: 'failed' }))
			await shop.byKey('resume', key, {
				stoppedStep: shop.keys().includes(key) ? 'skip' : 'repeat',
			});
		expect(await shop.drained()).toMatchObject({ done: 500 });
		const numbers = shop.got().map(({ body }) => Number(body.order.number));
		expect(numbers.sort((a, b) => a - b)).toEqual(numbers.map((_, index) => index + 1));
		expect(numbers).toHaveLength(500);
	});

	test('kill -9 of the receiver in a burst loses nothing that it acknowledged', async () => {
		const site = current();
		const shop = await site.endpoint('killed', { settings: { paused: true } });
		const acknowledged = [];
		await inParallel(keysUpTo(1500), 30, async (key) => {
			if (!(await shop.send(key)).ok) return await sleep(200);
			if (acknowledged.push(key) % 300 > 0) return;
			await site.wayIn.stop('SIGKILL');
			await site.wayIn.start();
		});
		const again = await inParallel(acknowledged, 10, async (key) => (await shop.send(key)).text);
		expect(new Set(again)).toEqual(new Set(['{"status":"duplicate"}']));
		expect(acknowledged.length).toBeGreaterThan(600);
		expect(acknowledged.length).toBeLessThan(1500);
	});

	test('a changed secret reaches it, by itself or with the first delivery, and lies nowhere in the open', async () => {
		const site = current();
		const credential = (secret) => ({ secret, authentication: 'bearer', token: 'MARKED-token' });
		const shop = await site.endpoint('rotated', { credential: credential('MARKED-1') });
		const authentication = { kind: 'bearer', token: 'MARKED-token' };
		let serial = 0;
		const status = async (secret) =>
			(await shop.send(`k${serial++}`, 'ping', {}, { secret, authentication })).status;

		await site.n8n.editCredential(shop.credentials, credential('MARKED-2'));
		// The receiver asks n8n at most once a second, and the first delivery is to get in.
		await sleep(1100);
		expect([await status('MARKED-2'), await status('MARKED-1')]).toEqual([200, 401]);

		await site.n8n.editCredential(shop.credentials, credential('MARKED-3'));
		// Any request to the receiver would hasten what is to happen by itself.
		await sleep(15_000);
		await site.n8n.stop('SIGKILL');
		await site.wayIn.stop();
		await site.wayIn.start();
		const whileAway = [await status('MARKED-3'), await status('MARKED-2')];
		const backup = join(site.n8n.folder, 'sealed.sqlite');
		await site.n8n.shopWebhook(['backup', backup], env());
		await site.n8n.start();
		expect(whileAway).toEqual([200, 401]);
		expect(readFileSync(backup, 'latin1')).toContain('rotated');
		for (const text of [readFileSync(backup, 'latin1'), site.n8n.log, site.wayIn.log])
			expect(text.includes('MARKED')).toBe(false);
	});

	test('a former path and a removed endpoint get 404', async () => {
		const shop = await current().endpoint('former');
		const former = shop.url;
		shop.trigger.parameters.path = 'später/mal';
		shop.url = former.replace('former', 'später/mal/?from=shop');
		await shop.publish();
		expect((await shop.send('k', undefined, {}, { url: former })).status).toBe(404);
		await shop.send('k');
		await shop.reaches('k', 'done');
		await current().n8n.unpublish(shop.id);
		expect(await until(() => shop.alerts()[0])).toMatch('any that the receiver stores');
		await shop.onEndpoint('remove');
		await until(
			async () => (await shop.send('l', undefined, {}, { secret: 'x' })).status === 404,
			10_000,
			1500,
		);
	});
}
