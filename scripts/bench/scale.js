const assert = require('node:assert/strict');

const { Inbox } = require('../../nodes/ShopWebhook/inbox');
const { PostgresDatabase } = require('../../nodes/ShopWebhook/inbox/drivers/postgres');
const { SqliteDatabase } = require('../../nodes/ShopWebhook/inbox/drivers/sqlite');
const { toSettings } = require('../../nodes/ShopWebhook/policy/settings');
const { findBinary, Postgres } = require('../../harness/services');
const { inParallel, range, sleep, until } = require('../../harness/wait');
const { arrival, fill, refOf } = require('./fill');
const {
	answerMs,
	inTurns,
	median,
	memoryMb,
	percentile,
	round,
	timed,
	writtenKb,
} = require('./measure');

const SMALL = 10_000;
const LARGE = 1_000_000;
const RECEIVER_KEY = '0123456789abcdef'.repeat(2);
const SETTINGS = toSettings({}, {});

async function lease(inbox, endpointId, room) {
	const request = { now: Date.now(), room: () => room, offerMs: () => 60_000, settings: SETTINGS };
	return (await inbox.queue.lease(endpointId, request)).offers;
}

const finish = (inbox, offer) =>
	inbox.queue.settle(offer, { outcome: { kind: 'succeeded' } }, SETTINGS, Date.now());

async function storeAndLeaseMs(inbox, ref, key) {
	const [{ id }] = await inbox.endpoints.endpointsOf(ref.credentialId);
	let offer;
	const ms = await timed(async () => {
		await inbox.deliveries.store(ref, arrival(key), LARGE);
		[offer] = await lease(inbox, id, 10);
	});
	await finish(inbox, offer);
	return ms;
}

/** One at a time, which costs the most. There are enough of them for the log to be emptied often. */
async function writtenPerDelivery(inbox, ref) {
	const COUNT = 3000;
	const store = (n) => inbox.deliveries.store(ref, arrival(`written${n}`), LARGE);
	const kb = await writtenKb(() => inParallel(range(COUNT), 1, store));
	const [{ id }] = await inbox.endpoints.endpointsOf(ref.credentialId);
	for (let offers = [null]; offers.length > 0; ) {
		offers = await lease(inbox, id, COUNT);
		await Promise.all(offers.map((offer) => finish(inbox, offer)));
	}
	return kb / COUNT;
}

