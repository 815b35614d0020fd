// An opening that has stopped gives way to a newer version of its order, or to its cancellation.
// The caller holds the endpoint's lock.
import type { Ledger } from '../../model/ledger';
import type { BodyRow, EventRow, RepairRow } from '../../model/rows';
import { holderOf } from '../../policy/orders/ledger';
import {
	carriesVersion,
	hasStopped,
	mayHaveBooked,
	newsFor,
	type ShopNews,
} from '../../policy/orders/renewal';
import { isUpdate } from '../../policy/orders/waiting';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { dropJournals, readCalls } from '../journal';
import { lockEvent, readBody, readOriginal, updateEvent } from '../queue/events';
import { close, resume } from '../queue/transitions';
import { changeOrder, lockLedger, writeOrder, type OrderRef } from '.';
import { NO_ROLE, reassign } from './holders';
import { openEventsOf } from './line';

/** Who a repair is recorded under that nobody had to ask for. */
export const BY_THE_SHOP = '';
const REVIEWED_AT_ONCE = 50;

async function unstartedOf(tx: Transaction, order: OrderRef): Promise<EventRow[]> {
	const open = await tx.query<EventRow>(
		sql`SELECT * FROM events WHERE ${openEventsOf(order)} AND attempt = 0 AND changed = 0 AND lease_id IS NULL`,
	);
	return open.sort((a, b) => a.id - b.id);
}

/** Nothing if a person has corrected the event, or the newer body is gone. */
export async function newsOf(
	tx: Transaction,
	event: EventRow,
	ledger: Ledger,
): Promise<ShopNews | undefined> {
	const news = newsFor(event, ledger);
	if (news !== 'newer') return news;
	const newer = sql`SELECT event_id FROM bodies WHERE event_id = ${ledger.course.versionEventId}`;
	return (await first(tx, newer)) && !(await readOriginal(tx, event.id)) ? news : undefined;
}

/** Gives the event the order as it is now. The updates on the way there would set it back. */
export async function takeNewer(tx: Transaction, event: EventRow, now: number): Promise<void> {
	const ledger = await lockLedger(tx, event);
	const { versionEventId = event.id, changes = 0 } = ledger.course;
	const body = (await readBody(tx, versionEventId)) as BodyRow['body'];
	await tx.query(sql`UPDATE bodies SET ${assign({ body })} WHERE event_id = ${event.id}`);
	await updateEvent(tx, event.id, { bodySize: body.length, changesSeen: changes });
	const unheard = ledger.unheard.filter((kind) => kind !== 'edited' || event.changed);
	await writeOrder(tx, event, {
		...ledger,
		course: { ...ledger.course, versionEventId: event.id },
		unheard,
		unheardAt: unheard.length > 0 ? ledger.unheardAt : null,
	});

	const { sender } = await readEndpoint(tx, event.endpointId);
	const updates = (await unstartedOf(tx, event)).filter(
		({ name, placeInLine }) =>
			isUpdate(name, sender) && placeInLine <= (ledger.changedAt ?? Infinity),
	);
	// What is booked has the old data, so the last of each name still has something to mend.
	const last = new Map(updates.map((update) => [update.name, update]));
	for (const update of updates)
		if (!event.changed || last.get(update.name) !== update)
			await close(tx, update, { status: 'ignored', cause: { kind: 'replaced' } }, now);
}

async function closeAll(tx: Transaction, order: OrderRef, now: number): Promise<void> {
	for (const event of await unstartedOf(tx, order)) await closeAsCancelled(tx, event, now);
	// If the shop revives it, it starts from nothing.
	await changeOrder(tx, order, (ledger) => ({
		...ledger,
		stage: 'cancelled',
		happened: {},
		course: { ...ledger.course, awaits: undefined },
		unheard: [],
		unheardAt: null,
	}));
}

