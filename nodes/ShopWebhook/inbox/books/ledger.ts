// Reads the ledger for a comparison. Each slice is a transaction of its own, so deliveries get in between.
import type { LedgerOrder } from '../../model/comparison';
import type { EventRow } from '../../model/rows';
import { needsPerson } from '../../policy/attention';
import type { Database } from '../drivers/database';
import { sql } from '../drivers/sql';
import { ledgerOf, sharing } from '../orders';
import { reading, readingSlice } from '../queries/scan';

const ROWS_AT_ONCE = 1000;

/** All of it, since the ERP's list can have the sale of an order from before the period. */
export async function* readLedger(db: Database, endpointId: number): AsyncGenerator<LedgerOrder[]> {
	for (let after = ''; ; ) {
		// The unary plus keeps both planners on the key.
		const slice = sql`SELECT order_key, number, stage, status, created_at, changed_at,
				first_seen_at, total, currency, refunded
			FROM orders WHERE order_key > ${after} AND +endpoint_id = ${ledgerOf(endpointId)} AND same_as IS NULL
			ORDER BY order_key LIMIT ${ROWS_AT_ONCE}`;
		const rows = await readingSlice(db, async (tx) => await tx.query<LedgerOrder>(slice));
		yield rows;
		if (rows.length < ROWS_AT_ONCE) return;
		after = rows[rows.length - 1].orderKey;
	}
}

type Open = Pick<EventRow, 'id' | 'status' | 'waitsFor' | 'cause'> & { orderKey: string };

/**
 * The keys of the orders that a list of sales from `readAt` cannot be held against: an event of theirs
 * goes on by itself, or has ended since. One that needs a person is not under way.
 */
export async function ordersUnderWay(
	db: Database,
	endpointId: number,
	readAt: number,
): Promise<Set<string>> {
	const [moving, stopped] = [new Set<string>(), new Set<string>()];
	const here = sql`order_key || '' IS NOT NULL AND +endpoint_id IN (${sharing(endpointId)})`;
	// In the sequence in which an event moves, and pending again for one whose attempt has just failed.
	for (const status of ['failed', 'waiting', 'pending', 'running', 'pending']) {
		for (let after = 0; after >= 0; ) {
			const slice = sql`SELECT id, order_key, status, waits_for, cause FROM events
				WHERE status <> 'done' AND status = ${status} AND id > ${after} AND ${here}
				ORDER BY id LIMIT ${ROWS_AT_ONCE}`;
			const rows = await readingSlice(db, async (tx) => await tx.query<Open>(slice));
			for (const event of rows) (needsPerson(event) ? stopped : moving).add(event.orderKey);
			after = rows[ROWS_AT_ONCE - 1]?.id ?? -1;
		}
	}
	const ended = sql`SELECT order_key FROM events WHERE endpoint_id IN (${sharing(endpointId)})
		AND ended_at >= ${readAt} AND status || '' = 'done'`;
	for (const { orderKey } of await reading(db, async (tx) => await tx.query<Open>(ended)))
		moving.add(orderKey);
	for (const orderKey of stopped) moving.delete(orderKey);
	return moving;
}
