import { STAFF } from '../../harness/dashboard';
import { connect, WooCommerce } from '../../harness/shops';
import { until } from '../../harness/wait';
import { standIns } from '../support/connection';
import { withSite } from '../support/suite';
import { withBrowser } from './browser';
import { signIn } from './editor';

let site, shop, endpoint;
withSite((created) => (site = created));
const newPage = withBrowser();
const start = standIns();

beforeAll(async () => {
	shop = await start(WooCommerce);
	const edit = ({ nodes }) => (nodes[1].position = [400, 0]);
	endpoint = await connect(site, shop, 'woo', { edit });
});

test("the editor shows the connection, and its credential's test names a read-only key", async () => {
	const { page, see, shoot } = await signIn(await newPage('connection'), site.n8n);
	await page.goto(`${site.n8n.url}/workflow/${endpoint.id}`);
	await page.locator('[data-test-id="canvas-node"][data-node-name="Trigger"]').dblclick();
	await see('Manage Webhooks and Fetch Orders');
	await see('Shop Connection');
	expect(await page.getByText(/(enter|put|give).*Production URL/i).count()).toBe(0);
	await shoot('trigger');

	shop.isReadOnly = true;
	const { id } = endpoint.trigger.credentials.shopWebhookConnectionApi;
	await page.goto(`${site.n8n.url}/home/credentials/${id}`);
	await see('Consumer Key');
	await see('HTTP without TLS');
	await page.getByText('More details').click();
	await see('The key is read-only');
	await shoot('credential');
	shop.isReadOnly = false;
});

test.each([
	[
		'en-GB',
		1100,
		'Number of an order that never came',
		'Fetch it from the shop',
		'Fetched from the shop',
	],
	['de-DE', 360, 'Nummer einer Bestellung', 'Vom Shop abholen', 'Vom Shop abgeholt'],
])(
	'staff fetch an order that never came, in %s at %i px',
	async (locale, width, label, button, fetched) => {
		const board = (endpoint.board ??= await site.dashboard(endpoint));
		const httpCredentials = { username: STAFF.user, password: STAFF.password };
		const { page, see, shoot } = await newPage(`connection-${locale}`, {
			locale,
			httpCredentials,
			viewport: { width, height: 900 },
		});
		const [order] = shop.add(1);
		for (let presses = 0; presses < 2; presses++) {
			await page.goto(`${board.url}/`);
			await page.getByLabel(label).fill(String(order.id));
			await page.getByRole('button', { name: button }).click();
			await page.waitForURL(/event=/);
			await see(fetched);
		}
		await until(() => endpoint.got().some(({ body }) => body.id === order.id));
		await endpoint.drained();
		expect(endpoint.got().map(({ body }) => body.id)).toEqual(shop.orders.map(({ id }) => id));
		await page.goto(`${board.url}/`);
		expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
		await shoot('overview', { fullPage: true });
	},
);
