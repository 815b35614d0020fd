const assert = require('node:assert/strict');

const { range, sleep } = require('../../harness/wait');
const { code, node } = require('../../harness/workflows');
const { beside, burst, median, round } = require('./measure');

const ORDERS = 10_000;
const BY_NUMBER = { paused: true, orderNumberField: 'order.number' };

/** What it costs the receiver to know orders. Processing is paused, so that it is alone at work. */
async function answers(site) {
	const receiver = await site.receiver();
	const shops = {
		'Order not known': await site.endpoint('plain', { settings: { paused: true } }),
		'Order known by its number': await site.endpoint('known', { settings: BY_NUMBER }),
	};
	await sleep(3000);
	const rates = Object.keys(shops).map(() => []);
	for (const turn of range(6)) {
		for (const [index, { path }] of Object.values(shops).entries()) {
			const keys = range(ORDERS / 2).map((n) => `${turn}-${n}`);
			const { perSecond } = await burst(`${receiver.url}/webhook/${path}`, keys, 20);
			// The first turn warms up.
			if (turn > 0) rates[index].push(perSecond);
		}
	}
	await receiver.stop();
	const rows = Object.keys(shops).map((name, index) => [
		name,
		{ 'Answers/s': round(median(rates[index])) },
	]);
	console.table(Object.fromEntries(rows));
}

async function importing(site) {
	const shop = await site.endpoint('imported', { settings: BY_NUMBER });
	const run = await site.callable([
		code(
			'Orders',
			`return Array.from({ length: ${ORDERS} }, (_, n) => ({ json: { order: { number: 'I-' + n, note: 'x'.repeat(1800) } } }));`,
		),
		site.action('Import', { operation: 'import' }, shop.credentials),
		node('Count', 'summarize', 1.1, {
			fieldsToSummarize: { values: [{ field: 'orderNumber' }] },
			fieldsToSplitBy: 'result',
		}),
	]);
	const expecting = (result) => async () =>
		assert.deepEqual(await run(), [{ result, count_orderNumber: ORDERS }]);
	console.table({
		'Without an import': await beside(site, shop, () => sleep(10_000)),
		[`${ORDERS} new orders`]: await beside(site, shop, expecting('imported')),
		'The same again': await beside(site, shop, expecting('known')),
	});
}

async function orders(site) {
	await answers(site);
	await importing(site);
}

module.exports = { orders };
