import { dirname } from 'node:path';

import { FAILED, filesWith, WARNING, withSite } from '../support/suite';
import { inParallel, range, sleep, until } from '../support/wait';
import { action } from '../support/workflows';

let site;
withSite((created) => (site = created));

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
		error: expect.stringContaining('Service unavailable'),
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
		refusalLimit: 10,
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

test('Get Many followed by Replay runs 200 done events again', async () => {
	const shop = await site.endpoint('bulk');
	await inParallel(range(200), 10, (n) => shop.send(`k${n}`));
	await shop.drained();
	const replayAll = await site.callable([
		action(
			'Find',
			{ operation: 'getAll', returnAll: true, filters: { status: 'done' } },
			shop.credentials,
		),
		action(
			'Replay',
			{ operation: 'replay', idempotencyKey: '={{ $json.idempotencyKey }}' },
			shop.credentials,
		),
	]);
	expect(await replayAll()).toHaveLength(200);
	expect(await shop.drained()).toMatchObject({ done: 200 });
	const replayed = shop.got().filter(({ replay, attempt }) => replay && attempt === 2);
	expect([shop.got().length, new Set(replayed.map((item) => item.idempotencyKey)).size]).toEqual([
		400, 200,
	]);
});

test('after an erasure the text is in no file of the inbox', async () => {
	const shop = await site.endpoint('erase', {
		settings: { orderField: 'email', retryPolicy: 'never' },
	});
	const person = { email: 'forget-me@example.com' };
	site.erp.failing.add(shop.step('0'));
	await shop.send('k', 'order.created', person);
	const { attempts } = await shop.reaches('k', 'failed');
	await until(() => shop.alerts(FAILED).length > 0);
	const traces = () => filesWith(dirname(site.n8n.inboxFile), 'forget-me');
	expect(traces()).not.toEqual([]);

	expect(await shop.byKey('erase', 'k')).toMatchObject({
		erased: true,
		executionIds: [attempts[0].executionId],
	});
	expect((await shop.send('k', 'order.created', person)).text).toMatch('duplicate');
	expect(traces()).toEqual([]);
	expect((await shop.byKey('replay', 'k')).error).toMatch('no body');
	await site.n8n.rest('POST', '/executions/delete', { ids: [attempts[0].executionId] });
	expect((await shop.byKey('erase', 'k')).executionIds).toEqual([]);
});

test("a second credential can neither see nor change the first one's events", async () => {
	const [first, second] = [await site.endpoint('first'), await site.endpoint('second')];
	await first.send('k');
	const story = await first.reaches('k', 'done');
	expect([await second.events(), await second.deliveries({ endpoint: 'first' })]).toEqual([[], []]);
	expect(await second.operate({ resource: 'endpoint', operation: 'getHealth' })).toMatchObject([
		{ endpoint: 'second' },
	]);
	for (const operation of ['get', 'replay', 'markDone', 'erase']) {
		expect((await second.byKey(operation, 'k')).error).toMatch('No event with the key "k"');
	}
	await sleep(1000);
	expect(await first.byKey('get', 'k')).toEqual(story);
});
