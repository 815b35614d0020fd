import { clip, escapeRegExp } from '../basics/text';
import type { AttemptRow, EventRow } from '../model/rows';
import type { Json } from '../verify/body';
import { fieldsIn } from './calls/fields';
import { storedBody } from './item';

/** An order's number may be shown anywhere. Order By Field can also be a customer's address. */
export const isReference = (orderValue: string): boolean => /^[\w#./-]*$/.test(orderValue);

const HIDDEN = '[customer]';
const MAX_HIDDEN = 500;
const ADDRESS = /[\p{L}\p{N}._%+'-]{1,64}(@|%40)[\p{L}\p{N}-]{1,63}(\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const PERSONAL_FIELD =
	/customer|billing|shipping(?!_lines)|address|buyer|recipient|mail|phone|first_?name|last_?name|street|user/i;

export const withoutAddresses = (text: string): string =>
	/@|%40/.test(text) ? text.replace(ADDRESS, HIDDEN) : text;

const BREAK = String.raw`[\s\p{Cc}]+`;
/** An error may repeat a line break as it is, as a space or escaped, and we may have escaped that again. */
const BREAK_AS_QUOTED = String.raw`(?:[\s\p{Cc}]|\\{1,4}(?:[bfnrt]|u[\da-f]{4})){1,20}`;

const asQuoted = (value: string): string =>
	value
		.split(new RegExp(BREAK, 'u'))
		.map((word) => escapeRegExp(word).replace(/"|\\\\/g, String.raw`\\{0,7}$&`))
		.join(BREAK_AS_QUOTED);

/** The other side's error may repeat the customer's name or address, which Erase could not take back. */
export function personHider(body?: Uint8Array): (text: string) => string {
	const personal = (body ? fieldsIn(storedBody(body)) : [])
		.filter(([path]) => PERSONAL_FIELD.test(path))
		// An error may be cut off at the end of a line.
		.flatMap(([, value]) => [clip(value), ...clip(value).split(/[\r\n]/)])
		.map((value) => value.trim())
		.filter((value) => !/^(.{0,2}|\d{1,4}|true|false|null)$/.test(value));
	const longestFirst = [...new Set(personal)].sort((a, b) => b.length - a.length);
	const any = new RegExp(
		longestFirst.slice(0, MAX_HIDDEN).map(asQuoted).join('|') || '(?!)',
		'giu',
	);
	return (text) => withoutAddresses(text.replace(any, HIDDEN));
}

const textsIn = (value: Json): string[] =>
	typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [String(value)];

/** Whether what is said of an event repeats part of its body, as an error message may. */
export function quotesBody({
	event,
	body,
	attempts,
}: {
	event: EventRow;
	body?: Uint8Array;
	attempts: AttemptRow[];
}): boolean {
	if (!isReference(event.orderValue ?? '')) return true;
	const said = attempts.map(({ cause, error }) => cause ?? error ?? '').join('');
	if (!body || !said) return false;
	return textsIn(storedBody(body)).some((text) => text.length > 4 && said.includes(text));
}
