import { example } from '../../harness/examples';
import { inParallel, keysUpTo, range } from '../../harness/wait';
import { withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

const chargeThenMail = (step) => [step('charge'), step('mail')];
const each = (shop, filters, repair) =>
	site.callable([
		site.action('Find', { operation: 'getAll', returnAll: true, filters }, shop.credentials),
		site.action(
			'Repair',
			{ idempotencyKey: '={{ $json.idempotencyKey }}', ...repair },
			shop.credentials,
		),
	]);

test.concurrent(
	'Replay needs the switch for a done event, and for a partly done one after Mark Done',
	async () => {
		const shop = await site.endpoint('replay', {
			steps: chargeThenMail,
			settings: { retryPolicy: 'never' },
		});
		await shop.send('done');
		await shop.reaches('done', 'done');
		site.erp.failing.add(shop.step('mail'));
		await shop.send('partly');
		await shop.reaches('partly', 'failed');
		site.erp.failing.delete(shop.step('mail'));
		await shop.byKey('markDone', 'partly');
		for (const key of ['done', 'partly'])
			expect((await shop.byKey('replay', key)).error).toMatch('Allow Repeating Steps');

		await shop.byKey('replay', 'done', { allowRepeat: true });
		await shop.reaches('done', ({ status, replays }) => status === 'done' && replays === 1);
		expect((await shop.byKey('replay', 'done', { allowRepeat: true })).error).toMatch(
			'a moment ago',
		);
		expect(shop.got('charge')).toMatchObject([
			{ attempt: 1 },
			{ attempt: 1 },
			{ attempt: 2, replay: true },
		]);
	},
);

test.concurrent(
	'a bulk replay gives a result for each, oldest first, and three presses run each once',
	async () => {
		const shop = await site.endpoint('bulk-replay', { settings: { concurrency: 1 } });
		await shop.send('done');
		const keys = range(60).map((n) => `k${n}`);
		for (const key of keys) await shop.send(key, key === 'k3' ? 'unwired' : 'order.paid');
		const limited = await shop.operate({ operation: 'getAll' });
		expect([limited.length, limited[0].moreMatch]).toEqual([50, true]);

		shop.trigger.parameters.furtherOutputs = {
			output: [{ event: 'named', pattern: 'order.paid' }],
		};
		shop.workflow.connections.Trigger.main[4] = shop.workflow.connections.Trigger.main[0];
		await shop.publish();
		const replayAll = await each(shop, {}, { operation: 'replay' });
		const results = await replayAll();
		expect(results.map(({ idempotencyKey }) => idempotencyKey)).toEqual(['done', ...keys]);
		expect(results.filter(({ result }) => result === 'refused')).toMatchObject([
			{ idempotencyKey: 'done', error: expect.stringContaining('is done') },
			{ idempotencyKey: 'k3', error: expect.stringContaining('no output') },
		]);
		await replayAll();
		await shop.drained();
		await replayAll();
		await shop.drained();
		expect(shop.keys()).toEqual(['done', ...keys.filter((key) => key !== 'k3')]);
	},
);

test.concurrent(
	'with the switch, 100 done events run again once, though it is pressed twice',
	async () => {
		const shop = await site.endpoint('bulk-done');
		await inParallel(keysUpTo(100), 10, (key) => shop.send(key));
		await shop.drained();
		const replayAll = await each(
			shop,
			{ status: 'done' },
			{ operation: 'replay', allowRepeat: true },
		);
		for (const result of ['changed', 'refused']) {
			expect(await replayAll()).toMatchObject(Array(100).fill({ result }));
			await shop.drained();
		}
		expect(shop.keys().sort()).toEqual([...keysUpTo(100), ...keysUpTo(100)].sort());
	},
);

test.concurrent('bulk-repair.json resumes what is safe, and can be run three times', async () => {
	const shop = await site.endpoint('bulk-example', {
		steps: chargeThenMail,
		settings: { retryPolicy: 'never' },
	});
	site.erp.rules.set(shop.step('mail'), ({ idempotencyKey }) => ({
		status: idempotencyKey === 'k1' ? 504 : 400,
	}));
	for (const key of keysUpTo(4)) await shop.send(key);
	await shop.send('other', 'unwired');
	expect(await shop.drained()).toMatchObject({ failed: 4 });
	site.erp.rules.delete(shop.step('mail'));

	const nodes = ['Find Failed', 'Resume Each', 'Find Ignored', 'Replay Each'];
	const flow = example(
		'bulk-repair',
		'',
		Object.fromEntries(nodes.map((name) => [name, shop.credentials])),
	);
	for (const press of range(3)) {
		const { runData } = (await site.n8n.run(flow)).data.resultData;
		const results = runData['Resume Each'][0].data.main[0].map(({ json }) => json.result);
		expect(results).toEqual(
			press === 0 ? ['changed', 'refused', 'changed', 'changed'] : ['refused'],
		);
		await shop.drained();
	}
	expect([shop.keys('charge').sort(), shop.keys('mail').sort()]).toEqual([
		keysUpTo(4),
		['k0', 'k2', 'k3'],
	]);
});

test.concurrent('Pause and Unpause need no publishing, and agree with the option', async () => {
	const shop = await site.endpoint('paused');
	expect(await shop.onEndpoint('pause')).toEqual({ endpoint: 'paused', paused: true });
	await shop.send('k');
	await shop.publish({ concurrency: 3 });
	expect(await shop.health()).toMatchObject({ paused: true, counts: { pending: 1 } });
	expect(await shop.executions()).toEqual([]);
	await shop.onEndpoint('unpause');
	await shop.reaches('k', 'done');

	await shop.publish({ paused: true });
	await shop.send('l');
	expect((await shop.health()).paused).toBe(true);
	expect((await shop.onEndpoint('unpause')).error).toMatch('Switch that off, and publish');
	expect(await shop.health()).toMatchObject({ paused: true, counts: { pending: 1 } });
	await shop.publish({ paused: false });
	await shop.reaches('l', 'done');
});
