// Makes events of what has come, by delivery or by import, and notes them in their order's ledger.
import { clip } from '../../basics/text';
import { noNumberWarning, sharedNumberWarning } from '../../messages/orders';
import type { Identity } from '../../model/identity';
import type { Ledger } from '../../model/ledger';
import type { Sign } from '../../model/order';
import type { Cause } from '../../model/outcome';
import type { EndpointRow, EventRow } from '../../model/rows';
import type { Warning } from '../../model/warning';
import { standingOfShop } from '../../policy/copies';
import type { Published } from '../../policy/orders/audience';
import { blankLedger, holderOf, isCalledOff, withHolder } from '../../policy/orders/ledger';
import type { Made } from '../../policy/orders/life';
import { roleOf } from '../../policy/orders/ordering';
import type { Memory, Newcomer, Placement } from '../../policy/orders/placement';
import { planArrival, type Plan } from '../../policy/orders/plan';
import { senderOf } from '../../senders';
import { hashKey } from '../../senders/sender';
import { first, type Transaction } from '../drivers/database';
import { hash, sql, values } from '../drivers/sql';
import { noteShop } from '../endpoints/copies';
import type { Counted } from '../health/tallies';
import { raiseWarning } from '../health/warnings';
import { lockOrder, orderKeys, writeOrder, type Locked, type Shops } from '../orders';
import { LEADING } from '../orders/line';
import { numberColumns } from '../upkeep/numbering';
import type { Backlog } from './backlog';

export interface Arrival extends Identity, Newcomer {
	body: Uint8Array;
	headers?: Record<string, string>;
	hasOutput: boolean;
	orderValue?: string;
	sequence?: string;
	/** The body of an event that is made for this, where that is not the whole order. */
	bodyAbout?(sign: Sign): Uint8Array | undefined;
}

/** What storing needs of an endpoint. */
export type Recipient = Shops &
	Memory &
	Published &
	Pick<EndpointRow, 'credentialId' | 'otherShops' | 'copyOf'>;

export interface Placed extends Plan {
	order: Locked;
	/** The order's opening is not through, and may have to give way to what this one says. */
	mayRenew: boolean;
}

export interface Limit {
	backlog: Backlog;
	maxPending: number;
}

export type Stored = Counted & Pick<EventRow, 'id' | 'key'>;

/** `events` begins with the one that came, if that was kept. */
export type Added = { kind: 'duplicate' | 'overloaded' } | { kind: 'added'; events: Stored[] };

/** Order Number Field is the user's word, and a wrong one would double or lose orders in silence. */
function numberWarning(
	{ order, rules, test }: Arrival,
	{ happening, bar }: Placement,
	{ isTiedByNumber }: Locked,
): Warning | undefined {
	if (happening === null || test || rules.numberFields.length === 0) return undefined;
	if (order.ids.length === 0) return noNumberWarning(rules.numberFields);
	return bar === 'again' && isTiedByNumber ? sharedNumberWarning(rules.numberFields) : undefined;
}

async function mayRenew(tx: Transaction, before: Ledger, plan: Plan): Promise<boolean> {
	const opening = holderOf(before, 'opening');
	const isNews = plan.isNewVersion || (isCalledOff(plan.ledger) && !isCalledOff(before));
	if (!isNews || opening === undefined) return false;
	const isOpen = sql`SELECT id FROM events WHERE id = ${opening} AND ended_at IS NULL`;
	return (await first(tx, isOpen)) !== undefined;
}

function withoutOrder({ id: endpointId }: Recipient, own: Placement, now: number): Placed {
	const ledger = blankLedger(now);
	const nothingElse = { made: [], isRevision: false, isNewVersion: false, mayRenew: false };
	return { ...nothingElse, own, ledger, order: { endpointId, orderKey: null, ledger } };
}

/** Locks its order, so that the place holds until the commit. */
export async function findPlace(
	tx: Transaction,
	endpoint: Recipient,
	arrival: Arrival,
): Promise<Placed> {
	const { receivedAt: now, name, order: mention } = arrival;
	const shops = await noteShop(tx, endpoint, mention.shop, { now });
	const standing = standingOfShop(shops, mention.shop);
	if (typeof standing === 'string' || (endpoint.copyOf !== null && !arrival.test)) {
		const fate = standing === 'discarded' ? { bar: standing } : { parkedFor: mention.shop };
		return withoutOrder(endpoint, { name, happening: null, ...fate }, now);
	}
	const order = await lockOrder(tx, orderKeys(shops, { ...mention, ...standing }), now);
	const plan = planArrival(arrival, order.ledger, endpoint);
	if (order.hasKnownId && plan.own.happening === 'opening')
		Object.assign(plan.own, { isDoubtful: true, hasKnownId: true });
	const warning = numberWarning(arrival, plan.own, order);
	if (warning) await raiseWarning(tx, endpoint.id, warning, arrival.receivedAt);
	return { ...plan, order, mayRenew: await mayRenew(tx, order.ledger, plan) };
}

type Standing = Pick<EventRow, 'status'> &
	Partial<Pick<EventRow, 'cause' | 'endedAt' | 'doubt' | 'changed' | 'announceAt'>>;

const because = (kind: Cause['kind']): Pick<EventRow, 'cause'> => ({
	cause: JSON.stringify({ kind }),
});

function standingOf(arrival: Arrival, placement: Placement): Standing {
	const { name, bar, isDoubtful, hasKnownId, parkedFor } = placement;
	const { receivedAt, test, source } = arrival;
	if (parkedFor !== undefined) return { status: 'pending' };
	if (bar) return { status: 'ignored', endedAt: receivedAt, ...because(bar) };
	if (!arrival.hasOutput && name === arrival.name)
		return { status: 'ignored', endedAt: receivedAt };
	if (!isDoubtful || test) return { status: 'pending' };
	// An import can bring thousands, and raises one warning for all.
	const announceAt = source === 'delivery' || hasKnownId ? receivedAt : null;
	return {
		status: 'failed',
		doubt: 'restored',
		changed: 1,
		announceAt,
		...because(hasKnownId ? 'sameId' : 'forgotten'),
	};
}

