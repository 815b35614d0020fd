// woocommerce-to-odoo.json and shopify-to-odoo.json with a real Odoo. What Odoo has booked counts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { example } from '../../harness/examples';
import { odooLogin, stockOdoo } from '../../harness/odooExample';
import { RealOdoo } from '../../harness/realOdoo';
import { Shopify, WooCommerce } from '../../harness/shops';
import { Site } from '../../harness/site';
import { until } from '../../harness/wait';
import { nodeOf } from '../../harness/workflows';
import { standIns } from '../support/connection';
import { OdooShop } from '../support/odooShop';
import { FAILED } from '../support/suite';
import { testRun } from '../support/testRuns';

const odoo = new RealOdoo();
const start = standIns();
let site, woo, shopify, strict;

const create = (model, ...records) => odoo.call(model, 'create', { vals_list: records });

const line = (quantity, sku, net, taxes = {}) => ({ quantity, sku, net, taxes });
const MUG = line(1, 'MUG-BLUE', 10.5, { 19: 2 });
const MUGS = line(2, 'MUG-BLUE', 21.01, { 19: 3.99 });
const BOOK = line(1, 'BOOK-1', 18.68, { 7: 1.31 });
const SHIPPING = line(1, 'SHIPPING', 4.12, { 19: 0.78 });
const email = 'regular@example.com';
const SIMPLE = { email, lines: [MUGS] };
const MIXED = { email, lines: [MUGS, BOOK, SHIPPING] };
// Left to itself, Odoo makes 64.95 of this tax.
const ODD_CENTS = {
	email,
	pricesIncludeTax: false,
	lines: [
		line(997, 'MUG-BLUE', 329.01, { 19: 62.51 }),
		line(7, 'SHIRT-M', 8.61, { 19: 1.64 }),
		line(1, 'SHIPPING', 4.24, { 19: 0.81 }),
	],
};

// 19 % of its total would be 7.25, but its lines have 7.24.
const COUPON = {
	email,
	lines: [
		line(2, 'MUG-BLUE', 18.91, { 19: 3.59 }),
		line(1, 'SHIRT-M', 15.12, { 19: 2.87 }),
		SHIPPING,
	],
};

const creditNote = (total, tax, ...lines) => ({
	type: 'out_refund',
	state: 'posted',
	total,
	tax,
	lines,
});

/** Each is what happens in the shop, and then what Odoo must have of that order. */
const OF_BOTH = {
	'two rates, a coupon and shipping make a quotation with the same total and tax': [
		(shop) =>
			shop.place({
				email,
				discount: 1.5,
				lines: [
					line(3, 'MUG-BLUE', 29.27, { 19: 5.56 }),
					line(1, 'BOOK-1', 16.82, { 7: 1.18 }),
					SHIPPING,
				],
			}),
		{
			state: 'draft',
			total: 57.73,
			tax: 7.52,
			currency: 'EUR',
			lines: ['3 MUG-BLUE 34.83 VAT 19', '1 BOOK-1 18.00 VAT 7', '1 SHIPPING 4.90 VAT 19'],
			note: expect.stringMatching(/Sample Street 1.*\n.*sample10/),
		},
	],
	'odd cents and prices without tax keep the shop’s rounding': [
		(shop) => shop.place(ODD_CENTS),
		{ total: 406.82, tax: 64.96 },
	],
	'a tax-free order in Odoo’s own currency is confirmed when it comes paid': [
		(shop) => shop.place({ currency: 'USD', lines: [line(3, 'MUG-BLUE', 10)] }, true),
		{ state: 'sale', total: 10, tax: 0, currency: 'USD', lines: ['3 MUG-BLUE 10.00'] },
	],
	'edits before and after the payment are followed': [
		async (shop) => {
			const order = await shop.place(SIMPLE);
			await shop.edit(order, { lines: [MUG, BOOK] });
			await shop.change(order, 'pay');
			await shop.edit(order, { lines: [MUGS, SHIPPING], street: 'Other Street 2' });
			return order;
		},
		{
			state: 'sale',
			total: 29.9,
			lines: ['2 MUG-BLUE 25.00 VAT 19', '0 BOOK-1 0.00 VAT 7', '1 SHIPPING 4.90 VAT 19'],
			note: expect.stringContaining('Other Street 2'),
		},
	],
	'refunds of a line, of shipping and of the rest add up to the sale and its tax': [
		async (shop) => {
			const order = await shop.place(MIXED, true);
			await shop.refund(order, [MUG]);
			await shop.refund(order, [SHIPPING]);
			await shop.refund(order, [], 32.49);
			return order;
		},
		{ state: 'sale', total: 49.89, tax: 6.08 },
		creditNote(12.5, 2, '1 MUG-BLUE 12.50 VAT 19'),
		creditNote(4.9, 0.78, '1 SHIPPING 4.90 VAT 19'),
		creditNote(32.49, 3.3, '1 sum 12.50 VAT 19', '1 sum 19.99 VAT 7'),
	],
	'a full refund as one sum has the sale’s tax': [
		async (shop) => {
			const order = await shop.place(COUPON, true);
			await shop.refund(order, [], 45.39);
			return order;
		},
		{ total: 45.39, tax: 7.24 },
		creditNote(45.39, 7.24, '1 sum 45.39 VAT 19'),
	],
	'a confirmed sale is cancelled': [
		async (shop) => {
			const order = await shop.place(SIMPLE, true);
			await shop.change(order, 'cancel');
			return order;
		},
		{ state: 'cancel' },
	],
};

