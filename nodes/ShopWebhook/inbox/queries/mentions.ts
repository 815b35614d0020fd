import { unescape } from 'node:querystring';

import { escapeRegExp } from '../../basics/text';
import { parseBody, type Json } from '../../verify/body';

/** `value` matches as a whole, `text` anywhere. Neither minds upper and lower case. */
export interface Sought {
	value?: string;
	text?: string;
}

export interface Place {
	/** Such as `order.lines[0].sku`; empty where the match is not inside one value. */
	path: string;
	value: string;
}

const MAX_PLACES = 3;
// The last stands for a letter of another encoding.
const WORD = String.raw`[\p{L}\p{N}\ufffd]`;
// These go on with a number or an address, as in 4711.50 and jo.ann@example.com.
const JOINER = String.raw`[.'_+@-]`;

/** People write an order's number with or without its sign. */
export const withoutSign = (text: string): string => text.replace(/^#\s*(?=\S)/, '');

function wholly(text: string): RegExp {
	const isWord = (char = ''): boolean => new RegExp(WORD, 'u').test(char);
	const before = isWord([...text][0]) ? `(?<!${WORD}${JOINER}?)` : '';
	const after = isWord([...text].at(-1)) ? `(?!${JOINER}?${WORD})` : '';
	return new RegExp(before + escapeRegExp(text) + after, 'u');
}

/** Senders escape as they like: to a person, `M\u00fcller` is Müller. */
const unescaped = (written: string): string =>
	written
		.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`) as string)
		.toLowerCase();

function* valuesIn(value: Json, path = ''): Generator<Place & { isJoined?: true }, void, void> {
	if (typeof value !== 'object') return yield { path, value: String(value) };
	const { first_name: first, last_name: last } = (value ?? {}) as Record<string, Json>;
	for (const [name, part] of Object.entries(value ?? {}))
		yield* valuesIn(
			part,
			Array.isArray(value) ? `${path}[${name}]` : `${path}${path && '.'}${name}`,
		);
	// The lists show it as one name, so people search for that.
	if (typeof first === 'string' && typeof last === 'string')
		yield { path, value: `${first} ${last}`, isJoined: true };
}

export class Matcher {
	private readonly pieces: string[];
	private readonly fits: (lowerCase: string) => boolean;

	constructor(private readonly sought: Sought) {
		const [value, text] = [withoutSign(sought.value ?? ''), sought.text ?? ''].map((given) =>
			given.toLowerCase(),
		);
		this.pieces = [...value.split(' '), text];
		const whole = wholly(value);
		this.fits = (written) => (value ? whole.test(written) : written.includes(text));
	}

	/** Nothing if nothing is sought. */
	static of(sought: Sought): Matcher | undefined {
		return (sought.value ?? sought.text) === undefined ? undefined : new Matcher(sought);
	}

	/** The first few; none if the body does not match. */
	placesIn(body: Uint8Array): Place[] {
		// Far quicker than parsing, and most bodies end here.
		if (!this.hasPieces(unescaped(new TextDecoder().decode(body)))) return [];
		const parsed = parseBody(body);
		const places: Place[] = [];
		for (const { isJoined, ...place } of valuesIn(parsed.ok ? parsed.body : null)) {
			if (isJoined && places.length > 0) continue;
			if (this.fits(place.value.toLowerCase()) && places.push(place) === MAX_PLACES) break;
		}
		const { value, text = '' } = this.sought;
		return places.length === 0 && value === undefined ? [{ path: '', value: text }] : places;
	}

	/**
	 * A body is unreadable because it is not UTF-8 JSON, yet an erasure must find the person in it.
	 * So it is also read as another encoding, and as a form.
	 */
	isInUnreadable(body: Uint8Array): boolean {
		return ['utf-8', 'windows-1252', 'utf-16le', 'utf-16be']
			.map((encoding) => new TextDecoder(encoding).decode(body))
			.flatMap((written) => [written, unescape(written.replaceAll('+', ' '))])
			.map(unescaped)
			.some((written) => this.hasPieces(written) && this.fits(written));
	}

	private hasPieces(written: string): boolean {
		return this.pieces.every((piece) => written.includes(piece));
	}
}
