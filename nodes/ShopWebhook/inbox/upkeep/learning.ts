// Reads the orders out of events that were stored by an older version, or under other options.
// Only a trigger knows its sender, so this cannot be a part of the migration itself.
import { NO_EVENT, type Happening, type Ledger } from '../../model/ledger';
import type { Mention, OrderNaming, Stage } from '../../model/order';
import { barOf } from '../../model/outcome';
import type { BodyRow, EndpointRow, EventRow } from '../../model/rows';
import { standingOfShop } from '../../policy/copies';
import { contentOf } from '../../policy/item';
import { ageOf, happeningOf, holderOf, withFacts, withHolder } from '../../policy/orders/ledger';
import { mentionIn, onceAs, tellsOrders } from '../../policy/orders/mention';
import { orderNumberOf } from '../../policy/orders/number';
import { senderOf } from '../../senders';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { lockEndpoint, readEndpoint, updateEndpoint } from '../endpoints';
import { noteShop } from '../endpoints/copies';
import { readCalls } from '../journal';
import { lockOrder, orderKeys, writeOrder } from '../orders';
import { noteErpIds } from '../orders/erpIds';
import { NO_ROLE, reassign } from '../orders/holders';
import { oneStep, updateEvent } from '../queue/events';
import { close } from '../queue/transitions';
import { newestEventId } from '../queue/watch';
import { renumber } from './numbering';

const STEP = 200;
// Walking by id needs no index of its own. This bounds a step among other endpoints' events.
const IDS_PER_STEP = 5000;

const isUnstarted = ({ status, attempt, replays }: EventRow): boolean =>
	status === 'pending' && attempt + replays === 0;

async function setAside(
	tx: Transaction,
	event: EventRow,
	kind: 'draft' | 'again',
	now: number,
): Promise<void> {
	await close(tx, await reassign(tx, event, NO_ROLE), { status: 'ignored', cause: { kind } }, now);
}

/** Of two events for one thing, one that has started keeps it, or else the older. */
async function settleHolder(
	tx: Transaction,
	event: EventRow,
	{ ledger, happening }: { ledger: Ledger; happening: Happening },
	now: number,
): Promise<Ledger> {
	const holderId = holderOf(ledger, happening) ?? event.id;
	if (holderId === event.id) return withHolder(ledger, happening, event.id);
	const holder = await first<EventRow>(tx, sql`SELECT * FROM events WHERE id = ${holderId}`);
	if (holder && isUnstarted(holder) && (!isUnstarted(event) || event.id < holder.id)) {
		await setAside(tx, holder, 'again', now);
		return withHolder(ledger, happening, event.id);
	}
	if (isUnstarted(event)) await setAside(tx, event, 'again', now);
	return ledger;
}

/** The ledger has it already. Reading it again could undo what has happened since. */
const isInLedger = (event: EventRow, { ledgerSince }: EndpointRow): boolean =>
	event.orderKey !== null && event.receivedAt >= ledgerSince;

/** All that it shows is past, and nothing runs for it. */
function withPast(before: Ledger, event: EventRow, order: Mention, orderNumber?: string): Ledger {
	const { version, announces, changedAt = 0 } = order;
	const age = ageOf(order, before, false);
	const ledger = withFacts(before, { order, orderNumber, receivedAt: event.receivedAt, age });
	const signs = [...(version && age === 'newer' ? version.shows : []), announces ?? []].flat();
	const past = Object.fromEntries(signs.map((sign) => [happeningOf(sign), NO_EVENT]));
	const newest = version &&
		age === 'newer' && { update: { at: changedAt, hash: version.hash }, versionEventId: event.id };
	return {
		...ledger,
		happened: { ...past, ...ledger.happened },
		course: { ...ledger.course, ...newest },
		firstSeenAt: Math.min(ledger.firstSeenAt, event.receivedAt),
	};
}

function stageShownBy(event: EventRow, order: Mention, sender: string): Stage | null {
	const bar = barOf(event);
	if (order.isDraft) return 'draft';
	if (bar === 'unpaid' || bar === 'cancelled') return bar;
	const standsIn = order.isWhole && senderOf(sender).orders.updateComesFirst;
	return event.happening === 'opening' || standsIn ? 'placed' : null;
}

