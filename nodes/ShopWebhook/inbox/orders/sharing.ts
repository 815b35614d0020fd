// A workflow that replaces another goes on with the same ledger, so each knows the other's orders.
import type { EndpointRow } from '../../model/rows';
import { storedState } from '../../policy/connection/state';
import { isDispatcherAlive } from '../../policy/health';
import { first, type Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { updateEndpoint } from '../endpoints';
import { sharing } from '.';

/** Where both have a row for an order, that of `to` stays. */
async function moveLedger(tx: Transaction, from: number, to: number): Promise<void> {
	await tx.query(sql`DELETE FROM orders WHERE endpoint_id = ${from}
		AND order_key IN (SELECT order_key FROM orders WHERE endpoint_id = ${to})`);
	await tx.query(sql`UPDATE orders SET endpoint_id = ${to} WHERE endpoint_id = ${from}`);
	await tx.query(sql`UPDATE shop_endpoints SET ledger_of = CASE WHEN id <> ${to} THEN CAST(${to} AS BIGINT) END
		WHERE coalesce(ledger_of, id) = ${from}`);
}

/** Gives what the replacement takes over: the original's memory, and its place in the shop's list. */
export async function shareLedger(
	tx: Transaction,
	original: EndpointRow,
	replacement: EndpointRow,
): Promise<Partial<EndpointRow>> {
	await moveLedger(tx, replacement.ledgerOf ?? replacement.id, original.ledgerOf ?? original.id);
	if (!isDispatcherAlive(original, Date.now())) await retireIfReplaced(tx, original.id);
	const { trackedSince, ledgerSince, forgottenBefore, restoredAt, shops, otherShops } = original;
	const state = storedState(original);
	const known = state?.known && { ...state.known, kept: {} };
	const outputsSince = [replacement, original].map(
		(endpoint) => JSON.parse(endpoint.outputsSince ?? '{}') as object,
	);
	return {
		...{ trackedSince, ledgerSince, forgottenBefore, restoredAt },
		...(shops !== null && { shops, otherShops }),
		...(known && { connection: JSON.stringify({ ...state, known, webhooks: [] }) }),
		outputsSince: JSON.stringify(Object.assign({}, ...outputsSince)),
	};
}

const othersSharing = (id: number): Sql =>
	sql`SELECT id, dispatcher_seen_at FROM shop_endpoints WHERE id IN (${sharing(id)}) AND id <> ${id}`;

export const isRelieved = async (tx: Transaction, id: number, now: number): Promise<boolean> =>
	(await tx.query<EndpointRow>(othersSharing(id))).some((other) => isDispatcherAlive(other, now));

/** For one that is unpublished. A receiver would go on taking orders for it, which the other then lacks. */
export async function retireIfReplaced(tx: Transaction, id: number): Promise<void> {
	if (await first(tx, othersSharing(id)))
		await updateEndpoint(tx, id, { intake: null, sealed: null });
}

/** Before an endpoint is removed, one that shares its orders takes them. */
export async function bequeathLedger(tx: Transaction, id: number): Promise<void> {
	const heir = await first<{ id: number }>(
		tx,
		sql`${othersSharing(id)} ORDER BY coalesce(ledger_of, 0) LIMIT 1`,
	);
	if (!heir) return;
	await moveLedger(tx, id, heir.id);
	await updateEndpoint(tx, id, { ledgerOf: null });
	await tx.query(
		sql`UPDATE erp_ids SET endpoint_id = ${heir.id} WHERE endpoint_id = ${id} AND order_key IS NOT NULL`,
	);
}
