export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const iso = (ms: number): string => new Date(ms).toISOString();

export const isoOrNull = (ms: number | null | undefined): string | null => (ms ? iso(ms) : null);

/** For sentences, such as 2026-01-31 09:00 (Europe/Berlin). The Swedish format is ISO's. */
export const inZone = (ms: number, timeZone: string): string =>
	`${new Date(ms).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' })} (${timeZone})`;

/** As shops write their times. */
export const wholeSecond = (ms: number): number => ms - (ms % 1000);
