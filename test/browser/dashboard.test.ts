import { once as heard } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

import { STAFF } from '../../harness/dashboard';
import { range, until } from '../../harness/wait';
import { node, post } from '../../harness/workflows';
import { vanishedWarning } from '../../nodes/ShopWebhook/messages/warnings';
import { SqliteDatabase } from '../../nodes/ShopWebhook/inbox/drivers/sqlite';
import { driver } from '../support/inbox';
import { postTo, wooCommerce } from '../support/senders';
import { impatient, refuseLine } from '../suites/resuming';
import { once, withSite } from '../support/suite';
import { withBrowser } from './browser';

let site, shop, board, wooShop, wooBoard;
withSite((created) => (site = created));
const newPage = withBrowser();
const httpCredentials = { username: STAFF.user, password: STAFF.password };

/** A week of invented orders, for the charts. */
async function addHistory() {
	const inbox = driver(new SqliteDatabase(site.n8n.inboxFile));
	const ref = { credentialId: shop.credentials.shopWebhookApi.id, path: shop.path };
	await shop.onEndpoint('pause');
	for (const n of range(900)) {
		const receivedAt = Math.round(Date.now() - (n * 11 + 40 * (1 + Math.sin(n / 5))) * 60_000);
		await inbox.put(
			`old${n}`,
			{
				receivedAt,
				orderNumber: `B-${4700 - n}`,
				hasOutput: n % 19 > 0,
				name: n % 19 > 0 ? 'order.created' : 'customer.updated',
			},
			ref,
		);
	}
	for (const { id } of (
		await inbox.find({ credentialId: ref.credentialId, status: 'pending' })
	).map(({ event }) => event))
		await inbox.real.queue.repair(
			id,
			{
				record: { madeBy: 'test', action: 'markDone' },
				plan: () => ({ action: 'markDone' }),
			},
			Date.now(),
		);
	await inbox.db.close();
	await shop.onEndpoint('unpause');
}

async function order(number, goal, secondSku = 'sku-2') {
	const line_items = once()
		.lines.with(1, secondSku)
		.map((sku) => ({ sku, quantity: 1, unit_price: '12.50' }));
	const customer = { name: 'Jürgen Weiß', email: 'juergen@example.com' };
	await shop.send(number, 'order.created', {
		order: { number, customer, line_items, total: '62.50', currency: 'EUR' },
	});
	await shop.reaches(number, goal);
}

/** Two WooCommerce checkouts, each with its duplicate; a comparison; and word of a lost inbox. */
async function addCheckouts() {
	wooShop = await site.endpoint('woo', {
		credential: { scheme: 'woocommerce' },
		parameters: { routing: 'woocommerce' },
		steps: (step) => [
			step('Create Customer', '{ ref: $json.body.number }'),
			step('Confirm', '{ customer: $json.id }'),
			post('Add Note', `${site.erp.url}/wp-json/wc/v3/orders/1/notes`, "{ note: 'Booked' }"),
		],
	});
	wooBoard = await site.dashboard(wooShop, {}, { timezone: 'Europe/Berlin' });
	const billing = { first_name: 'Karla', last_name: 'Kunde', email: 'kunde3@example.com' };
	const date_created_gmt = new Date().toISOString().slice(0, 19);
	const paid = { status: 'processing', total: '25.00', currency: 'EUR', billing, date_created_gmt };
	for (const id of [1018, 1019])
		for (const topic of ['order.updated', 'order.created'])
			await postTo(wooShop.url, wooCommerce(topic, { id, number: String(id), ...paid }));
	await wooShop.drained();
	const parameters = {
		operation: 'compare',
		orderNumber: '={{ $json.ref }}',
		total: '={{ $json.total }}',
		since: '2020-01-01',
	};
	const compare = await site.callable([
		node('Sales', 'splitOut', 1, { fieldToSplitOut: 'body.sales' }),
		site.action('Compare', parameters, wooShop.credentials),
	]);
	await compare({
		sales: [
			{ ref: '#1018', total: 29.75 },
			{ ref: '977', total: 10 },
		],
	});
	const inbox = driver(new SqliteDatabase(site.n8n.inboxFile));
	const [{ id }] = await inbox.real.endpoints.endpointsOf(wooShop.credentials.shopWebhookApi.id);
	await inbox.real.health.raiseWarning(id, vanishedWarning('old', 'this one'), Date.now());
	await inbox.db.close();
}

