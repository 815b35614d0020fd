import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { largeOrder, sendAtOnce, stall } from '../../harness/crowds';
import { SECRET } from '../../harness/shop';
import { keysUpTo, range, sleep, until } from '../../harness/wait';
import { receiverCases } from '../suites/receiving';
import { QUICK_OFFERS, QUICK_SILENCE, withSite } from '../support/suite';

let site;
withSite((created) => (site = created), {
	env: { NODE_OPTIONS: '--max-old-space-size=1024' },
	clocks: { ...QUICK_OFFERS, ...QUICK_SILENCE },
});

describe('with the receiver', () => {
	let earlier;
	beforeAll(async () => {
		earlier = await site.endpoint('earlier');
		site.wayIn = await site.receiver();
	});

	test('an endpoint from before its first start is served at once', async () => {
		const url = `${site.wayIn.url}/webhook/earlier`;
		expect((await earlier.send('k', undefined, {}, { url })).status).toBe(200);
		await earlier.reaches('k', 'done');
		expect(await earlier.health()).toMatchObject({
			healthy: true,
			receiverSeenAt: expect.any(String),
		});
	});

	receiverCases(() => site);
});

test("without it, the shop would switch the endpoint off during n8n's restart", async () => {
	await site.n8n.stop();
	const args = [
		'send',
		`${site.n8n.url}/webhook/earlier`,
		'--as-shop',
		'--count',
		'13',
		'--speed',
		'1',
	];
	const { code } = await site.n8n
		.shopWebhook(args, { SHOP_WEBHOOK_SECRET: SECRET })
		.catch((error) => error);
	await site.n8n.start();
	expect(code).toBe(3);
});

describe.each(['n8n', 'wayIn'])('at the URL of %s, with a heap of 1 GB', (way) => {
	let small, target;
	const at = ({ path }) => `${site[way].url}/webhook/${path}`;
	beforeAll(async () => {
		small = await site.endpoint(`small-${way}`);
		const steps = (step) => [step('0', '{ key: $json.idempotencyKey }')];
		target = await site.endpoint(`crowded-${way}`, { settings: { paused: true }, steps });
	});

	async function whileOrdersCome(name, crowd) {
		const orders = range(15).map(async (n) => {
			await sleep(300 * n);
			return (await small.send(name + n, undefined, {}, { url: at(small) })).status;
		});
		const statuses = await crowd;
		expect(await Promise.all(orders)).toEqual(Array(15).fill(200));
		return new Set(statuses);
	}

	test('200 senders that stall keep no order out', async () => {
		const crowd = Promise.all([stall(at(target), 200), stall(at(target), 5, false)]);
		expect(
			await whileOrdersCome(
				'a',
				crowd.then((all) => all.flat()),
			),
		).toEqual(new Set([408, 401]));
	});

	test('100 bodies of 15 MB keep no order out, and 12 of them run after a pause', async () => {
		const body = largeOrder(15);
		const statuses = await whileOrdersCome('b', sendAtOnce(at(target), keysUpTo(100), body));
		expect(statuses).toEqual(new Set([200, 429]));
		for (let n = 0; (await target.health()).counts.pending < 12; n++)
			await sendAtOnce(at(target), [`more${n}`], Buffer.concat([body, Buffer.alloc(n + 1, ' ')]));

		const { pending } = (await target.health()).counts;
		await target.publish({ paused: false });
		await whileOrdersCome('c', []);
		expect(await target.drained()).toMatchObject({ done: pending });
		expect(new Set(target.got().map(({ key }) => key)).size).toBe(target.got().length);
		expect([target.got().length, site.n8n.child.exitCode]).toEqual([pending, null]);
	});
});

test('health misses a receiver that has stopped, until its key is deleted', async () => {
	const shop = await site.endpoint('missed');
	await site.wayIn.stop();
	await until(
		async () => /receiver is not running/.test((await shop.health()).verdict),
		60_000,
		2000,
	);
	rmSync(join(dirname(site.n8n.inboxFile), 'receiver.key'));
	await until(async () => (await shop.health()).healthy, 60_000, 2000);
});
