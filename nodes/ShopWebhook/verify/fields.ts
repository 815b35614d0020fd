// A place in a delivery, written `header:Name` or `body:some.path`.
import type { IncomingHttpHeaders } from 'node:http';

import { valueAt, type Json } from './body';
import { header } from './request';

/** The name, if the place is a header. */
export const headerIn = (place: string): string | undefined =>
	/^header:(.*)/i.exec(place)?.[1].trim().toLowerCase();

/** As text, so that 4711 and "4711" are the same; '' for nothing, a list or an object. */
export function readField(place: string, headers: IncomingHttpHeaders, body: Json): string {
	const name = headerIn(place);
	if (name !== undefined) return header(headers, name);
	const value = place ? valueAt(body, place.replace(/^body:\s*/i, '')) : undefined;
	return value === undefined || typeof value === 'object' ? '' : String(value);
}

/** `place` or `place=value`. */
export function splitCondition(condition: string): [place: string, value?: string] {
	const [place, ...rest] = condition.split('=');
	return [place.trim(), rest.length > 0 ? rest.join('=').trim() : undefined];
}

export function holds(condition: string, headers: IncomingHttpHeaders, body: Json): boolean {
	const [place, value] = splitCondition(condition);
	const wanted = value === undefined ? ['true', '1', 'yes'] : [value.toLowerCase()];
	return wanted.includes(readField(place, headers, body).toLowerCase());
}

/** The first of the fields that holds something. */
export function firstValue(
	body: Json,
	fields: string[],
	headers: Record<string, string> = {},
): string | undefined {
	for (const field of fields) {
		const value = readField(field, headers, body);
		if (value) return value;
	}
	return undefined;
}
