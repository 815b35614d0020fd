// Shows the main job in a real n8n. With --open, n8n keeps running for a look at the editor.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { parseArgs } = require('node:util');

const { OWNER } = require('../harness/n8n');
const { default: provision, VERSION } = require('../harness/provision');
const { deliver, dispatch, SECRET } = require('../harness/shop');
const { Site } = require('../harness/site');
const { range, sleep, until } = require('../harness/wait');

const TRIGGER = 'Shop Webhook Trigger';
const FIVE_LINES = range(5).map((n) => `sku-${n + 1}`);
const TWELVE_ORDERS = range(12).map((n) => String(5001 + n));

/** Sends the deliveries, and reads from n8n's own executions what became of each. */
async function showDeliveries({ site: { n8n }, id: workflowId, url }) {
	const deliveries = [
		['An order', dispatch('4711')],
		['A line item', dispatch('4711-1', 'order.line_item.created')],
		['A draft', dispatch('4712', 'draft_order.created')],
		['The order again', dispatch('4711')],
		['A forgery', dispatch('6666'), 'a guessed secret'],
		['A test dispatch', dispatch('0001', 'order.created', { _test: true })],
	];
	const seen = new Set();
	const finished = async () =>
		(await n8n.executions(workflowId)).filter(({ id, stoppedAt }) => stoppedAt && !seen.has(id));

	console.log(`\n${'Sent'.padEnd(18)}${'Answer'.padEnd(20)}What n8n did`);
	for (const [name, event, secret = SECRET] of deliveries) {
		const { status, text } = await deliver({ url, secret }, event);
		const answer = JSON.parse(text).status;
		if (answer === 'stored') await until(async () => (await finished()).length > 0);
		else await sleep(1500);

		const runs = [];
		for (const { id, status: ending } of await finished()) {
			seen.add(id);
			const { runData, lastNodeExecuted } = (await n8n.execution(id)).data.resultData;
			const output = runData[TRIGGER][0].data.main.findIndex((items) => items.length > 0);
			runs.push(`execution ${id}: output ${output}, then "${lastNodeExecuted}", ${ending}`);
		}
		const result = runs.join('; ') || `no execution (log: ${n8n.deliveryLog().at(-1).verdict})`;
		console.log(`${name.padEnd(18)}${`${status} ${answer}`.padEnd(20)}${result}`);
	}
}

/** Prints the calls that the ERP gets during the work, and then what it has of the order. */
async function withCalls(shop, number, work) {
	const from = shop.erp.requests.length;
	await work();
	await shop.reaches(number, 'done');
	const calls = shop.erp.requests.slice(from);
	for (const { name, status, at } of calls) {
		const seconds = ((at - calls[0].at) / 1000).toFixed(1);
		console.log(`  ${seconds.padStart(5)} s  POST /${name.padEnd(12)} ${status}`);
	}
	const { orders, lines } = shop.booked(number);
	console.log(`  The ERP has ${orders} such order, with ${lines.join(', ')}.`);
}

/** Acts as the person who is told of a call in doubt, looks in the ERP, and finds it booked. */
async function confirmBooking(shop, number, findInErp) {
	const hasEnded = ({ status }) => status === 'failed' || status === 'done';
	const { summary, mayHaveTakenEffect } = await shop.reaches(number, hasEnded);
	assert.ok(mayHaveTakenEffect, `Order ${number} should be in doubt, but is not: ${summary}`);
	await until(() => shop.alerts(`(key "${number}"`).length > 0);
	console.log(`  The event fails, and the error workflow is told. Its summary: ${summary}`);
	const output = JSON.stringify({ id: findInErp().erpId });
	console.log(`  A person finds it in the ERP, and uses Resume: it took effect, with ${output}.`);
	const { error } = await shop.byKey('resume', number, { stoppedStep: 'skip', output });
	assert.ifError(error);
}

/** The ERP goes away in the middle of an order, and nobody has to do anything. */
async function showOutage(shop, number) {
	console.log('\nAn order of five lines, while the ERP fails at the third:');
	const { rules } = shop.erp;
	rules.set(
		'order-lines',
		({ sku }) => sku === 'sku-3' && rules.delete('order-lines') && { status: 503 },
	);
	await withCalls(shop, number, () => shop.order(number));
}

