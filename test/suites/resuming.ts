import { withLoop } from '../../harness/examples';
import { get, node } from '../../harness/workflows';
import { range, sleep, until } from '../../harness/wait';
import { FAILED, HANDLED, once, outcomes, WARNING } from '../support/suite';

export const refuseLine = (shop, sku, status = 503, message = 'down') =>
	shop.erp.rules.set('order-lines', (line) => line.sku === sku && { status, body: { message } });

const lastExecution = (story) => story.attempts.at(-1).executionId;

export const impatient = (name) => (flow) =>
	(flow.nodes.find((step) => step.name === name).parameters.options = { timeout: 4000 });

/** What must hold in every kind of n8n. The ERP's bookings count, not the status. */
export function mainCases(site, label, workflowSettings = {}) {
	const orders = (path, more = {}) =>
		site().orders(`${label}-${path}`, { workflowSettings, ...more });

	test.concurrent(
		'the ERP refuses connections while 5 orders arrive: all are booked, and nobody is needed',
		async () => {
			const shop = await orders('refused');
			shop.erp.close();
			for (const n of range(5)) await shop.order(`o${n}`);
			await until(() => shop.alerts('has been down').length > 0);
			await shop.erp.start();
			expect(await shop.drained()).toMatchObject({ done: 5, failed: 0 });
			for (const n of range(5)) expect(shop.booked(`o${n}`)).toEqual(once());
			expect(shop.alerts(FAILED)).toEqual([]);
		},
	);

	test.concurrent(
		'the ERP books the order after our timeout: once, and a person is asked',
		async () => {
			const shop = await orders('late', { edit: impatient('Create Order') });
			const release = shop.erp.block('orders');
			await shop.order('o');
			const story = await shop.reaches('o', 'failed');
			release();
			expect(story).toMatchObject({ stoppedAt: 'Create Order', mayHaveTakenEffect: true });
			expect(await until(() => shop.alerts(FAILED)[0])).toMatch(
				new RegExp(
					`"Create Order".*may have taken effect.*Resume.*/executions/${lastExecution(story)}$`,
				),
			);
			expect((await shop.byKey('resume', 'o')).error).toMatch('may have taken effect');
			expect((await shop.byKey('replay', 'o')).error).toMatch('Allow Repeating Steps');

			const skip = {
				stoppedStep: 'skip',
				output: JSON.stringify({ id: shop.erp.got('orders')[0].erpId }),
			};
			await Promise.all(range(3).map(() => shop.byKey('resume', 'o', skip)));
			const { attempts } = await shop.reaches('o', 'done');
			expect(await shop.byKey('resume', 'o', skip)).toMatchObject({ result: 'unchanged' });
			expect(shop.booked('o')).toEqual(once());
			expect(attempts[1].steps.slice(0, 2)).toMatchObject([
				{ name: 'Log In', outcome: 'refreshed' },
				{ name: 'Create Order', outcome: 'skipped' },
			]);
		},
	);

	test.concurrent.each([
		['step', undefined],
		['loop', withLoop],
	])('the third of five lines fails in a %s: it goes on with that line', async (name, edit) => {
		const shop = await orders(`third-${name}`, { edit });
		refuseLine(shop, 'sku-3');
		await shop.order('o');
		await shop.stumbles('o');
		expect(shop.booked('o')).toEqual(once(2));
		shop.erp.rules.clear();
		await shop.reaches('o', 'done');
		expect([shop.booked('o'), shop.erp.got('messages').length]).toEqual([once(), 1]);
		expect(shop.alerts().filter((message) => !message.endsWith(HANDLED))).toEqual([]);
	});

	test.concurrent(
		'a 422 is announced, and publishing a mended mapping finishes the order',
		async () => {
			const shop = await orders('mended');
			refuseLine(shop, 'sku-3', 422, 'unknown SKU');
			await shop.order('o');
			expect(await until(() => shop.alerts(WARNING)[0])).toMatch(
				/"Post Line" failed with "422 unknown SKU".*publish/,
			);
			// After the third attempt, the next is minutes away.
			await shop.reaches(
				'o',
				({ attempts }) => attempts.length >= 2 && attempts[1].outcome === 'failed',
			);
			await shop.byKey('resume', 'o');
			const story = await shop.reaches(
				'o',
				({ nextAttemptAt }) => Date.parse(nextAttemptAt) > Date.now() + 200_000,
			);
			expect(story.attempts[0].steps.at(-1)).toMatchObject({
				name: 'Post Line',
				outcome: 'failed',
				answer: '422 unknown SKU',
			});
			expect((await shop.byKey('replay', 'o')).error).toMatch('Resume goes on');

			const { parameters } = shop.node('Map Order');
			parameters.jsCode = parameters.jsCode.replace(
				'line.sku',
				"line.sku.replace('sku-3', 'SKU-3')",
			);
			await shop.publish();
			await shop.reaches('o', 'done', 90_000);
			expect(shop.booked('o')).toEqual({
				orders: 1,
				lines: ['sku-1', 'sku-2', 'SKU-3', 'sku-4', 'sku-5'],
			});
			// Once by itself, and once more after a person's Resume.
			expect(shop.erp.requests.filter(({ status }) => status === 422)).toHaveLength(2);
			expect(shop.alerts(WARNING)).toHaveLength(2);
		},
	);
}

