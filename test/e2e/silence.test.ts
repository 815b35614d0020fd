// Whatever does not get done, somebody hears of.
import { example } from '../../harness/examples';
import { range, until } from '../../harness/wait';
import { code, node, post, workflow } from '../../harness/workflows';
import { FAILED, WARNING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

const NEVER = { retryPolicy: 'never' };
const chat = (path) => site.erp.got(`${path}/messages`).map(({ text }) => text);
const problems = async (shop) => (await shop.health()).problems.join('\n');

test.concurrent(
	'an error workflow that is chosen, or changed, after publishing gets the announcements',
	async () => {
		const shop = await site.endpoint('late-choice', {
			settings: NEVER,
			workflowSettings: { errorWorkflow: undefined },
		});
		expect(await shop.health()).toMatchObject({
			healthy: false,
			verdict: expect.stringContaining('nobody would be told'),
		});
		site.erp.rules.set(shop.step('0'), () => ({ status: 400 }));

		shop.workflow.settings.errorWorkflow = site.errorWorkflow;
		await shop.publish();
		await until(async () => (await shop.health()).verdict === 'All is well.', 20_000);
		await shop.send('a');
		expect(await until(() => shop.alerts(FAILED)[0])).toMatch('"a"');

		shop.workflow.settings.errorWorkflow = await site.publishErrorWorkflow(
			example('alert', `${site.erp.url}/late-choice`),
		);
		await shop.publish();
		await shop.send('b');
		expect(await until(() => chat('late-choice')[0])).toMatch(/^\[shop-webhook:failed\].*"b"/);
		expect(shop.alerts(FAILED)).toHaveLength(1);
	},
);

test.concurrent(
	'alert.json drops a failure that is retried, and passes on a doubt after a long Wait',
	async () => {
		const errorWorkflow = await site.publishErrorWorkflow(
			example('alert', `${site.erp.url}/after-wait`),
		);
		const shop = await site.endpoint('after-wait', {
			steps: (step) => [
				step('charge'),
				node('Wait', 'wait', 1.1, { amount: 66, unit: 'seconds' }),
				step('mail'),
			],
			workflowSettings: { errorWorkflow },
		});
		site.erp.failing.add(shop.step('charge'));
		site.erp.rules.set(shop.step('mail'), () => ({ status: 504 }));
		await shop.send('k');
		await until(async () =>
			(await site.n8n.executions(errorWorkflow)).some(({ status }) => status === 'success'),
		);
		site.erp.failing.delete(shop.step('charge'));
		expect(chat('after-wait')).toEqual([]);

		expect(await until(() => chat('after-wait')[0], 240_000)).toMatch(
			/^\[shop-webhook:failed\].*"mail" failed with "504/,
		);
		expect(await problems(shop)).toMatch('1 event has failed');
	},
);

test.concurrent.each([
	[503, /has been down since/],
	[422, /8 events did not get through at the step "0" \(422 Unprocessable/],
])('health is not well while 8 of 8 orders are answered %i', async (status, problem) => {
	const shop = await site.endpoint(`failing-${status}`);
	site.erp.rules.set(shop.step('0'), () => ({ status }));
	for (const n of range(8)) await shop.send(`k${n}`);
	await until(async () => problem.test(await problems(shop)), 60_000);
	site.erp.rules.delete(shop.step('0'));
	if (status === 422) for (const n of range(8)) await shop.byKey('resume', `k${n}`);
	await shop.drained();
	expect([shop.got().length, (await shop.health()).verdict]).toEqual([8, 'All is well.']);
});

test.concurrent(
	'health is not well when the last orders were ignored, but is with other events',
	async () => {
		const shop = await site.endpoint('renamed-event');
		for (const name of ['order.created', 'order.updated', 'customer.created'])
			await shop.send(name, name);
		await shop.drained();
		expect((await shop.health()).verdict).toBe('All is well.');
		for (const n of range(3)) await shop.send(`k${n}`, 'order.placed');
		expect(await problems(shop)).toMatch('"order.placed" are ignored');
	},
);

test.concurrent('health is not well when n8n cannot start the workflow', async () => {
	const credentials = await site.n8n.credential('httpHeaderAuth', { name: 'X-Key', value: 'key' });
	const shop = await site.endpoint('unstartable', {
		steps: (step) => [step('0')],
		edit({ nodes: [, erp] }) {
			Object.assign(erp, { credentials });
			Object.assign(erp.parameters, {
				authentication: 'genericCredentialType',
				genericAuthType: 'httpHeaderAuth',
			});
		},
	});
	await site.n8n.rest('DELETE', `/credentials/${credentials.httpHeaderAuth.id}`);
	await shop.send('k');
	await until(async () => /1 event did not get through/.test(await problems(shop)), 60_000);
});

test.concurrent.each([
	['shopify', 'shop', 'For Shopify'],
	['woocommerce', 'shopify', 'For WooCommerce'],
	['shop', 'stripe', 'For X-Shop-Signature"'],
])(
	'a credential for %s with the outputs for %s is told on publishing, and in health',
	async (scheme, routing, fix) => {
		const furtherOutputs = { output: [{ event: 'named', pattern: 'customers/create' }] };
		const shop = await site.endpoint(`mismatch-${scheme}`, {
			credential: { scheme },
			parameters: { routing, furtherOutputs },
		});
		expect(await until(() => shop.alerts(WARNING)[0], 60_000)).toMatch(fix);
		expect(await problems(shop)).toMatch(fix);
	},
);

test.concurrent('the watchdog reports every problem', async () => {
	const shop = await site.endpoint('two-problems', { settings: NEVER });
	site.erp.failing.add(shop.step('0'));
	await shop.send('k');
	await shop.reaches('k', 'failed');
	await shop.publish({ paused: true });
	await site.n8n.run(
		example('watchdog', `${site.erp.url}/two-problems`, { 'Get Health': shop.credentials }),
	);
	expect(chat('two-problems')).toEqual([
		expect.stringMatching(/1 event has failed.*Processing is paused/),
	]);
});

test.concurrent(
	'a deleted workflow tells of its pending events, and its endpoint can be removed',
	async () => {
		const shop = await site.endpoint('deleted', { settings: { paused: true } });
		for (const key of ['a', 'b']) await shop.send(key);
		expect((await shop.onEndpoint('remove')).error).toMatch('is in use');
		await site.n8n.unpublish(shop.id);
		expect(await until(() => shop.alerts(WARNING)[0], 60_000)).toMatch('2 events will not run');
		await site.n8n.delete(shop.id);

		expect(await problems(shop)).toMatch(/of which 2 are open.*Endpoint: Remove/);
		expect((await shop.onEndpoint('remove')).error).toMatch('has 2 open events');
		expect(await shop.onEndpoint('remove', { dropOpenEvents: true })).toMatchObject({
			removed: true,
			droppedEvents: 2,
		});
		expect([await shop.events(), await shop.deliveries()]).toEqual([[], []]);
		expect((await shop.health()).verdict).toMatch('knows no such endpoint');
	},
);

test.concurrent('publishing a change with events pending is no cause for alarm', async () => {
	const shop = await site.endpoint('republished', { settings: { paused: true } });
	await shop.send('k');
	await shop.publish({ concurrency: 2 });
	// Another endpoint that was closed later has had its say by then.
	const witness = await site.endpoint('witness', { settings: { paused: true } });
	await witness.send('k');
	await site.n8n.unpublish(witness.id);
	await until(() => witness.alerts(WARNING).length > 0, 60_000);
	expect(shop.alerts()).toEqual([]);
});

test.concurrent("the workflow's static data is left alone", async () => {
	const count =
		"const data = $getWorkflowStaticData('global'); data.count = (data.count ?? 0) + 1; return [{ json: { count: data.count } }];";
	const shop = await site.endpoint('counting', {
		steps: (step) => [code('Count', count), step('0')],
	});
	const startedAt = Date.now();
	// For longer than the trigger takes to go through its chores twice.
	for (let n = 0; n < 5 || Date.now() - startedAt < 25_000; n++) {
		// A draft's execution writes nothing, and so would not hide a reverted count.
		for (const event of ['draft_order.created', 'order.created']) {
			await shop.send(`${event}${n}`, event);
			await shop.reaches(`${event}${n}`, event === 'order.created' ? 'done' : 'ignored');
		}
		await until(async () => (await shop.executions()).every(({ status }) => status === 'success'));
	}
	expect(shop.got().map((item) => item.count)).toEqual(range(shop.got().length).map((n) => n + 1));
});

test.concurrent.each([
	['no hold', {}],
	['a hold that has run out', { holdLineItems: true, holdMinutes: 0 }],
])('a line item that comes before its order does not block it (%s)', async (name, settings) => {
	const shop = await site.endpoint(name.replaceAll(' ', '-'), {
		settings: { orderField: 'number', ...settings },
	});
	site.erp.rules.set(
		shop.step('1'),
		() => shop.got('0').length === 0 && { status: 404, body: { message: 'no such order' } },
	);
	await shop.send('line', 'order.line_item.created', { number: 1 });
	// Its next attempt is minutes away.
	await shop.reaches(
		'line',
		({ attempts, status }) => attempts.length === 3 && status === 'pending',
	);
	await shop.send('order', 'order.created', { number: 1 });
	await shop.reaches('line', 'done', 60_000);
	expect([shop.keys('0'), shop.keys('1')]).toEqual([['order'], ['line']]);
});

test.concurrent('an Error Trigger in the same workflow counts as an error workflow', async () => {
	const shop = await site.endpoint('own-error-trigger', {
		settings: NEVER,
		workflowSettings: { errorWorkflow: undefined },
		edit(flow) {
			const own = workflow('', node('Error', 'errorTrigger', 1), [
				[post('Alert', `${site.erp.url}/alerts`)],
			]);
			flow.nodes.push(...own.nodes);
			Object.assign(flow.connections, own.connections);
		},
	});
	expect((await shop.health()).verdict).toBe('All is well.');
	site.erp.failing.add(shop.step('0'));
	await shop.send('k');
	expect(await until(() => shop.alerts(FAILED)[0])).toMatch('"k"');
});
