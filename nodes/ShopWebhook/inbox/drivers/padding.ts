import { isUint8Array } from 'node:util/types';

import type { Parameter } from './sql';

/**
 * When SQLite moves rows between pages it can leave copies behind, which `secure_delete` never
 * clears. It moves only the start of a row, though, which is less than a page: the rest lies in
 * overflow pages that stay put and are zeroed on deletion. So a value that must be erasable gets
 * a page of filler in front, and pages are small to keep that cheap.
 */
export const PAGE_SIZE = 1024;

// Stored text has its control characters escaped, so it never starts like this by itself.
const FILLER = '\x01'.repeat(PAGE_SIZE);
const FILLER_BYTES = Buffer.from(FILLER);

export function pad(value: Parameter): Parameter {
	if (isUint8Array(value)) return Buffer.concat([FILLER_BYTES, value]);
	return typeof value === 'string' ? FILLER + value : value;
}

/** Every blob is erasable, and so padded. */
export function unpad(value: unknown): unknown {
	if (isUint8Array(value)) return value.subarray(PAGE_SIZE);
	return typeof value === 'string' && value[0] === FILLER[0] ? value.slice(PAGE_SIZE) : value;
}
