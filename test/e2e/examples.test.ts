import { example } from '../../harness/examples';
import { orderOf } from '../../harness/shop';
import { FAILED, once, withSite } from '../support/suite';
import { until } from '../../harness/wait';

let site;
withSite((created) => (site = created));

const chat = () => site.erp.got('messages');
beforeEach(() => void (chat().length = 0));

test('order-to-erp books each kind of event, and passes the idempotency key on', async () => {
	const shop = await site.orders('shop-orders');
	const routes = {
		orders: 'order.created',
		'line-items': 'order.line_item.created',
		reservations: 'draft_order.created',
	};
	for (const [route, event] of Object.entries(routes)) {
		await shop.send(route, event);
		expect((await until(() => shop.erp.got(route)[0])).requestHeaders['idempotency-key']).toBe(
			route,
		);
	}
	await shop.drained();
	expect(shop.booked('orders')).toEqual({ orders: 1, lines: ['MUG-BLUE'] });
});

test('alert drops the failed attempt, and reports the failed event', async () => {
	const errorWorkflow = await site.publishErrorWorkflow(example('alert', site.erp.url));
	const shop = await site.endpoint('alerting', { workflowSettings: { errorWorkflow } });
	site.erp.rules.set(shop.step('0'), () => ({ status: 504 }));
	await shop.send('k');
	await until(
		async () =>
			(await site.n8n.executions(errorWorkflow)).filter(({ status }) => status === 'success')
				.length === 2,
	);
	expect(chat()).toEqual([{ text: expect.stringContaining(FAILED) }]);
});

test('watchdog speaks up about silence, and keeps quiet after a delivery', async () => {
	const shop = await site.endpoint('watched');
	const run = async () => {
		await site.n8n.run(example('watchdog', site.erp.url, { 'Get Health': shop.credentials }));
		return chat().splice(0);
	};
	expect(await run()).toEqual([
		{ text: expect.stringMatching(/watched: The shop is silent.*never/) },
	]);
	await shop.send('k');
	expect(await run()).toEqual([]);
});

test('catch-up runs the orders that never came, from every page, and no other', async () => {
	const shop = await site.orders('caught-up', { settings: { orderNumberField: 'order.number' } });
	const asked = [];
	site.erp.rules.set('api/orders', ({ page, created_after }) => {
		asked.push(Date.parse(created_after));
		const numbers = [['A-1', 'A-2'], ['A-3']][page - 1] ?? [];
		return { status: 200, body: { orders: numbers.map((number) => orderOf(number, 2).order) } };
	});
	await shop.order('A-1', 2);
	const credentials = { 'Get Health': shop.credentials, 'Import Each': shop.credentials };
	for (let runs = 0; runs < 2; runs++)
		await site.n8n.run(example('catch-up', site.erp.url, credentials));
	expect((await shop.order('A-3', 2)).text).toMatch('ignored');
	await shop.drained();
	expect(['A-1', 'A-2', 'A-3'].map((number) => shop.booked(number))).toEqual(
		Array(3).fill(once(2)),
	);
	expect(new Set(asked)).toEqual(new Set([Date.parse((await shop.health()).trackedSince)]));
});
