import type { EventRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { sharing } from '../orders';

export interface IdHolder {
	orderNumber: string | null;
}

/** Another order for which this step has been given this id. */
export async function otherHolderOf(
	tx: Transaction,
	event: EventRow,
	stepName: string,
	erpId: string,
): Promise<IdHolder | undefined> {
	const [holder] = await tx.query<IdHolder>(sql`SELECT coalesce(
			(SELECT order_number FROM events WHERE id = erp_ids.event_id),
			(SELECT max(number) FROM orders WHERE order_key = erp_ids.order_key)) AS order_number
		FROM erp_ids WHERE erp_id = ${erpId} AND step_name = ${stepName} AND +event_id <> ${event.id}
			AND +endpoint_id IN (${sharing(event.endpointId)})
			AND coalesce(order_key, '') <> ${event.orderKey ?? 'none'} LIMIT 1`);
	return holder;
}
