import { Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { tryShop } from '../../nodes/ShopWebhook/connection/shop';
import { describeShopTrouble } from '../../nodes/ShopWebhook/messages/connection';
import { canDeliver } from '../../nodes/ShopWebhook/policy/connection/address';
import { restMs } from '../../nodes/ShopWebhook/policy/connection/cursor';
import { SENDERS } from '../../nodes/ShopWebhook/senders';
import { plainTransport, standIns } from '../support/connection';
import { connectionContract } from '../suites/connectionContract';
import { driver, sqliteInboxes } from '../support/inbox';

const open = sqliteInboxes();
const start = standIns();
let inbox;
beforeEach(() => void (inbox = driver(open())));

connectionContract(() => inbox);

describe("the credential's test", () => {
	const says = async (credential, transport = plainTransport) => {
		const trouble = await tryShop(credential, transport);
		return trouble ? describeShopTrouble(trouble) : 'OK';
	};

	test.each([
		[WooCommerce, {}, {}, /^OK$/],
		[WooCommerce, { skewMs: 3_600_000 }, {}, /^OK$/],
		[WooCommerce, {}, { consumerSecret: 'wrong' }, /does not accept the key/],
		[WooCommerce, {}, { consumerKey: '' }, /lacks the consumer key/],
		[WooCommerce, { isReadOnly: true }, {}, /read-only/],
		[WooCommerce, { hasPlainPermalinks: true }, {}, /^The shop has plain permalinks/],
		[WooCommerce, {}, { url: 'http://127.0.0.1:1' }, /does not answer/],
		[Shopify, {}, {}, /^OK$/],
		[Shopify, {}, { clientId: '', accessToken: 'shpat_invented' }, /^OK$/],
		[Shopify, {}, { clientSecret: 'wrong' }, /does not accept the key.*installed/],
		[Shopify, { hasScope: false }, {}, /scope read_orders/],
		[Shopify, {}, { url: 'http://tea.example' }, /without TLS/],
		[Stripe, {}, {}, /^OK$/],
		[Stripe, {}, { apiKey: 'wrong' }, /does not accept the key/],
	])('of %p with %j and %j says %s, and changes nothing', async (Kind, state, fields, cause) => {
		const shop = Object.assign(await start(Kind), state);
		const onlyHere = (request) => (
			expect(request.url).toMatch('127.0.0.1'),
			plainTransport(request)
		);
		expect(await says({ ...shop.credential, ...fields }, onlyHere)).toMatch(cause);
		expect(shop.hooks).toEqual([]);
	});

	test("never sends WooCommerce's secret over HTTP", async () => {
		const shop = await start(WooCommerce);
		await says({ ...shop.credential, consumerKey: 'wrong' });
		await says(shop.credential);
		const sent = shop.requests.map(({ query, headers }) => `${query} ${JSON.stringify(headers)}`);
		expect(sent.join()).not.toMatch(/cs_invented|Basic/);
	});

	test('gets in behind a proxy that hides HTTPS from WordPress', async () => {
		const shop = Object.assign(await start(WooCommerce), { home: 'http://shop.example' });
		const proxy = (request) =>
			plainTransport({ ...request, url: request.url.replace('https://shop.example', shop.url) });
		expect(await says({ ...shop.credential, url: 'https://shop.example' }, proxy)).toBe('OK');
	});

	test("understands the address of Shopify's admin", async () => {
		const shop = await start(Shopify);
		const hosts = new Set();
		const toStandIn = (request) => {
			const { origin, href } = new URL(request.url);
			hosts.add(origin);
			return plainTransport({ ...request, url: href.replace(origin, shop.url) });
		};
		const url = 'https://admin.shopify.com/store/tea-shop/orders?query=1';
		expect([await says({ ...shop.credential, url }, toStandIn), ...hosts]).toEqual([
			'OK',
			'https://tea-shop.myshopify.com',
		]);
	});

	test('asks WooCommerce at no address twice, since a page cache would answer', async () => {
		const shop = Object.assign(await start(WooCommerce), { home: 'https://shop.example' });
		const proxy = (request) =>
			plainTransport({ ...request, url: request.url.replace(shop.home, shop.url) });
		const ask = () => says({ ...shop.credential, url: shop.home }, proxy);
		await ask();
		await ask();
		const addresses = shop.requests.map(({ path, query }) => `${path}?${query}`);
		expect(addresses).toEqual([...new Set(addresses)]);
	});

	test('follows no redirect, and repeats no key', async () => {
		const [shop, other] = [await start(WooCommerce), await start(WooCommerce)];
		shop.intercept = ({ query }) => ({
			status: 307,
			headers: { Location: `${other.url}/a?${query}` },
		});
		expect([await says(shop.credential), other.requests]).toEqual([
			expect.stringContaining(`"${other.url}/a"`),
			[],
		]);
		shop.intercept = ({ query }) => ({
			status: 400,
			body: { message: `No ${query.get('oauth_consumer_key')}` },
		});
		expect(await says(shop.credential)).toMatch('400 No [key]');
	});
});

test.each([
	['woocommerce', 'https://n8n.example.com/webhook/a', 'yes'],
	['woocommerce', 'http://203.0.113.5:8080/webhook/a', 'yes'],
	['woocommerce', 'https://n8n.example.com:5678/webhook/a', 'no'],
	['woocommerce', 'http://localhost/webhook/a', 'no'],
	['woocommerce', 'http://n8n/webhook/a', 'no'],
	['woocommerce', 'http://192.168.1.5/webhook/a', 'no'],
	['woocommerce', 'http://[::1]/webhook/a', 'no'],
	['shopify', 'http://n8n.example.com/webhook/a', 'no'],
])('%s can deliver to %s: %s', (sender, address, verdict) =>
	expect(canDeliver(SENDERS[sender].connection, address, 'https://shop.example.com')).toBe(verdict),
);

test('a shop that fails is asked less often, and as late as it says', () => {
	const seconds = (failures, retryAfterMs?) =>
		restMs({ failures, fetchTrouble: { retryAfterMs } }, 300_000) / 1000;
	expect([seconds(0), seconds(1), seconds(2), seconds(9), seconds(1, 1_800_000)]).toEqual([
		300, 300, 600, 900, 1800,
	]);
});
