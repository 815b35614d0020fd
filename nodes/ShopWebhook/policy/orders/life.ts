// What a version of an order shows to have happened, and the events that are made for that.
import { wholeSecond } from '../../basics/time';
import { DUE, NO_EVENT, type Ledger } from '../../model/ledger';
import { LIFE, type Sign } from '../../model/order';
import { senderOf } from '../../senders';
import type { LifeEvent } from '../../senders/sender';
import { happeningOf, holderOf, isChange, withoutUnheard, withUnheard, type Age } from './ledger';
import { onceAs } from './mention';
import type { Placement, Scene } from './placement';
import { withUndone } from './undone';

// Each has a copy of the order, so one delivery must not make any number of them.
const MAX_MADE = 100;

export interface Made extends Placement {
	sign: Sign;
	/** It runs only if the shop's API dates it to this time or later. */
	runsIfAfter?: number;
}

/** What has become of the event that brought the version. */
export interface Arrived {
	own: Placement;
	age: Age;
	opens: boolean;
}

function signsOf({ event: { order }, before, ledger }: Scene, { age, opens }: Arrived): Sign[] {
	const { version, announces } = order;
	if (!version || age === 'older') return announces ? [announces] : [];
	const { contentHash = version.contentHash, changes = 0 } = before.course;
	const isEdited = age === 'newer' && !opens && contentHash !== version.contentHash;
	const edits: Sign[] = isEdited ? [{ kind: 'edited', id: `version ${changes + 1}` }] : [];
	// A version that has lost a tie is no proof of what can be undone.
	const holds = ({ kind }: Sign): boolean =>
		age === 'newer' || kind === ledger.status || (kind !== 'cancelled' && kind !== 'deleted');
	return [...version.shows.filter(holds), ...edits].sort(
		(a, b) => LIFE.indexOf(a.kind) - LIFE.indexOf(b.kind),
	);
}

/** It is known not to have happened before this. */
function earliestOf({ event, before, ledger, audience }: Scene, sign: Sign): number {
	const { readAt = 0, known } = audience.connection ?? {};
	// Had the order changed before the connection's last reading, that would have brought it.
	const wasWatched =
		(before.course.versionSeenAt ?? 0) >= Math.max(audience.began, known?.cursor.since ?? 0) &&
		(event.order.changedAt ?? 0) >= wholeSecond(readAt);
	return sign.at ?? Math.max(ledger.createdAt ?? 0, before.changedAt ?? 0, wasWatched ? readAt : 0);
}

/** An order that was opened since then starts from nothing. */
function isAfter(scene: Scene, sign: Sign, since: number): boolean | undefined {
	const { event, ledger } = scene;
	if ((ledger.openedAt ?? 0) >= since || earliestOf(scene, sign) >= since) return true;
	return (sign.at ?? event.order.changedAt ?? Infinity) < since ? false : undefined;
}

/** The event to make for it, or else what the ledger notes in place of one. */
function eventFor(
	scene: Scene,
	{ own, opens }: Arrived,
	sign: Sign,
	life: LifeEvent,
): Made | number {
	const { event, ledger, audience, memory } = scene;
	if (life.cannotBeMade || !audience.asksFor(life)) return NO_EVENT;
	// Once per Order holds for an event that is made, as it would for the shop's own.
	const listed = onceAs(life.name, event.rules);
	if (listed === 'opening' || holderOf(ledger, listed) !== undefined) return NO_EVENT;
	const happening = happeningOf(sign);
	const since = audience.since(life.name);
	const isNew = ledger.happened[happening] === DUE || isAfter(scene, sign, since);
	// The shop sends its own, unless this delivery was it, and has become the opening.
	if (!life.isOurs && event.source === 'delivery' && sign !== event.order.announces)
		return isNew ? DUE : NO_EVENT;
	if (isNew === false) return NO_EVENT;

	const isDoubtful =
		(opens && own.isDoubtful) || earliestOf(scene, sign) < (memory.restoredAt ?? 0);
	const made = { name: life.name, happening: listed ?? happening, sign, isDoubtful };
	if (isNew) return made;
	const canAsk = sign.kind === 'refund' && life.isOurs && audience.connection !== undefined;
	return canAsk ? { ...made, runsIfAfter: since } : { ...made, bar: 'undated' };
}

/** Whether an update tells the workflow of whatever this version shows. */
function isHeardAsUpdate({ event, audience }: Scene, { opens }: Arrived): boolean {
	const { updateEvent: name } = senderOf(event.rules.sender).orders;
	if (!name || opens) return false;
	const isDelivered = event.source === 'delivery' && event.name === name;
	return isDelivered ? audience.isWired(name) : audience.asksFor({ name });
}

/** The ERP has the order, and this is not from a time before anything of the kind was kept. */
function concernsErp(scene: Scene, { opens }: Arrived, sign: Sign): boolean {
	const { before, audience } = scene;
	const isNews =
		before.course.versionHash !== undefined || earliestOf(scene, sign) >= audience.began;
	return opens || (holderOf(before, 'opening') !== undefined && isNews);
}

export function liveOn(scene: Scene, arrived: Arrived): { made: Made[]; ledger: Ledger } {
	const { event, audience } = scene;
	const { own } = arrived;
	const { announces } = event.order;
	const happened = { ...scene.ledger.happened };
	const course = { ...scene.ledger.course };
	let ledger: Ledger = { ...scene.ledger, happened, course };
	const made: Made[] = [];

	for (const sign of signsOf(scene, arrived)) {
		const happening = happeningOf(sign);
		const mark: number | undefined = happened[happening];
		// A payment that has opened its order has run.
		const isOwn = sign === announces && (own.name === event.name || sign.kind === 'paid');
		if (mark !== undefined && mark !== DUE && !isOwn) continue;

		const life = senderOf(event.rules.sender).orders.life?.[sign.kind];
		const mayMake = life && !isOwn && made.length < MAX_MADE;
		const result = mayMake ? eventFor(scene, arrived, sign, life) : NO_EVENT;
		const isSecond = (one: Made): boolean =>
			[own, ...made].some((other) => other.happening === one.happening);
		const one = typeof result === 'number' || isSecond(result) ? undefined : result;
		if (one) made.push(one);
		if (holderOf(ledger, happening) === undefined)
			happened[happening] = result === DUE ? DUE : NO_EVENT;

		const isHeard = isOwn
			? audience.isWired(own.name)
			: result === DUE || (one && !one.bar && audience.isWired(one.name));
		if (mark === undefined && isChange(sign.kind)) {
			Object.assign(course, { changes: (course.changes ?? 0) + 1, lastChange: sign.kind });
			if (!isHeard && !isHeardAsUpdate(scene, arrived) && concernsErp(scene, arrived, sign))
				ledger = withUnheard(ledger, sign.kind, event.receivedAt);
		}
		if (one?.bar) ledger = withUnheard(ledger, sign.kind, event.receivedAt);
		if (isOwn && isHeard && sign.kind !== 'refund') ledger = withoutUnheard(ledger, sign.kind);
		// The next version shows this same edit.
		if (isOwn && isHeard && sign.kind === 'edited') course.contentHash = undefined;
	}
	return { made, ledger: withUndone(scene, ledger) };
}
