// Tells one version of an order from another, however its JSON is written.
import { digest } from '../basics/text';
import { valueAt, type Json } from '../verify/body';
import { readField } from '../verify/fields';

export interface Noise {
	/** Fields that change although the order has not, at any depth. */
	ignored: ReadonlySet<string>;
	/** A list whose entries come in any sequence, and whose ids mean nothing. */
	unordered?: string;
}

function canonical(value: Json, noise: Noise, isUnordered = false): string {
	if (typeof value === 'string') return `${value.length}"${value}`;
	if (value === null || typeof value !== 'object') return String(value);
	if (Array.isArray(value)) {
		const entries = value.map((entry) => canonical(entry, noise, isUnordered));
		return `[${(isUnordered ? entries.sort() : entries).join()}]`;
	}
	let text = '{';
	for (const name of Object.keys(value).sort())
		if (!noise.ignored.has(name) && !(isUnordered && name === 'id'))
			text += `${name}:${canonical(value[name], noise, name === noise.unordered)},`;
	return `${text}}`;
}

const NO_NOISE: Noise = { ignored: new Set() };

export const hashOf = (value: Json, noise = NO_NOISE): string => digest(canonical(value, noise));

export function listAt(body: Json, path: string): Json[] {
	const list = valueAt(body, path);
	return Array.isArray(list) ? list : [];
}

export function amountAt(body: Json, path: string): number | undefined {
	const text = readField(path, {}, body);
	return text !== '' && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** Without the error that adding decimal fractions leaves. */
export const sumOf = (amounts: Array<number | undefined>): number =>
	Number(amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0).toFixed(6));

/** These fields of each entry, where `12.50` is `12.5`. */
export const columnsOf = (entries: Json[], fields: string[]): Json =>
	entries
		.map((entry) =>
			fields.map((field) => amountAt(entry, field) ?? readField(field, {}, entry)).join('\n'),
		)
		.sort();
