// The ids that the other systems have given. They lie apart from the journal, and so outlast it.
import { clip } from '../../basics/text';
import type { CallRecord } from '../../model/call';
import type { ErpIds } from '../../model/ledger';
import type { EndpointRow, EventRow } from '../../model/rows';
import { isFinished } from '../../policy/calls/records';
import { idsBookedBy } from '../../policy/orders/erpIds';
import { goesToShop } from '../../policy/orders/waiting';
import type { Transaction } from '../drivers/database';
import { manyValues, sql } from '../drivers/sql';
import { eventsOf } from '.';

export interface ErpIdRow extends Pick<EventRow, 'endpointId' | 'orderKey'> {
	eventId: number;
	/** Its number among the event's ids. */
	position: number;
	stepName: string;
	erpId: string;
	isNumber: number;
	bookedAt: number;
}

const ROWS_AT_ONCE = 500;

/** `calls` are all of the event's changes. Without any, such as after Erase, what is known stays. */
export async function noteErpIds(
	tx: Transaction,
	{ id: eventId, endpointId, orderKey, queuedAt }: EventRow,
	endpoint: EndpointRow,
	calls: CallRecord[],
): Promise<void> {
	if (calls.length === 0) return;
	const rows = calls
		.filter((call) => !goesToShop(endpoint, call))
		.flatMap((call) => idsBookedBy(call).map((id) => ({ call, id })))
		.map(({ call, id }, position) => ({
			...{ eventId, position, endpointId, orderKey },
			stepName: clip(call.stepName),
			erpId: clip(String(id)),
			isNumber: typeof id === 'number',
			bookedAt: call.sentAt ?? queuedAt,
		}));
	await tx.query(sql`DELETE FROM erp_ids WHERE event_id = ${eventId}`);
	for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
		await tx.query(sql`INSERT INTO erp_ids ${manyValues(rows.slice(at, at + ROWS_AT_ONCE))}`);
}

/** Those of the order's other events. Once this one has booked, they stay as they were then. */
export async function erpIdsFor(
	tx: Transaction,
	event: EventRow,
	calls: CallRecord[],
): Promise<ErpIds> {
	if (event.orderKey === null) return {};
	const until = calls.find(isFinished)?.sentAt ?? Number.MAX_SAFE_INTEGER;
	const rows = await tx.query<ErpIdRow>(sql`SELECT step_name, erp_id, is_number FROM erp_ids
		WHERE ${eventsOf(event)} AND +event_id <> ${event.id} AND booked_at <= ${until}
		ORDER BY booked_at, event_id, position`);
	const byStep = new Map<string, Set<string | number>>();
	for (const { stepName, erpId, isNumber } of rows)
		byStep.set(stepName, (byStep.get(stepName) ?? new Set()).add(isNumber ? Number(erpId) : erpId));
	return Object.fromEntries([...byStep].map(([name, ids]) => [name, [...ids]]));
}
