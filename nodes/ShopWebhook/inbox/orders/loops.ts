// A workflow that writes to the shop on each update causes the next one, for ever if it writes a time.
import { loopWarning } from '../../messages/orders';
import type { EndpointRow, EventRow } from '../../model/rows';
import { isUpdate, MAX_WRITE_BACKS } from '../../policy/orders/waiting';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { raiseWarning } from '../health/warnings';
import { changeOrder, lockLedger, writeOrder, type OrderRef } from '.';
import { openEventsOf } from './line';

/** For an event that is done. */
export async function countWriteBack(
	tx: Transaction,
	event: EventRow,
	{ sender }: EndpointRow,
	wroteToShop: boolean,
): Promise<void> {
	if (event.orderKey === null || !isUpdate(event.name, sender)) return;
	const ledger = await lockLedger(tx, event);
	const before = ledger.course.writeBacks?.[event.name] ?? 0;
	if (!wroteToShop && before === 0) return;
	const writeBacks = { ...ledger.course.writeBacks, [event.name]: wroteToShop ? before + 1 : 0 };
	await writeOrder(tx, event, { ...ledger, course: { ...ledger.course, writeBacks } });
}

export async function announceLoop(tx: Transaction, event: EventRow, now: number): Promise<void> {
	await raiseWarning(tx, event.endpointId, loopWarning(event.orderNumber, MAX_WRITE_BACKS), now);
}

export async function endLoop(tx: Transaction, order: OrderRef): Promise<void> {
	await tx.query(
		sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE ${openEventsOf(order)} AND waits_for = 'loop'`,
	);
	await changeOrder(tx, order, (ledger) => ({
		...ledger,
		course: { ...ledger.course, writeBacks: undefined },
	}));
}

/** A new version of the workflow may have mended them. */
export async function endLoops(tx: Transaction, endpointId: number): Promise<void> {
	const orders = await tx.query<OrderRef>(sql`SELECT DISTINCT order_key, endpoint_id FROM events
		WHERE endpoint_id = ${endpointId} AND status = 'pending' AND due_at > 0 AND waits_for = 'loop'`);
	for (const order of orders) await endLoop(tx, order);
}
