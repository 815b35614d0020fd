// Which part of an order each call was about.
import { groupBy } from '../../basics/maps';
import type { CallRecord } from '../../model/call';
import type { OrderLine, OrderSummary } from '../../model/orderSummary';
import { hasMask } from '../calls/secrets';

export type About =
	/** It creates what the ERP itself calls an order or a sale, and carries this one's number. */
	| { kind: 'order' }
	/** `number` counts from 1. The line of a call has the quantity that was sent. */
	| { kind: 'line'; number: number; line: OrderLine }
	/** Nothing of the order is recognised in it, so its own values have to tell. */
	| { kind: 'other'; values: string; item?: [number: number, of: number] };

export interface Booking {
	call: CallRecord;
	about: About;
}

export interface Bookings {
	made: Booking[];
	/** The lines that no call was made for, as far as that can be told. */
	unsentLines: Array<Extract<About, { kind: 'line' }>>;
	/** Where it cannot: how many items of the last step had no call. */
	unsentItems: number;
}

const VALUES_SHOWN = 4;

export const carries = ({ request }: CallRecord, value: string): boolean =>
	Object.values(request.fields).some((text) => text.toLowerCase() === value.toLowerCase());

/** `POST erp/orders`, `POST erp/sale.order/create`, `POST erp/db/ model.sale.sale.create` */
const CREATES_SALE =
	/^POST (?!.*purchase).*[\s/._-](sales?)?(orders?|sales?)([./_]?(create|add|insert|new))?\/?$/i;
const QUANTITY_FIELD = /(quantity|qty|menge)$/i;

export const isQuantity = (path: string): boolean => QUANTITY_FIELD.test(path);

/** A customer, an address or a credit note can carry the order's number too. */
const createsSale = ({ request }: CallRecord): boolean => CREATES_SALE.test(request.target);

/** The call that is about the order as a whole: it stands alone, and carries its number. */
function orderCallIn(calls: CallRecord[], number: string | null): CallRecord | undefined {
	const bare = number?.replace(/^#/, '');
	const isIn = (text: string): boolean => !!bare && !/\s/.test(text) && text.endsWith(bare);
	const carrying = calls.filter(
		({ itemCount = 1, request, state }) =>
			itemCount === 1 && state !== 'unsent' && Object.values(request.fields).some(isIn),
	);
	return carrying.find(createsSale) ?? carrying[0];
}

/** The order may have been corrected since. Nothing if the request has no quantity, or several. */
function quantitySent({ request }: CallRecord): string | undefined {
	const sent = Object.entries(request.fields).filter(([path]) => isQuantity(path));
	return sent.length === 1 ? sent[0][1] : undefined;
}

function ownValues(call: CallRecord, sibling: CallRecord | undefined): About {
	const fields = Object.entries(call.request.fields).filter(
		([path, text]) => !['(url)', 'method', 'jsonrpc'].includes(path) && !hasMask(text),
	);
	const own = fields.filter(([path, text]) => sibling && sibling.request.fields[path] !== text);
	const values = (own.length > 0 ? own : fields)
		.slice(0, VALUES_SHOWN)
		.map(([path, text]) => `${path.replace(/^.*\./, '')}: ${text.slice(0, 60)}`)
		.join(', ');
	const { item, itemCount = 1 } = call;
	return {
		kind: 'other',
		values,
		item: item !== undefined && itemCount > 1 ? [item + 1, itemCount] : undefined,
	};
}

export function bookingsOf(
	calls: CallRecord[],
	{ lines }: OrderSummary,
	number: string | null,
): Bookings {
	const byName = groupBy(lines.keys(), (at) =>
		(lines[at].sku ?? lines[at].name ?? '').toLowerCase(),
	);
	const byStep = groupBy(calls, ({ stepId }) => stepId);
	const orderCall = orderCallIn(calls, number);
	const covered = new Set<number>();
	/** By step and name, for the same article in two lines. */
	const taken = new Map<string, number>();
	const toLine = (at: number): Bookings['unsentLines'][number] => ({
		kind: 'line',
		number: at + 1,
		line: lines[at],
	});

	const aboutOf = (call: CallRecord): About => {
		const values = new Set(Object.values(call.request.fields).map((text) => text.toLowerCase()));
		const names = [...values].filter((value) => byName.has(value));
		if (call === orderCall || names.length !== 1) {
			for (const at of names.flatMap((name) => byName.get(name) ?? [])) covered.add(at);
			const sibling = byStep.get(call.stepId)?.find((other) => other !== call);
			return call === orderCall && createsSale(call) ? { kind: 'order' } : ownValues(call, sibling);
		}
		const [same, key] = [byName.get(names[0]) ?? [], `${call.stepId} ${names[0]}`];
		const nth = taken.get(key) ?? 0;
		taken.set(key, nth + 1);
		const at = same[Math.min(nth, same.length - 1)];
		covered.add(at);
		return { ...toLine(at), line: { ...lines[at], quantity: quantitySent(call) } };
	};
	// What was never sent may have been corrected since, so only the order itself tells of that.
	const made = calls
		.filter(({ state }) => state !== 'unsent')
		.map((call) => ({ call, about: aboutOf(call) }));

	const last = made.at(-1)?.call;
	// Until a line has had a call of its own, they may all be inside the order's.
	const linesAreKnown = made.some(({ about }) => about.kind === 'line');
	const ofLastStep = made.filter(({ call }) => call.stepPath === last?.stepPath).length;
	return {
		made,
		unsentLines: linesAreKnown
			? [...lines.keys()].filter((at) => !covered.has(at)).map(toLine)
			: [],
		unsentItems: linesAreKnown || last?.item === undefined ? 0 : (last.itemCount ?? 0) - ofLastStep,
	};
}

/** Such as `2 × MUG-BLUE (Blue mug)`. */
export function describeLine({ quantity, sku, name }: OrderLine): string {
	const article = sku && name ? `${sku} (${name})` : (sku ?? name);
	return quantity ? `${quantity} × ${article}` : (article ?? '');
}
