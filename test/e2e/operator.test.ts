import { dirname } from 'node:path';

import { FAILED, filesWith, WARNING, withSite } from '../support/suite';
import { range, until } from '../../harness/wait';
import { node, workflow } from '../../harness/workflows';
import { postSigned } from '../../harness/http';

let site;
withSite((created) => (site = created));

// First, because it reads every execution.
test('Erase names every execution that holds the address, and leaves it in no file of the inbox', async () => {
	const shop = await site.endpoint('erase', {
		steps: (step) => [step('charge'), step('mail')],
		settings: { retryPolicy: 'never' },
	});
	const email = 'forget-me@example.com';
	const find = (value, more) => shop.events({ value }, more);
	site.erp.failing.add(shop.step('mail'));
	await shop.send('other', 'unwired', { email: `do-not.${email.toUpperCase()}` });
	await shop.send('k', 'order.created', { email });
	await postSigned(
		shop.url,
		'latin',
		Buffer.from(`{"name":"Müller","email":"${email}"}`, 'latin1'),
	);
	await shop.reaches('k', 'failed');
	await until(() => shop.alerts().length === 2 && shop.alerts(FAILED).length === 1);
	expect(
		(await find('FORGET-me@')).map(({ idempotencyKey, status }) => [idempotencyKey, status]),
	).toEqual([
		['k', 'failed'],
		['latin', 'unreadable'],
	]);
	expect(await find('MÜLLER')).toMatchObject([{ idempotencyKey: 'latin' }]);
	await shop.deliveries();
	expect((await shop.byKey('get', 'k', { includeBody: true })).body.email).toBe(email);

	const holding = [];
	const workflows = await site.n8n.rest('GET', '/workflows');
	for (const workflow of workflows) {
		for (const { id } of await site.n8n.executions(workflow.id))
			if (JSON.stringify((await site.n8n.execution(id)).data).includes(email)) holding.push(id);
	}
	const traces = () => filesWith(dirname(site.n8n.inboxFile), email);
	expect([holding.length, traces().length > 0]).toEqual([2, true]);

	const { executionIds } = await shop.byKey('erase', 'k');
	expect(executionIds.sort()).toEqual(holding.sort());
	await shop.byKey('erase', 'latin');
	expect((await shop.send('k', 'order.created', { email })).text).toMatch('duplicate');
	expect([traces(), await find('FORGET-me@'), (await shop.health()).verdict]).toEqual([
		[],
		[],
		'All is well.',
	]);
	expect((await shop.byKey('replay', 'k')).error).toMatch('no body');
	await site.n8n.rest('POST', '/executions/delete', { ids: executionIds });
	expect((await shop.byKey('erase', 'k')).executionIds).toEqual([]);
});

test('order 4711 is found by its number, with its whole story', async () => {
	const shop = await site.endpoint('lookup', { settings: { orderField: 'order.number' } });
	site.erp.failing.add(shop.step('0'));
	const order = (number) => ({ order: { number } });
	await shop.send('a', 'order.created', order(4711), { secret: 'wrong' });
	await until(async () => (await shop.deliveries()).length === 1);
	await shop.send('a', 'order.created', order(4711));
	await shop.send('a', 'order.created', order(4711));
	await shop.send('b', 'draft_order.created', order(4712));

	const [story, ...others] = await until(async () => {
		const found = await shop.events({ text: '4711' });
		return found[0].status === 'pending' && found[0].attempts.length === 2 && found;
	});
	expect(others).toEqual([]);
	expect(story.deliveries.map(({ verdict, status }) => `${status} ${verdict}`)).toEqual([
		'401 signatureWrong',
		'200 stored',
		'200 duplicate',
	]);
	const { executionId } = story.attempts[0];
	expect(story.attempts[0]).toMatchObject({
		error: 'The step "0" failed with "503 down".',
		durationMs: expect.any(Number),
		executionUrl: `${site.n8n.url}/workflow/${shop.id}/executions/${executionId}`,
	});
	expect(Date.parse(story.nextAttemptAt) - Date.parse(story.attempts[1].startedAt)).toBeGreaterThan(
		20_000,
	);

	const keys = async (filters) => (await shop.events(filters)).map((event) => event.idempotencyKey);
	expect(
		await keys({ orderValue: '4711', endpoint: 'lookup', receivedAfter: '2020-01-01T00:00:00' }),
	).toEqual(['a']);
	expect(await keys({ name: 'draft_order.created', status: 'done' })).toEqual(['b']);
	expect(await keys({ receivedBefore: story.receivedAt })).toEqual([]);
	expect(await shop.operate({ operation: 'getAll', limit: 1 })).toMatchObject([
		{ idempotencyKey: 'b' },
	]);
	expect(await shop.events({ text: '' })).toEqual([{ error: expect.stringContaining('is empty') }]);
	expect(await shop.events({ receivedAfter: 'soon' })).toEqual([
		{ error: expect.stringContaining('soon') },
	]);
});

test("filters and summaries use the workflow's time zone", async () => {
	const shop = await site.endpoint('zoned', { workflowSettings: { timezone: 'Asia/Tokyo' } });
	site.erp.failing.add(shop.step('0'));
	for (const n of range(3)) await shop.send(`k${n}`);
	expect(await until(() => shop.alerts('has been down')[0])).toMatch('(Asia/Tokyo)');
	const inTokyo = (minutes) =>
		new Date(Date.now() + (540 + minutes) * 60_000).toISOString().slice(0, 19);
	const find = site.action(
		'Find',
		{ operation: 'getAll', filters: { receivedAfter: inTokyo(-10), receivedBefore: inTokyo(10) } },
		shop.credentials,
	);
	const { data } = await site.n8n.run(
		workflow('Zoned', node('Start', 'manualTrigger', 1), [[find]], { timezone: 'Asia/Tokyo' }),
	);
	const found = data.resultData.runData.Find[0].data.main[0].map(({ json }) => json.summary);
	const since = Date.parse(`${/since (.*) \(Asia\/Tokyo\)/.exec(found.join('\n'))[1]}+09:00`);
	expect([found.length, Math.abs(Date.now() - since) < 600_000]).toEqual([3, true]);
	site.erp.failing.delete(shop.step('0'));
});

