// The number by which people know an order.
import type { Sender } from '../../senders/sender';
import type { Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';

// It is shown everywhere and outlasts Erase, so an address or a sentence must not pass for one.
const NUMBER = /^(?=.*[\p{L}\p{N}])(?:[\p{L}\p{N}#./:_-]+|(?=.*\d)[\p{L}\p{N}#./:_ -]+)$/u;
const MAX_LENGTH = 80;

export const isOrderNumber = (text: string): boolean =>
	text.length <= MAX_LENGTH && NUMBER.test(text);

export interface NumberSource {
	name: string;
	body: Json;
	headers?: Record<string, string>;
}

/** `fields` are those under Order Number Field, which override what is known of the sender. */
export function orderNumberOf(
	{ name, body, headers }: NumberSource,
	sender: Sender,
	fields: string[] = [],
): string | undefined {
	const places = fields.length > 0 ? fields : sender.orders.numberFields(name);
	const number = firstValue(body, places, headers)?.trim();
	return number && isOrderNumber(number) ? number : undefined;
}

/** People leave out signs and spaces, and mind no case: `b 1009` is `B-1009`. */
export const numberKey = (number: string): string =>
	number.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** What an index finds a number by: its last digits, which is often all that people say. */
export const numberTail = (number: string): string =>
	/(?:^|\D)0*(\d+)\D*$/.exec(number)?.[1] ?? numberKey(number);
