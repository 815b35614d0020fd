// woocommerce-to-tryton.json, with a real Tryton.
import { SECRET } from '../../harness/shop';
import { WooCommerce } from '../../harness/shops';
import { LOGIN, Tryton } from '../../harness/tryton';
import { until } from '../../harness/wait';
import { nodeOf } from '../../harness/workflows';
import { standIns } from '../support/connection';
import { FAILED, withSite } from '../support/suite';

let site, tryton, shop, endpoint;
withSite((created) => (site = created));
const start = standIns();

const orderOf = (email, ...skus) => ({
	billing: {
		first_name: 'Sample',
		last_name: email,
		email,
		address_1: 'Sample Street 1',
		city: 'Berlin',
	},
	shipping_total: '4.90',
	line_items: skus.map((sku) => ({ sku, quantity: 2, total: '21.01' })),
});
const all = (model, ...fields) => tryton.all(model, fields);
const salesOf = async ({ id }) =>
	(await all('sale.sale', 'reference', 'party', 'lines', 'untaxed_amount')).filter(
		({ reference }) => reference === String(id),
	);

async function place(content) {
	shop.content = content;
	const order = await shop.place();
	await until(async () => (await endpoint.events({ value: String(order.id) })).length > 0);
	return order;
}

beforeAll(async () => {
	[tryton, shop] = [await Tryton.create(), await start(WooCommerce)];
	const { n8n } = site;
	const login = await n8n.credential('httpBasicAuth', {
		user: LOGIN[0],
		password: LOGIN[1].password,
	});
	const connection = await n8n.credential('shopWebhookConnectionApi', shop.credential);
	endpoint = await site.orders('woocommerce-orders', {
		example: 'woocommerce-to-tryton',
		lookUps: true,
		credential: { scheme: 'woocommerce', secret: SECRET },
		settings: { fetchSeconds: 10 },
		edit(flow) {
			Object.assign(flow.nodes[0].credentials, connection);
			for (const step of flow.nodes.filter(({ type }) => type.endsWith('httpRequest')))
				step.credentials = login;
			nodeOf(flow, 'Tryton').parameters.assignments.assignments[0].value = tryton.url;
		},
	});
	await until(() => shop.hooks.length === 1);
});
afterAll(() => tryton?.destroy());

test('an order becomes one sale with its lines and shipping, and its customer is made once', async () => {
	const orders = [
		await place(orderOf('first@example.com', 'sku-1', 'sku-2')),
		await place(orderOf('First@example.com', 'sku-3')),
	];
	await endpoint.drained();
	const [[one, ...twice], [other]] = await Promise.all(orders.map(salesOf));
	expect([twice, one.lines.length, one.untaxed_amount.decimal, other.party]).toEqual([
		[],
		3,
		'46.92',
		one.party,
	]);
});

test.each(['party.party', 'sale.sale'])(
	'a 502 after Tryton has made a %s is settled by the look-up',
	async (model) => {
		tryton.loseAnswerTo = `model.${model}.create`;
		const email = `${model}@example.com`;
		const order = await place(orderOf(email, 'sku-1'));
		await endpoint.drained();
		const customers = (await all('party.party', 'email')).filter((party) => party.email === email);
		expect([
			tryton.loseAnswerTo,
			(await salesOf(order)).length,
			customers.length,
			endpoint.alerts(FAILED),
		]).toEqual([undefined, 1, 1, []]);
	},
);

test('an order that was never delivered is fetched', async () => {
	const [order] = shop.add(1);
	await until(async () => (await salesOf(order)).length === 1);
	await endpoint.drained();
	expect(await salesOf(order)).toHaveLength(1);
});

test('an unknown product books nothing, and is named', async () => {
	const order = await place(orderOf('unknown@example.com', 'sku-1', 'sku-99'));
	await until(async () =>
		(await endpoint.events({ status: 'pending' }))[0].summary.includes('sku-99'),
	);
	expect(await salesOf(order)).toEqual([]);
});
