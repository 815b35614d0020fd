// Stores an order that was not delivered, or what has happened to it since it was. It races a
// delivery as two deliveries do.
import { forgottenWarning } from '../../messages/orders';
import type { ImportResult } from '../../model/connection';
import type { Ledger } from '../../model/ledger';
import type { EndpointRow, EventRow } from '../../model/rows';
import { standingOfShop } from '../../policy/copies';
import { Audience } from '../../policy/orders/audience';
import { holderOf } from '../../policy/orders/ledger';
import { planArrival, type Plan } from '../../policy/orders/plan';
import {
	addEvents,
	findPlace,
	madeKey,
	type Arrival,
	type Limit,
	type Placed,
} from '../deliveries/arrivals';
import { first, type Transaction } from '../drivers/database';
import { hash, sql } from '../drivers/sql';
import { addTallies, talliesOf } from '../health/tallies';
import { raiseWarning } from '../health/warnings';
import { orderKeys, readOrder } from '.';

export interface Imported {
	result:
		| Exclude<ImportResult, 'wouldImport' | 'wouldUpdate' | 'test'>
		| 'overloaded'
		| 'secondShop'
		| 'heldAsCopy';
	/** The event that opens the order, if there is one. */
	event?: Pick<EventRow, 'id' | 'key' | 'status'>;
}

const runsAsUpdate = (endpoint: EndpointRow, { rules }: Arrival, { own }: Plan): boolean =>
	!own.bar && new Audience(rules, endpoint).asksFor(own);

function resultOf(endpoint: EndpointRow, arrival: Arrival, plan: Plan): Imported['result'] {
	const { bar, isDoubtful } = plan.own;
	if (plan.isRevision) {
		const runs = runsAsUpdate(endpoint, arrival, plan) || plan.made.some((one) => !one.bar);
		return runs ? 'updated' : plan.ledger.stage === null ? 'older' : 'known';
	}
	if (bar) return bar === 'draft' || bar === 'unpaid' || bar === 'cancelled' ? bar : 'known';
	return isDoubtful ? 'needsPerson' : 'imported';
}

/** An order that was imported before and never ran has no holder, but its key tells it. */
async function knownAs(
	tx: Transaction,
	endpointId: number,
	key: string,
	holder: number | undefined,
): Promise<Imported | undefined> {
	const where =
		holder === undefined
			? sql`key_hash = ${hash(key)} AND endpoint_id = ${endpointId}`
			: sql`id = ${holder}`;
	const event = await first<EventRow>(tx, sql`SELECT id, key, status FROM events WHERE ${where}`);
	return event || holder !== undefined ? { result: 'known', event } : undefined;
}

/** An order that is revived has had its key once, and its versions must be told apart. */
const keyFor = (arrival: Arrival, before: Ledger, { isRevision, own }: Plan): string =>
	isRevision || own.hasKnownId || before.stage === 'cancelled'
		? madeKey(arrival, own.name, `${before.course.changes}`)
		: arrival.key;

/** What is known of it, if nothing is left to store. */
async function knownBefore(
	tx: Transaction,
	{ id }: EndpointRow,
	arrival: Arrival,
	{ before, plan }: { before: Ledger; plan: Plan },
): Promise<Imported | undefined> {
	if (plan.isRevision) return undefined;
	const holder = holderOf(before, plan.own.happening);
	const known = await knownAs(tx, id, keyFor(arrival, before, plan), holder);
	// It was delivered, and its output has no wire.
	return known ?? (arrival.missed && before.stage === 'placed' ? { result: 'known' } : undefined);
}

async function withOpening(
	tx: Transaction,
	endpoint: EndpointRow,
	arrival: Arrival,
	plan: Plan,
): Promise<Imported> {
	const result = resultOf(endpoint, arrival, plan);
	// Nobody looks at what a round has found.
	if (!plan.isRevision || arrival.missed) return { result };
	const opening = await knownAs(tx, endpoint.id, arrival.key, holderOf(plan.ledger, 'opening'));
	return { result, event: opening?.event };
}

/** What `importOrder` would do. */
export async function tryImport(
	tx: Transaction,
	endpoint: EndpointRow,
	arrival: Arrival,
): Promise<Imported> {
	const standing = standingOfShop(endpoint, arrival.order.shop);
	if (typeof standing === 'string')
		return { result: standing === 'discarded' ? 'older' : 'secondShop' };
	const before = await readOrder(tx, orderKeys(endpoint, { ...arrival.order, ...standing }));
	const plan = planArrival(arrival, before, endpoint);
	return (
		(await knownBefore(tx, endpoint, arrival, { before, plan })) ??
		(await withOpening(tx, endpoint, arrival, plan))
	);
}

/** A reading of the shop takes a while, and the inbox may have turned out to be behind meanwhile. */
async function upToDate(tx: Transaction, endpoint: EndpointRow): Promise<EndpointRow> {
	const select = sql`SELECT restored_at, paused, paused_by FROM shop_endpoints WHERE id = ${endpoint.id}`;
	return { ...endpoint, ...(await first<EndpointRow>(tx, select)) };
}

export async function importOrder(
	tx: Transaction,
	endpoint: EndpointRow,
	given: Arrival,
	limit: Limit,
): Promise<Imported> {
	const placed = await findPlace(tx, await upToDate(tx, endpoint), given);
	if (placed.own.parkedFor !== undefined)
		return { result: endpoint.copyOf === null ? 'secondShop' : 'heldAsCopy' };
	if (placed.own.bar === 'discarded') return { result: 'older' };
	const before = placed.order.ledger;
	const known = await knownBefore(tx, endpoint, given, { before, plan: placed });
	if (known) return known;

	const { isRevision, own } = placed;
	const hasOutput = !isRevision || runsAsUpdate(endpoint, given, placed);
	const key = keyFor(given, before, placed);
	const arrival = { ...given, key, hasOutput, name: isRevision ? own.name : given.name };
	// What does not run is not kept, since the next import may bring it again.
	const keepsOwn = (hasOutput && !own.bar) || placed.mayRenew;
	const added = await add(tx, endpoint, { arrival, placed, keepsOwn }, limit);
	return isRevision && added.result !== 'overloaded'
		? await withOpening(tx, endpoint, given, placed)
		: added;
}

/** For an event that the shop has listed as it would have delivered it, with the same key. */
export async function importEvent(
	tx: Transaction,
	endpoint: EndpointRow,
	arrival: Arrival,
	limit: Limit,
): Promise<Imported> {
	const placed = await findPlace(tx, await upToDate(tx, endpoint), arrival);
	return await add(tx, endpoint, { arrival, placed, keepsOwn: true }, limit);
}

async function add(
	tx: Transaction,
	endpoint: EndpointRow,
	adding: { arrival: Arrival; placed: Placed; keepsOwn: boolean },
	limit: Limit,
): Promise<Imported> {
	const { arrival, placed } = adding;
	const added = await addEvents(tx, endpoint, adding, limit);
	if (added.kind !== 'added') return { result: added.kind === 'duplicate' ? 'known' : added.kind };
	const { events } = added;
	const result = resultOf(endpoint, arrival, placed);
	if (events.length === 0) return { result };
	if (!placed.own.hasKnownId && events.some(({ status }) => status === 'failed'))
		await raiseWarning(tx, endpoint.id, forgottenWarning, arrival.receivedAt);
	const [{ id, key, status }] = events;
	const tallies = events.flatMap((event) => talliesOf(event));
	await addTallies(tx, endpoint.id, tallies, 1 + (id % tx.lanes));
	return { result, event: { id, key, status } };
}
