// Keeps an order's facts up to date, whether or not any event runs for them.
import {
	NO_EVENT,
	type Change,
	type Happening,
	type Ledger,
	type UnheardKind,
} from '../../model/ledger';
import { LIFE, type Mention, type OrderStatus, type Sign } from '../../model/order';
import { sumOf } from '../../senders/versions';

/** How an event's version compares with the newest that is known. `same`: it has nothing newer to say. */
export type Age = 'newer' | 'same' | 'older';

export const blankLedger = (firstSeenAt: number): Ledger => ({
	stage: null,
	happened: {},
	course: {},
	number: null,
	createdAt: null,
	changedAt: null,
	firstSeenAt,
	openedAt: null,
	status: null,
	wasPaid: 0,
	currency: null,
	total: null,
	refunded: 0,
	unheard: [],
	unheardAt: null,
	reviewFor: null,
	erasedAt: null,
});

export const happeningOf = ({ kind, id }: Sign): Happening => (id ? `${kind} ${id}` : kind);

export const kindOf = (happening: Happening | null): Sign['kind'] =>
	happening?.split(' ')[0] as Sign['kind'];

export const refundIdIn = (happening: Happening | null): string | undefined =>
	/^refund (.*)/s.exec(happening ?? '')?.[1];

/** The id of the event that runs for it, if one does. */
export function holderOf({ happened }: Ledger, happening: Happening | null): number | undefined {
	const mark = happening === null ? NO_EVENT : happened[happening];
	return mark > NO_EVENT ? mark : undefined;
}

export const isCalledOff = ({ status }: Pick<Ledger, 'status'>): boolean =>
	status === 'cancelled' || status === 'deleted';

export const isChange = (kind: Sign['kind']): kind is Change =>
	kind === 'edited' || kind === 'refund' || kind === 'cancelled';

/** The event now runs for that. An opening lets its order in. */
export function withHolder(ledger: Ledger, happening: Happening, eventId: number): Ledger {
	const held = { ...ledger, happened: { ...ledger.happened, [happening]: eventId } };
	return happening === 'opening'
		? { ...held, stage: 'placed', course: { ...held.course, awaits: undefined } }
		: held;
}

export const withUnheard = (ledger: Ledger, kind: UnheardKind, now: number): Ledger => ({
	...ledger,
	unheard: [...new Set([...ledger.unheard, kind])],
	unheardAt: now,
});

/** What has run for the order after this event, if that is its opening. A sale that is booked anew lacks it. */
export function ranAfter(ledger: Ledger, eventId: number): Array<Sign['kind']> {
	if (holderOf(ledger, 'opening') !== eventId) return [];
	const ran = Object.entries(ledger.happened).filter(([, id]) => id > eventId);
	return LIFE.filter((kind) => ran.some(([happening]) => kindOf(happening) === kind));
}

export function withoutUnheard(ledger: Ledger, kind: Sign['kind']): Ledger {
	const unheard = ledger.unheard.filter((other) => other !== kind);
	return { ...ledger, unheard, unheardAt: unheard.length > 0 ? ledger.unheardAt : null };
}

/** Shops write whole seconds. `winsTie`: it is known to have been read after the other. */
export function ageOf({ changedAt }: Mention, ledger: Ledger, winsTie: boolean): Age {
	if (ledger.changedAt === null || (changedAt ?? 0) > ledger.changedAt) return 'newer';
	if (changedAt !== undefined && changedAt < ledger.changedAt) return 'older';
	return winsTie ? 'newer' : 'same';
}

export interface Sighting {
	order: Mention;
	orderNumber?: string;
	receivedAt: number;
	age: Age;
	/** The shop was just asked, so this is how the order stands. */
	isPresent?: boolean;
}

function statusAfter(before: Ledger, { order, isPresent }: Sighting): OrderStatus {
	// A deletion has no time of its own, and an update from before it may come late.
	const mayBeFromBefore = !isPresent && (order.changedAt ?? 0) <= (before.course.deletedAt ?? 0);
	if (before.status === 'deleted' && mayBeFromBefore) return 'deleted';
	if (order.status) return order.status;
	return (before.status ?? 'placed') === 'placed' && order.isPaid
		? 'paid'
		: (before.status ?? 'placed');
}

/** An order that is revived can be cancelled or deleted again. A tie is no proof that it was. */
function afterRevival(before: Ledger, status: OrderStatus, order: Mention): Ledger['happened'] {
	const { cancelled, deleted, ...others } = before.happened;
	const isLater = order.version && (order.changedAt ?? Infinity) > (before.changedAt ?? 0);
	if (!isLater || status === 'deleted' || (cancelled ?? deleted) === undefined)
		return before.happened;
	return status === 'cancelled' && cancelled !== undefined ? { ...others, cancelled } : others;
}

function refundedAfter(before: Ledger, { order, age }: Sighting): number {
	const { version, announces, refunded = 0 } = order;
	if (version) return age === 'newer' ? refunded : before.refunded;
	const isNews = announces && before.happened[happeningOf(announces)] === undefined;
	return Math.max(refunded, sumOf([before.refunded, isNews ? announces.amount : 0]));
}

export function withFacts(before: Ledger, sighting: Sighting): Ledger {
	const { order, orderNumber, receivedAt, age } = sighting;
	const { version, total } = order;
	const ledger = {
		...before,
		number: before.number ?? orderNumber ?? null,
		createdAt: before.createdAt ?? order.createdAt ?? null,
		wasPaid: before.wasPaid || Number(order.isPaid ?? false),
		refunded: refundedAfter(before, sighting),
	};
	if (version && age !== 'newer') return ledger;

	const status = statusAfter(before, sighting);
	const course = { ...before.course };
	if (status !== before.status) course.deletedAt = status === 'deleted' ? receivedAt : undefined;
	if (version) {
		const { hash: versionHash, contentHash } = version;
		Object.assign(course, { versionHash, contentHash, versionSeenAt: receivedAt });
	}
	return {
		...ledger,
		...(total && { total: total.amount, currency: total.currency?.slice(0, 10) || null }),
		changedAt: (version && order.changedAt) ?? before.changedAt,
		happened: afterRevival(before, status, order),
		status,
		course,
	};
}

/** For two rows that turn out to be of one order. Where both know something, `main` is right. */
export function merged(main: Ledger, other: Ledger): Ledger {
	const known = Object.entries(main).filter(([, value]) => value !== null);
	const held = Object.entries(other.happened).filter(([one]) => holderOf(main, one) === undefined);
	return {
		...other,
		...Object.fromEntries(known),
		stage: other.stage === 'placed' ? 'placed' : (main.stage ?? other.stage),
		happened: { ...main.happened, ...Object.fromEntries(held) },
		wasPaid: main.wasPaid || other.wasPaid,
		refunded: Math.max(main.refunded, other.refunded),
		unheard: [...new Set([...main.unheard, ...other.unheard])],
	};
}
