// Orders that have changed in the shop without any output hearing of it.
import { DAY_MS } from '../../basics/time';
import { unheardWarning } from '../../messages/orders';
import type { Ledger } from '../../model/ledger';
import type { LifeKind } from '../../model/order';
import type { EventRow } from '../../model/rows';
import { withUnheard } from '../../policy/orders/ledger';
import { first, type Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { raiseWarning } from '../health/warnings';
import { changeOrder, ledgerOf, toLedger, type LedgerRow, type OrderRef } from '.';

export interface Unheard {
	count: number;
	/** The newest, each with its last event if one is kept. */
	orders: Array<OrderRef & { ledger: Ledger; eventId: number | null }>;
}

const listedAt = (endpointId: number): Sql =>
	sql`endpoint_id = ${ledgerOf(endpointId)} AND unheard_at IS NOT NULL`;

export const hasUnheard = async (tx: Transaction, endpointId: number): Promise<boolean> =>
	(await first(tx, sql`SELECT order_key FROM orders WHERE ${listedAt(endpointId)} LIMIT 1`)) !==
	undefined;

export async function readUnheard(
	tx: Transaction,
	endpointId: number,
	limit: number,
): Promise<Unheard> {
	const [{ count }] = await tx.query<{ count: number }>(
		sql`SELECT count(*) AS count FROM orders WHERE ${listedAt(endpointId)}`,
	);
	const rows = await tx.query<LedgerRow & { eventId: number | null }>(sql`SELECT *,
			(SELECT max(id + 0) FROM events WHERE order_key = orders.order_key AND +endpoint_id = ${endpointId}) AS event_id
		FROM orders WHERE ${listedAt(endpointId)} ORDER BY unheard_at DESC LIMIT ${limit}`);
	const orders = rows.map(({ eventId, ...row }) => ({
		...{ endpointId, orderKey: row.orderKey, eventId },
		ledger: toLedger(row),
	}));
	return { count, orders };
}

/** At most once a day, and only if there are new ones. */
export async function announceUnheard(
	tx: Transaction,
	endpointId: number,
	now: number,
): Promise<void> {
	const { orders, count } = await readUnheard(tx, endpointId, 3);
	if (count === 0) return;
	const last = await first<{ quietUntil: number }>(
		tx,
		sql`SELECT quiet_until FROM warnings WHERE endpoint_id = ${endpointId} AND kind = 'unheard'`,
	);
	if ((orders[0].ledger.unheardAt ?? 0) <= (last?.quietUntil ?? 0) - DAY_MS) return;
	const examples = orders.map(({ ledger }) => ledger);
	await raiseWarning(tx, endpointId, unheardWarning(count, examples), now);
}

export async function noteUnheard(
	tx: Transaction,
	event: EventRow,
	kind: LifeKind,
	now: number,
): Promise<void> {
	await changeOrder(tx, event, (ledger) => withUnheard(ledger, kind, now));
}

/** A person has seen to one order, or without a key to all. What has come after `seenAt` stays. */
export async function dismissUnheard(
	tx: Transaction,
	{ endpointId, orderKey }: OrderRef,
	seenAt: number,
): Promise<void> {
	const which = orderKey === null ? sql`` : sql`AND order_key = ${orderKey}`;
	await tx.query(sql`UPDATE orders SET unheard = NULL, unheard_at = NULL
		WHERE ${listedAt(endpointId)} AND unheard_at <= ${seenAt} ${which}`);
}