/** n8n's Retry button, and the other rows of the table of what went wrong. */
/** A worker of n8n 1 does not cut a step off at the workflow's timeout. */
export function furtherCases(site, { timeoutCutsSteps = true } = {}) {
	const cuts = timeoutCutsSteps ? ['stop', 'timeout'] : ['stop'];

	test.concurrent(
		"the third of five lines is booked and answered 502: n8n's Retry does nothing, a person's word does",
		async () => {
			const shop = await site().orders('proxy');
			shop.erp.rules.set(
				'order-lines',
				({ sku }) => sku === 'sku-3' && { status: 502, books: true },
			);
			await shop.order('o');
			const story = await shop.reaches('o', 'failed');
			expect(shop.booked('o')).toEqual(once(3));
			expect(await until(() => shop.alerts(FAILED)[0])).toMatch(/"Post Line" failed with "502/);
			expect(await site().n8n.retry(lastExecution(story))).toMatchObject({
				status: 'error',
				error: expect.stringMatching(/Retry did nothing.*may have taken effect/),
			});
			await shop.byKey('resume', 'o', { stoppedStep: 'skip' });
			await shop.reaches('o', 'done');
			expect([shop.booked('o'), shop.erp.got('messages').length]).toEqual([once(), 1]);
		},
	);

	test.concurrent(
		"n8n's Retry on a pending event goes on once, however often it is pressed",
		async () => {
			const { n8n } = site();
			const shop = await site().orders('colleague');
			refuseLine(shop, 'sku-3');
			await shop.order('o');
			const story = await shop.reaches(
				'o',
				({ status, attempts }) => status === 'pending' && attempts.length === 2,
			);
			expect((await n8n.retry(story.attempts[0].executionId)).error).toMatch('has moved on');
			shop.erp.rules.clear();

			const presses = await Promise.all(
				[false, true, false].map((saved) => n8n.retry(lastExecution(story), saved)),
			);
			expect(presses.map(({ status }) => status).sort()).toEqual(['error', 'error', 'success']);
			expect(outcomes(await shop.reaches('o', 'done'))).toEqual(['failed', 'failed', 'succeeded']);
			const refused = presses.find(({ status }) => status === 'error');
			expect((await n8n.retry(refused.id)).error).toMatch(/Retry did nothing.*is done/);
			expect([shop.booked('o'), shop.erp.got('messages').length]).toEqual([once(), 1]);
		},
	);

	test.concurrent("Retry on an announcement's own entry does not claim success", async () => {
		const { n8n } = site();
		const shop = await site().orders('entry', { settings: { retryPolicy: 'never' } });
		refuseLine(shop, 'sku-2');
		await shop.order('o');
		const story = await shop.reaches('o', 'failed');
		const entry = await until(async () =>
			(await shop.executions()).find(({ id }) => id !== lastExecution(story)),
		);
		expect(await n8n.retry(entry.id)).toMatchObject({
			status: 'error',
			error: expect.stringContaining('only a message'),
		});
		shop.erp.rules.clear();
		expect((await n8n.retry(lastExecution(story))).status).toBe('success');
		expect(shop.booked('o')).toEqual(once());
	});

	test.concurrent.each([
		[408, 'done'],
		[429, 'done'],
		[409, 'done'],
		[500, 'failed'],
		[502, 'failed'],
		[504, 'failed'],
	])('a line that is answered %i once ends %s', async (status, ends) => {
		const shop = await site().orders(`answered-${status}`);
		shop.erp.rules.set('order-lines', () => shop.erp.rules.clear() ?? { status });
		await shop.order('o', 2);
		await shop.reaches('o', ends);
		await shop.byKey('resume', 'o', { stoppedStep: 'repeat' });
		await shop.reaches('o', 'done');
		expect(shop.booked('o')).toEqual(once(2));
	});

	test.concurrent.each(cuts)(
		'a %s inside a changing step leaves the event to a person',
		async (how) => {
			const workflowSettings = how === 'timeout' ? { executionTimeout: 15 } : {};
			const shop = await site().endpoint(`cut-${how}`, {
				steps: (step) => [step('charge'), step('mail')],
				workflowSettings,
			});
			const release = site().erp.block(shop.step('charge'));
			await shop.send('k');
			await until(() => shop.got('charge').length === 1);
			if (how === 'stop')
				await site().n8n.rest(
					'POST',
					`/executions/${lastExecution(await shop.byKey('get', 'k'))}/stop`,
				);
			expect(outcomes(await shop.reaches('k', 'failed'))).toEqual([
				how === 'stop' ? 'stopped' : 'timedOut',
			]);
			release();
			expect(await until(() => shop.alerts(FAILED)[0])).toMatch(/"charge".*the outcome is unknown/);
			await shop.byKey('resume', 'k', { stoppedStep: 'skip' });
			await shop.reaches('k', 'done');
			expect([shop.got('charge').length, shop.got('mail').length]).toEqual([1, 1]);
		},
	);

	if (!timeoutCutsSteps)
		test.concurrent('after a timeout between two steps, the event goes on by itself', async () => {
			const shop = await site().endpoint('late-timeout', {
				steps: (step) => [step('charge'), step('mail')],
				workflowSettings: { executionTimeout: 15 },
			});
			site().erp.held.set(shop.step('charge'), () => sleep(16_000));
			await shop.send('k');
			expect(outcomes(await shop.reaches('k', 'done'))).toEqual(['timedOut', 'succeeded']);
			expect([shop.got('charge').length, shop.got('mail').length]).toEqual([1, 1]);
		});

	test.concurrent.each(cuts.map((how) => [how, how === 'stop' ? 'failed' : 'pending']))(
		'after a %s inside a read the event is %s, and can go on without any doubt',
		async (how, status) => {
			const shop = await site().endpoint(`read-${how}`, {
				steps: (step) => [
					step('charge'),
					get('Look', `${site().erp.url}/read-${how}/look`),
					step('mail'),
				],
				workflowSettings: how === 'timeout' ? { executionTimeout: 15 } : {},
			});
			const release = site().erp.block(shop.step('look'));
			await shop.send('k');
			await until(() => shop.got('look').length === 1);
			if (how === 'stop')
				await site().n8n.rest(
					'POST',
					`/executions/${lastExecution(await shop.byKey('get', 'k'))}/stop`,
				);
			expect(await shop.reaches('k', status)).toMatchObject({
				stoppedAt: 'Look',
				mayHaveTakenEffect: false,
			});
			release();
			await shop.byKey('resume', 'k');
			await shop.reaches('k', 'done');
			expect([shop.got('charge').length, shop.got('mail').length]).toEqual([1, 1]);
		},
	);

	test.concurrent.each(['works', 'fails'])(
		'in a long Wait the event is waiting, and it is done once if the step behind it %s at first',
		async (ends) => {
			const wait = node(
				'Wait',
				'wait',
				1.1,
				{ resume: 'webhook', httpMethod: 'POST' },
				{ webhookId: `wait-${ends}` },
			);
			const shop = await site().endpoint(`wait-${ends}`, {
				steps: (step) => [
					step('charge', '{ resumeUrl: $execution.resumeUrl }'),
					wait,
					step('mail'),
				],
				settings: { concurrency: 1 },
			});
			if (ends === 'fails') site().erp.failing.add(shop.step('mail'));
			for (const key of ['a', 'b']) await shop.send(key);
			await shop.reaches('b', 'waiting');
			const resumeUrl = new URL(shop.got('charge')[0].resumeUrl);
			await until(
				async () =>
					(await fetch(site().n8n.url + resumeUrl.pathname + resumeUrl.search, { method: 'POST' }))
						.ok,
			);
			if (ends === 'fails') {
				expect(await shop.stumbles('a')).toMatchObject({ stoppedAt: 'mail' });
				site().erp.failing.delete(shop.step('mail'));
			}
			await shop.reaches('a', 'done');
			expect([shop.got('charge').length, shop.got('mail').length]).toEqual([2, 1]);
			expect((await shop.byKey('get', 'b')).status).toBe('waiting');
		},
	);
}
