const { Inbox } = require('../../nodes/ShopWebhook/inbox');
const { ensureEndpoint } = require('../../nodes/ShopWebhook/inbox/endpoints');
const { addTallies, talliesOf } = require('../../nodes/ShopWebhook/inbox/health/tallies');
const { hash, manyValues, sql } = require('../../nodes/ShopWebhook/inbox/drivers/sql');
const { numberColumns } = require('../../nodes/ShopWebhook/inbox/upkeep/numbering');
const { orderRules } = require('../../nodes/ShopWebhook/policy/orders/mention');
const { toSettings } = require('../../nodes/ShopWebhook/policy/settings');
const { range } = require('../../harness/wait');
const { order } = require('./measure');

const BATCH = 1000;
// Each commit writes every page that it has touched, and hashes spread events over all of an index.
const PER_COMMIT = 50 * BATCH;
const RULES = orderRules(toSettings({}, {}), 'shop');

const refOf = (shop) => ({
	credentialId: shop.credentials.shopWebhookApi.id,
	path: shop.path,
	workflowId: shop.id,
	nodeId: shop.trigger.id,
});

const arrival = (key) => ({
	key,
	name: 'order.created',
	test: false,
	body: Buffer.from(order(key).body),
	receivedAt: Date.now(),
	hasOutput: true,
	source: 'delivery',
	rules: RULES,
	order: { shop: '', ids: [`number order-${key}`] },
	fingerprint: hash(key),
});

/**
 * Adds events `old<from>` up to `old<to>`, each with a body, a delivery and a known order. They
 * came 4 s apart, so that a million span 46 days. Of done ones, every 5,000th has failed instead.
 */
async function fill(db, ref, from, to, status) {
	await new Inbox(db).deliveries.store(ref, { ...arrival('template'), hasOutput: false }, Infinity);
	const now = Date.now();
	const event = (n) => ({
		key: `old${n}`,
		name: 'order.created',
		role: 'opens',
		test: 0,
		receivedAt: now - (to - n) * 4000,
		status: status === 'done' && n % 5000 === 0 ? 'failed' : status,
	});
	async function addBatch(tx, start) {
		const { id } = await ensureEndpoint(tx, ref);
		const events = range(Math.min(BATCH, to - start)).map((n) => event(start + n));
		const rows = events.map((row) => ({
			...row,
			endpointId: id,
			credentialId: ref.credentialId,
			keyHash: hash(row.key),
			queuedAt: row.receivedAt,
			endedAt: row.status === 'done' ? now : null,
			orderHash: hash(`order-${row.key}`),
			orderKey: hash(`\nnumber order-${row.key}`),
			happening: 'opening',
			...numberColumns(`order-${row.key}`),
			bodySize: 2048,
		}));
		const [{ last }] = await tx.query(sql`SELECT max(id) AS last FROM events`);
		await tx.query(sql`INSERT INTO events ${manyValues(rows)}`);
		await tx.query(sql`INSERT INTO bodies (event_id, body)
				SELECT id, (SELECT body FROM bodies ORDER BY event_id LIMIT 1)
				FROM events WHERE id > ${last}`);
		await tx.query(sql`INSERT INTO deliveries (endpoint_id, credential_id, event_id, key, key_hash, name,
				received_at, verdict, status, duration_ms, expendable)
				SELECT endpoint_id, credential_id, id, key, key_hash, name, received_at, 'stored', 200, 1, 0
				FROM events WHERE id > ${last}`);
		await tx.query(sql`INSERT INTO orders (order_key, endpoint_id, seen_at, stage, number, happened)
				SELECT order_key, endpoint_id, received_at, 'placed', order_number,
					CAST(${'{"opening":'} AS TEXT) || id || '}' FROM events WHERE id > ${last}`);
		// In as many rows as deliveries would have made.
		for (const lane of range(tx.lanes)) {
			const own = events.filter((_, n) => n % tx.lanes === lane);
			await addTallies(
				tx,
				id,
				own.flatMap((row) => [
					...talliesOf(row),
					{ at: row.receivedAt, kind: 'answer stored', total: 1 },
				]),
				lane + 1,
			);
		}
	}
	for (let start = from; start < to; start += PER_COMMIT) {
		const end = Math.min(start + PER_COMMIT, to);
		const addAll = async (tx) => {
			if (db.kind === 'builtIn') await tx.query(sql`PRAGMA cache_size = -1000000`);
			for (let at = start; at < end; at += BATCH) await addBatch(tx, at);
		};
		await db.transaction(addAll, { ms: 600_000 });
		if (to - from > PER_COMMIT) console.log(`  ${end - from} of ${to - from} events`);
	}
	// What is measured next gets a connection with the usual cache.
	if (db.kind === 'builtIn') await db.close();
}

module.exports = { arrival, fill, refOf };