async function learnOrder(
	tx: Transaction,
	endpoint: EndpointRow,
	{ stored, raw }: { stored: EventRow; raw: Uint8Array },
	naming: OrderNaming,
	now: number,
): Promise<void> {
	const sender = senderOf(naming.sender);
	const made = Object.values(sender.orders.life ?? {}).filter(({ isOurs }) => isOurs);
	if (stored.happening && made.some(({ name }) => name === stored.name)) return;
	const content = contentOf(stored, raw);
	const order = mentionIn(content, naming);
	// Its shop's events have run, so nobody need be asked about that shop.
	Object.assign(endpoint, await noteShop(tx, endpoint, order.shop, { now, isConfirmed: true }));
	const standing = standingOfShop(endpoint, order.shop);
	if (stored.parkedFor !== null || typeof standing === 'string') return;
	const keys = orderKeys(endpoint, { ...order, ...standing });
	if (keys.orderKey === null && stored.orderKey === null) return;

	const { orderKey, ledger: before } = await lockOrder(tx, keys, stored.receivedAt);
	const isKnown = isInLedger(stored, endpoint) && stored.orderKey === orderKey;
	const happening = order.isDraft ? null : onceAs(stored.name, naming, order);
	if (isKnown && happening === stored.happening) return;
	const event = { ...stored, orderKey, happening };
	await updateEvent(tx, event.id, { orderKey, happening });
	if (order.isDraft && isUnstarted(event)) await setAside(tx, event, 'draft', now);
	if (event.changed) await noteErpIds(tx, event, endpoint, await readCalls(tx, event.id));

	const number = orderNumberOf(content, sender, naming.numberFields);
	const facts = isKnown ? before : withPast(before, event, order, number);
	const shown = stageShownBy(event, order, naming.sender);
	const ledger = { ...facts, stage: shown === 'placed' ? shown : (facts.stage ?? shown) };
	const runs = happening !== null && event.status !== 'ignored';
	const settled = runs ? await settleHolder(tx, event, { ledger, happening }, now) : ledger;
	await writeOrder(tx, event, settled);
}

/** An order whose body is gone cannot be made known, so nobody can be sure of those before it. */
const isBeyondRecall = (event: EventRow, naming: OrderNaming): boolean =>
	event.role === 'opens' && !event.test && event.orderKey === null && tellsOrders(naming);

/** One small step, from the newest event back. True if there is more to do. */
export async function learnStep(
	tx: Transaction,
	endpointId: number,
	{ sender, numberFields, oncePerOrder }: OrderNaming,
	now: number,
): Promise<boolean> {
	const naming = { sender, numberFields, oncePerOrder };
	const learnedBy = JSON.stringify(naming);
	const seen = await readEndpoint(tx, endpointId);
	if (seen.learnedBy === learnedBy && seen.unlearnedBelow === 0) return false;

	const endpoint = await lockEndpoint(tx, endpointId);
	let below = endpoint.unlearnedBelow;
	if (endpoint.learnedBy !== learnedBy) {
		const any = await first(
			tx,
			sql`SELECT id FROM events WHERE endpoint_id = ${endpointId} LIMIT 1`,
		);
		below = any ? (await newestEventId(tx)) + 1 : 0;
	}
	const lowest = Math.max(0, below - IDS_PER_STEP);
	const events = oneStep(
		await tx.query<EventRow>(sql`SELECT id, body_size FROM events
			WHERE id >= ${lowest} AND id < ${below} AND +endpoint_id = ${endpointId} ORDER BY id DESC LIMIT ${STEP}`),
	);

	let { forgottenBefore } = endpoint;
	for (const { id } of events) {
		// Read only now, since a newer event of this step may have set it aside.
		const [stored] = await tx.query<EventRow>(sql`SELECT * FROM events WHERE id = ${id}`);
		const bodies = await first<BodyRow>(tx, sql`SELECT * FROM bodies WHERE event_id = ${id}`);
		if (bodies) {
			// A correction changes what the order is called, but not which order it is.
			await learnOrder(tx, endpoint, { stored, raw: bodies.original ?? bodies.body }, naming, now);
			await renumber(tx, stored, bodies.body, naming);
		} else if (isBeyondRecall(stored, naming))
			forgottenBefore = Math.max(forgottenBefore, stored.receivedAt);
	}
	const unlearnedBelow = events.at(-1)?.id ?? lowest;
	await updateEndpoint(tx, endpointId, { learnedBy, unlearnedBelow, forgottenBefore });
	return unlearnedBelow > 0;
}
