// What becomes of a new event itself, given what is known of its order.
import { DAY_MS, wholeSecond } from '../../basics/time';
import { LEDGER_DAYS, type Awaited, type Happening, type Ledger } from '../../model/ledger';
import type { Bar, Mention, OrderRules, Source, Stage } from '../../model/order';
import type { EndpointRow } from '../../model/rows';
import { senderOf } from '../../senders';
import type { Audience } from './audience';
import { holderOf, isCalledOff } from './ledger';
import { onceAs } from './mention';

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
	orderNumber?: string;
	rules: OrderRules;
	/** The connection has found it by itself, so the shop should have delivered it. */
	missed?: boolean;
	/** For a fetched order: when the shop was asked, and the age beyond which it must not open. */
	askedAt?: number;
	opensFrom?: number;
}

/** An event, and what is known as it comes. */
export interface Scene {
	event: Newcomer;
	/** Before the event, and with its facts. */
	before: Ledger;
	ledger: Ledger;
	memory: Memory;
	audience: Audience;
}

export interface Placement {
	/** The opening event's, if it opens its order in place of that. */
	name: string;
	happening: Happening | null;
	bar?: Bar;
	/** It may have run in a time that the inbox has forgotten. */
	isDoubtful?: boolean;
	/** Another order had its id. */
	hasKnownId?: boolean;
	/** Its shop, if a question about that is open. */
	parkedFor?: string;
}

/** `stage` is where its order stands after it. */
type Staged = Placement & { stage: Stage | null };

/** Who has paused an endpoint that was just restored. */
export const BY_RESTORE = 'shop-webhook restore';

/** Who has paused one whose counter at the shop is ahead of it. */
export const BY_COUNTER = 'shop-webhook counter';

export const isPausedByRestore = ({ paused, pausedBy }: Memory): boolean =>
	paused > 0 && (pausedBy === BY_RESTORE || pausedBy === BY_COUNTER);

export const keptDays = ({ keepKeysDays }: Pick<OrderRules, 'keepKeysDays'>): number =>
	Math.max(keepKeysDays, LEDGER_DAYS);

// A workflow that catches up seldom looks further back.
const UNDATED_IMPORTS_MS = 7 * DAY_MS;

function mayHaveRun({ event, before, memory }: Scene, happening: Happening | null): boolean {
	const { order, source, receivedAt } = event;
	const { restoredAt, forgottenBefore } = memory;
	const isOnceByName = happening === 'opening' || happening === 'listed';
	if (!isOnceByName) return (order.changedAt ?? Infinity) < (restoredAt ?? 0);
	if (order.createdAt !== undefined)
		return order.createdAt < Math.max(restoredAt ?? 0, before.stage ? 0 : forgottenBefore);
	if (restoredAt === null) return false;
	// Its age is not known. A sender's retries come soon, but a workflow may fetch it days later.
	return source === 'delivery'
		? isPausedByRestore(memory)
		: receivedAt - restoredAt < UNDATED_IMPORTS_MS;
}

/** Had the order been opened, the endpoint would know. */
function isRecent({ event, ledger, memory }: Scene): boolean {
	const { order, rules, receivedAt } = event;
	// Without a date, only a payment is sure to be news.
	if (ledger.createdAt === null) return rules.opensWhen === 'paid' && order.isPaid === true;
	const keptSince = receivedAt - keptDays(rules) * DAY_MS;
	const trackedSince = wholeSecond(memory.trackedSince);
	return ledger.createdAt >= Math.max(trackedSince, memory.forgottenBefore, keptSince);
}

/** It tells of something that comes after a payment, so the payment's own event is only late. */
const followsPayment = ({ announces, isPaid, isWhole }: Mention): boolean =>
	announces !== undefined && (announces.kind === 'refund' || (isPaid === true && !isWhole));