beforeAll(async () => {
	shop = await site.orders('shop-orders', { edit: impatient('Create Order') });
	board = await site.dashboard(shop, {}, { timezone: 'Europe/Berlin' });
	await addHistory();
	await shop.send('forged', undefined, {}, { secret: 'wrong' });
	await shop.order('B-4710');
	await shop.reaches('B-4710', 'done');

	const release = shop.erp.block('orders');
	await order('B-4711', 'failed');
	release();
	for (const n of range(2))
		await shop.send(`line${n}`, 'order.line_item.created', { n, order: { number: 'B-4711' } });
	await shop.drained();
	refuseLine(shop, 'sku-3', 500, 'internal error');
	await order('B-4712', 'failed');
	shop.erp.rules.set('order-lines', ({ orderId, sku }) => {
		if (orderId < 1000) return { status: 404, body: { message: 'no such order' } };
		return sku === 'sku-02' && { status: 422, body: { message: 'unknown SKU <b>sku-02</b>' } };
	});
	await order('B-4713', ({ attempts }) => attempts[0]?.outcome === 'failed', 'sku-02');
	await addCheckouts();
});

test.each([
	['light', 'en-GB', 1100],
	['dark', 'de-DE', 1100],
	['light', 'de-DE', 360],
	['dark', 'en-GB', 360],
])(
	'%s, in %s, %i wide: each page fits, and its style is allowed',
	async (colorScheme, locale, width) => {
		const { page, shoot } = await newPage(`dashboard-${colorScheme}-${locale}-${width}`, {
			colorScheme,
			locale,
			httpCredentials,
			viewport: { width, height: 700 },
		});
		const complaints = [];
		page.on('console', (message) => complaints.push(message.text()));
		const check = async (name) => {
			await page.waitForLoadState();
			await shoot(name, { fullPage: true });
			const shown = await page.evaluate(() => {
				const { scrollWidth, lang } = globalThis.document.documentElement;
				return [scrollWidth, lang, globalThis.getComputedStyle(globalThis.document.body).color];
			});
			expect(shown).toEqual([
				width,
				locale.slice(0, 2),
				colorScheme === 'dark' ? 'rgb(230, 235, 237)' : 'rgb(27, 35, 38)',
			]);
		};
		await page.goto(board.url);
		// Or the browser would send the login to every other webhook.
		expect(page.url()).toBe(`${board.url}/`);
		await check('1-overview');
		await page.goto(`${board.url}/?q=juergen@example.com&match=whole`);
		await check('2-search');
		await page.getByRole('link', { name: 'B-4711' }).click();
		await check('3-event');
		await page.locator('.question a').first().click();
		await check('4-confirm');
		await page.goto(`${board.url}/?status=stuck`);
		await page.locator('.line a').first().click();
		await check('5-refused');
		await page.locator('a.primary').click();
		await page.locator('input[name$=quantity]').first().fill('-3');
		await page.locator('main button.primary').click();
		await page.locator('[aria-invalid]').waitFor();
		await check('6-correct');
		await page.goto(`${wooBoard.url}/`);
		await check('7-lost-inbox');
		await page.locator('a[href*=comparison]').click();
		await check('8-comparison');
		await page.getByRole('link', { name: '1018' }).click();
		await page.getByRole('link', { name: '1018' }).click();
		await page.locator('.bookings summary').first().click();
		await check('9-checkout');
		if (locale === 'de-DE')
			expect(await page.locator('main').innerText()).not.toMatch(
				/\b(the|is|order|events?)\b|Ereignis/i,
			);
		const heights = await page
			.locator('nav a')
			.evaluateAll((links) => links.map((link) => link.offsetHeight));
		expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);
		expect(complaints).toEqual([]);
	},
);

test('another site cannot press a button, though the browser knows the login', async () => {
	const { page, see } = await newPage('dashboard-other', { httpCredentials });
	await page.goto(board.url);
	await page.getByRole('link', { name: 'Pause' }).click();
	const form = await page.locator('form[method=post]').evaluate((own) => own.outerHTML);
	const server = createServer((_, response) =>
		response
			.setHeader('Content-Type', 'text/html')
			.end(form.replace('action="', `action="${board.url}/`)),
	);
	await heard(server.listen(0, '127.0.0.1'), 'listening');
	await page.goto(`http://localhost:${server.address().port}`);
	await page.getByRole('button').click();
	await see('Nothing was changed').finally(() => server.close().closeAllConnections());
	expect((await shop.health()).paused).toBe(false);
});

/** Someone from the office, who has the dashboard open. */
async function office(label, { url } = board) {
	const { page, see, shoot } = await newPage(label, { httpCredentials });
	const press = (name) =>
		page.getByRole('button', { name }).or(page.getByRole('link', { name })).first().click();
	async function find(number) {
		await page.getByRole('searchbox').fill(number);
		await press('Search');
		await press(/^Order /);
	}
	await page.goto(url);
	return { page, see, press, find, shoot: (name) => shoot(name, { fullPage: true }) };
}

