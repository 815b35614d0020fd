// n8n's Odoo node and HTTP Request in front of a real Odoo. What Odoo has booked counts.
import { randomUUID } from 'node:crypto';

import { example } from '../../harness/examples';
import { ODOO_USER } from '../../harness/odooServer';
import { RealOdoo } from '../../harness/realOdoo';
import { Site } from '../../harness/site';
import { range, until } from '../../harness/wait';
import { lookUp, node, nodeOf, post } from '../../harness/workflows';
import {
	expectDoneUnannounced,
	expectEachDoneUnannounced,
	expectInDoubt,
	expectRefused,
} from '../support/endings';
import { KEY, NUMBER, startOrder, withAuthorization } from '../support/scripted';
import { publish } from '../support/severalOrders';

const odoo = new RealOdoo();
let site, customer, firstQuotations;

const create = (model, records) => odoo.call(model, 'create', { vals_list: records });

const valuesOf = async (model, domain, field) =>
	(await odoo.call(model, 'search_read', { domain, fields: [field], order: 'id' })).map(
		(record) => record[field],
	);

beforeAll(async () => {
	const starts = [odoo.start(), Site.create().then((created) => (site = created))];
	// Both must be over before a failure leads to the clean-up.
	await Promise.allSettled(starts);
	await Promise.all(starts);
	[customer] = await create('res.partner', [{ name: 'Sample Customer' }]);
	firstQuotations = await create(
		'sale.order',
		range(3).map(() => ({ partner_id: customer })),
	);
});

afterAll(async () => {
	for (const part of [site, odoo]) await part?.destroy();
});

const request = (name, route, json) =>
	withAuthorization(post(name, `${odoo.url}/json/2/${route}`, json), `bearer ${odoo.apiKey}`);

/** An expression for an object with these values, of which those that begin with `$` are expressions. */
const objectOf = (values) =>
	`{ ${Object.entries(values).map(([field, value]) => `${field}: ${/^\$/.test(value) ? value : JSON.stringify(value)}`)} }`;

const HTTP_REQUEST = {
	create: (model, values) =>
		request('Create', `${model}/create`, `{ vals_list: [${objectOf(values)}] }`),
	findSale: (origin) =>
		request(
			'Find',
			'sale.order/search_read',
			`{ domain: [['origin', '=', '${origin}'], ['client_order_ref', '=', ${NUMBER}]], fields: ['origin', 'client_order_ref'] }`,
		),
};

function odooNode(authentication, secrets) {
	const step = async (name, model, parameters) => {
		const login = { url: odoo.url, db: ODOO_USER.db, ...secrets() };
		const credentials = await site.n8n.credential(authentication, login);
		const customResource = { __rl: true, mode: 'id', value: model };
		const resource = { authentication, resource: 'custom', customResource };
		return node(name, 'odoo', 2, { ...resource, ...parameters }, { credentials });
	};
	const asParameter = ([field, value]) => [field, /^\$/.test(value) ? `={{ ${value} }}` : value];
	const equal = (fieldName, value) => ({ fieldName, operator: 'equal', value });
	return {
		create: (model, values) =>
			step('Create', model, {
				operation: 'create',
				fieldsToSend: {
					mappingMode: 'defineBelow',
					value: Object.fromEntries(Object.entries(values).map(asParameter)),
				},
			}),
		findSale: (origin) =>
			step('Find', 'sale.order', {
				operation: 'getAll',
				returnAll: true,
				options: { fieldsList: 'origin,client_order_ref' },
				filters: {
					filter: [equal('origin', origin), equal('client_order_ref', `={{ ${NUMBER} }}`)],
				},
			}),
	};
}

const WAYS = {
	'the Odoo node with an API key': odooNode('odooApiKeyApi', () => ({ apiKey: odoo.apiKey })),
	'the Odoo node with a password': odooNode('odooApi', () => ODOO_USER),
	'HTTP Request': HTTP_REQUEST,
};

const forEachWay = (name, check) =>
	test.concurrent.each(Object.keys(WAYS))(`%s: ${name}`, (way) =>
		// The tests share one Odoo, and each knows its records by this mark.
		check(WAYS[way], `shop-${randomUUID().slice(0, 8)}`),
	);

