const assert = require('node:assert/strict');

const { range, sleep, until } = require('../../harness/wait');
const { code } = require('../../harness/workflows');
const { hash, manyValues, sql } = require('../../nodes/ShopWebhook/inbox/drivers/sql');
const { SqliteDatabase } = require('../../nodes/ShopWebhook/inbox/drivers/sqlite');
const { beside, round } = require('./measure');

const SIZES = [10_000, 100_000];
const WRONG_EVERY = 1000;
const BATCH = 1000;

/** Orders `B-<from>` up to `B-<to>`, of which only the ledger is left. */
async function fillLedger(site, from, to) {
	const db = new SqliteDatabase(site.n8n.inboxFile);
	const now = Date.now();
	for (let start = from; start < to; start += BATCH)
		await db.transaction(async (tx) => {
			const [{ id }] = await tx.query(sql`SELECT id FROM shop_endpoints`);
			const rows = range(BATCH).map((n) => ({
				...{ orderKey: hash(`\nnumber B-${start + n}`), number: `B-${start + n}` },
				...{ endpointId: id, seenAt: now, firstSeenAt: now, createdAt: now },
				...{ stage: 'placed', status: 'paid', total: 25, currency: 'EUR' },
			}));
			await tx.query(sql`INSERT INTO orders ${manyValues(rows)}`);
		});
	await db.close();
}

/** Compares a ledger with as many sales, while a delivery comes to n8n's URL every 0.1 s. */
async function books(site) {
	const settings = { paused: true, orderNumberField: 'order.number' };
	const shop = await site.endpoint('books', { settings });
	const sales = `return Array.from({ length: $json.body.count }, (_, n) => ({
		json: { ref: '#B-' + n, total: n % ${WRONG_EVERY} ? 25 : 29.75, state: 'sale' } }));`;
	const parameters = {
		operation: 'compare',
		orderNumber: '={{ $json.ref }}',
		total: '={{ $json.total }}',
		cancelled: "={{ $json.state === 'cancel' }}",
		since: new Date().toISOString(),
	};
	const compare = await site.callable([
		code('Sales', sales),
		site.action('Compare', parameters, shop.credentials),
	]);

	const figures = { 'Without a comparison': await beside(site, shop, () => sleep(5000)) };
	for (const [at, count] of SIZES.entries()) {
		await fillLedger(site, SIZES[at - 1] ?? 0, count);
		const run = async () => assert.equal((await compare({ count })).length, count / WRONG_EVERY);
		const whole = await beside(site, shop, run);
		// The whole run's time also has n8n making, handing on and saving the items.
		const { results } = await site.n8n.rest('GET', '/executions?limit=10');
		const { id } = results.find(({ mode }) => mode === 'webhook');
		const saved = await until(
			async () => (await site.n8n.execution(id)).data.resultData.runData.Compare,
		);
		const [{ executionTime }] = saved;
		figures[`${count} orders`] = { 'Compare (s)': round(executionTime / 1000), ...whole };
	}
	console.table(figures);
}

module.exports = { books };
