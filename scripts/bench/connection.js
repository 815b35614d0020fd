const assert = require('node:assert/strict');

const { connect, WooCommerce } = require('../../harness/shops');
const { range, sleep, until } = require('../../harness/wait');
const { coreShare } = require('./limits');
const { beside, burst, median, round } = require('./measure');

/** Processing is paused, so that only the fetching is measured. The deliveries go to another endpoint. */
async function catchingUp(site) {
	const shop = Object.assign(await new WooCommerce().start(), { note: 'x'.repeat(4000) });
	const other = await site.endpoint('other', { settings: { paused: true } });
	const endpoint = await connect(site, shop, 'behind', {
		parameters: { furtherOutputs: { output: [{ event: 'order.edited' }] } },
		outputs: 5,
		settings: { paused: true, fetchSeconds: 10 },
	});
	/** Has `change` done 25 times a second, by the shop's clock. Gives a check for the round's end. */
	async function startRound(count, change) {
		for (const n of range(count)) {
			if (n % 25 === 0) shop.skewMs += 1000;
			change(n);
		}
		const lastSecond = new Date(shop.now() - 5000).toISOString().slice(0, 19);
		const listings = () => shop.requests.filter(shop.isListing);
		const asked = listings().length;
		await until(() => listings().length > asked, 60_000, 10);
		return () =>
			shop.requests.some(({ query }) => (query.get('modified_after') ?? '') >= lastSecond);
	}
	let expected = 0;
	const allStored = () => until(async () => (await endpoint.health()).counts.pending === expected);
	const add = () => (expected += shop.add(1).length);
	// Each gives an update and an edit.
	function edit(n) {
		Object.assign(shop.orders[n], { changedAt: shop.now() }).quantity++;
		expected += 2;
	}
	async function catchUp(count, change) {
		const isThrough = await startRound(count, change);
		const figures = await beside(site, other, () => until(isThrough, 600_000, 50));
		await allStored();
		return figures;
	}
	await beside(site, other, () => sleep(5000));
	console.table({
		'Nothing to fetch': await beside(site, other, () => sleep(10_000)),
		'10,000 orders': await catchUp(10_000, add),
		'10,000 changed orders': await catchUp(10_000, edit),
		'The same, changed again': await catchUp(10_000, edit),
	});

	const receiver = await site.receiver();
	await sleep(3000);
	let bursts = 0;
	async function rates(count) {
		const all = [];
		while (all.length < count) {
			const keys = range(5000).map((n) => `burst${bursts}-${n}`);
			bursts++;
			all.push((await burst(`${receiver.url}/webhook/other`, keys, 20)).perSecond);
		}
		return all;
	}
	// The first burst warms up.
	const [, ...before] = await rates(4);
	const isThrough = await startRound(10_000, edit);
	const during = await rates(5);
	assert.ok(!isThrough(), 'The round was over before the bursts were');
	await allStored();
	const without = median([...before, ...(await rates(2))]);
	console.table({
		'Without a round': { "Receiver's answers/s": round(without) },
		'During a round of 10,000 changed orders': { "Receiver's answers/s": round(median(during)) },
	});
	await receiver.stop();
	for (const { id } of [endpoint, other]) await site.n8n.unpublish(id);
	shop.close();
}

/** Over five minutes, in which each has one round. */
async function idleConnections(site) {
	const shops = await Promise.all(range(50).map(() => new WooCommerce().start()));
	for (const [n, shop] of shops.entries()) await connect(site, shop, `idle${n}`);
	await sleep(30_000);
	for (const shop of shops) shop.requests.length = 0;
	const share = await coreShare(site.n8n, { restMs: 0, seconds: 300 });
	const requests = shops.flatMap((shop) => shop.requests);
	const rounds = requests.filter(shops[0].isListing).length;
	assert.ok(rounds > 0);
	console.table({
		'50 idle connections': {
			'Share of a core (%)': share,
			Rounds: rounds,
			'Requests a round': round(requests.length / rounds),
		},
	});
	for (const shop of shops) shop.close();
}

module.exports = { catchingUp, idleConnections };
