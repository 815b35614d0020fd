import { DAY_MS } from '../../basics/time';
import type { EventRow } from '../../model/rows';
import { keptDays } from '../../policy/orders/placement';
import { MAX_REPLAY_WINDOW_SECONDS } from '../../policy/settings';
import type { Transaction } from '../drivers/database';
import { join, sql } from '../drivers/sql';
import { lockEndpoint } from '../endpoints';
import { sharing, type LedgerRow } from '../orders';
import { deleteEvents, dropBodies, oneStep } from '../queue/events';
import { foldTallies } from '../health/tallies';

export interface Retention {
	keepBodiesDays: number;
	keepKeysDays: number;
}

// A request dated one window ahead stays acceptable for two.
const KEEP_FINGERPRINTS_MS = 2 * MAX_REPLAY_WINDOW_SECONDS * 1000 + 1000;
const STEP = 100;

/** One small step of clearing out. True if there may be more to do. */
export async function pruneStep(
	tx: Transaction,
	endpointId: number,
	retention: Retention,
	now: number,
): Promise<boolean> {
	// Keeps a replay from reviving an event between the look and the deletion.
	await lockEndpoint(tx, endpointId);
	const bodiesBefore = now - retention.keepBodiesDays * DAY_MS;
	const keysBefore = now - Math.max(retention.keepKeysDays, retention.keepBodiesDays) * DAY_MS;
	const here = sql`endpoint_id = ${endpointId}`;

	await foldTallies(tx, endpointId, now);

	const withBody = await tx.query<Pick<EventRow, 'id' | 'bodySize'>>(sql`SELECT id, body_size
		FROM events WHERE ${here} AND ended_at < ${bodiesBefore} AND body_size IS NOT NULL
		ORDER BY ended_at LIMIT ${STEP}`);
	await dropBodies(
		tx,
		oneStep(withBody).map(({ id }) => id),
	);
	if (withBody.length > 0) return true;

	const expired = await tx.query<{ id: number }>(sql`SELECT id FROM events
		WHERE ${here} AND ended_at < ${keysBefore} ORDER BY ended_at LIMIT ${STEP}`);
	await deleteEvents(
		tx,
		expired.map(({ id }) => id),
	);

	const unreadable = await tx.query(sql`UPDATE deliveries SET body = NULL WHERE id IN
		(SELECT id FROM deliveries WHERE ${here} AND received_at < ${bodiesBefore} AND body IS NOT NULL
			LIMIT 1) RETURNING id`);
	const deliveries = await tx.query(sql`DELETE FROM deliveries WHERE id IN
		(SELECT id FROM deliveries WHERE ${here} AND received_at < ${keysBefore} LIMIT ${STEP})
		RETURNING id`);
	const fingerprints = await tx.query(sql`DELETE FROM fingerprints WHERE ${here} AND fingerprint IN
		(SELECT fingerprint FROM fingerprints
			WHERE ${here} AND received_at < ${now - KEEP_FINGERPRINTS_MS} LIMIT ${STEP})
		RETURNING fingerprint`);
	const orders = await forgetOrders(tx, endpointId, now - keptDays(retention) * DAY_MS);
	return [expired, unreadable, deliveries, fingerprints, orders].some((rows) => rows.length > 0);
}

/** An order is remembered from its last event on, and for as long as any of its events is kept. */
async function forgetOrders(
	tx: Transaction,
	endpointId: number,
	before: number,
): Promise<unknown[]> {
	const old = sql`endpoint_id = ${endpointId} AND seen_at < ${before}`;
	const gone = await tx.query<LedgerRow>(sql`DELETE FROM orders WHERE ${old} AND order_key IN
		(SELECT order_key FROM orders AS old WHERE ${old}
			AND (SELECT count(*) FROM events WHERE order_key = old.order_key AND +endpoint_id IN (${sharing(endpointId)})) = 0
			AND (SELECT count(*) FROM orders WHERE order_key = old.same_as AND endpoint_id = old.endpoint_id) = 0
			LIMIT ${STEP})
		RETURNING order_key, stage`);
	if (gone.length === 0) return gone;
	await tx.query(sql`DELETE FROM erp_ids
		WHERE order_key IN (${join(gone.map(({ orderKey }) => orderKey))}) AND +endpoint_id IN (${sharing(endpointId)})`);
	if (gone.some(({ stage }) => stage === 'placed'))
		await tx.query(sql`UPDATE shop_endpoints SET forgotten_before = ${before}
			WHERE id IN (${sharing(endpointId)}) AND forgotten_before < ${before}`);
	return gone;
}

/** Whether an event has been erased after this time. One that erased itself has had no scrub. */
export async function hasErased(tx: Transaction, since: number): Promise<boolean> {
	const [{ at }] = await tx.query<{ at: number | null }>(
		sql`SELECT max(erased_at) AS at FROM orders WHERE erased_at IS NOT NULL`,
	);
	return at !== null && at >= since;
}