const createSale = (way, origin, more = {}) =>
	way.create('sale.order', { partner_id: customer, origin, client_order_ref: NUMBER, ...more });

const salesFrom = (origin) => valuesOf('sale.order', [['origin', '=', origin]], 'client_order_ref');

forEachWay('with no fault, each order is booked and nobody is told', async (way, mark) => {
	const shop = await publish(site, [await createSale(way, mark)]);
	await expectEachDoneUnannounced(shop, ['B-1', 'B-2']);
	expect(await salesFrom(mark)).toEqual(['B-1', 'B-2']);
});

forEachWay('a contact without a name is refused', async (way, mark) => {
	const shop = await startOrder(site, [await way.create('res.partner', { ref: mark })]);
	await expectRefused(shop, 'Contacts require a name', () => odoo.received('create', mark).length);
	expect(await valuesOf('res.partner', [['ref', '=', mark]], 'ref')).toEqual([]);
});

// On /json/2, Odoo answers this with 500.
forEachWay('a field that Odoo does not have is refused', async (way, mark) => {
	const shop = await startOrder(site, [await createSale(way, mark, { gift_wrap: true })]);
	await expectRefused(
		shop,
		"Invalid field 'gift_wrap'",
		() => odoo.received('create', mark).length,
	);
	expect(await salesFrom(mark)).toEqual([]);
});

forEachWay('a lost answer is left to a person', async (way, mark) => {
	odoo.loseAnswerTo('create', mark);
	await expectInDoubt(await startOrder(site, [await createSale(way, mark)]));
	expect(await salesFrom(mark)).toEqual([KEY]);
});

forEachWay('a lost answer is settled by a look-up', async (way, mark) => {
	const steps = [await createSale(way, mark), lookUp('In Doubt'), await way.findSale(mark)];
	const shop = await publish(site, steps);
	await expectEachDoneUnannounced(shop, ['B-1']);
	odoo.loseAnswerTo('create', mark);
	await expectEachDoneUnannounced(shop, ['B-2']);
	expect([await salesFrom(mark), odoo.lost('create', mark)]).toEqual([['B-1', 'B-2'], 1]);
});

test.concurrent('a look-up does not send a call with an unknown field again', async () => {
	const origin = 'unknown-field';
	const sale = `{ partner_id: ${customer}, origin: '${origin}', client_order_ref: ${NUMBER}, ...$json.body.more }`;
	const shop = await publish(site, [
		request('Create', 'sale.order/create', `{ vals_list: [${sale}] }`),
		lookUp('In Doubt', 1),
		HTTP_REQUEST.findSale(origin),
	]);
	await expectEachDoneUnannounced(shop, ['A-1']);
	await shop.send(KEY, 'order.created', { number: KEY, more: { engraving: 'Sam' } });
	const timesSent = () => odoo.received('create', 'engraving').length;
	await expectRefused(shop, "Invalid field 'engraving'", timesSent);
	expect(await salesFrom(origin)).toEqual(['A-1']);
});

test.concurrent('a look-up for a confirmation is believed, however small the id', async () => {
	expect(firstQuotations).toEqual([1, 2, 3]);
	const id = "$('Trigger').first().json.body.quotation";
	const shop = await publish(site, [
		request('Confirm', 'sale.order/action_confirm', `{ ids: [${id}] }`),
		lookUp('In Doubt'),
		request(
			'Find',
			'sale.order/search_read',
			`{ domain: [['id', '=', ${id}], ['state', '=', 'sale']], fields: ['id'] }`,
		),
	]);
	const third = ['action_confirm', '"ids":[3]'];
	odoo.loseAnswerTo(...third);
	for (const quotation of [2, 3]) {
		await shop.send(`B-${quotation}`, 'order.created', { quotation });
		await expectDoneUnannounced(shop, `B-${quotation}`);
	}
	const states = await valuesOf('sale.order', [['id', 'in', firstQuotations]], 'state');
	expect(states).toEqual(['draft', 'sale', 'sale']);
	expect([odoo.received(...third).length, odoo.lost(...third)]).toEqual([1, 1]);
});

