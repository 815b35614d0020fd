// What an attempt needs to know of its order's other events.
import type { CallRecord } from '../../model/call';
import type { Change, ErpIds } from '../../model/ledger';
import type { BodyRow, EndpointRow, EventRow } from '../../model/rows';
import { isFinished } from '../../policy/calls/records';
import { senderOf } from '../../senders';
import { first, type Transaction } from '../drivers/database';
import { assign, join, sql } from '../drivers/sql';
import { readCalls } from '../journal';
import { eventsOf, readLedger } from '.';
import { erpIdsFor } from './erpIds';

export interface OrderContext {
	erpIds: ErpIds;
	/** What has happened to the order while the event rested in a long Wait. */
	overtakenBy?: Change;
	/** By step: the other kind of event that has booked the same sale there first. */
	bookedAlready: Map<string, string>;
}

async function firstBookings(
	tx: Transaction,
	event: EventRow,
	endpoint: EndpointRow,
): Promise<OrderContext['bookedAlready']> {
	const steps: OrderContext['bookedAlready'] = new Map();
	const { saleEvents = [] } = senderOf(endpoint.sender).orders;
	if (event.orderKey === null || !saleEvents.includes(event.name)) return steps;
	const confirmed = JSON.parse(endpoint.confirmedSteps ?? '[]') as string[];
	const others = await tx.query<EventRow>(sql`SELECT id, name FROM events WHERE ${eventsOf(event)}
		AND changed = 1 AND name <> ${event.name} AND name IN (${join(saleEvents)})`);
	for (const { id, name } of others) {
		const call = (await readCalls(tx, id)).find((one) => isFinished(one) && !one.optional);
		if (call && !confirmed.includes(call.stepId)) steps.set(call.stepId, name);
	}
	return steps;
}

export async function orderContext(
	tx: Transaction,
	event: EventRow,
	endpoint: EndpointRow,
	calls: CallRecord[],
): Promise<OrderContext> {
	const { changes = 0, lastChange } = event.hasRested ? (await readLedger(tx, event)).course : {};
	return {
		erpIds: await erpIdsFor(tx, event, calls),
		overtakenBy: changes > event.changesSeen ? lastChange : undefined,
		bookedAlready: await firstBookings(tx, event, endpoint),
	};
}

/** It is fetched once, so that every attempt has the same. */
export async function keepRefund(tx: Transaction, eventId: number, json: string): Promise<void> {
	const refund = Buffer.from(json);
	await tx.query(sql`UPDATE bodies SET ${assign({ refund })} WHERE event_id = ${eventId}`);
}

export async function keptRefund(
	tx: Transaction,
	eventId: number,
): Promise<Uint8Array | undefined> {
	const select = sql`SELECT refund FROM bodies WHERE event_id = ${eventId}`;
	return (await first<BodyRow>(tx, select))?.refund ?? undefined;
}
