import { range, until } from '../../harness/wait';
import { importerOf, raceCases, shopOf, wooOrder } from '../suites/orderCases';
import { hmac } from '../support/senders';
import { BOTH_OF_STRIPE, payment, STORIES, woo } from '../support/stories';
import { WARNING, withSite } from '../support/suite';

let site, receiver;
withSite((created) => (site = created));
beforeAll(async () => (receiver = await site.receiver()));

const wiresOf = (shop) => shop.workflow.connections.Trigger.main;
const warning = (shop, text) => until(() => shop.alerts(WARNING).find((one) => one.includes(text)));

test.concurrent.each(STORIES)('$name gives the right runs, with the order first', async (story) => {
	const shop = await shopOf(site, story.sender, { settings: story.settings });
	await shop.post(...story.requests(41));
	expect((await shop.ran()).map(({ length }) => length)).toEqual(story.runs);
	const [order] = shop.got('0');
	expect(shop.got('1').filter(({ erpId }) => erpId < order.erpId)).toEqual([]);
	expect((await shop.health()).problems).toEqual([]);
});

describe("at n8n's URL and the receiver together", () =>
	raceCases(
		() => site,
		() => [site.n8n.url, receiver.url],
	));

test("WooCommerce's early update leaves as the order, and later events wait while that is stuck", async () => {
	const shop = await shopOf(site, 'woocommerce');
	site.erp.rules.set(shop.step('0'), () => ({ status: 422 }));
	await shop.post(woo(7, 'updated on-hold'), woo(7, 'updated processing'));
	const [update, order] = await shop.events();
	await shop.stumbles(order.idempotencyKey);
	await shop.reaches(update.idempotencyKey, ({ summary }) =>
		summary.includes('the one that opens it'),
	);
	expect([order.event, order.sentAs, shop.got('1')]).toEqual([
		'order.created',
		'order.updated',
		[],
	]);

	site.erp.rules.delete(shop.step('0'));
	await shop.byKey('resume', order.idempotencyKey);
	expect(await shop.ran()).toEqual([['7'], ['7']]);
	expect(shop.got()[0]).toMatchObject({
		event: 'order.created',
		orderNumber: '7',
		source: 'delivery',
	});
});

describe('an output without a wire', () => {
	test("leaves WooCommerce's updates as they are, and is not announced if it never had one", async () => {
		const shop = await shopOf(site, 'woocommerce', {
			edit: (flow) => (flow.connections.Trigger.main[0] = []),
		});
		await shop.post(...STORIES[0].requests(8));
		await shop.drained();
		expect(shop.got('1').map(({ event, body }) => `${event} ${body.status}`)).toEqual(
			['on-hold', 'processing', 'completed'].map((status) => `order.updated ${status}`),
		);
		expect(await shop.events({ status: 'ignored' })).toMatchObject([
			{ event: 'order.created', summary: expect.stringContaining('nothing is wired') },
		]);
		expect(shop.alerts(WARNING)).toEqual([]);
	});

	test('that had one is announced, and its events run once when they are replayed', async () => {
		const shop = await shopOf(site, 'woocommerce', { outputs: 1 });
		await until(async () => (await shop.health()).healthy);
		const wire = wiresOf(shop)[0].pop();
		await shop.publish();
		await shop.post(woo(9, 'updated on-hold'), woo(9, 'created on-hold'));
		expect(await warning(shop, 'had a wire')).toMatch('replay');
		expect(await shop.drained()).toMatchObject({ done: 0, ignored: 2 });
		expect((await shop.health()).verdict).toMatch('nothing is wired');

		wiresOf(shop)[0].push(wire);
		await shop.publish();
		for (const { idempotencyKey } of await shop.events())
			await shop.byKey('replay', idempotencyKey);
		expect(await shop.ran()).toEqual([['9'], []]);
	});

	test('that had one keeps a paid order for a replay, also behind a step that is deactivated', async () => {
		const shop = await shopOf(site, 'woocommerce', { settings: { opensWhen: 'paid' } });
		await until(async () => (await shop.health()).healthy);
		shop.node('0').disabled = true;
		await shop.publish();
		await shop.post(woo(10, 'created pending'), woo(10, 'updated processing'));
		await warning(shop, 'had a wire');
		expect(await shop.ran()).toEqual([[], []]);
		shop.node('0').disabled = false;
		await shop.publish();
		for (const { idempotencyKey } of await shop.events())
			await shop.byKey('replay', idempotencyKey);
		expect(await shop.ran()).toEqual([['10'], []]);
	});

	test('leaves an order that two colleagues start over at once booked once', async () => {
		const shop = await shopOf(site, 'woocommerce', { outputs: 1 });
		const board = await site.dashboard(shop);
		const wire = wiresOf(shop)[0].pop();
		await shop.publish();
		for (const status of ['pending', 'on-hold']) {
			await shop.post(woo(11, `created ${status}`));
			await shop.drained();
		}
		wiresOf(shop)[0].push(wire);
		await shop.publish();
		const { html } = await board.follow(await board.open('?q=11'), 'Order 11');
		const links = [...new Set(html.match(/\?event=\d+/g))];
		const forms = await Promise.all(links.map((link) => board.open(`${link}&confirm=replay`)));
		await board.submit(forms[0]);
		expect((await board.submit(forms[1])).text).toMatch('Nothing was changed');
		expect((await board.open(`${links[1]}&confirm=replay`)).text).not.toMatch('Start over');
		expect(await shop.ran()).toEqual([['11'], []]);
	});

	test("does not keep Stripe's other event from booking the payment", async () => {
		const shop = await shopOf(site, 'stripe', {
			outputs: 1,
			settings: { oncePerOrder: BOTH_OF_STRIPE },
		});
		await shop.onEndpoint('pause');
		await shop.post(
			payment(1, 'payment_intent.succeeded'),
			payment(1, 'checkout.session.completed'),
		);
		await shop.onEndpoint('unpause');
		await until(() => shop.got().length > 0);
		expect(await shop.drained()).toMatchObject({ done: 1, ignored: 1 });
	});
});

