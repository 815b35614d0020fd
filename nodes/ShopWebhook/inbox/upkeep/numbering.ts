// Gives their order's number to events that were stored before it was kept, or under another option.
import type { EventRow } from '../../model/rows';
import { storedBody } from '../../policy/item';
import { numberKey, numberTail, orderNumberOf } from '../../policy/orderNumber';
import { senderOf } from '../../senders';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { lockEndpoint, readEndpoint, updateEndpoint } from '../endpoints';
import { NEWEST } from '../queries/scan';
import { oneStep, readBody, updateEvent } from '../queue/events';

type NumberColumns = Pick<EventRow, 'orderNumber' | 'numberKey' | 'numberTail'>;

const STEP = 200;

export const numberColumns = (number: string | undefined): NumberColumns => ({
	orderNumber: number ?? null,
	numberKey: number === undefined ? null : numberKey(number),
	numberTail: number === undefined ? null : numberTail(number),
});

/** Reads the event's number from this body, as its endpoint would from a delivery. */
export async function renumber(
	tx: Transaction,
	event: Pick<EventRow, 'id' | 'name' | 'headers' | 'orderNumber'>,
	raw: Uint8Array,
	{ sender, numberedBy }: { sender: string | null; numberedBy: string | null },
): Promise<void> {
	const headers = JSON.parse(event.headers ?? '{}') as Record<string, string>;
	const source = { name: event.name, body: storedBody(raw), headers };
	const number = orderNumberOf(source, senderOf(sender), numberedBy?.split(',').filter(Boolean));
	if ((number ?? null) !== event.orderNumber)
		await updateEvent(tx, event.id, numberColumns(number));
}

/** One small step, from the newest event back. True if there is more to do. */
export async function numberStep(
	tx: Transaction,
	endpointId: number,
	fields: string[],
): Promise<boolean> {
	const numberedBy = fields.join(',');
	const seen = await readEndpoint(tx, endpointId);
	if (seen.numberedBy === numberedBy && seen.unnumberedBelow === 0) return false;
	const { sender, ...before } = await lockEndpoint(tx, endpointId);
	const below = before.numberedBy === numberedBy ? before.unnumberedBelow : NEWEST;

	// Walking by id needs no index of its own.
	const rows = await tx.query<EventRow>(sql`SELECT id, endpoint_id, name, headers, order_number,
		body_size FROM events WHERE id < ${below} ORDER BY id DESC LIMIT ${STEP}`);
	const events = oneStep(rows);
	for (const event of events.filter((one) => one.endpointId === endpointId)) {
		const raw = await readBody(tx, event.id);
		if (raw) await renumber(tx, event, raw, { sender, numberedBy });
	}
	await updateEndpoint(tx, endpointId, { numberedBy, unnumberedBelow: events.at(-1)?.id ?? 0 });
	return events.length > 0;
}
