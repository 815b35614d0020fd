// What becomes of a new event, given what is known of its order.
import { DAY_MS } from '../../basics/time';
import type { Bar, KnownOrder, Mention, OrderRules, Slot, Source, Stage } from '../../model/order';
import { STAGES } from '../../model/order';
import type { EndpointRow } from '../../model/rows';
import { senderOf } from '../../senders';
import { slotOf } from './mention';

/** How far back an endpoint can be sure of having heard of an order. */
export type Memory = Pick<
	EndpointRow,
	'trackedSince' | 'forgottenBefore' | 'restoredAt' | 'paused' | 'pausedBy'
>;

export interface Newcomer {
	name: string;
	source: Source;
	receivedAt: number;
	order: Mention;
	rules: OrderRules;
}

export interface Placement {
	/** The opening event's, if it opens its order in place of that. */
	name: string;
	slot: Slot | null;
	bar?: Bar;
	/** Where its order stands after it. */
	stage: Stage | null;
	/** It may have run in a time that the inbox has forgotten. */
	isDoubtful?: boolean;
}

export const UNKNOWN_ORDER: KnownOrder = { stage: null, opening: null, listed: null };

/** Who has paused an endpoint that was just restored. */
export const BY_RESTORE = 'shop-webhook restore';

export const isPausedByRestore = ({ paused, pausedBy }: Memory): boolean =>
	paused > 0 && pausedBy === BY_RESTORE;

export const furthest = (...stages: Array<Stage | null>): Stage | null =>
	STAGES.findLast((stage) => stages.includes(stage)) ?? null;

// A workflow that catches up seldom looks further back.
const UNDATED_IMPORTS_MS = 7 * DAY_MS;

function mayHaveRun(
	{ order, source, receivedAt }: Newcomer,
	known: KnownOrder,
	memory: Memory,
): boolean {
	const { restoredAt, forgottenBefore } = memory;
	if (order.createdAt !== undefined)
		return order.createdAt < Math.max(restoredAt ?? 0, known.stage ? 0 : forgottenBefore);
	if (restoredAt === null) return false;
	// Its age is not known. A sender's retries come soon, but a workflow may fetch it days later.
	return source === 'delivery'
		? isPausedByRestore(memory)
		: receivedAt - restoredAt < UNDATED_IMPORTS_MS;
}

/** Had the order been opened, the endpoint would know. */
function isRecent({ order, rules, receivedAt }: Newcomer, memory: Memory): boolean {
	// Without a date, only a payment is sure to be news.
	if (order.createdAt === undefined) return rules.opensWhen === 'paid' && order.isPaid === true;
	const keptSince = receivedAt - rules.keepKeysDays * DAY_MS;
	// Shops write whole seconds.
	const trackedSince = memory.trackedSince - (memory.trackedSince % 1000);
	return order.createdAt >= Math.max(trackedSince, memory.forgottenBefore, keptSince);
}

/** Before an order is placed, an event may be held back, or open it in place of the usual one. */
function beforeOpening(event: Newcomer, known: KnownOrder, memory: Memory): Placement {
	const { name, order, rules } = event;
	const { read, openingEvent, updateComesFirst } = senderOf(rules.sender).orders;
	const slot = slotOf(name, rules);
	const isOpening = slot === 'opening';
	if (!isOpening && known.stage === null && !isRecent(event, memory))
		return { name, slot, stage: null };

	const waitsForPayment = rules.opensWhen === 'paid' && read !== undefined;
	if (waitsForPayment && !(order.isPaid && (order.isWhole || isOpening)))
		return { name, slot, stage: 'unpaid', bar: 'unpaid' };

	const wasHeldBack = known.stage !== null;
	const standsIn = order.isWhole && (waitsForPayment || wasHeldBack || updateComesFirst);
	// Where the list takes in every update, an old order's must still not pass for a new order.
	if (standsIn && rules.hasOpeningOutput && (wasHeldBack || isRecent(event, memory)))
		return { name: openingEvent, slot: 'opening', stage: 'placed' };
	if (isOpening || standsIn) return { name, slot, stage: 'placed' };
	// Such as the deletion of a basket that was never ordered.
	const isOfDraft = known.stage === 'draft' && !order.isPaid;
	return { name, slot, stage: known.stage, bar: isOfDraft ? 'draft' : undefined };
}

export function placeEvent(event: Newcomer, known: KnownOrder, memory: Memory): Placement {
	const { name, order, rules } = event;
	if (order.isDraft)
		return { name, slot: null, stage: furthest(known.stage, 'draft'), bar: 'draft' };

	const placed: Placement =
		order.ids.length === 0 || known.stage === 'placed'
			? { name, slot: slotOf(name, rules), stage: known.stage }
			: beforeOpening(event, known, memory);
	if (placed.bar || placed.slot === null) return placed;
	if (known[placed.slot] !== null) return { ...placed, bar: 'again' };
	return { ...placed, isDoubtful: mayHaveRun(event, known, memory) };
}
