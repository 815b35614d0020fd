import type { EventRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { lockEndpoint } from '../endpoints';
import { bequeathLedger } from '../orders/sharing';
import { refreshBudget } from '../queue/budgets';
import { deleteEvents, oneStep } from '../queue/events';

const STEP = 100;

/** One small step of deleting an endpoint with all that it holds. True if there is more. */
export async function removeStep(tx: Transaction, endpointId: number): Promise<boolean> {
	const endpoint = await lockEndpoint(tx, endpointId);
	if (!endpoint) return false;
	await bequeathLedger(tx, endpointId);
	const here = sql`endpoint_id = ${endpointId}`;
	const events = await tx.query<Pick<EventRow, 'id' | 'bodySize'>>(
		sql`SELECT id, body_size FROM events WHERE ${here} LIMIT ${STEP}`,
	);
	await deleteEvents(
		tx,
		oneStep(events).map(({ id }) => id),
	);
	const deliveries = await tx.query(sql`DELETE FROM deliveries WHERE id IN
		(SELECT id FROM deliveries WHERE ${here} LIMIT ${STEP}) RETURNING id`);
	const fingerprints = await tx.query(sql`DELETE FROM fingerprints WHERE ${here} AND fingerprint IN
		(SELECT fingerprint FROM fingerprints WHERE ${here} LIMIT ${STEP}) RETURNING fingerprint`);
	const orders = await tx.query(sql`DELETE FROM orders WHERE ${here} AND order_key IN
		(SELECT order_key FROM orders WHERE ${here} LIMIT ${STEP}) RETURNING order_key`);
	if ([events, deliveries, fingerprints, orders].some((rows) => rows.length > 0)) return true;

	for (const table of [sql`erp_ids`, sql`comparisons`, sql`warnings`, sql`outages`, sql`tallies`])
		await tx.query(sql`DELETE FROM ${table} WHERE ${here}`);
	await tx.query(sql`DELETE FROM shop_endpoints WHERE id = ${endpointId}`);
	await refreshBudget(tx, endpoint.budget);
	return false;
}
