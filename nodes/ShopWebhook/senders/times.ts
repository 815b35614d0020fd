import { valueAt, type Json } from '../verify/body';

const WITH_ZONE = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*(Z|[+-]\d\d:?\d\d)$/;
// The year 5138 in seconds, and 1973 in milliseconds.
const SECONDS_BELOW = 1e11;

/** Unix time, or ISO with a zone. Without a zone it could be hours off, so it counts as unknown. */
export function toTime(value: Json | undefined): number | undefined {
	if (typeof value === 'number') return value < SECONDS_BELOW ? value * 1000 : value;
	return (typeof value === 'string' && WITH_ZONE.test(value) && Date.parse(value)) || undefined;
}

export const firstTime = (body: Json, paths: string[]): number | undefined =>
	paths.map((path) => toTime(valueAt(body, path))).find(Boolean);