/** Nothing if its key is known: the unique constraint settles duplicates. */
async function insertEvent(
	tx: Transaction,
	{ id: endpointId, credentialId }: Recipient,
	{ order, ledger }: Placed,
	[arrival, placement]: [Arrival, Placement & Pick<Made, 'runsIfAfter'>],
): Promise<Stored | undefined> {
	const { key, test, receivedAt, orderValue, subject, body } = arrival;
	const subjectHash = subject && hash(subject.id);
	const standing = standingOf(arrival, placement);
	const { role, leads } = roleOf(placement, senderOf(arrival.rules.sender));
	const isErased = ledger.erasedAt !== null && standing.status === 'ignored';
	// The shop's clock may be ahead of ours.
	const happenedAt = arrival.order.changedAt ?? Math.max(receivedAt, ledger.changedAt ?? 0);
	const row = values({
		endpointId,
		credentialId,
		key,
		keyHash: hash(key),
		name: clip(placement.name),
		sentAs: placement.name === arrival.name ? null : clip(arrival.name),
		source: arrival.source,
		missed: (arrival.missed ?? false) && standing.status !== 'ignored',
		test,
		receivedAt,
		queuedAt: receivedAt,
		orderValue: isErased ? null : orderValue && clip(orderValue),
		// An object's states must reach the ERP in their order. An order's events have a line of their own.
		orderHash: orderValue ? hash(orderValue) : arrival.order.ids.length > 0 ? null : subjectHash,
		subjectHash,
		stateHash: subject?.state,
		orderKey: order.orderKey,
		happening: placement.happening,
		role,
		leads,
		placeInLine: leads ? LEADING : Math.floor(happenedAt),
		changesSeen: ledger.course.changes ?? 0,
		runsIfAfter: placement.runsIfAfter,
		parkedFor: placement.parkedFor,
		erases: ledger.erasedAt !== null,
		erasedAt: isErased ? receivedAt : null,
		headers: JSON.stringify(arrival.headers ?? {}),
		sequence: arrival.sequence,
		bodySize: isErased ? null : body.length,
		...standing,
		...numberColumns(arrival.orderNumber ?? ledger.number ?? undefined),
	});
	const insert = sql`INSERT INTO events ${row} ON CONFLICT DO NOTHING RETURNING id`;
	const id = (await first<{ id: number }>(tx, insert))?.id;
	if (id === undefined) return undefined;
	if (!isErased) await tx.query(sql`INSERT INTO bodies ${values({ eventId: id, body })}`);
	return { id, key, status: standing.status, receivedAt, role, test };
}

/** The same wherever and whenever it is made, since an ERP may use it to tell a repeated call. */
export const madeKey = ({ order }: Arrival, name: string, happening: string | null): string =>
	`made-${hashKey([order.shop, order.ids[0], name, happening, order.changedAt, order.version?.hash].join('\n')).slice(0, 32)}`;

const toMade = (arrival: Arrival, { name, happening, sign }: Made): Arrival => ({
	...arrival,
	name,
	key: madeKey(arrival, name, happening),
	body: arrival.bodyAbout?.(sign) ?? arrival.body,
	subject: undefined,
	hasOutput: true,
});

/** Stores the event, unless it is not to be kept, and those that are made from it. */
export async function addEvents(
	tx: Transaction,
	endpoint: Recipient,
	{ arrival, placed, keepsOwn = true }: { arrival: Arrival; placed: Placed; keepsOwn?: boolean },
	{ backlog, maxPending }: Limit,
): Promise<Added> {
	const { order, own, made } = placed;
	const events: Stored[] = [];
	let { ledger } = placed;
	const all = made.map((one): [Arrival, Placement] => [toMade(arrival, one), one]);
	for (const [one, placement] of keepsOwn ? [[arrival, own] as const, ...all] : all) {
		const event = await insertEvent(tx, endpoint, placed, [one, placement]);
		if (!event && one === arrival) return { kind: 'duplicate' };
		if (!event) continue;
		events.push(event);
		if (placement.happening !== null && event.status !== 'ignored')
			ledger = withHolder(ledger, placement.happening, event.id);
	}
	const last = events.findLast(({ status }) => status === 'pending');
	if (last && (await backlog.isOver(tx, endpoint.id, last.id, maxPending))) {
		for (const { id } of events) {
			await tx.query(sql`DELETE FROM events WHERE id = ${id}`);
			await tx.query(sql`DELETE FROM bodies WHERE event_id = ${id}`);
		}
		return { kind: 'overloaded' };
	}

	const opens = keepsOwn && holderOf(ledger, 'opening') === events[0].id;
	const { announces, version } = arrival.order;
	// Its second delivery must not run as a payment.
	if (opens && announces?.kind === 'paid') ledger = withHolder(ledger, 'paid', events[0].id);
	if (placed.isNewVersion || (opens && version?.hash === ledger.course.versionHash)) {
		const versionEventId = keepsOwn ? events[0].id : undefined;
		ledger = { ...ledger, course: { ...ledger.course, versionEventId } };
	}
	const endsWaiting =
		order.ledger.course.awaits !== undefined && (opens || ledger.stage === 'cancelled');
	await writeOrder(tx, order, {
		...ledger,
		reviewFor: placed.mayRenew || endsWaiting ? endpoint.id : ledger.reviewFor,
	});
	return { kind: 'added', events };
}
