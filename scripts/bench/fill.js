const { Inbox } = require('../../nodes/ShopWebhook/inbox');
const { ensureEndpoint } = require('../../nodes/ShopWebhook/inbox/endpoints');
const { hash, join, sql } = require('../../nodes/ShopWebhook/inbox/drivers/sql');
const { range } = require('../../harness/wait');
const { order } = require('./measure');

const BATCH = 1000;

const arrival = (key) => ({
	key,
	name: 'order.created',
	test: false,
	body: Buffer.from(order(key).body),
	receivedAt: Date.now(),
	hasOutput: true,
	fingerprint: hash(key),
});

/** Adds events `old<from>` up to `old<to>`, each with a body, a delivery and an order value. */
async function fill(db, ref, from, to, status) {
	await new Inbox(db).store(ref, { ...arrival('template'), hasOutput: false }, Infinity);
	const now = Date.now();
	const endedAt = status === 'done' ? now : null;
	for (let start = from; start < to; start += BATCH) {
		await db.transaction(async (tx) => {
			const { id } = await ensureEndpoint(tx, ref);
			const rows = range(Math.min(BATCH, to - start)).map((n) => {
				const key = `old${start + n}`;
				return sql`(${join([id, ref.credentialId, key, hash(key), 'order.created', 0, status, now, now, endedAt, hash(`order-${key}`), 2048])})`;
			});
			const [{ last }] = await tx.query(sql`SELECT max(id) AS last FROM events`);
			await tx.query(sql`INSERT INTO events (endpoint_id, credential_id, key, key_hash, name, test, status,
				received_at, queued_at, ended_at, order_hash, body_size) VALUES ${join(rows)}`);
			await tx.query(sql`INSERT INTO bodies SELECT id, (SELECT body FROM bodies ORDER BY event_id LIMIT 1)
				FROM events WHERE id > ${last}`);
			await tx.query(sql`INSERT INTO deliveries (endpoint_id, credential_id, event_id, key, key_hash, name,
					received_at, verdict, status, duration_ms, expendable)
				SELECT endpoint_id, credential_id, id, key, key_hash, name, received_at, 'stored', 200, 1, 0
				FROM events WHERE id > ${last}`);
		});
	}
}

module.exports = { arrival, fill };
