const assert = require('node:assert/strict');

const { STAFF } = require('../../harness/dashboard');
const { sleep } = require('../../harness/wait');
const { SqliteDatabase } = require('../../nodes/ShopWebhook/inbox/drivers/sqlite');
const { fill } = require('./fill');
const { beside } = require('./measure');

const ROWS = 100_000;

/** Downloads a long list from the dashboard, while a delivery comes to n8n's URL every 0.1 s. */
async function csv(site) {
	const shop = await site.endpoint('csv', { settings: { paused: true } });
	const board = await site.dashboard(shop);
	const db = new SqliteDatabase(site.n8n.inboxFile);
	const ref = { credentialId: shop.credentials.shopWebhookApi.id, path: shop.path };
	await fill(db, { ...ref, workflowId: shop.id, nodeId: shop.trigger.id }, 0, ROWS, 'done');
	await db.close();

	async function download() {
		const headers = {
			Authorization: `Basic ${Buffer.from(`${STAFF.user}:${STAFF.password}`).toString('base64')}`,
		};
		let lines = 0;
		for await (const chunk of (await fetch(`${board.url}?view=csv`, { headers })).body)
			lines += chunk.filter((byte) => byte === 10).length;
		assert.ok(lines > ROWS);
	}
	await beside(site, shop, () => sleep(5000));
	console.table({
		'Without a download': await beside(site, shop, () => sleep(10_000)),
		[`With one of ${ROWS} rows`]: await beside(site, shop, download),
	});
}

module.exports = { csv };
