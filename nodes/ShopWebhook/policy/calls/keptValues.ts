// What is booked must go on being called what it was booked as. A reference that the workflow makes
// up anew in each attempt, or works out from a read, would put the remaining lines under another order.
import { escapeRegExp } from '../../basics/text';
import { DAY_MS, MINUTE_MS } from '../../basics/time';
import type { CallRequest } from '../../model/call';
import { differingFields, madeUpParts } from './compare';
import { fieldsIn } from './fields';
import { isObject } from './httpRequest';
import { MASK } from './secrets';

/** From a value as it is now to the one that was booked, and the name of the field that had it. */
export type Swap = [now: string, booked: string, field?: string];

// These belong to one request, and may be signed with it.
const OF_THE_MOMENT = /(time\w*|date|\bts|nonce|_at|At|signature|[kK]ey|request_?[iI]d)$/;
const NAMES_A_RECORD = /(order|ref\w*|number|no|id)$/i;
const NAMES_THE_ORDER = /(order|ref|sale|parent)[a-z_]*$/i;

// Only a longer value cannot turn up in other data by chance.
const isShort = (text: string): boolean => text.length < 8;

/** The references in which a request now differs from the booked one, where `counts` agrees. */
export function swapsBetween(
	booked: CallRequest,
	now: CallRequest,
	counts: (swap: Swap) => boolean = () => true,
): Swap[] {
	return differingFields(booked, now).flatMap((path): Swap[] => {
		const [after, before] = [now.fields[path], booked.fields[path]];
		if (!after || !before || (after + before).includes(MASK) || OF_THE_MOMENT.test(path)) return [];
		const madeUp = madeUpParts(after, before);
		if (madeUp) return madeUp;
		const swap: Swap = [after, before, path.replace(/^.*\./, '')];
		return NAMES_A_RECORD.test(path) && counts(swap) ? [swap] : [];
	});
}

/** Such as `R-1001` and `WEB-1001`. */
export const isSameNumber = ([now, booked]: Swap): boolean =>
	(now.match(/\d{3,}/g) ?? []).some((digits) => booked.match(/\d+/g)?.includes(digits));

/** A time that has moved on by more than the clock has was changed on purpose. */
function isTimePassing([now, before]: Swap, elapsedMs: number): boolean {
	if (!/^\d{4}-\d\d-\d\d/.test(now)) return true;
	const movedMs = Date.parse(now) - Date.parse(before);
	const slackMs = now.length > 10 ? MINUTE_MS : DAY_MS * Number(elapsedMs >= Date.now() % DAY_MS);
	return movedMs >= 0 && movedMs <= elapsedMs + slackMs;
}

/** The times and random ids that a step has made up anew, in place of those in its earlier output. */
export function swapsInOutput(
	before: unknown,
	now: unknown,
	{ isInput, elapsedMs }: { isInput(text: string): boolean; elapsedMs: number },
): Swap[] {
	const old = new Map(fieldsIn(before));
	return fieldsIn(now)
		.flatMap(
			([path, text]) => madeUpParts(text, old.get(path) ?? text) ?? randomWord(text, old.get(path)),
		)
		.filter((swap) => !isInput(swap[0]) && !isInput(swap[1]) && isTimePassing(swap, elapsedMs));
}

/** As `Math.random().toString(36)` gives it, which may be all letters or all digits. */
const randomWord = (now: string, before = ''): Swap[] =>
	[now, before].every((text) => /^(?=.*\d)[a-z\d]{5,}$/.test(text)) ? [[now, before]] : [];

/** A copy with the booked values. A short number is swapped only where it stands for the same thing. */
export function withSwaps<Value>(value: Value, swaps: Swap[], name = ''): Value {
	if (swaps.length === 0) return value;
	if (Array.isArray(value))
		return value.map((part: unknown) => withSwaps(part, swaps, name)) as Value;
	if (isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
		const entries = Object.entries(value).map(([key, part]) => [key, withSwaps(part, swaps, key)]);
		return Object.fromEntries(entries) as Value;
	}
	if (typeof value !== 'string' && typeof value !== 'number') return value;
	const text = String(value);
	const whole = swaps.find(([now]) => now === text);
	if (!whole) {
		const swapped = typeof value === 'string' ? swaps.reduce(swapInText, value) : value;
		return swapped as Value;
	}
	const [, booked, field] = whole;
	const isOthers =
		/^\d+$/.test(text) && isShort(text) && name !== field && !NAMES_THE_ORDER.test(name);
	if (isOthers) return value;
	return (typeof value === 'number' ? Number(booked) : booked) as Value;
}

/** Such as in an address, or in a comment. */
function swapInText(text: string, [now, booked]: Swap): string {
	if (now.length < 3 || !text.includes(now)) return text;
	const [before, after] = isShort(now) ? ['(?<![\\w.])', '(?![\\w.])'] : ['', ''];
	return text.replace(new RegExp(before + escapeRegExp(now) + after, 'g'), () => booked);
}
