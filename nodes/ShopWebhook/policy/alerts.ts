// When an alert is sent again, for as long as the error workflow has not run with it.
import { CLOCKS } from '../basics/clocks';
import { HOUR_MS, MINUTE_MS } from '../basics/time';
import type { AlertColumns } from '../model/rows';

const GAPS_MS = [CLOCKS.alertAgainMs, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS];
const UNDER_WAY_MS = 30_000;

/** Whoever raises a new alert sets `announceAt` alone. */
export const isRepeat = ({ announceAt, alertRepeatAt }: AlertColumns): boolean =>
	announceAt === alertRepeatAt;

export function afterSending(
	row: AlertColumns,
	newId: string,
	now: number,
): AlertColumns & { alertId: string } {
	const [alertId, tries] = isRepeat(row) ? [row.alertId ?? newId, row.alertTries] : [newId, 0];
	const at = tries < GAPS_MS.length ? now + GAPS_MS[tries] : null;
	return { alertId, alertTries: tries + 1, announceAt: at, alertRepeatAt: at };
}

/** n8n is still at work on it, so it is looked at again soon, and that counts as no try. */
export function whileUnderWay(now: number): Partial<AlertColumns> {
	return { announceAt: now + UNDER_WAY_MS, alertRepeatAt: now + UNDER_WAY_MS };
}
