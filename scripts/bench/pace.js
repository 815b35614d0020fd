const assert = require('node:assert/strict');

const { Erp } = require('../../harness/erp');
const { N8n } = require('../../harness/n8n');
const { Postgres, Redis } = require('../../harness/services');
const { Site } = require('../../harness/site');
const { inParallel, keysUpTo, range, sleep, until } = require('../../harness/wait');
const { round, timed } = require('./measure');

const [ORDERS, LINES, LIMIT] = [30, 10, 5];
// Each order also logs in, is created, and is notified of.
const CALLS = ORDERS * (LINES + 3);

function assertBookedOnce(shop, keys, lines) {
	const whole = { orders: 1, lines: range(lines).map((n) => `sku-${n + 1}`) };
	for (const key of keys) assert.deepEqual(shop.booked(key), whole);
}

async function twoShops(site, name, given) {
	const erp = await Erp.create();
	erp.limit(LIMIT);
	// The message marks an order's end, so it must not be passed over when it meets the limit.
	const settings = { optionalSteps: '', ...given };
	const shops = [
		await site.orders(`${name}-a`, { erp, settings }),
		await site.orders(`${name}-b`, { erp, settings }),
	];
	const ms = await timed(async () => {
		await inParallel(keysUpTo(ORDERS), 4, (key, n) => shops[n % 2].order(key, LINES));
		await until(() => erp.got('messages').length === ORDERS, 900_000, 50);
	});
	assertBookedOnce(shops[0], keysUpTo(ORDERS), LINES);
	const refused = erp.requests.filter(({ status }) => status === 429).length;
	return {
		Seconds: round(ms / 1000),
		'÷ what the limit allows': round(ms / 1000 / (CALLS / LIMIT)),
		'Calls refused (%)': round((100 * refused) / erp.requests.length),
	};
}

async function outage(site) {
	const shop = await site.orders('down');
	const { erp } = shop;
	erp.failing.add('orders');
	await inParallel(keysUpTo(200), 4, (key) => shop.order(key, 1));
	await until(async () => (await shop.health()).stepsDown[0].waiting === 200, 600_000, 2000);
	const tries = () =>
		[...erp.requests, ...erp.checks].filter(({ name }) => name === 'orders').length;
	const atFirst = tries();
	await sleep(60_000);
	const perMinute = tries() - atFirst;
	// The worst moment to come back is right after a try.
	await until(() => tries() > atFirst + perMinute, 120_000, 20);
	erp.failing.clear();
	const firstMs = await timed(() => until(() => erp.got('orders').length > 0, 120_000, 20));
	const restMs = await timed(() => until(() => erp.got('messages').length === 200, 600_000, 50));
	assertBookedOnce(shop, keysUpTo(200), 1);
	return {
		'Calls and checks until all 200 wait': atFirst,
		'Then, a minute': perMinute,
		'First booked after (s)': round(firstMs / 1000),
		'All after (s)': round((firstMs + restMs) / 1000),
		Announcements: shop.alerts('[shop-webhook:').length,
	};
}

const SET = { callsPerSecond: LIMIT, rateGroup: 'erp' };

async function pace(site) {
	console.table({
		'Rate set': await twoShops(site, 'set', SET),
		'No option': await twoShops(site, 'unset', {}),
	});
	console.table({ Outage: await outage(site) });
}

async function paceInQueueMode(tuning) {
	const parts = [await Postgres.create(), await Redis.create()];
	const [postgres, redis] = parts;
	const queue = {
		EXECUTIONS_MODE: 'queue',
		QUEUE_BULL_REDIS_HOST: '127.0.0.1',
		QUEUE_BULL_REDIS_PORT: String(redis.port),
	};
	const env = { ...tuning, ...postgres.n8nEnv, ...queue };
	try {
		const site = await Site.create({ env });
		parts.push(site);
		for (const command of ['worker', 'worker']) parts.push(await N8n.create({ env, command }));
		await site.usePostgres(postgres.config);
		console.table({ 'Rate set, two workers': await twoShops(site, 'set', SET) });
	} finally {
		for (const part of parts.reverse()) await part.destroy();
	}
}

module.exports = { pace, paceInQueueMode };