/** Measures the two inboxes in turns, so that the disk's moods hit both alike. */
async function growth(smallDb, largeDb, ref) {
	console.log(`Filling ${largeDb.location} with ${LARGE} events`);
	await fill(smallDb, ref, 0, SMALL, 'done');
	const filledKb = await writtenKb(() => fill(largeDb, ref, 0, LARGE, 'done'));
	const [small, large] = [new Inbox(smallDb), new Inbox(largeDb)];
	const [endpoint] = await large.endpoints.endpointsOf(ref.credentialId);
	const pairs = await inParallel(range(500), 1, async (n) => [
		await storeAndLeaseMs(small, ref, `new${n}`),
		await storeAndLeaseMs(large, ref, `new${n}`),
	]);
	const [smallMs, largeMs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
	await large.upkeep.pruneStep(endpoint.id, { keepBodiesDays: 45, keepKeysDays: 90 }, Date.now());
	const lookUp = async (filter) =>
		median(
			await inParallel(range(100), 1, (n) =>
				timed(() =>
					large.queries.findEvents(
						{ credentialId: ref.credentialId, ...filter(`old${n * 9973}`) },
						50,
					),
				),
			),
		);
	const figures = {
		'Store and lease, 10,000 events (ms)': smallMs,
		'Store and lease, 1,000,000 events (ms)': largeMs,
		'  ratio': largeMs / smallMs,
		'Lookup by key (ms)': await lookUp((key) => ({ idempotencyKey: key })),
		'Lookup by order value (ms)': await lookUp((key) => ({ orderValue: `order-${key}` })),
		'Get Health (ms)': median(
			await inParallel(range(20), 1, () =>
				timed(() => large.health.statistics(endpoint, Date.now())),
			),
		),
	};
	// A database server does its own writing.
	if (largeDb.kind === 'builtIn')
		Object.assign(figures, {
			'Written for the filling (GB)': filledKb / 2 ** 20,
			'Written for a delivery, 10,000 events (KB)': await writtenPerDelivery(small, ref),
			'Written for a delivery, 1,000,000 events (KB)': await writtenPerDelivery(large, ref),
		});
	await Promise.all([small.close(), large.close()]);
	return figures;
}

/** Whole requests through n8n, as a browser makes them, while the shop delivers. */
async function dashboard(site, shop, label, receiverEnv) {
	const board = await site.dashboard(shop);
	const pages = {
		overview: () => ['', 'Needs a person'],
		'failed events': () => ['?status=failed', 'Next page'],
		'order value': (n) => [`?q=order-old${n * 9973}`, 'Matched in: order number'],
		metrics: () => ['?view=metrics', 'shop_webhook_events'],
	};
	const open = (page, n) =>
		timed(async () => {
			const [query, expected] = page(n);
			assert.ok((await board.open(query)).text.includes(expected), query);
		});
	const figures = {};
	for (const [name, page] of Object.entries(pages)) {
		figures[`Dashboard, ${name} (ms)`] = median(
			await inTurns(range(21), 300, (n) => open(page, n)),
		);
		figures[`Dashboard, ${name}, after 6 s of rest (ms)`] = median(
			await inTurns(range(3), 6000, (n) => open(page, n + 30)),
		);
	}

	const receiver = await site.receiver(receiverEnv);
	// A new receiver has to get its secrets from n8n first.
	await until(
		async () => (await (await fetch(`${receiver.url}/healthz`)).json()).endpoints > 0,
		60_000,
	);
	const all = Object.values(pages);
	for (const [name, way] of Object.entries({ "n8n's URL": site.n8n, Receiver: receiver })) {
		const deliver = (n) => answerMs(`${way.url}/webhook/${shop.path}`, `${label} ${name} ${n}`);
		const both = await inTurns(range(40), 300, (n) =>
			Promise.all([open(all[n % all.length], n), deliver(n)]),
		);
		const answers = both.map(([, ms]) => ms);
		figures[`${name} beside a page, median (ms)`] = median(answers);
		figures[`${name} beside a page, slowest (ms)`] = Math.max(...answers);
	}
	await receiver.stop();
	return figures;
}

/** Delivers while the Shop Webhook node searches all bodies for a text that none has. */
async function searchWhileDelivering(shop, label) {
	let searchMs;
	const searching = timed(() => shop.events({ text: 'in no body' })).then((ms) => (searchMs = ms));
	const times = [];
	while (searchMs === undefined && times.length < 2000) {
		times.push(await answerMs(shop.url, `${label}${times.length}`));
		await sleep(300);
	}
	await searching;
	return {
		'Text search through all (s)': searchMs / 1000,
		'Answer meanwhile, median (ms)': median(times),
		'Answer meanwhile, p99 (ms)': percentile(times, 0.99),
	};
}

/** Both times a minute after a restart. Ten executions wait for a blocked ERP, so only the backlog differs. */
async function memory(site) {
	const shop = await site.endpoint('backlog');
	const db = new SqliteDatabase(site.n8n.inboxFile);
	const withPending = async (from, to) => {
		await site.n8n.stop();
		await fill(db, refOf(shop), from, to, 'pending');
		await db.close();
		const release = site.erp.block(shop.step('0'));
		await site.n8n.start();
		await sleep(45_000);
		const samples = await inTurns(range(15), 1000, () => memoryMb(site.n8n));
		await site.n8n.unpublish(shop.id);
		release();
		return median(samples);
	};
	const none = await withPending(0, 10);
	await shop.publish();
	const full = await withPending(10, 100_020);
	console.table({
		'Memory of n8n (MB)': {
			'None pending': round(none),
			'100,000 pending': round(full),
			More: round(full - none),
		},
	});
}

async function scale(site) {
	const columns = {};
	const shop = await site.endpoint('large');
	await site.n8n.stop();
	const file = site.n8n.inboxFile;
	const grown = await growth(
		new SqliteDatabase(`${file}.small`),
		new SqliteDatabase(file),
		refOf(shop),
	);
	await site.n8n.start();
	await until(() => site.n8n.isLive('large'));
	columns['Built-in'] = {
		...grown,
		...(await dashboard(site, shop, 'c')),
		...(await searchWhileDelivering(shop, 'a')),
	};

	if (findBinary('initdb')) {
		const postgres = await Postgres.create();
		try {
			await site.usePostgres({ ...postgres.config, receiverKey: RECEIVER_KEY });
			const onPostgres = await site.endpoint('large-postgres');
			await site.n8n.stop();
			const open = (schema) => new PostgresDatabase({ ...postgres.config, tls: false, schema });
			columns.Postgres = await growth(open('small'), open('shop_webhook'), refOf(onPostgres));
			await site.n8n.start();
			Object.assign(
				columns.Postgres,
				await dashboard(site, onPostgres, 'd', {
					SHOP_WEBHOOK_POSTGRES: postgres.url('shop_webhook'),
					SHOP_WEBHOOK_RECEIVER_KEY: RECEIVER_KEY,
				}),
				await searchWhileDelivering(onPostgres, 'b'),
			);
		} finally {
			await postgres.destroy();
		}
	} else {
		console.log('Postgres is not installed, so only the built-in inbox is measured.');
	}

	const row = (figure) =>
		Object.fromEntries(
			Object.entries(columns).map(([name, figures]) => [
				name,
				figure in figures ? round(figures[figure]) : '',
			]),
		);
	console.table(
		Object.fromEntries(Object.keys(columns['Built-in']).map((figure) => [figure, row(figure)])),
	);
}

module.exports = { scale, memory };
