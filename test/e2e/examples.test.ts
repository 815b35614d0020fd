import { example, fillIn, publishExample } from '../../harness/examples';
import { GoogleSheets, SHEETS_HOST, SHEETS_LOGIN } from '../../harness/googleSheets';
import { HttpsProxy } from '../../harness/httpsProxy';
import { orderOf } from '../../harness/shop';
import { WooCommerce } from '../../harness/shops';
import { Site } from '../../harness/site';
import { range, until } from '../../harness/wait';
import { standIns } from '../support/connection';
import { postTo } from '../support/senders';
import { woo } from '../support/stories';
import { FAILED, once } from '../support/suite';
import { testRun } from '../support/testRuns';

const sheets = new GoogleSheets();
const start = standIns();
let site, proxy;

beforeAll(async () => {
	proxy = await HttpsProxy.create({ [SHEETS_HOST]: sheets.handle });
	site = await Site.create({ env: proxy.env });
});

afterAll(async () => {
	for (const part of [site, proxy]) await part?.destroy();
});

const chat = () => site.erp.got('messages');
beforeEach(() => void (chat().length = 0));

test('order-to-erp books each kind of event, logged in', async () => {
	const shop = await site.orders('shop-orders');
	shop.erp.rules.set('login', () => ({ status: 200, body: { token: 'invented' } }));
	const routes = {
		orders: 'order.created',
		'line-items': 'order.line_item.created',
		reservations: 'draft_order.created',
	};
	for (const [route, event] of Object.entries(routes)) {
		await shop.send(route, event);
		expect((await until(() => shop.erp.got(route)[0])).requestHeaders).toMatchObject({
			authorization: 'Bearer invented',
		});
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

test('book-when-paid books an order once, and only when it is paid', async () => {
	const shop = await site.orders('paid', {
		example: 'book-when-paid',
		lookUps: true,
		credential: { scheme: 'woocommerce' },
	});
	for (const step of ['updated pending', 'created pending']) await postTo(shop.url, woo(7, step));
	await shop.drained();
	expect(shop.erp.got('orders')).toEqual([]);
	for (const step of ['updated processing', 'updated completed'])
		await postTo(shop.url, woo(7, step));
	await shop.drained();
	expect(shop.erp.got('orders')).toEqual([{ number: '7' }]);
});

describe('woocommerce-to-google-sheets', () => {
	let shop, sheet, endpoint;
	const rows = () => {
		const [headings, ...others] = sheet.rows;
		return others.map((row) => Object.fromEntries(headings.map((name, at) => [name, row[at]])));
	};
	const rowsOf = (number) => rows().filter(({ Order }) => Order === String(number));

	beforeAll(async () => {
		[shop, sheet] = [await start(WooCommerce), sheets.add([['Order']])];
		const billing = { first_name: '=1+1', last_name: '', email: 'customer@example.com' };
		shop.content = { billing, total_tax: '3.99' };
		const flow = example('woocommerce-to-google-sheets', '', {
			'Write Row': await site.n8n.credential('googleSheetsOAuth2Api', SHEETS_LOGIN),
		});
		fillIn(flow, { spreadsheetUrl: `https://docs.google.com/spreadsheets/d/${sheet.id}/edit` });
		endpoint = await publishExample(site, shop, 'sheets', flow);
	});

	test('gives each order one row, which follows its life and keeps text as text', async () => {
		const orders = await Promise.all(range(4).map(() => shop.place({ status: 'on-hold' })));
		for (const action of ['edit', 'pay', 'refund']) await shop.change(orders[0], action);
		await shop.change(orders[1], 'cancel');
		await endpoint.drained();
		const usual = { Customer: '=1+1', Status: 'on-hold', Total: '25', Refunded: '0' };
		expect(orders.map(({ id }) => rowsOf(id))).toMatchObject([
			[{ ...usual, Status: 'processing', Items: '3 × MUG-BLUE', Total: '37.5', Refunded: '12.5' }],
			[{ ...usual, Status: 'cancelled' }],
			[usual],
			[usual],
		]);
	});

	test('leaves one row after a lost answer, and needs nobody', async () => {
		sheet.losesNextAnswer = true;
		const { id } = await shop.place();
		await endpoint.drained();
		expect([sheet.losesNextAnswer, rowsOf(id).length, endpoint.alerts(FAILED)]).toEqual([
			false,
			1,
			[],
		]);
	});

	test('writes the sample', async () => {
		const [{ Order }] = (await testRun(endpoint)).outputsOf('Map Row');
		expect(rowsOf(Order)).toMatchObject([{ Customer: 'Sample Customer', Total: '25' }]);
	});
});