const OF_WOOCOMMERCE = {
	'a quotation is cancelled': [
		async (shop) => {
			const order = await shop.place(SIMPLE);
			await shop.change(order, 'cancel');
			return order;
		},
		{ state: 'cancel' },
	],
	'an order that is paid after its cancellation is confirmed': [
		async (shop) => {
			const order = await shop.place(SIMPLE);
			for (const action of ['cancel', 'pay']) await shop.change(order, action);
			return order;
		},
		{ state: 'sale' },
	],
	'a sum takes its share of the tax, and the last line what is left of it': [
		async (shop) => {
			const order = await shop.place(COUPON, true);
			await shop.refund(order, [], 32.89);
			await shop.refund(order, [MUG]);
			return order;
		},
		{ total: 45.39, tax: 7.24 },
		creditNote(32.89, 5.25, '1 sum 32.89 VAT 19'),
		creditNote(12.5, 1.99, '1 MUG-BLUE 12.50 VAT 19'),
	],
	'a fee, a discount over two rates and a total that is a cent off are booked': [
		(shop) =>
			shop.place({
				email,
				total: 42.09,
				lines: [
					MUGS,
					BOOK,
					line(1, 'FEE', 2.31, { 19: 0.44 }),
					line(1, 'FEE', -5, { 19: -0.5, 7: -0.16 }),
				],
			}),
		{ total: 42.09, tax: 5.08 },
	],
	'a tax that Odoo includes in the price is not added again': [
		(shop) => shop.place({ email, lines: [line(3, 'MUG-BLUE', 8.33, { 20: 1.66 })] }),
		{ total: 9.99, tax: 1.66, lines: ['3 MUG-BLUE 9.99 Included 20'] },
	],
};

const OF_SHOPIFY = {
	'two taxes on one line are booked, and refunded less a fee': [
		async (shop) => {
			const taxed = line(2, 'MUG-BLUE', 20, { 7: 1.4, 15: 3 });
			const order = await shop.place({ email, pricesIncludeTax: false, lines: [taxed] }, true);
			await shop.refund(order, [taxed], 18.3);
			return order;
		},
		{ total: 24.4, tax: 4.4 },
		creditNote(18.3, 3.3, '2 MUG-BLUE 24.40 15% VAT 7', '1 sum -6.10 15% VAT 7'),
	],
	'a refund in the customer’s currency is booked in the shop’s, and one without money is not': [
		async (shop) => {
			const order = await shop.place(SIMPLE, true);
			const subtotal_set = {
				shop_money: { amount: '12.50', currency_code: 'EUR' },
				presentment_money: { amount: '140.00', currency_code: 'SEK' },
			};
			const line_item = order.content.line_items[0];
			await shop.refund(order, [], 12.5, {
				refund_line_items: [{ quantity: 1, subtotal: 12.5, total_tax: 2, subtotal_set, line_item }],
				transactions: [{ kind: 'refund', status: 'success', amount: '140.00', currency: 'SEK' }],
			});
			await shop.refund(order, [MUG], 0, { transactions: [] });
			return order;
		},
		{ total: 25 },
		creditNote(12.5, 2, '1 MUG-BLUE 12.50 VAT 19'),
	],
};

