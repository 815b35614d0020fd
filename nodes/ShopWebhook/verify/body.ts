import { remembering } from '../basics/maps';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type ParsedBody = { ok: true; body: Json } | { ok: false; cause: string };

const MAX_DEPTH = 100;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseBody(raw: Uint8Array): ParsedBody {
	let text: string;
	try {
		text = utf8.decode(raw);
	} catch {
		return { ok: false, cause: 'The body is not UTF-8 text' };
	}
	const exact = quoteUnsafeNumbers(text);
	if (exact === undefined) {
		return { ok: false, cause: `The body is nested deeper than ${MAX_DEPTH} levels` };
	}
	try {
		// The original decides what is valid: quoting could repair a number used as a key.
		const body = JSON.parse(text) as Json;
		return { ok: true, body: exact === text ? body : (JSON.parse(exact) as Json) };
	} catch {
		// The parser's message quotes the body, which must stay out of logs.
		return { ok: false, cause: 'The body is not valid JSON' };
	}
}

/** One pass over the text. Gives up, with undefined, where the nesting gets too deep. */
function quoteUnsafeNumbers(text: string): string | undefined {
	const number = /[-+.\deE]+/y;
	const parts: string[] = [];
	let copied = 0;
	let depth = 0;
	for (let at = 0; at < text.length; at++) {
		const char = text[at];
		if (char === '"') {
			for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
		} else if (char === '{' || char === '[') {
			if (++depth > MAX_DEPTH) return undefined;
		} else if (char === '}' || char === ']') {
			depth--;
		} else if (char === '-' || (char >= '0' && char <= '9')) {
			number.lastIndex = at;
			const token = number.exec(text)?.[0] ?? char;
			if (losesDigits(token)) {
				parts.push(text.slice(copied, at), `"${token}"`);
				copied = at + token.length;
			}
			at += token.length - 1;
		}
	}
	return copied === 0 ? text : parts.join('') + text.slice(copied);
}

function losesDigits(token: string): boolean {
	const size = Math.abs(Number(token));
	// With an exponent the sender wrote a float, which only an overflow would falsify.
	return size > Number.MAX_SAFE_INTEGER && (size === Infinity || !/e/i.test(token));
}

// Each delivery is searched in dozens of places.
const stepsOf = remembering((path) => path.split(/[.[\]]/).filter(Boolean));

/** Reads a path such as `order.lines[0].id`. */
export function valueAt(body: Json, path: string): Json | undefined {
	let value = body;
	for (const step of stepsOf(path)) {
		if (value === null || typeof value !== 'object' || !Object.hasOwn(value, step))
			return undefined;
		value = (value as Record<string, Json>)[step];
	}
	return value;
}

export function textAt(body: Json, path: string): string {
	const value = valueAt(body, path);
	return typeof value === 'string' ? value : '';
}
