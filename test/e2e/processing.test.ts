import { IS_N8N_1 } from '../../harness/provision';
import { FAILED, outcomes, SAVES_NOTHING, WARNING, withSite } from '../support/suite';
import { range, throughout, until } from '../../harness/wait';

const clocks = { alertAgainMs: 20_000 };

let site;
withSite((created) => (site = created), { clocks });

const chargeThenMail = (step) => [step('charge'), step('mail')];

test.concurrent('a failed event is announced once', async () => {
	const shop = await site.endpoint('announced', { steps: chargeThenMail });
	site.erp.rules.set(shop.step('mail'), () => ({ status: 504 }));
	await shop.send('the-key');
	await shop.reaches('the-key', 'failed');
	await until(() => shop.alerts(FAILED).length > 0);
	// Longer than an unconfirmed announcement takes to come again.
	await throughout(2 * clocks.alertAgainMs, () => expect(shop.alerts(FAILED)).toHaveLength(1));
	expect(shop.keys('charge')).toEqual(['the-key']);
	expect(shop.alerts(FAILED)).toEqual([
		expect.stringMatching(
			/"order.created".*"the-key".*step "mail" failed with "504 Gateway Timeout".*What to do/,
		),
	]);
	expect(shop.alerts()).toHaveLength(2);
});

test.concurrent.each([
	['listed', { safeSteps: 'mail' }, 504, 'done'],
	['never', { retryPolicy: 'never' }, 503, 'failed'],
	['no-time', { retryHours: 0 }, 503, 'failed'],
])('with the options "%s" %j, an answer of %i ends %s', async (path, settings, status, ends) => {
	const shop = await site.endpoint(path, { settings, steps: chargeThenMail });
	site.erp.rules.set(
		shop.step('mail'),
		() => site.erp.rules.delete(shop.step('mail')) && { status },
	);
	await shop.send('k');
	await shop.reaches('k', ends);
	expect([shop.got('charge').length, shop.got('mail').length]).toEqual([
		1,
		ends === 'done' ? 1 : 0,
	]);
});

test.concurrent.each([
	['long', {}],
	['long-unsaved', SAVES_NOTHING],
	['long-progress', { saveExecutionProgress: true }],
])('a run (%s) that outlasts lease and grace is not doubled', async (path, workflowSettings) => {
	const shop = await site.endpoint(path, {
		steps: chargeThenMail,
		settings: { retryPolicy: 'always' },
		workflowSettings,
	});
	const release = site.erp.block(shop.step('mail'));
	await shop.send('k');
	await until(() => shop.keys('mail').length > 0);
	// Twice as long as a lease and its grace.
	await throughout(45_000, () => expect(shop.keys('charge')).toEqual(['k']));
	expect((await shop.byKey('get', 'k')).status).toBe('running');
	release();
	expect(outcomes(await shop.reaches('k', 'done'))).toEqual(['succeeded']);
	expect(shop.keys('charge')).toEqual(['k']);
});

test.concurrent(
	'publishing a change to the trigger, with runs in flight, loses and repeats nothing',
	async () => {
		const shop = await site.endpoint('republish', { settings: { concurrency: 3 } });
		const release = site.erp.block(shop.step('0'));
		const keys = range(8).map((n) => `k${n}`);
		for (const key of keys) await shop.send(key);
		await until(() => shop.got().length === 3);
		await shop.publish({ concurrency: 4 });
		await until(() => shop.got().length === 4);
		expect(shop.keys().sort()).toEqual(keys.slice(0, 4));
		release();
		expect(await shop.drained()).toMatchObject({ done: 8 });
		expect(shop.keys().sort()).toEqual(keys);
	},
);

test.concurrent('a pause stores and answers, and runs nothing until it ends', async () => {
	const shop = await site.endpoint('pause');
	await shop.publish({ paused: true });
	expect((await shop.send('k')).status).toBe(200);
	expect(await shop.health()).toMatchObject({
		paused: true,
		dispatcherAlive: true,
		counts: { pending: 1 },
	});
	expect(await shop.executions()).toEqual([]);
	await shop.publish({ paused: false });
	await shop.reaches('k', 'done');
	expect(shop.keys()).toEqual(['k']);
});

test.concurrent(
	'order: a line item waits for its order, others do not, and an old event is stale',
	async () => {
		const settings = { orderField: 'number', sequenceField: 'version', holdLineItems: true };
		const shop = await site.endpoint('order', {
			settings,
			parameters: { routing: 'single' },
			outputs: 1,
		});
		const release = site.erp.block(shop.step('0'), (item) => item.idempotencyKey === 'order');
		await shop.send('line', 'order.line_item.created', { number: 4711, version: 1 });
		await shop.send('draft', 'draft_order.created', { number: 4711, version: 0 });
		await shop.send('order', 'order.created', { number: '4711', version: 2 });
		await until(() => shop.keys().includes('order'));
		await shop.send('other', 'order.created', { number: 4712 });
		await shop.reaches('other', 'done');
		expect((await shop.byKey('get', 'line')).summary).toMatch(
			'Held until the earlier events of its order',
		);
		release();

		const { attempts } = await shop.reaches('line', 'done');
		expect(shop.got().map((item) => [item.idempotencyKey, item.stale])).toEqual([
			['draft', false],
			['order', false],
			['other', false],
			['line', true],
		]);
		const { customData } = await site.n8n.execution(attempts[0].executionId);
		expect(customData).toEqual({
			event: 'order.line_item.created',
			idempotencyKey: 'line',
			orderNumber: 'line',
			orderValue: '4711',
		});
	},
);

// n8n 1 refuses the activation itself, with the trigger's message.
(IS_N8N_1 ? test.skip : test.concurrent)(
	'under "Always Output Data" deliveries are kept, nothing runs, and the user learns why',
	async () => {
		const shop = await site.endpoint('always-output', { node: { alwaysOutputData: true } });
		expect((await shop.send('k')).status).toBe(200);
		await until(async () => (await shop.health()).verdict.includes('Always Output Data'));
		expect(await until(() => shop.alerts(WARNING)[0])).toMatch('Always Output Data');
		// n8n tries the trigger again for 15 s, which must not repeat the warning.
		await throughout(20_000, () => expect(shop.alerts()).toHaveLength(1));
		expect(shop.got()).toEqual([]);
		shop.trigger.alwaysOutputData = false;
		await shop.publish();
		await shop.reaches('k', 'done');
		expect(shop.keys()).toEqual(['k']);
	},
);