/** A double click whose first request is through when the second leaves, as it is over a real network. */
async function pressTwice(page, name) {
	const button = page.getByRole('button', { name });
	const [url, data] = await button.evaluate(({ form }) => [
		new URL(form.getAttribute('action'), form.baseURI).href,
		String(new URLSearchParams(new FormData(form))),
	]);
	await page.request.post(url, { data });
	await button.click();
}

const idOf = (number) =>
	String(shop.erp.got('orders').find((order) => order.number === number).erpId);

test('a checkout has one row and one page, and its duplicate cannot be started over', async () => {
	const { page, see, press, find, shoot } = await office('dashboard-checkout', wooBoard);
	const text = (selector) => page.locator(selector).allInnerTexts();
	const [{ erpId }] = wooShop.got(encodeURI('Create Customer')).filter(({ ref }) => ref === '1018');
	await page.getByRole('searchbox').fill('<kunde3@example.com>');
	await press('Search');
	await see('Matched in');
	expect(await text('.line > a')).toEqual(['Order 1019', 'Order 1018']);
	expect(await text('main .button')).toEqual(['Download for Excel']);
	await shoot('1-list');

	await find('Order 1018');
	await see('The step “Confirm” went through');
	expect(await text('dl >> nth=0')).toEqual([
		expect.stringMatching(
			new RegExp(
				`€25.00\\s+In the shop\\s+paid\\s+Ids in the ERP\\s+Create Customer: ${erpId}\\s+Confirm: \\d+\\s+Received`,
			),
		),
	]);
	await see('Written back to the shop');
	await see('Another total in the ERP');
	await page.getByText('Request and answer').first().click();
	await see(`"id": ${erpId}`);
	await page.locator('.line:has(.ignored) a').click();
	await see('the shop had announced this already');
	expect(await text('h1, h1 + .badges')).toEqual(['Order 1018', 'Done']);
	expect(await page.getByText('Start over').count()).toBe(0);
	await shoot('2-duplicate');

	await press('Erase the data');
	await press('Erase the whole order instead');
	await page.getByLabel('Erase: Order 1018').check();
	await press('Erase the ticked ones');
	await see('1 order is erased');
	await page.goto(`${wooBoard.url}/?q=${erpId}&match=erpId`);
	expect(await text('.line > a, .line > .badges')).toEqual(['Order 1018', 'Erased']);
});

test('all is well only once staff have seen to a lost inbox and to the differences', async () => {
	const { see, press } = await office('dashboard-verdict', wooBoard);
	await see('Orders may have been lost');
	await press('I have compared the orders up to');
	await see('the ERP may differ from the shop');
	await press('Show the differences');
	await see('In the ERP: €29.75');
	await press('I have seen to these');
	await see('All is well');
});

test('staff answer a question by keyboard, and correct the id that they entered wrongly', async () => {
	const { page, see, press, shoot } = await office('dashboard-id');
	async function tabTo(text) {
		const focused = () =>
			page.evaluate(() => globalThis.document.activeElement.outerHTML.slice(0, 300));
		await until(
			async () => (await page.keyboard.press('Tab'), (await focused()).includes(text)),
			20_000,
			0,
		);
	}
	const enter = () => Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
	await tabTo('name="q"');
	await page.keyboard.type('4711');
	await enter();
	await tabTo('>Order B-4711<');
	await enter();
	for (const text of ['Is order B-4711 in the ERP?', 'Received and stored', 'Create Order: failed'])
		await see(text);
	const link = await page.getByRole('link', { name: /Execution \d+ in n8n/ }).getAttribute('href');
	expect(link).toBe((await shop.byKey('get', 'B-4711')).attempts[0].executionUrl);
	await tabTo('Yes, it is there');
	await enter();
	await tabTo('name="field.id"');
	for (const [id, fault] of [
		['0', '0 cannot be an id'],
		[idOf('B-4710'), 'belongs to order B-4710'],
	]) {
		await page.getByLabel("The order's id in the ERP").fill(id);
		await enter();
		await see(fault);
	}
	await page.getByLabel("The order's id in the ERP").fill('99');
	await shoot('1-yes');
	await enter();

	// The page follows the order by itself.
	await see('404 no such order');
	expect(await page.getByText('That is recorded').count()).toBe(0);
	await press('Correct the ERP id');
	await page.getByLabel("The order's id in the ERP").fill(idOf('B-4711'));
	await press('Save, and go on');
	await see('The workflow has run to its end');
	await shoot('2-done');
	expect(shop.booked('B-4711')).toEqual(once());
});