const closeAsCancelled = async (tx: Transaction, event: EventRow, now: number): Promise<EventRow> =>
	await close(
		tx,
		await reassign(tx, event, NO_ROLE),
		{ status: 'ignored', cause: { kind: 'cancelled' } },
		now,
	);

/** Nothing of the order runs any more. */
export async function callOff(tx: Transaction, opening: EventRow, now: number): Promise<EventRow> {
	const closed = await closeAsCancelled(tx, opening, now);
	await closeAll(tx, opening, now);
	return closed;
}

/** An update that has stopped would hold up the very one that mends it. `event` is either of the two. */
export async function dropOutdatedUpdate(
	tx: Transaction,
	event: EventRow,
	now: number,
): Promise<void> {
	if (event.orderKey === null || event.role !== 'follows') return;
	const [stopped, newer] =
		await tx.query<EventRow>(sql`SELECT * FROM events WHERE ${openEventsOf(event)}
		AND name = ${event.name} AND parked_for IS NULL ORDER BY order_key, ended_at, place_in_line, id LIMIT 2`);
	if (!newer || !hasStopped(stopped) || stopped.reason === 'stopped') return;
	const { sender } = await readEndpoint(tx, event.endpointId);
	if (!carriesVersion(event.name, sender) || (await readOriginal(tx, stopped.id))) return;
	if (mayHaveBooked(stopped, await readCalls(tx, stopped.id))) return;
	await close(tx, stopped, { status: 'ignored', cause: { kind: 'outdated' } }, now);
}

/** Updates that have waited for an opening would set back the newer version that it has brought. */
async function dropEarlierUpdates(tx: Transaction, opening: EventRow, now: number): Promise<void> {
	const { sender } = await readEndpoint(tx, opening.endpointId);
	for (const update of await unstartedOf(tx, opening))
		if (update.id < opening.id && carriesVersion(update.name, sender))
			await close(tx, update, { status: 'ignored', cause: { kind: 'replaced' } }, now);
}

/** Does by itself what a person could, if nothing can have been booked. */
export async function renewIfSafe(
	tx: Transaction,
	event: EventRow,
	now: number,
): Promise<EventRow> {
	if (event.happening !== 'opening' || event.orderKey === null) return event;
	const news = await newsOf(tx, event, await lockLedger(tx, event));
	// Whoever has stopped an execution does not want it to go on by itself.
	const isWanted = news === 'cancelled' || (news === 'newer' && event.reason !== 'stopped');
	if (!isWanted || mayHaveBooked(event, await readCalls(tx, event.id))) return event;

	const action: RepairRow['action'] = news === 'newer' ? 'takeNewer' : 'callOff';
	const repair = { eventId: event.id, madeAt: now, madeBy: BY_THE_SHOP, action };
	await tx.query(sql`INSERT INTO repairs ${values(repair)}`);
	if (news === 'cancelled') return await callOff(tx, event, now);
	await dropJournals(tx, [event.id]);
	await takeNewer(tx, event, now);
	return await resume(tx, event, false, now);
}

/** A delivery locks only its order, so it leaves a mark for this. */
export async function reviewOrders(
	tx: Transaction,
	endpointId: number,
	now: number,
): Promise<void> {
	const marked = await tx.query<Pick<EventRow, 'orderKey'>>(
		sql`SELECT order_key FROM orders WHERE review_for = ${endpointId} LIMIT ${REVIEWED_AT_ONCE}`,
	);
	for (const { orderKey } of marked) {
		const order = { endpointId, orderKey };
		const ledger = await lockLedger(tx, order);
		await writeOrder(tx, order, { ...ledger, reviewFor: null });
		const opening = await lockEvent(tx, holderOf(ledger, 'opening') ?? 0);
		if (opening?.endpointId === endpointId) {
			if (ledger.course.versionEventId === opening.id) await dropEarlierUpdates(tx, opening, now);
			await renewIfSafe(tx, opening, now);
		} else if (ledger.stage === 'cancelled') await closeAll(tx, order, now);
	}
}