/** A 502 does not say whether the ERP has booked, so the call is not sent again. */
async function showBadGateway(shop, number) {
	console.log('\nAn order that the ERP books, while its proxy answers 502:');
	const { erp } = shop;
	erp.rules.set('orders', () => erp.rules.delete('orders') && { status: 502, books: true });
	await withCalls(shop, number, async () => {
		await shop.order(number);
		await confirmBooking(shop, number, () =>
			erp.got('orders').find((order) => order.number === number),
		);
	});
}

/** Sends twelve orders as the shop does, with its retries. */
async function sendTwelve(shop, receiver) {
	const url = `${receiver.url}/webhook/${shop.path}`;
	const args = ['send', url, '--as-shop', '--count', '12', '--order', TWELVE_ORDERS[0]];
	const printed = await shop.site.n8n.shopWebhook(args, { SHOP_WEBHOOK_SECRET: SECRET });
	const answers = printed.trim().split('\n');
	const stored = answers.filter((line) => line.includes(' 200 ')).length;
	console.log(
		`  Meanwhile the shop makes ${answers.length} deliveries to the receiver, and gets 200 for ${stored}.`,
	);
}

/** n8n dies at the worst moment, and the receiver keeps the endpoint open until it is back. */
async function showCrash(shop, number, receiver) {
	console.log('\nn8n is killed when the ERP has booked the third of five lines, but not answered:');
	const { erp, site } = shop;
	const before = erp.got('order-lines').length;
	const isThird = ({ sku }) => sku === 'sku-3';
	const thirdLine = () => erp.got('order-lines').slice(before).find(isThird);
	const answer = erp.block('order-lines', isThird);
	await shop.order(number);
	await until(thirdLine);
	await site.n8n.stop('SIGKILL');
	answer();
	await sendTwelve(shop, receiver);

	await site.n8n.start();
	await shop.drained();
	const booked = TWELVE_ORDERS.filter((other) => shop.booked(other).orders > 0);
	console.log(`  n8n is back, and the ERP has ${booked.join(', ')}.`);
	console.log(`  Of the order that was cut off, it has ${shop.booked(number).lines.join(', ')}.`);
	await withCalls(shop, number, () => confirmBooking(shop, number, thirdLine));
}

/** Throws unless the ERP has exactly these orders, each once and with the lines given for it. */
function checkErp(shop, linesByOrder) {
	const numbers = Object.keys(linesByOrder);
	const lineCount = Object.values(linesByOrder).flat().length;
	const counts = ['orders', 'order-lines', 'messages'].map((name) => shop.erp.got(name).length);
	console.log(
		`\nThe shop sold ${numbers.length} orders with ${lineCount} lines.`,
		`The ERP has ${counts[0]} orders with ${counts[1]} lines.`,
	);
	for (const [number, lines] of Object.entries(linesByOrder))
		assert.deepEqual({ number, ...shop.booked(number) }, { number, orders: 1, lines });
	assert.deepEqual(counts, [numbers.length, lineCount, numbers.length]);
	console.log('Each was booked once.');
}

const sampleLines = (number) =>
	JSON.parse(dispatch(number).body).order.line_items.map(({ sku }) => sku);

async function main() {
	const { values } = parseArgs({ options: { open: { type: 'boolean' } } });
	await provision();
	console.log(`Starting n8n ${VERSION}`);
	const site = await Site.create();
	try {
		const receiver = await site.receiver();
		const shop = await site.orders('shop-orders');
		await showDeliveries(shop);
		await showOutage(shop, '4713');
		await showBadGateway(shop, '4714');
		await showCrash(shop, '4715', receiver);
		checkErp(
			shop,
			Object.fromEntries([
				...['4711', ...TWELVE_ORDERS].map((number) => [number, sampleLines(number)]),
				...['4713', '4714', '4715'].map((number) => [number, FIVE_LINES]),
			]),
		);
		if (values.open) {
			console.log(
				`\nEditor: ${site.n8n.url}/workflow/${shop.id}\nLogin:  ${OWNER.email} / ${OWNER.password}`,
			);
			console.log(
				`More:   SHOP_WEBHOOK_SECRET=${SECRET} npx shop-webhook send ${shop.url}\nCtrl+C ends the demo.`,
			);
			await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
		}
	} finally {
		await site.destroy();
	}
}

main().catch((error) => {
	console.error(error);
	process.exit(1);
});