test('staff say that a line is not there, pressing twice', async () => {
	const { page, see, press, find } = await office('dashboard-line');
	await find('b 4712');
	await see('Does order B-4712 have “Line 3: 1 × sku-3” in the ERP?');
	await press('No, it is not there');
	await page.getByRole('button', { name: 'Send it again' }).dblclick();
	await shop.reaches('B-4712', 'done');
	expect(shop.booked('B-4712')).toEqual(once());
});

test('staff correct a misspelt article, and that outlasts a restart', async () => {
	const { page, see, press, find, shoot } = await office('dashboard-correct');
	const needed = page.locator('section', { hasText: 'Needs a person' }).last();
	expect(await needed.innerText()).toMatch('Order B-4713');
	expect(await page.getByText('tried again').count()).toBe(0);
	await press('Pause');
	await see('none is booked until');
	await press('Pause');
	await see('Orders are arriving, but are not being booked');
	await find('4713');
	await see('422 unknown SKU <b>sku-02</b>');
	await press('Correct the order');
	await page.getByLabel('SKU').first().fill('sku-2');
	await page.getByLabel('Quantity').first().fill('-3');
	await press('Save, and go on');
	await see('“Quantity” under “Line 2: 1 × sku-02” must be more than 0');
	await page.getByLabel('Quantity').first().fill('2');
	await pressTwice(page, 'Save, and go on');
	await see('That is recorded');
	await see('Corrected by office');

	await site.n8n.restart();
	await until(() => site.n8n.isLive(`${shop.path}-board`));
	await press('Overview');
	await press('Unpause');
	await shop.reaches('B-4713', 'done', 300_000);
	await find('4713');
	await see('Line 2: 2 × sku-2 is booked');
	await shoot('1-done');
	expect(shop.booked('B-4713')).toEqual(once());
});

test('staff take back a line of an order that is done, pressing twice', async () => {
	const { page, see, press, find, shoot } = await office('dashboard-take-back');
	shop.erp.rules.clear();
	await find('4712');
	await press('It is not in the ERP after all');
	await press('Send it again');
	await see('Nothing was changed. Tick what is missing');
	await page.getByLabel('Line 2').check();
	await shoot('1-tick');
	await page.getByRole('button', { name: 'Send it again' }).dblclick();
	await shop.reaches(
		'B-4712',
		({ status, repairs }) =>
			status === 'done' && repairs.some(({ action }) => action === 'retract'),
	);
	expect(shop.booked('B-4712')).toEqual({ ...once(), lines: [...once().lines, 'sku-2'] });
});

test('after an edit, staff accept the changes of two orders together', async () => {
	const { see, press, find, shoot } = await office('dashboard-accept');
	shop.erp.rules.set('order-lines', ({ sku, unit }) => sku === 'sku-2' && !unit && { status: 422 });
	const numbers = ['B-4714', 'B-4715'];
	for (const number of numbers) await shop.order(number).then(() => shop.stumbles(number));
	const { parameters } = shop.node('Post Line');
	parameters.jsonBody = parameters.jsonBody.replace('sku:', "unit: 'piece', sku:");
	await shop.publish();
	for (const number of numbers) await shop.reaches(number, 'failed');
	await find('4714');
	await see('now “piece”');
	await shoot('0-differs');
	await press('Overview');
	await press('2 Failed');
	await press('Accept the changes for all');
	await shoot('1-confirm');
	await press('Accept the changes for all');
	await see('2 messages go on');
	await shop.drained();
	expect(numbers.map((number) => shop.booked(number))).toEqual([once(), once()]);
});

test('staff download the list, and erase a customer', async () => {
	const { page, see, press, find, shoot } = await office('dashboard-erase');
	await page.getByRole('searchbox').fill('4712');
	await press('Search');
	const [download] = await Promise.all([
		page.waitForEvent('download'),
		press('Download for Excel'),
	]);
	expect(readFileSync(await download.path(), 'utf8')).toMatch(
		new RegExp(`B-4712,.*,Done,Jürgen Weiß,62.5,EUR,"Create Order: ${idOf('B-4712')} `),
	);

	await find('4712');
	await press("Erase all of this customer's orders");
	await see('They stay in n8n');
	await press('Erase the ticked ones');
	await see('Nothing was erased');
	await shoot('1-confirm');
	await press('Tick all');
	await page.locator(':checked').first().waitFor();
	await pressTwice(page, 'Erase the ticked ones');
	await see('3 orders are erased');
	expect(await shop.events({ value: 'juergen@example.com' })).toEqual([]);
	expect(await site.n8n.executions(board.id)).toEqual([]);
});