beforeAll(async () => {
	const starts = [
		odoo.start().then(() => stockOdoo(odoo)),
		Site.create().then((made) => (site = made)),
	];
	// Both must be over before a failure leads to the clean-up.
	await Promise.allSettled(starts);
	await Promise.all(starts);
	await create(
		'account.tax',
		{ name: 'Included 20', amount: 20, price_include_override: 'tax_included' },
		{ name: 'Services 19', amount: 19 },
		{ name: 'One 21', amount: 21 },
		{ name: 'Other 21', amount: 21 },
		{ name: 'One 23', amount: 23 },
		{ name: 'Other 23', amount: 23 },
	);
	await create('res.partner', { name: 'Regular', email: 'Regular@Example.com' });
	const setting = { site, odoo, login: await odooLogin(site.n8n, odoo) };
	woo = await new OdooShop(setting, await start(WooCommerce), 'woo').publish();
	shopify = await new OdooShop(setting, await start(Shopify), 'shopify').publish();
	strict = await new OdooShop(setting, await start(WooCommerce), 'strict').publish({
		taxNames: '{ "DE 23": "Other 23" }',
	});
});

afterAll(async () => {
	for (const part of [site, odoo]) await part?.destroy();
});

const contactsWith = (domain) => odoo.call('res.partner', 'search', { domain: [domain] });

/** Waits until all is done, and fails as soon as an event is stuck. */
async function settled({ endpoint }) {
	const isStuck = ({ status, summary }) =>
		status === 'failed' || /seldom helps|refused/.test(summary);
	const stuck = await until(
		async () => {
			const open = (await endpoint.events()).filter(({ status }) => !/done|ignored/.test(status));
			return (open.length === 0 || open.some(isStuck)) && open.filter(isStuck);
		},
		240_000,
		2000,
	);
	expect(stuck.map(({ orderNumber, summary }) => `${orderNumber}: ${summary}`)).toEqual([]);
}

async function stuck(shop, order, words) {
	const saysSo = ({ orderNumber, summary }) =>
		orderNumber === shop.numberOf(order) && summary.includes(words);
	await until(
		async () => (await shop.endpoint.events({ status: 'pending' })).some(saysSo),
		120_000,
		2000,
	);
}

test('both examples book in the same way', () => {
	const [one, other] = ['woocommerce', 'shopify'].map((shop) => example(`${shop}-to-odoo`, ''));
	for (const name of ['List Searches', 'Match', 'Build Credit Note'])
		expect(nodeOf(other, name).parameters).toEqual(nodeOf(one, name).parameters);
});

// When a user chooses a credential in one step, n8n's editor replaces this placeholder in all.
test.each(['woocommerce', 'shopify'])('all HTTP steps for %s share one placeholder', (shop) => {
	const file = join(__dirname, `../../examples/${shop}-to-odoo.json`);
	const { nodes } = JSON.parse(readFileSync(file, 'utf8'));
	for (const { credentials } of nodes.filter(({ type }) => type.endsWith('.httpRequest')))
		expect(credentials).toEqual({ odooApiKeyApi: { id: null, name: 'Odoo' } });
});

describe('an order’s life', () => {
	const cases = [
		['WooCommerce', () => woo, { ...OF_BOTH, ...OF_WOOCOMMERCE }],
		['Shopify', () => shopify, { ...OF_BOTH, ...OF_SHOPIFY }],
	];
	const orders = new Map();

	beforeAll(() =>
		Promise.all(
			cases.map(async ([label, shop, stories]) => {
				for (const [name, [story]] of Object.entries(stories))
					orders.set(label + name, await story(shop()));
				await settled(shop());
			}),
		),
	);

	describe.each(cases)('%s', (label, shop, stories) => {
		test.each(Object.keys(stories))('%s', async (name) => {
			const [, sale, ...creditNotes] = stories[name];
			const booked = await shop().booked(orders.get(label + name));
			expect(booked).toMatchObject({ sales: [sale], creditNotes });
		});
	});
});

