import { createHash } from 'node:crypto';

/** Shortens someone else's text that is kept for display only. */
export const clip = (text: string): string => text.slice(0, 255);

/** Quotes someone else's text so that it stays on one line and cannot pass for ours. */
export function quote(value: unknown): string {
	return JSON.stringify(value).replace(
		/[\u007f-\u009f\u2028\u2029]/g,
		(char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}

export const escapeRegExp = (text: string): string => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');

export const counted = (count: number, one: string, many = `${one}s`): string =>
	`${count} ${count === 1 ? one : many}`;

export const digest = (text: string | Uint8Array): string =>
	createHash('sha256').update(text).digest('base64url').slice(0, 16);
