// The fields in which staff correct an order, and the body that comes of them.
import { groupBy } from '../basics/maps';
import type { Story } from '../inbox/queries/lookup';
import {
	bookingsOf,
	carries,
	isQuantity,
	type About,
	type Booking,
} from '../policy/orders/bookings';
import { isBooked } from '../policy/calls/records';
import { leavesOf, setLeaf, type Leaf } from '../policy/corrections';
import { storedBody } from '../policy/item';
import { summarize } from '../policy/orders/summary';
import { typedLike } from './entries';
import type { FormFault } from './formFault';

export interface CorrectionField extends Leaf {
	/** In the form. */
	name: string;
	/** What the fields beside it belong to: a line, or else a place in the body. */
	group: string;
	line?: Extract<About, { kind: 'line' }>;
	/** The refused call carries it, or it is in the refused line. */
	isSuspect: boolean;
	/** A call that is booked carries it, so a change comes too late for that. */
	isBooked: boolean;
}

// The form has to stay within what a request may hold.
const MAX_FIELDS = 500;
const MAX_LENGTH = 300;

const isTelling = (value: string): boolean =>
	value.length > 2 && !/^(true|false|null)$/.test(value);

export function correctionFields({ event, body: raw, calls }: Story): CorrectionField[] {
	if (!raw) return [];
	const body = storedBody(raw);
	const summary = summarize(body);
	const { made } = bookingsOf(calls, summary, event.orderNumber);
	const lines = new Map(
		summary.lines.map((line, at) => [line.path, { kind: 'line' as const, number: at + 1, line }]),
	);
	const byLine = groupBy(made, ({ about }) => (about.kind === 'line' ? about.line.path : ''));
	const whole = byLine.get('') ?? [];
	const isRefused = ({ call }: Booking): boolean => call.state === 'refused';
	const isWholeRefused = whole.some(isRefused);

	const toField = (leaf: Leaf): CorrectionField => {
		const { steps } = leaf;
		const line = steps.map((_, depth) => lines.get(steps.slice(0, depth).join('.'))).find(Boolean);
		const value = String(leaf.value);
		const own = line ? (byLine.get(line.line.path) ?? []) : [];
		const carrying = [...own, ...(isTelling(value) ? whole : [])].filter(({ call }) =>
			carries(call, value),
		);
		// A workflow often sends the ERP's own id for an article, which the order does not have.
		const mayBeInRefused =
			isWholeRefused && line && (value === line.line.sku || isQuantity(steps.join('.')));
		return {
			...leaf,
			name: `body.${steps.join('.')}`,
			group: line?.line.path ?? steps.slice(0, -1).join('.'),
			line,
			isSuspect: Boolean(mayBeInRefused) || [...own, ...carrying].some(isRefused),
			isBooked: carrying.some(({ call }) => isBooked(call)),
		};
	};
	// A browser would take the line breaks out of a value, and so change it.
	const fits = ({ steps, value }: Leaf): boolean =>
		steps.length > 0 &&
		String(value).length <= MAX_LENGTH &&
		!/[\0\r\n]/.test(`${steps.join()}${value}`);
	const fields = [...leavesOf(body)].filter(fits).map(toField);
	const rank = (field: CorrectionField): number => (field.isSuspect ? 0 : field.line ? 2 : 1);
	return fields.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_FIELDS);
}

export interface Corrected {
	body: string;
	/** A change concerns something that is booked. */
	isTooLate: boolean;
}

const AMOUNT_FIELD = /(price|total|amount)$/i;

/** Shops also write quantities and prices as text, which must stay a number's. */
function readTyped(
	{ name: field, value: before }: CorrectionField,
	text: string,
): Pick<Leaf, 'value'> | FormFault {
	const wasNumber = typeof typedLike(0, String(before)) === 'number';
	const isFigure = wasNumber && (isQuantity(field) || AMOUNT_FIELD.test(field));
	const typed = typedLike(isFigure ? 0 : (before ?? ''), text) as Leaf['value'] | undefined;
	if (typed === undefined)
		return { kind: typeof before === 'boolean' ? 'needsFlag' : 'needsNumber', field };
	if (typeof typed !== 'number') return { value: typed };
	// A refund's lines are negative as the shop sends them.
	if (Number(before) >= 0 && isQuantity(field) && typed <= 0) return { kind: 'notPositive', field };
	if (Number(before) >= 0 && typed < 0) return { kind: 'negative', field };
	return { value: typeof before === 'string' ? text.replace(',', '.') : typed };
}

export function correctedBody(story: Story, form: URLSearchParams): Corrected | FormFault {
	const body = story.body ? storedBody(story.body) : null;
	let isTooLate = false;
	for (const field of correctionFields(story)) {
		const text = form.get(field.name);
		if (text === null || text === String(field.value ?? '')) continue;
		const typed = readTyped(field, text.trim());
		if ('kind' in typed) return typed;
		setLeaf(body, { steps: field.steps, ...typed });
		isTooLate ||= field.isBooked;
	}
	return { body: JSON.stringify(body), isTooLate };
}