test("both of Stripe's events on one changing step are warned of, unless only one can run", async () => {
	const join = (flow) => (flow.connections.Trigger.main[1] = flow.connections.Trigger.main[0]);
	const apart = await shopOf(site, 'stripe');
	const listed = await shopOf(site, 'stripe', {
		edit: join,
		settings: { oncePerOrder: BOTH_OF_STRIPE },
	});
	const joined = await shopOf(site, 'stripe', { edit: join });
	expect(await warning(joined, 'oncePerOrder')).toMatch('the step "0"');
	expect([listed.alerts(), apart.alerts()]).toEqual([[], []]);

	join(apart.workflow);
	await apart.publish();
	expect(await warning(apart, 'oncePerOrder')).toMatch('twice');
});

describe('Import', () => {
	test('says in a dry run what it would do, and stores nothing', async () => {
		const shop = await shopOf(site, 'woocommerce');
		await shop.post(woo(1, 'created pending'));
		const orders = [wooOrder(1), wooOrder(2), wooOrder(2), wooOrder(3, 'checkout-draft')];
		const results = await (await importerOf(site, shop, { dryRun: true }))(orders);
		expect(results.map(({ result }) => result)).toEqual(['known', 'wouldImport', 'known', 'draft']);
		expect(await shop.events()).toHaveLength(1);
	});

	test('takes the good orders and fails for a bad one', async () => {
		const shop = await shopOf(site, 'woocommerce');
		const importing = await importerOf(site, shop);
		await expect(importing([wooOrder(1), { number: '2' }, wooOrder(3)])).rejects.toThrow('500');
		expect(await shop.ran()).toEqual([['1', '3'], []]);
	});

	test('names the option without which it cannot tell orders, and then knows the earlier ones', async () => {
		const shop = await site.endpoint('numbered', { outputs: 1 });
		await shop.send('A-1');
		const importing = await importerOf(site, shop, {}, { onError: 'continueRegularOutput' });
		const orders = ['A-1', 'A-2'].map((number) => ({ order: { number } }));
		expect((await importing(orders))[0].error).toMatch('"Order Number Field" (orderNumberField)');
		await shop.publish({ orderNumberField: 'order.number' });
		expect((await importing(orders)).map(({ result }) => result)).toEqual(['known', 'imported']);
		await shop.drained();
		expect(shop.got().map(({ orderNumber }) => orderNumber)).toEqual(['A-1', 'A-2']);
	});

	test("asks which of another sender's events opens an order, rather than double them", async () => {
		const shop = await shopOf(site, 'hmac', {
			parameters: { routing: 'other' },
			settings: { orderNumberField: 'id' },
		});
		await shop.post(hmac({ event: 'sale', id: 1 }));
		await shop.drained();
		const importing = await importerOf(site, shop, {}, { onError: 'continueRegularOutput' });
		expect((await importing([{ id: 1 }]))[0].error).toMatch('"Once per Order"');
		await shop.publish({ oncePerOrder: 'sale' });
		await importing([{ id: 1 }, { id: 2 }]);
		expect(await shop.ran()).toEqual([['1', '2'], []]);
	});

	test('takes 10,000 orders in one step, while deliveries are answered', async () => {
		const shop = await shopOf(site, 'woocommerce', { settings: { paused: true } });
		const importing = (await importerOf(site, shop))(range(10_000).map((n) => wooOrder(n + 1)));
		await until(async () => (await shop.health()).counts.pending, 120_000, 50);
		expect(await shop.post(woo(20_000, 'created pending'))).toEqual(['stored']);
		expect((await importing).filter(({ result }) => result === 'imported')).toHaveLength(10_000);
		expect((await shop.health()).counts.pending).toBe(10_001);
	});
});