describe('side by side', () => {
	test.concurrent(
		'a customer is made once, whatever the case, and never found by a wildcard',
		async () => {
			const [lookAlike] = await create('res.partner', {
				name: 'Other',
				email: 'newxone@example.com',
			});
			const addresses = ['New_One@example.com', 'new_one@EXAMPLE.com', '%@example.com', undefined];
			const orders = await Promise.all(
				addresses.map((one) => shopify.place({ ...SIMPLE, email: one })),
			);
			await settled(shopify);
			const booked = await Promise.all(orders.map((order) => shopify.booked(order)));
			const [first, second, odd, guest] = booked.map(({ sales }) => sales[0].customer);
			expect(await contactsWith(['email', '=', 'new_one@example.com'])).toEqual([first]);
			expect(await contactsWith(['name', '=', 'shopify guest'])).toEqual([guest]);
			expect(await contactsWith(['email_normalized', '=', email])).toHaveLength(1);
			expect([second, new Set([lookAlike, first, odd, guest]).size]).toEqual([first, 4]);
		},
	);

	test.concurrent(
		'a lost answer to each change books nothing twice, and needs nobody',
		async () => {
			const buyer = 'unlucky@example.com';
			// A look-up is trusted once it has found a booking.
			await woo.place({ ...SIMPLE, email: 'lucky@example.com' });
			await settled(woo);
			const number = String(woo.shop.orders.at(-1).id + 1);
			const losses = [];
			const lose = (...choice) => {
				losses.push(choice);
				odoo.loseAnswerTo(...choice);
			};
			lose('web_save', buyer);
			lose('web_save', `"client_order_ref":"${number}","origin":"woo"`);
			const order = await woo.place({ ...SIMPLE, email: buyer });
			await settled(woo);
			const [{ id }] = await woo.sales(number);
			for (const method of ['write', 'action_confirm', 'action_cancel'])
				lose(method, `"ids":[${id}]`);
			lose('web_save', `"woo ${number}"`);
			lose('action_post', '');
			await woo.edit(order, { lines: [MUGS, line(1, 'SHIRT-M', 20, { 19: 3.8 })] });
			await woo.change(order, 'pay');
			await woo.refund(order, [MUG]);
			await settled(woo);
			odoo.loseAnswerTo('action_cancel', '');
			await woo.change(order, 'cancel');
			await settled(woo);

			expect(await woo.booked(order)).toMatchObject({
				sales: [{ state: 'cancel', lines: ['2 MUG-BLUE 25.00 VAT 19', '1 SHIRT-M 23.80 VAT 19'] }],
				creditNotes: [creditNote(12.5, 2, '1 MUG-BLUE 12.50 VAT 19')],
			});
			expect(await contactsWith(['email', '=', buyer])).toHaveLength(1);
			expect(losses.map((choice) => odoo.lost(...choice))).toEqual(Array(7).fill(1));
			expect(woo.endpoint.alerts(FAILED)).toEqual([]);
		},
	);

	test.concurrent('what Odoo lacks books nothing, and is named', async () => {
		const refusals = [
			['no product with the reference “CUP”', { lines: [line(1, 'CUP', 10)] }],
			['has no SKU', { lines: [line(1, '', 10)] }],
			['no sales tax of 5.5 %', { lines: [line(1, 'BOOK-1', 10, { 5.5: 0.55 })] }],
			['several sales taxes of 21 %', { lines: [line(1, 'BOOK-1', 10, { 21: 2.1 })] }],
			['has no rate', { lines: [line(1, 'BOOK-1', 10, { 0: 0.7 })] }],
			['cannot sell in CHF', { currency: 'CHF' }],
			['add up to 25, but its total is 15', { total: 15 }],
		];
		const orders = [];
		for (const [, basket] of refusals)
			orders.push(await strict.place({ ...SIMPLE, email: 'refused@example.com', ...basket }));
		const named = await strict.place({ email, lines: [line(1, 'BOOK-1', 10, { 23: 2.3 })] });
		for (const [n, [words]] of refusals.entries()) {
			await stuck(strict, orders[n], words);
			expect((await strict.booked(orders[n])).sales).toEqual([]);
		}
		expect(await contactsWith(['email', '=', 'refused@example.com'])).toEqual([]);
		const sale = await until(async () => (await strict.booked(named)).sales[0]);
		expect(sale.lines).toEqual(['1 BOOK-1 12.30 Other 23']);
	});

	test.concurrent('an invoice has the shop’s rounding too, and stops a later edit', async () => {
		const order = await strict.place(ODD_CENTS, true);
		const sale = async () => (await strict.booked(order)).sales[0];
		await until(async () => (await sale()).state === 'sale');
		const ids = await create('sale.advance.payment.inv', { sale_order_ids: [(await sale()).id] });
		const { res_id } = await odoo.call('sale.advance.payment.inv', 'create_invoices', { ids });
		await odoo.call('account.move', 'action_post', { ids: [res_id] });
		const [invoice] = await strict.read('account.move', [['id', '=', res_id]], {
			amount_total: {},
		});
		expect(invoice.amount_total).toBeCloseTo(406.82, 4);
		await strict.edit(order, { lines: [MUG] });
		await stuck(strict, order, 'is invoiced');
		expect((await sale()).total).toBe(406.82);
	});

	test.concurrent('a refusal of a step that is safe to repeat does not count as done', async () => {
		const order = await strict.place(SIMPLE, true);
		const sale = async () => (await strict.booked(order)).sales[0];
		await until(async () => (await sale()).state === 'sale');
		await odoo.call('sale.order', 'action_lock', { ids: [(await sale()).id] });
		await strict.change(order, 'cancel');
		await stuck(strict, order, 'You cannot cancel a locked order');
		expect((await sale()).state).toBe('sale');
	});

	test.concurrent(
		'an order from before the workflow is found by its number, or else named',
		async () => {
			const [found, missing] = strict.shop.add(2, {
				status: 'on-hold',
				createdAt: Date.now() - 864e5,
			});
			const [partner_id] = await contactsWith(['email_normalized', '=', email]);
			await create('sale.order', {
				partner_id,
				origin: 'strict',
				client_order_ref: String(found.id),
			});
			for (const order of [found, missing]) {
				strict.fill(order, SIMPLE);
				await strict.change(order, 'pay');
			}
			await stuck(strict, missing, `Odoo has no sale for order ${missing.id}`);
			await until(async () => (await strict.booked(found)).sales[0].state === 'sale');
			expect((await strict.booked(missing)).sales).toEqual([]);
		},
	);
});