test.concurrent('methods that answer true or false when they have worked are done', async () => {
	const origin = 'confirmed-and-posted';
	const made = (step) => `{ ids: [$('${step}').first().json].flat() }`;
	const invoice = `{ move_type: 'out_invoice', partner_id: ${customer}, invoice_origin: '${origin}', invoice_line_ids: [[0, 0, { name: 'Mug', price_unit: 12.5 }]] }`;
	const shop = await publish(site, [
		createSale(HTTP_REQUEST, origin),
		request('Confirm', 'sale.order/action_confirm', made('Create')),
		request('Create Invoice', 'account.move/create', `{ vals_list: [${invoice}] }`),
		request('Post', 'account.move/action_post', made('Create Invoice')),
	]);
	await expectEachDoneUnannounced(shop, ['B-1', 'B-2']);
	expect({
		sales: await valuesOf('sale.order', [['origin', '=', origin]], 'state'),
		invoices: await valuesOf('account.move', [['invoice_origin', '=', origin]], 'state'),
	}).toEqual({ sales: ['sale', 'sale'], invoices: ['posted', 'posted'] });
});

test.concurrent(
	'the nightly example finds a sale that is deleted, doubled or taxed wrongly',
	async () => {
		const origin = 'compared';
		const [[tax], [product]] = await Promise.all([
			create('account.tax', [{ name: 'VAT 19', amount: 19 }]),
			create('product.product', [{ name: 'Mug', taxes_id: [] }]),
		]);
		const line = `[0, 0, { product_id: ${product}, price_unit: 25, tax_ids: $json.body.taxes }]`;
		const sale = `{ partner_id: ${customer}, origin: '${origin}', client_order_ref: '#' + ${NUMBER}, order_line: [${line}] }`;
		const shop = await publish(
			site,
			[request('Create', 'sale.order/create', `{ vals_list: [${sale}] }`)],
			{
				settings: { orderNumberField: 'number' },
			},
		);
		const login = { url: odoo.url, db: ODOO_USER.db, apiKey: odoo.apiKey };
		const nightly = example('compare-with-odoo', '', {
			'Get Health': shop.credentials,
			'Read Sales': await site.n8n.credential('odooApiKeyApi', login),
			Compare: shop.credentials,
		});
		nodeOf(nightly, 'Read Sales').parameters.filters.filter.push({
			fieldName: 'origin',
			value: origin,
		});
		const compare = await site.callable(nightly.nodes.slice(1, -1));
		async function book(number, taxes = []) {
			await shop.send(number, 'order.created', {
				order: { total: '25.00', currency: 'EUR' },
				number,
				taxes,
			});
			await shop.reaches(number, 'done');
		}
		const idsOf = (number) =>
			valuesOf('sale.order', [['client_order_ref', '=', `#${number}`]], 'id');

		// One that was made by hand has no reference.
		await create('sale.order', [{ partner_id: customer, origin }]);
		await Promise.all(['C-1', 'C-2', 'C-3'].map((number) => book(number)));
		expect(await compare()).toEqual([]);

		await odoo.call('sale.order', 'unlink', { ids: await idsOf('C-1') });
		await odoo.call('sale.order', 'copy', {
			ids: await idsOf('C-2'),
			default: { origin, client_order_ref: 'C-2' },
		});
		await book('C-4', [tax]);
		expect(await compare()).toMatchObject([
			{ orderNumber: 'C-1', difference: 'missing', erpSales: 0 },
			{ orderNumber: 'C-2', difference: 'twice', erpSales: 2, erpTotal: 50 },
			{ orderNumber: 'C-4', difference: 'total', shopTotal: 25, erpTotal: 29.75, currency: 'EUR' },
		]);
		expect(await shop.health()).toMatchObject({
			healthy: false,
			lastComparison: { orders: 4, differences: 3, beginsBeforeLedger: false },
		});
		await until(() => shop.alerts('3 new differences').length === 1);
	},
);
