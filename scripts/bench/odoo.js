const { withoutLookUps } = require('../../harness/examples');
const { odooExample, odooLogin, stockOdoo } = require('../../harness/odooExample');
const { RealOdoo } = require('../../harness/realOdoo');
const { deliver, SECRET } = require('../../harness/shop');
const { asWooCommerce } = require('../../harness/shops/baskets');
const { inParallel, range, sleep, until } = require('../../harness/wait');
const { wire, webhook } = require('../../harness/workflows');
const { recipe } = require('./contenders');
const { median, round } = require('./measure');

const ROUNDS = 3;
const ORDERS = 60;
const CONNECTIONS = 10;
const PATIENCE_MS = 30_000;
const LINES = [
	{ sku: 'MUG-BLUE', quantity: 2, net: 21.01, taxes: { 19: 3.99 } },
	{ sku: 'BOOK-1', quantity: 1, net: 18.68, taxes: { 7: 1.31 } },
	{ sku: 'SHIPPING', quantity: 1, net: 4.12, taxes: { 19: 0.78 } },
];

const VERIFY = `
const crypto = require('crypto');
const { headers, body } = $input.first().json;
const raw = await this.helpers.getBinaryDataBuffer(0, 'data');
const expected = crypto.createHmac('sha256', '${SECRET}').update(raw).digest('base64');
if (expected !== headers['x-wc-webhook-signature']) throw new Error('Bad signature');
const event = headers['x-wc-webhook-topic'];
return [{ json: { idempotencyKey: event + body.id, event, body, orderNumber: body.number, erpIds: {} } }];`;

async function publishOurs(site, odoo, path, options) {
	const example = odooExample('woocommerce', odoo, await odooLogin(site.n8n, odoo));
	const [{ name, parameters }, ...steps] = example.nodes;
	const { connections } = example;
	await site.endpoint(path, {
		credential: { scheme: 'woocommerce' },
		node: { name },
		parameters: { ...parameters, path, connect: false },
		settings: { ...parameters.settings, ...options },
		edit: (flow) => Object.assign(flow, { nodes: [flow.nodes[0], ...steps], connections }),
	});
	return { site, path };
}

/** The example's steps behind the usual four nodes. */
async function publishRecipe(site, odoo, path) {
	const flow = withoutLookUps(odooExample('woocommerce', odoo, await odooLogin(site.n8n, odoo)));
	const [trigger, ...steps] = flow.nodes;
	const [opening] = flow.connections[trigger.name].main;
	delete flow.connections[trigger.name];
	const front = [webhook({ path, options: { rawBody: true } }), ...recipe(VERIFY, '$json.event')];
	flow.nodes = [...front, ...steps];
	wire(flow, [...front.map(({ name }) => name), opening[0].node].join(' > '));
	await site.n8n.publish(flow);
	await until(() => site.n8n.isLive(path));
	return { site, path };
}

/** When a count has reached its goal, or else when it last rose. The recipe can lose orders. */
async function lastRise(countNow, goal) {
	let [count, roseAt] = [-1, 0];
	for (; count < goal && (count < 0 || performance.now() - roseAt < PATIENCE_MS); await sleep(50)) {
		const now = await countNow();
		if (now > count) [count, roseAt] = [now, performance.now()];
	}
	return roseAt;
}

let serial = 0;

/** Each customer is new, and orders twice in a row. */
async function book(odoo, { site, path }, count) {
	const mark = `r${serial++}-`;
	const target = { url: `${site.n8n.url}/webhook/${path}`, secret: SECRET, scheme: 'woocommerce' };
	const placed = new Date().toISOString().slice(0, 19);
	const send = async (n) => {
		const order = {
			...{ id: serial * 1000 + n, number: `${mark}${n}`, status: 'on-hold' },
			...{ date_created_gmt: placed, date_modified_gmt: placed },
			...asWooCommerce.order({ lines: LINES, email: `${mark}${n >> 1}@example.com` }),
		};
		const dispatch = { key: order.number, event: 'order.created', body: JSON.stringify(order) };
		const { ok, text } = await deliver({ ...target, timeoutMs: 120_000 }, dispatch);
		if (!ok) throw new Error(text);
	};
	const countOf = (model, field) =>
		odoo.call(model, 'search_count', { domain: [[field, '=like', `${mark}%`]] });
	const startedAt = performance.now();
	await inParallel(range(count), CONNECTIONS, send);
	// Asking Odoo all the while would slow it down.
	const sent = () => odoo.received('web_save', `"client_order_ref":"${mark}`).length;
	let endedAt = await lastRise(sent, count);
	if (sent() >= count)
		endedAt = await lastRise(() => countOf('sale.order', 'client_order_ref'), count);
	const sales = await countOf('sale.order', 'client_order_ref');
	return {
		'Orders/s': (1000 * sales) / (endedAt - startedAt),
		'Sales missing': count - sales,
		'Customers too many': (await countOf('res.partner', 'email')) - Math.ceil(count / 2),
	};
}

/** New orders through the WooCommerce example. `limited` is an n8n that runs one execution at a time. */
async function intoOdoo(site, limited) {
	const odoo = new RealOdoo();
	try {
		await odoo.start();
		await stockOdoo(odoo);
		const contenders = Object.entries({
			Trigger: await publishOurs(site, odoo, 'odoo'),
			'Trigger, overlapping': await publishOurs(site, odoo, 'overlap', { overlap: true }),
			Recipe: await publishRecipe(site, odoo, 'odoo-recipe'),
			'Recipe, one at a time': await publishRecipe(limited, odoo, 'odoo-recipe'),
		});
		// Remove Duplicates fails if its very first items come at once.
		for (const [, contender] of contenders)
			for (const count of [1, 10]) await book(odoo, contender, count);
		const results = new Map(contenders.map(([name]) => [name, []]));
		for (const first of range(ROUNDS))
			for (const [name, contender] of [...contenders.slice(first), ...contenders.slice(0, first)])
				results.get(name).push(await book(odoo, contender, ORDERS));
		const medians = (rounds) =>
			Object.keys(rounds[0]).map((figure) => [
				figure,
				round(median(rounds.map((one) => one[figure]))),
			]);
		console.table(
			Object.fromEntries(
				[...results].map(([name, rounds]) => [name, Object.fromEntries(medians(rounds))]),
			),
		);
	} finally {
		await odoo.destroy();
	}
}

module.exports = { intoOdoo };
