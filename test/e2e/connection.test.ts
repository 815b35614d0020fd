import { dirname } from 'node:path';

import { SECRET } from '../../harness/shop';
import { connect, Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { sleep, until } from '../../harness/wait';
import { standIns } from '../support/connection';
import { shopOf } from '../suites/orderCases';
import { expectCatchingUp } from '../suites/outageStory';
import { filesWith, QUICK_OFFERS, QUICK_SILENCE, WARNING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created), { clocks: { ...QUICK_OFFERS, ...QUICK_SILENCE } });
const start = standIns();

const QUICK = { fetchSeconds: 10 };
const warning = (shop, text) => until(() => shop.alerts(WARNING).find((one) => one.includes(text)));
const numbers = (endpoint) => endpoint.got().map(({ orderNumber }) => Number(orderNumber));

describe('while n8n runs', () => {
	test.concurrent("the credential's test asks the shop", async () => {
		const shop = await start(WooCommerce);
		const tryOut = async () => {
			const type = 'shopWebhookConnectionApi';
			const { [type]: saved } = await site.n8n.credential(type, shop.credential);
			const credentials = { ...saved, type, data: shop.credential };
			return await site.n8n.rest('POST', '/credentials/test', { credentials });
		};
		expect(await tryOut()).toMatchObject({ status: 'OK' });
		shop.isReadOnly = true;
		expect(await tryOut()).toEqual({
			status: 'Error',
			message: expect.stringContaining('read-only'),
		});
		shop.hasPlainPermalinks = true;
		expect((await tryOut()).message).toMatch(/^The shop has plain permalinks/);
	});

	test.concurrent(
		'a new wire, secret and path reach the shop, and unpublishing deletes nothing',
		async () => {
			const shop = await start(WooCommerce);
			const endpoint = await connect(site, shop, 'moving', { settings: QUICK });
			expect(await warning(endpoint, 'cannot deliver')).toMatch(`${site.n8n.url}/webhook/moving`);
			const { main } = endpoint.workflow.connections.Trigger;
			main.push(main[0]);
			await endpoint.publish();
			await until(() => shop.hooks.length === 2);

			await site.n8n.editCredential(endpoint.credentials, {
				scheme: 'woocommerce',
				secret: `${SECRET}2`,
			});
			await until(() => shop.hooks.every(({ secret }) => secret === `${SECRET}2`));
			endpoint.trigger.parameters.path = 'moved';
			await endpoint.publish();
			await until(() => shop.hooks.every(({ address }) => address.endsWith('/webhook/moved')));
			await shop.place();
			const listings = () => shop.requests.filter(shop.isListing).length;
			const asked = listings();
			await until(() => listings() >= asked + 3);
			expect(endpoint.got()).toMatchObject([{ source: 'delivery' }]);
			expect(endpoint.alerts('had to be fetched')).toEqual([]);
			await site.n8n.unpublish(endpoint.id);
			expect(shop.hooks).toMatchObject([{ status: 'active' }, { status: 'active' }]);
		},
	);

	test.concurrent(
		'a shop that hangs holds up no delivery, and one that fails is a problem',
		async () => {
			const shop = await start(WooCommerce);
			const endpoint = await connect(site, shop, 'hanging', { settings: QUICK });
			const { promise, resolve } = Promise.withResolvers();
			shop.intercept = () => promise;
			const asked = shop.requests.length;
			await until(() => shop.requests.length > asked);
			const delivered = await shop.place();
			await until(() => numbers(endpoint).includes(delivered.id));

			resolve({ body: '<html>Maintenance</html>' });
			await until(async () => (await endpoint.health()).verdict.includes('answers with a page'));
			const [missed] = shop.add(1);
			shop.intercept = undefined;
			await until(async () => (await endpoint.health()).healthy);
			await endpoint.drained();
			expect(numbers(endpoint)).toEqual([delivered.id, missed.id]);
		},
	);

	test.concurrent(
		'Fetch lists earlier orders, takes them once, and the dashboard fetches one',
		async () => {
			const shop = await start(WooCommerce);
			const [older] = shop.add(1, { createdAt: shop.now() - 9e8 });
			const earlier = shop.add(2, { createdAt: shop.now() - 9e6 });
			const endpoint = await connect(site, shop, 'going-live');
			const since = new Date(Date.now() - 9e7).toISOString();
			const fetching = (dryRun) =>
				endpoint.operate({ resource: 'endpoint', operation: 'fetch', since, dryRun });
			expect(await fetching(true)).toMatchObject(
				earlier.map(({ id }) => ({ orderNumber: String(id), result: 'wouldImport' })),
			);
			expect(await endpoint.events()).toEqual([]);
			await Promise.all([fetching(false), fetching(false)]);

			const board = await site.dashboard(endpoint);
			const [missed] = shop.add(1);
			const ask = async (number) => await board.submit(await board.open(`?q=${number}`));
			expect((await ask(missed.id)).text).toMatch('Fetched from the shop');
			expect((await ask(older.id)).text).toMatch(`Is order ${older.id} in the ERP?`);
			expect((await ask(77)).text).toMatch('no order with this number');
			await endpoint.drained();
			expect(numbers(endpoint).sort()).toEqual([...earlier, missed].map(({ id }) => id));
			expect((await board.open()).text).toMatch(
				/Last asked .* Webhook order.created active .* Fetched from the shop/,
			);
		},
	);

	test.concurrent('Fetch says so if there is no connection', async () => {
		const endpoint = await shopOf(site, 'shopify');
		await until(async () => (await endpoint.health()).healthy);
		expect((await endpoint.onEndpoint('fetch', { since: '2026-01-01T00:00:00' })).error).toMatch(
			'no connection',
		);
	});
});

describe('after n8n was away', () => {
	test('500 orders of each shop run once, and a gap is told where there is no connection', async () => {
		const alone = await shopOf(site, 'woocommerce');
		await until(async () => (await alone.health()).healthy);
		await site.n8n.stop('SIGKILL');
		// n8n is then away for long enough to make a gap.
		await sleep(QUICK_SILENCE.silentAfterMs);
		await site.n8n.start();
		expect(await warning(alone, 'neither n8n nor a receiver')).toMatch(/From \d{4}-.* to \d{4}-/);
		const board = await site.dashboard(alone);
		const overview = await board.open();
		expect(overview.text).toMatch('Orders may not be arriving');
		expect((await board.submit(overview)).text).toMatch('All is well');

		await expectCatchingUp(
			site,
			[await start(WooCommerce), await start(Shopify), await start(Stripe)],
			QUICK,
		);
		for (const key of ['ck_invented', 'cs_invented', 'shpat_invented', 'rk_live_invented']) {
			expect(filesWith(dirname(site.n8n.inboxFile), key)).toEqual([]);
			expect(site.n8n.log).not.toContain(key);
		}
	});
});
