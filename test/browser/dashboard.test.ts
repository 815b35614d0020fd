import { once as heard } from 'node:events';
import { createServer } from 'node:http';

import { STAFF } from '../../harness/dashboard';
import { range, until } from '../../harness/wait';
import { SqliteDatabase } from '../../nodes/ShopWebhook/inbox/drivers/sqlite';
import { driver } from '../support/inbox';
import { impatient, refuseLine } from '../support/resuming';
import { once, withSite } from '../support/suite';
import { withBrowser } from './browser';

let site, shop, board;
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
				orderValue: String(3900 - n),
				hasOutput: n % 19 > 0,
				name: n % 19 > 0 ? 'order.created' : 'customer.updated',
			},
			ref,
		);
	}
	for (const { id } of (
		await inbox.find({ credentialId: ref.credentialId, status: 'pending' })
	).map(({ event }) => event))
		await inbox.real.repair(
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

beforeAll(async () => {
	shop = await site.orders('shop-orders', {
		settings: { orderField: 'order.number' },
		edit: impatient('Create Order'),
	});
	board = await site.dashboard(shop, {}, { timezone: 'Europe/Berlin' });
	await addHistory();
	await shop.send('forged', undefined, {}, { secret: 'wrong' });
	const release = shop.erp.block('orders');
	await shop.order('4711');
	await shop.reaches('4711', 'failed');
	release();
	for (const n of range(2))
		await shop.send(`line${n}`, 'order.line_item.created', { n, order: { number: '4711' } });
	refuseLine(shop, 'sku-3', 504, 'gateway timeout');
	await shop.order('4712');
	await shop.reaches('4712', 'failed');
	refuseLine(shop, 'sku-2', 422, 'unknown SKU <b>sku-2</b>');
	await shop.order('4713');
	await shop.stumbles('4713');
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
		await page.goto(`${board.url}/?q=customer@example.com&match=whole`);
		await check('2-search');
		await page.getByRole('link', { name: 'order.created' }).first().click();
		await check('3-event');
		await page.locator('.question a').first().click();
		await check('4-confirm');
		expect(complaints).toEqual([]);
	},
);

test('another site cannot press a button, though the browser knows the login', async () => {
	const { page, see } = await newPage('dashboard-other', { httpCredentials });
	await page.goto(board.url);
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

test('staff find three orders, read their history and repair them, and nothing is booked twice', async () => {
	const { page, see, shoot } = await newPage('dashboard-repair', { httpCredentials });
	const press = (name) =>
		page.getByRole('button', { name }).or(page.getByRole('link', { name })).first().click();
	await page.goto(board.url);

	// By keyboard alone.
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
	await page.keyboard.type('#4711');
	await enter();
	await tabTo('>order.created<');
	await enter();
	for (const text of [
		'Is order 4711 in the ERP?',
		'Received and stored',
		'Log In: finished',
		'Create Order: failed',
	])
		await see(text);
	const link = await page.getByRole('link', { name: /Execution \d+ in n8n/ }).getAttribute('href');
	expect(link).toBe((await shop.byKey('get', '4711')).attempts[0].executionUrl);
	await tabTo('Yes, it is there');
	await enter();
	await tabTo('name="field.id"');
	await page.keyboard.type(String(shop.erp.got('orders')[0].erpId));
	await shoot('1-yes');
	await page.getByRole('link', { name: 'Cancel' }).waitFor();
	shop.erp.rules.clear();
	await enter();
	await see('office said that the step took effect');
	await shop.reaches('4711', 'done');

	await press('Overview');
	await press('Order 4712');
	await see('with what the step “Post Line” adds');
	await see('had already booked 2 records');
	await press('No, nothing');
	await see('The step “Post Line” runs again');
	await page.getByRole('button', { name: 'Run the step again' }).dblclick();
	await shop.reaches('4712', 'done');
	await page.reload();
	await shoot('2-repaired', { fullPage: true });

	await page.getByRole('searchbox').fill('4713');
	await press('Search');
	await press('order.created');
	await see('422 unknown SKU <b>sku-2</b>');
	await press('Resume now');
	await shop.reaches('4713', 'done');

	expect(['4711', '4712', '4713'].map((number) => shop.booked(number))).toEqual([
		once(),
		once(),
		once(),
	]);
	expect(shop.erp.got('messages')).toHaveLength(3);
	expect(await site.n8n.executions(board.id)).toEqual([]);
});