/** Before an order is placed, an event may be held back, or open it in place of the usual one. */
function beforeOpening(scene: Scene, happening: Happening | null): Staged {
	const { event, before, ledger, audience } = scene;
	const { name, order, rules } = event;
	const { read, openingEvent, updateComesFirst } = senderOf(rules.sender).orders;
	const isOpening = happening === 'opening';
	const asSent = { name, happening };
	if (!isOpening && before.stage === null && !isRecent(scene)) return { ...asSent, stage: null };

	// Where nothing books an order, its cancellation may be all that the workflow is for.
	const isOver =
		before.stage === 'cancelled'
			? isCalledOff(ledger)
			: ledger.status === 'cancelled' && !ledger.wasPaid && audience.isWired(openingEvent);
	if (isOver) return { ...asSent, stage: 'cancelled', bar: 'cancelled' };

	const waitsForPayment = rules.opensWhen === 'paid' && read !== undefined;
	if (waitsForPayment && !(order.isPaid && (order.isWhole || isOpening)))
		return { ...asSent, stage: 'unpaid', bar: followsPayment(order) ? undefined : 'unpaid' };

	const wasHeldBack = before.stage !== null;
	const standsIn = order.isWhole && (waitsForPayment || wasHeldBack || updateComesFirst);
	const hasOpeningOutput = rules.outputOf(openingEvent) !== undefined;
	// Where the list takes in every update, an old order's must still not pass for a new order.
	if (standsIn && hasOpeningOutput && (wasHeldBack || isRecent(scene)))
		return { name: openingEvent, happening: 'opening', stage: 'placed' };
	if (isOpening || standsIn) return { ...asSent, stage: 'placed' };
	// Such as the deletion of a basket that was never ordered.
	const isOfDraft = before.stage === 'draft' && !order.isPaid;
	return { ...asSent, stage: before.stage, bar: isOfDraft ? 'draft' : undefined };
}

export function placeEvent(scene: Scene): Staged {
	const { event, before, ledger } = scene;
	const { name, order, rules } = event;
	// An old order in the bin must not pass for a basket, or it would open when it is taken out.
	if (order.isDraft) {
		const stage = before.stage ?? (order.status === 'deleted' ? null : 'draft');
		return { name, happening: null, stage, bar: 'draft' };
	}
	const happening = onceAs(name, rules, order);
	const placed: Staged =
		order.ids.length === 0 || before.stage === 'placed'
			? { name, happening, stage: before.stage }
			: beforeOpening(scene, happening);
	if (placed.bar) return placed;
	if (holderOf(ledger, placed.happening) !== undefined) return { ...placed, bar: 'again' };
	const isUpdate = placed.name === senderOf(rules.sender).orders.updateEvent;
	return { ...placed, isDoubtful: !isUpdate && mayHaveRun(scene, placed.happening) };
}

/** A fetched or imported version of an order that is not to open. It stands for the shop's update. */
export function placeRevision({ event: { name, rules }, before }: Scene): Staged {
	const happening = onceAs(name, rules);
	const isSecond = happening === 'opening' || holderOf(before, happening) !== undefined;
	return { name, happening, stage: before.stage, bar: isSecond ? 'again' : undefined };
}

/** What an event that is to run must wait for, while its order has not opened. */
export function awaitedBy(scene: Scene, stage: Stage | null): Awaited | undefined {
	const { event, ledger, audience } = scene;
	const { read, openingEvent } = senderOf(event.rules.sender).orders;
	if (stage === 'unpaid') return 'payment';
	if (stage !== null || !read || !audience.isWired(openingEvent)) return undefined;
	if (ledger.createdAt !== null && !isRecent(scene)) return undefined;
	if (audience.connection) return 'fetch';
	if (ledger.createdAt !== null) return 'opening';
	// A shop that is asked only for its paid orders sends nothing before the refund.
	return event.rules.opensWhen === 'paid' && event.order.announces?.kind === 'refund'
		? 'payment'
		: ledger.course.awaits;
}
