// Events that came while a question about their shop was open. They are stored without a place in
// any order, since the answer decides whose orders they are.
import type { EventRow } from '../../model/rows';
import { standingOfShop } from '../../policy/copies';
import { shopName } from '../../policy/orders/shops';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { lockEndpoint, readEndpoint } from '../endpoints';
import { addTallies, talliesOf } from '../health/tallies';
import { deleteEvents, oneStep, readBody, updateEvent } from '../queue/events';
import { addEvents, findPlace, type Arrival } from './arrivals';
import type { Backlog } from './backlog';

const STEP = 100;

/** One small step of placing those whose question is answered. True if there may be more. */
export async function placeParked(
	tx: Transaction,
	endpointId: number,
	arrivalOf: (event: EventRow, body: Uint8Array) => Arrival,
	backlog: Backlog,
): Promise<boolean> {
	const parked = sql`FROM events WHERE endpoint_id = ${endpointId} AND parked_for IS NOT NULL AND ended_at IS NULL`;
	const shops = await tx.query<{ shop: string }>(sql`SELECT DISTINCT parked_for AS shop ${parked}`);
	if (shops.length === 0) return false;
	const endpoint = await lockEndpoint(tx, endpointId);
	const free = shops.filter(({ shop }) => standingOfShop(endpoint, shopName(shop)) !== 'asked');
	if (endpoint.copyOf !== null || free.length === 0) return false;

	const next = sql`SELECT * ${parked} AND parked_for = ${free[0].shop} ORDER BY id LIMIT ${STEP}`;
	for (const event of oneStep(await tx.query<EventRow>(next))) {
		const arrival = arrivalOf(event, (await readBody(tx, event.id)) as Uint8Array);
		await deleteEvents(tx, [event.id]);
		const placed = await findPlace(tx, await readEndpoint(tx, endpointId), arrival);
		const limit = { backlog, maxPending: Infinity };
		const added = await addEvents(tx, endpoint, { arrival, placed }, limit);
		if (added.kind !== 'added') throw new Error('An event that has waited could not be placed');
		const [{ id }] = added.events;
		const { subjectHash, stateHash, keyHash } = event;
		await updateEvent(tx, id, { subjectHash, stateHash });
		await tx.query(
			sql`UPDATE deliveries SET event_id = ${id} WHERE key_hash = ${keyHash} AND endpoint_id = ${endpointId}`,
		);
		await addTallies(
			tx,
			endpointId,
			added.events.flatMap((one) => talliesOf(one)),
		);
	}
	return true;
}