describe('a refund that is started over', () => {
	const cases = [
		['leaves a posted credit note alone', [], ['posted']],
		['posts a draft', ['button_draft'], ['posted']],
		['replaces a cancelled credit note', ['button_draft', 'button_cancel'], ['cancel', 'posted']],
	];
	const numbers = new Map();

	beforeAll(async () => {
		for (const [name] of cases) {
			const order = await woo.place(SIMPLE, true);
			await woo.refund(order, [MUG]);
			numbers.set(name, woo.numberOf(order));
		}
		await settled(woo);
		const refunds = await woo.endpoint.events({ name: 'order.refunded' });
		for (const [name, buttons] of cases) {
			const number = numbers.get(name);
			const domain = [['invoice_origin', '=', `woo ${number}`]];
			const ids = await odoo.call('account.move', 'search', { domain });
			for (const button of buttons) await odoo.call('account.move', button, { ids });
			const { idempotencyKey } = refunds.find(({ orderNumber }) => orderNumber === number);
			const repair = await woo.endpoint.byKey('replay', idempotencyKey, { allowRepeat: true });
			expect(repair.result).toBe('changed');
		}
		await settled(woo);
	});

	test.each(cases)('%s', async (name, _, states) => {
		expect(await woo.creditNotes(numbers.get(name))).toMatchObject(
			states.map((state) => ({ state, total: 12.5, tax: 2 })),
		);
	});
});

describe.each([
	['WooCommerce', () => woo],
	['Shopify', () => shopify],
])('afterwards, for %s', (_, shop) => {
	test('the nightly comparison finds no difference', async () => {
		expect(await shop().compare()).toEqual([]);
		expect((await shop().endpoint.health()).lastComparison).toMatchObject({
			orders: shop().shop.orders.length,
			differences: 0,
		});
	});

	test('the trigger’s sample books', async () => {
		const run = await testRun(shop().endpoint);
		expect(run.error).toBeUndefined();
		const [{ number }] = run.outputsOf('Read Order');
		expect(await shop().sales(number)).toMatchObject([{ total: 25, tax: 3.99 }]);
	});
});

test('a changed mapping is tried on a stored order, and books nothing', async () => {
	const { endpoint, shop } = woo;
	const storedKey = String(shop.orders[0].id);
	Object.assign(endpoint.trigger.parameters, { testWith: 'stored', storedKey });
	const value = "={{ $('Settings').first().json.body.billing.city }}";
	const { assignments } = endpoint.node('Map Sale').parameters.assignments;
	assignments.push({ name: 'reference', type: 'string', value });
	const run = await testRun(endpoint);
	expect([run.error, run.hintOf('Create Sale')]).toEqual([
		undefined,
		expect.stringMatching(/Not sent.*differs.*reference.*Berlin/s),
	]);
	expect(await woo.sales(storedKey)).toHaveLength(1);
});

test('an order from which Shopify removed an item before the payment is not confirmed', async () => {
	const order = await shopify.place(MIXED);
	await shopify.refund(order, [BOOK], 0, { transactions: [] });
	await shopify.change(order, 'pay');
	await stuck(shopify, order, 'before it was paid');
	expect(await shopify.booked(order)).toMatchObject({
		sales: [{ state: 'draft' }],
		creditNotes: [],
	});
});
