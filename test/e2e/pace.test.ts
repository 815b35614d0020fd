// How fast all this goes is the benchmark's business.
import { inParallel, keysUpTo, range, until } from '../../harness/wait';
import { expectPaced, refusedShare, twoShops } from '../suites/pacing';
import { impatient } from '../suites/resuming';
import { FAILED, HANDLED, once, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

test('two shops in one rate group keep to its limit, and older orders finish first', async () => {
	const { erp, shops } = await twoShops(
		site,
		'paced',
		{ callsPerSecond: 5, rateGroup: 'erp' },
		10,
		10,
	);
	expectPaced(erp);
	const events = [...(await shops[0].events()), ...(await shops[1].events())];
	const refused = erp.requests.filter(({ status }) => status === 429);
	expect(events.flatMap((event) => event.attempts)).toHaveLength(10 + refused.length);

	// An order whose call was refused lets others pass while it waits for its next attempt.
	const undisturbed = events.filter(({ attempts }) => attempts.length === 1);
	const finished = erp
		.got('messages')
		.map(({ text }) => /o\d+/.exec(text)[0])
		.filter((key) => undisturbed.some(({ idempotencyKey }) => idempotencyKey === key));
	const byAge = finished.toSorted();
	expect(finished.length).toBeGreaterThanOrEqual(5);
	expect(finished.filter((key, place) => Math.abs(byAge.indexOf(key) - place) > 3)).toEqual([]);
});

test.concurrent(
	'without any option, 429 slows the endpoints down, and all is booked once',
	async () => {
		const { erp } = await twoShops(site, 'unpaced', {}, 16, 5);
		expect(refusedShare(erp)).toBeGreaterThan(0);
		expect(refusedShare(erp)).toBeLessThan(0.25);
	},
);

test.concurrent('waiting for a turn for longer than a lease lasts is no attempt', async () => {
	const shop = await site.endpoint('slow', {
		steps: (step) => [step('a'), step('b')],
		settings: { callsPerSecond: 0.035 },
	});
	await shop.send('k');
	const { attempts } = await shop.reaches('k', 'done');
	const [a, b] = ['a', 'b'].map(
		(name) => site.erp.requests.find((request) => request.name === shop.step(name)).at,
	);
	expect([attempts.length, b - a > 1000 / 0.035]).toEqual([1, true]);
});

test.concurrent('the items of one step keep to the rate too', async () => {
	const shop = await site.orders('many-items', { settings: { callsPerSecond: 2 } });
	shop.erp.limit(2);
	await shop.order('o');
	expect((await shop.reaches('o', 'done')).attempts).toHaveLength(1);
	expect(shop.booked('o')).toEqual(once());
});

test.concurrent(
	'while the ERP is down, 200 orders wait, drafts run, and down and up are told once',
	async () => {
		const shop = await site.orders('down');
		shop.erp.failing.add('orders');
		await inParallel(keysUpTo(200), 4, (key) => shop.order(key, 1));
		await shop.send('draft', 'draft_order.created');
		await shop.reaches('draft', 'done', 400_000);
		const { stepsDown, problems } = await until(async () => {
			const health = await shop.health();
			return health.stepsDown[0].waiting === 200 && health;
		});
		expect(stepsDown).toMatchObject([{ step: 'Create Order', error: '503 Service Unavailable' }]);
		expect(problems).toContainEqual(
			expect.stringMatching(/"Create Order" has been down since 20.*503.*200 events wait/),
		);

		const held = (await shop.events({ name: 'order.created' })).filter(
			({ attempts }) => attempts.length === 0,
		);
		expect(held.length).toBeGreaterThan(160);
		expect(held[0].summary).toMatch(/"Create Order" has been down since.*503/);
		const [newest] = await Promise.all(
			(await shop.executions()).slice(0, 9).map(({ id }) => site.n8n.execution(id)),
		).then((all) => all.filter(({ customData }) => customData.stoppedBefore));
		expect(newest).toMatchObject({
			status: 'success',
			customData: { stoppedBefore: 'Create Order' },
		});
		expect(newest.data.resultData.runData[shop.trigger.name][0].hints[0].message).toMatch(
			'which is down',
		);

		// It is watched with harmless checks: one at a time, with a rest after each.
		const { checks } = shop.erp;
		const tries = () => shop.erp.requests.filter(({ name }) => name === 'orders').length;
		const [checked, tried] = [checks.length, tries()];
		await until(() => checks.length >= checked + 2);
		expect(checks[checked + 1].at - checks[checked].at).toBeGreaterThan(10_000);
		expect(tries() - tried).toBeLessThanOrEqual(1);
		expect(shop.alerts(HANDLED).length).toBeLessThanOrEqual(tries());

		shop.erp.failing.clear();
		expect(await shop.drained()).toMatchObject({ done: 201 });
		for (const key of keysUpTo(200)) expect(shop.booked(key)).toEqual(once(1));
		expect(shop.alerts('[shop-webhook:')).toEqual([
			expect.stringContaining('has been down'),
			expect.stringContaining('works again'),
		]);
	},
);

test.concurrent(
	'an ERP that hangs leaves only the calls that were under way to a person',
	async () => {
		const shop = await site.orders('hanging', { edit: impatient('Create Order') });
		const release = shop.erp.block('orders');
		for (const key of keysUpTo(40)) await shop.order(key, 1);
		const { counts } = await until(async () => {
			const health = await shop.health();
			return (
				health.counts.running === 0 &&
				health.stepsDown[0].waiting === health.counts.pending &&
				health
			);
		});
		expect(counts.failed).toBeLessThanOrEqual(12);
		expect(shop.erp.got('orders')).toHaveLength(counts.failed);

		release();
		const [waiting] = await shop.events({ status: 'pending' });
		await shop.byKey('resume', waiting.idempotencyKey);
		expect(await shop.drained()).toMatchObject({ failed: counts.failed, done: 40 - counts.failed });
		expect(
			shop.erp
				.got('orders')
				.map(({ number }) => number)
				.sort(),
		).toEqual(keysUpTo(40));
		await until(() => shop.alerts(FAILED).length === counts.failed);
	},
);

test.concurrent.each([
	[1, 422],
	[3, 500],
	[3, 503],
])('%i orders that the ERP answers with %i for ever hold up no other', async (count, status) => {
	const shop = await site.orders(`poison-${count}-${status}`);
	shop.erp.rules.set('orders', ({ number }) => number.startsWith('bad') && { status });
	for (const n of range(count)) await shop.order(`bad${n}`, 1);
	for (const n of range(count))
		await shop.reaches(`bad${n}`, ({ attempts }) => attempts[0]?.outcome === 'failed');
	for (const key of keysUpTo(8)) await shop.order(key, 1);
	await until(() => shop.erp.got('messages').length === 8);
	for (const key of keysUpTo(8)) expect(shop.booked(key)).toEqual(once(1));
});

test.concurrent(
	'held line items wait for an order that is stuck for longer than their time limit',
	async () => {
		const shop = await site.orders('line-items', {
			settings: { orderField: 'order.number', holdLineItems: true, holdMinutes: 0.05 },
		});
		shop.erp.rules.set('orders', () => ({ status: 503 }));
		await shop.order('o', 1);
		await shop.send('line', 'order.line_item.created', { order: { number: 'o' } });
		await shop.reaches('o', ({ attempts }) => attempts.length === 2);
		expect([(await shop.byKey('get', 'line')).summary, shop.erp.got('line-items')]).toEqual([
			expect.stringMatching('Held until'),
			[],
		]);
		shop.erp.rules.clear();
		await shop.reaches('line', 'done');
		expect(shop.erp.requests.slice(-3).map(({ name }) => name)).toEqual([
			'messages',
			'login',
			'line-items',
		]);
	},
);