test('a wrong secret is explained, and warned about before the tenth failure', async () => {
	const shop = await site.endpoint('wrong-secret');
	for (const n of range(3)) await shop.send(`k${n}`, undefined, {}, { secret: 'wrong' });
	expect(await until(() => shop.alerts(WARNING)[0])).toMatch(
		/3 deliveries in a row were refused.*wrong secret/,
	);
	expect(await shop.deliveries({ outcome: 'refused' })).toMatchObject(
		range(3).map(() => ({ status: 401, fix: expect.stringContaining('wrong secret') })),
	);
	expect(await shop.health()).toMatchObject({
		healthy: false,
		refusalsInRow: 3,
		rejectionLimit: 10,
		lastHour: { errorShare: 1 },
	});
	await shop.send('k0');
	expect(await shop.health()).toMatchObject({
		verdict: 'All is well.',
		refusalsInRow: 0,
		inbox: { location: site.n8n.inboxFile },
	});
	await site.n8n.unpublish(shop.id);
	await until(async () => !(await shop.health()).dispatcherAlive);
});

test('a notification.webhook_disabled without an output is warned about, and can be replayed to a new one', async () => {
	const shop = await site.endpoint('disabled');
	await shop.send('k', 'notification.webhook_disabled');
	expect(await until(() => shop.alerts(WARNING)[0])).toMatch('has switched off another');
	expect((await shop.byKey('replay', 'k')).error).toMatch('no output');
	shop.trigger.parameters.furtherOutputs = { output: [{ event: 'notification.webhook_disabled' }] };
	shop.workflow.connections.Trigger.main[4] = shop.workflow.connections.Trigger.main[0];
	await shop.publish();
	await shop.byKey('replay', 'k');
	await shop.reaches('k', 'done');
	expect(shop.got()).toMatchObject([{ event: 'notification.webhook_disabled', replay: true }]);
});

test("a second credential can neither see nor change the first one's events", async () => {
	const [first, second] = [await site.endpoint('first'), await site.endpoint('second')];
	await first.send('k');
	const story = await first.reaches('k', 'done');
	expect([await second.events(), await second.deliveries({ endpoint: 'first' })]).toEqual([[], []]);
	expect(await second.operate({ resource: 'endpoint', operation: 'getHealth' })).toMatchObject([
		{ endpoint: 'second' },
	]);
	for (const operation of ['get', 'resume', 'replay', 'markDone', 'erase']) {
		expect((await second.byKey(operation, 'k')).error).toMatch('No event with the key "k"');
	}
	expect(await first.byKey('get', 'k')).toEqual(story);
});

test('Compare reads any list of sales, and names the item that it cannot read', async () => {
	const shop = await site.endpoint('compared', { settings: { orderNumberField: 'order.number' } });
	await shop.send('k', 'order.created', { order: { number: 'B-1', total: '25.00' } });
	await shop.reaches('k', 'done');
	const parameters = {
		operation: 'compare',
		orderNumber: '={{ $json.ref }}',
		// Not a plain field, so n8n evaluates it.
		total: "={{ $json['total'] }}",
		cancelled: '={{ $json.gone }}',
		since: '2020-01-01T00:00:00',
		until: "={{ $('Webhook').first().json.body.until }}",
	};
	const run = await site.callable([
		node('Sales', 'splitOut', 1, { fieldToSplitOut: 'body.sales' }, { alwaysOutputData: true }),
		site.action('Compare', parameters, shop.credentials, { onError: 'continueRegularOutput' }),
	]);
	const good = { ref: '# B-1', total: '25,00' };
	const errorOf = async (sales, end) => (await run({ sales, until: end }))[0].error;

	expect(await run({ sales: [good] })).toEqual([]);
	expect(await run({ sales: [] })).toMatchObject([{ orderNumber: 'B-1', difference: 'missing' }]);
	expect(
		await run({
			sales: [
				{ ...good, gone: true },
				{ ref: 7, total: 1 },
			],
		}),
	).toMatchObject([
		{ difference: 'cancelledInErp', shopStatus: null, erpCancelledSales: 1 },
		{ difference: 'unknown', summary: expect.stringMatching('before the ledger began') },
	]);
	for (const total of ['1,250', '25 EUR', undefined])
		expect(await errorOf([good, { ref: 'B-2', total }])).toMatch(
			'Item 2 (order "B-2") has a total that cannot be read',
		);
	expect(await errorOf([{ ref: false, total: 1 }])).toMatch('Item 1 has no order number');
	expect(await errorOf([{ ...good, gone: 'draft' }])).toMatch('must give true or false');
	expect(await errorOf([good], '2020-02-01')).toMatch('from before the ledger began');
	expect((await shop.health()).lastComparison).toMatchObject({ beginsBeforeLedger: true });

	const callOf = async (includeBody) => (await shop.byKey('get', 'k', { includeBody })).calls[0];
	expect(await callOf(false)).not.toHaveProperty('request');
	expect(await callOf(true)).toMatchObject({
		request: { fields: { 'body.order.number': 'B-1' } },
		response: { status: expect.any(Number), body: { id: expect.any(Number) } },
	});
});
