// Whether an item in the editor is a real order. A copy of a workflow has an endpoint of its own, and
// pasted data names no shop, so every endpoint and every shop counts.
import { isDeepStrictEqual } from 'node:util';

import type { CallRecord } from '../../model/call';
import type { Mention } from '../../model/order';
import type { EventRow } from '../../model/rows';
import { storedBody } from '../../policy/item';
import { numberTail } from '../../policy/orders/number';
import { shopsOf } from '../../policy/orders/shops';
import type { Json } from '../../verify/body';
import { first, type Transaction } from '../drivers/database';
import { hash, join, sql, type Sql } from '../drivers/sql';
import { readCalls } from '../journal';
import { orderKeys, readOrder, type OrderKeys, type Shops } from '../orders';
import { noteCopies, type Execution } from '../queue/admission';
import { readBody } from '../queue/events';

export interface SoughtOrder {
	/** The keys that its event could be stored under. */
	keys: string[];
	name: string;
	body: Json;
	mention: Mention;
	orderNumber?: string;
	/** Only this credential's journals are given out. Those of this workflow are preferred. */
	credentialId?: string;
	workflowId: string;
}

export interface FoundOrder {
	/** The event that it stands for, and that event's changes. */
	eventId?: number;
	calls: CallRecord[];
}

type Found = Pick<EventRow, 'id' | 'name' | 'credentialId' | 'endpointId'>;

const LATEST = 200;

const latestEvents = async (tx: Transaction, condition: Sql): Promise<Found[]> =>
	await tx.query(sql`SELECT id, name, credential_id, endpoint_id FROM events
		WHERE ${condition} ORDER BY id DESC LIMIT ${LATEST}`);

async function eventsOfOrder(
	tx: Transaction,
	{ orderNumber, body }: SoughtOrder,
	orders: OrderKeys[],
): Promise<Found[]> {
	if (orderNumber !== undefined)
		return await latestEvents(
			tx,
			sql`number_tail = ${numberTail(orderNumber)} AND order_number = ${orderNumber}`,
		);
	const keys = orders.flatMap(({ orderKey }) => orderKey ?? []);
	if (keys.length > 0)
		return await latestEvents(tx, sql`order_key IN (${join([...new Set(keys)])})`);
	// Nothing in it names an order, so only the body itself can be known again.
	const same: Found[] = [];
	for (const event of await latestEvents(tx, sql`1 = 1`)) {
		const stored = await readBody(tx, event.id);
		if (stored && isDeepStrictEqual(storedBody(stored), body)) same.push(event);
	}
	return same;
}

async function hasStage(tx: Transaction, orders: OrderKeys[]): Promise<boolean> {
	for (const order of orders) if ((await readOrder(tx, order)).stage) return true;
	return false;
}

/** Nothing if the inbox has never heard of it. */
export async function findKnownOrder(
	tx: Transaction,
	sought: SoughtOrder,
): Promise<FoundOrder | undefined> {
	const { mention, credentialId, workflowId } = sought;
	const endpoints = await tx.query<Shops & { workflowId: string }>(
		sql`SELECT id, shops, workflow_id FROM shop_endpoints`,
	);
	const orders = endpoints.flatMap((endpoint) =>
		[mention.shop, ...shopsOf(endpoint)].map((shop) => orderKeys(endpoint, { ...mention, shop })),
	);
	const byKey = await latestEvents(tx, sql`key_hash IN (${join(['', ...sought.keys.map(hash)])})`);
	const events = byKey.length > 0 ? byKey : await eventsOfOrder(tx, sought, orders);
	if (events.length === 0) return (await hasStage(tx, orders)) ? { calls: [] } : undefined;

	const isHere = ({ endpointId }: Found): boolean =>
		endpoints.some((one) => one.id === endpointId && one.workflowId === workflowId);
	const own = events
		.filter((event) => event.credentialId === credentialId)
		.filter(({ name }) => byKey.length > 0 || name === sought.name)
		.sort((a, b) => Number(isHere(b)) - Number(isHere(a)));
	for (const { id } of own) {
		const calls = await readCalls(tx, id);
		if (calls.length > 0) return { eventId: id, calls };
	}
	return { eventId: own[0]?.id, calls: [] };
}

/** Both the trigger and the guard of its test run come upon the order. */
export async function noteCopyOnce(
	tx: Transaction,
	eventId: number,
	execution: Execution,
	now: number,
): Promise<void> {
	const noted = sql`SELECT id FROM attempts
		WHERE event_id = ${eventId} AND execution_id = ${execution.executionId}`;
	if (!(await first(tx, noted))) await noteCopies(tx, [eventId], execution, now);
}
