import { VERSION } from '../support/provision';
import { FAILED, outcomes, WARNING, withSite } from '../support/suite';
import { range, sleep, until } from '../support/wait';
import { node } from '../support/workflows';

let site;
withSite((created) => (site = created));

const chargeThenMail = (step) => [step('charge'), step('mail')];

test.concurrent('the ERP is down while 20 orders arrive, and then gets each once', async () => {
	const shop = await site.endpoint('outage', {
		steps: (step) => [node('Map', 'noOp', 1), step('erp')],
	});
	site.erp.failing.add(shop.step('erp'));
	const keys = range(20)
		.map((n) => `k${n}`)
		.sort();
	await Promise.all(keys.map((key) => shop.send(key)));
	const waiting = await until(async () => {
		const events = await shop.events();
		return events.every((event) => outcomes(event)[0] === 'failed') && events;
	});
	site.erp.failing.delete(shop.step('erp'));

	expect(waiting[0].attempts[0].error).toMatch('The step "erp" failed');
	expect(await shop.drained()).toMatchObject({ done: 20 });
	expect(shop.keys('erp').sort()).toEqual(keys);
	expect(shop.got('erp').every(({ attempt }) => attempt > 1)).toBe(true);
	expect(shop.alerts(FAILED)).toEqual([]);
});

test.concurrent(
	'a mail that fails after the charge gives one charge and one announcement',
	async () => {
		const shop = await site.endpoint('partly', { steps: chargeThenMail });
		site.erp.failing.add(shop.step('mail'));
		await shop.send('the-key');
		const { attempts } = await shop.reaches('the-key', 'failed');
		// Longer than an unconfirmed announcement takes to come again.
		await sleep(65_000);
		expect(shop.keys('charge')).toEqual(['the-key']);
		expect(shop.alerts(FAILED)).toEqual([
			expect.stringMatching(
				/"order.created".*"the-key".*finished: "charge".*step "mail" failed.*What to do/,
			),
		]);
		expect(shop.alerts()).toHaveLength(2);

		site.erp.failing.delete(shop.step('mail'));
		await site.n8n.rest('POST', `/executions/${attempts[0].executionId}/retry`, {});
		await until(() => shop.got('mail').length === 1);
		expect((await shop.byKey('get', 'the-key')).status).toBe('failed');
		expect(await shop.byKey('markDone', 'the-key')).toMatchObject({ status: 'done' });
		expect(shop.keys('charge')).toEqual(['the-key']);
	},
);

test.concurrent.each([
	['listed', { safeSteps: 'charge' }, 'done'],
	['always', { retryPolicy: 'always' }, 'done'],
	['never', { safeSteps: 'charge', retryPolicy: 'never' }, 'failed'],
	['no-time', { safeSteps: 'charge', retryHours: 0 }, 'failed'],
])('with the options "%s" %j, the same failure ends %s', async (path, settings, status) => {
	const shop = await site.endpoint(path, { settings, steps: chargeThenMail });
	site.erp.failing.add(shop.step('mail'));
	await shop.send('k');
	await until(() => shop.alerts().length > 0);
	site.erp.failing.delete(shop.step('mail'));
	await shop.reaches('k', status);
	expect(shop.got('charge').length > 1).toBe(status === 'done');
});

test.concurrent(
	'a stopped run fails as unknown, and is replayed only with the switch',
	async () => {
		const shop = await site.endpoint('stopped', { steps: chargeThenMail });
		const release = site.erp.block(shop.step('charge'));
		await shop.send('k');
		await until(() => shop.got('charge').length === 1);
		const { attempts } = await shop.byKey('get', 'k');
		expect((await shop.byKey('replay', 'k')).error).toMatch('is running');
		await site.n8n.rest('POST', `/executions/${attempts[0].executionId}/stop`);
		expect(outcomes(await shop.reaches('k', 'failed'))).toEqual(['stopped']);
		expect(await until(() => shop.alerts(FAILED)[0])).toMatch('the outcome is unknown');

		release();
		expect((await shop.byKey('replay', 'k')).error).toMatch('Allow Repeating Steps');
		await shop.byKey('replay', 'k', { allowRepeat: true });
		await shop.reaches('k', 'done');
		expect(shop.got('mail')).toMatchObject([{ attempt: 2, replay: true }]);
	},
);

test.concurrent('a run that times out fails as unknown', async () => {
	const shop = await site.endpoint('timeout', {
		steps: chargeThenMail,
		workflowSettings: { executionTimeout: 5 },
	});
	site.erp.block(shop.step('charge'));
	await shop.send('k');
	expect((await shop.reaches('k', 'failed')).summary).toMatch('the outcome is unknown');
	expect(shop.keys('charge')).toEqual(['k']);
});

test.concurrent("a run that reaches a Wait node is n8n's, and frees its slot", async () => {
	const wait = node('Wait', 'wait', 1.1, { amount: 1, unit: 'hours' });
	const shop = await site.endpoint('wait', {
		settings: { concurrency: 1 },
		steps: (step) => [step('charge'), wait],
	});
	for (const key of ['a', 'b']) await shop.send(key);
	expect(outcomes(await shop.reaches('b', 'done'))).toEqual(['waiting']);
	expect((await shop.executions()).map(({ status }) => status)).toEqual(['waiting', 'waiting']);
});

const SAVES_NOTHING = { saveDataErrorExecution: 'none', saveDataSuccessExecution: 'none' };

test.concurrent(
	'a workflow that saves no executions still retries, finishes and announces',
	async () => {
		const shop = await site.endpoint('unsaved', {
			steps: chargeThenMail,
			workflowSettings: SAVES_NOTHING,
		});
		site.erp.failing.add(shop.step('charge'));
		await shop.send('a');
		await until(() => shop.alerts().length > 0);
		site.erp.failing.delete(shop.step('charge'));
		expect(outcomes(await shop.reaches('a', 'done')).slice(-2)).toEqual(['failed', 'succeeded']);
		site.erp.failing.add(shop.step('mail'));
		await shop.send('b');
		expect(await until(() => shop.alerts(FAILED)[0])).toMatch('"b"');
		expect(shop.keys('charge')).toEqual(['a', 'b']);
	},
);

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
	await sleep(75_000);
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
	await sleep(3000);
	expect(await shop.executions()).toEqual([]);
	expect(await shop.health()).toMatchObject({
		paused: true,
		dispatcherAlive: true,
		counts: { pending: 1 },
	});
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
		expect((await shop.byKey('get', 'line')).summary).toMatch('Held until its order');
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
			orderValue: '4711',
		});
	},
);

// n8n 1 refuses the activation itself, with the trigger's message.
(VERSION.startsWith('1.') ? test.skip : test.concurrent)(
	'under "Always Output Data" deliveries are kept, nothing runs, and the user learns why',
	async () => {
		const shop = await site.endpoint('always-output', { node: { alwaysOutputData: true } });
		expect((await shop.send('k')).status).toBe(200);
		await until(async () => (await shop.health()).verdict.includes('Always Output Data'));
		expect(await until(() => shop.alerts(WARNING)[0])).toMatch('Always Output Data');
		// n8n tries the trigger again for 15 s, which must not repeat the warning.
		await sleep(20_000);
		expect(shop.alerts()).toHaveLength(1);
		expect(shop.got()).toEqual([]);
		shop.trigger.alwaysOutputData = false;
		await shop.publish();
		await shop.reaches('k', 'done');
		expect(shop.keys()).toEqual(['k']);
	},
);
