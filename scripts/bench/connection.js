const assert = require('node:assert/strict');

const { connect, WooCommerce } = require('../../harness/shops');
const { range, sleep, until } = require('../../harness/wait');
const { coreShare } = require('./limits');
const { beside, round } = require('./measure');

/** Processing is paused, so that only the fetching is measured. The deliveries go to another endpoint. */
async function catchingUp(site) {
	const shop = Object.assign(await new WooCommerce().start(), { note: 'x'.repeat(4000) });
	const other = await site.endpoint('other', { settings: { paused: true } });
	const endpoint = await connect(site, shop, 'behind', {
		settings: { paused: true, fetchSeconds: 10 },
	});
	async function catchUp(count) {
		for (let added = 0; added < count; added += 25) {
			shop.skewMs += 1000;
			shop.add(25);
		}
		const lastSecond = new Date(shop.now() - 5000).toISOString().slice(0, 19);
		const asked = shop.requests.length;
		await until(() => shop.requests.length > asked, 60_000, 10);
		const isThrough = () => (shop.requests.at(-1).query.get('modified_after') ?? '') >= lastSecond;
		const figures = await beside(site, other, () => until(isThrough, 600_000, 20));
		await until(async () => (await endpoint.health()).counts.pending === shop.orders.length);
		return figures;
	}
	await beside(site, other, () => sleep(5000));
	console.table({
		'Nothing to fetch': await beside(site, other, () => sleep(10_000)),
		'1,000 orders': await catchUp(1000),
		'10,000 orders': await catchUp(10_000),
		'10,000 more': await catchUp(10_000),
	});
	for (const { id } of [endpoint, other]) await site.n8n.unpublish(id);
	shop.close();
}

/** Over five minutes, in which each has one round. */
async function idleConnections(site) {
	const shop = await new WooCommerce().start();
	for (const n of range(50)) await connect(site, shop, `idle${n}`);
	await sleep(30_000);
	const before = shop.requests.length;
	const share = await coreShare(site.n8n, { restMs: 0, seconds: 300 });
	const requests = shop.requests.slice(before);
	const rounds = requests.filter(shop.isListing).length;
	assert.ok(rounds > 0);
	console.table({
		'50 idle connections': {
			'Share of a core (%)': share,
			Rounds: rounds,
			'Requests a round': round(requests.length / rounds),
		},
	});
	shop.close();
}

module.exports = { catchingUp, idleConnections };
