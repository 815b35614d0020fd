// All that an arriving event leads to: its own place, further events, and its order's new ledger.
import { NO_EVENT, type Ledger } from '../../model/ledger';
import type { Bar } from '../../model/order';
import { senderOf } from '../../senders';
import { Audience, type Published } from './audience';
import { ageOf, holderOf, withFacts, type Age } from './ledger';
import { liveOn, type Made } from './life';
import { onceAs } from './mention';
import {
	awaitedBy,
	placeEvent,
	placeRevision,
	type Memory,
	type Newcomer,
	type Placement,
	type Scene,
} from './placement';

export interface Plan {
	own: Placement;
	/** It was fetched or imported, and counts as a further version of its order. */
	isRevision: boolean;
	made: Made[];
	/** It does not yet know the ids of these events. */
	ledger: Ledger;
	/** No event has the order as it is in this one. */
	isNewVersion: boolean;
}

function isRevision(
	{ name, source, order, rules, missed, opensFrom = 0 }: Newcomer,
	known: Ledger,
): boolean {
	if (source === 'delivery' || !order.version) return false;
	if (holderOf(known, onceAs(name, rules)) !== undefined) return true;
	const isOld = (order.createdAt ?? 0) < opensFrom;
	// It may have been delivered to an output without a wire.
	if (known.stage === 'placed') return isOld || missed === true || order.status === 'deleted';
	// An old order that was held back has not been booked.
	return known.stage === null && isOld && !order.isDraft;
}

/** Ties go by arrival. But a late opening, an import and a slow page say nothing by coming last. */
function winsTie({ name, source, rules, askedAt = 0 }: Newcomer, known: Ledger): boolean {
	if (source === 'delivery') return name !== senderOf(rules.sender).orders.openingEvent;
	return askedAt > (known.course.versionSeenAt ?? 0);
}

function updateBar({ event, before, ledger, audience }: Scene, age: Age): Bar | undefined {
	const { order, source, missed } = event;
	const { update } = before.course;
	if (age === 'older') return 'outdated';
	if (update?.hash === order.version?.hash) return 'unchanged';
	if (source === 'delivery') return undefined;
	// A plugin may add to a delivery what the API lacks, so at the same time only the main facts count.
	const hasChanged =
		ledger.status !== before.status ||
		ledger.refunded !== before.refunded ||
		ledger.course.contentHash !== before.course.contentHash;
	const isNewer = (order.changedAt ?? 0) > (update?.at ?? audience.began - 1000);
	return isNewer || (age === 'newer' && update && (hasChanged || !missed))
		? undefined
		: 'unchanged';
}

/** What was only noted while it had not opened has yet to run. */
const fromNothing = (ledger: Ledger, openedAt: number): Ledger => ({
	...ledger,
	openedAt,
	happened: Object.fromEntries(Object.entries(ledger.happened).filter(([, id]) => id > NO_EVENT)),
});

export function planArrival(given: Newcomer, before: Ledger, endpoint: Memory & Published): Plan {
	const { updateEvent = '' } = senderOf(given.rules.sender).orders;
	const revises = isRevision(given, before);
	const event = revises
		? { ...given, name: updateEvent, order: { ...given.order, isDraft: false } }
		: given;
	const { order, receivedAt } = event;
	const age = ageOf(order, before, winsTie(event, before));
	const audience = new Audience(event.rules, endpoint);
	const facts = withFacts(before, { ...event, age, isPresent: event.source === 'fetched' });
	const scene: Scene = { event, before, ledger: facts, memory: endpoint, audience };

	const { stage, ...own } = revises ? placeRevision(scene) : placeEvent(scene);
	const isUpdate = own.name === updateEvent && own.happening === null && order.ids.length > 0;
	if (isUpdate) own.bar ??= updateBar(scene, age);
	const opens = own.happening === 'opening' && !own.bar;

	const course = { ...facts.course };
	if (order.version && (opens || (isUpdate && !own.bar)) && age !== 'older')
		course.update = { at: order.changedAt ?? 0, hash: order.version.hash };
	course.awaits = awaitedBy(scene, stage);
	const staged = { ...facts, stage, course };
	const ledger = opens ? fromNothing(staged, receivedAt) : staged;

	const isNewVersion = facts.course.versionHash !== before.course.versionHash;
	const plan = { own, isRevision: revises, made: [], ledger, isNewVersion };
	const isHeldBack = own.bar === 'draft' || own.bar === 'unpaid' || own.bar === 'cancelled';
	if (isHeldBack || order.ids.length === 0) return plan;
	return { ...plan, ...liveOn({ ...scene, ledger }, { own, age, opens }) };
}
