import type { Transactions } from '../transactions';
import * as statistics from './statistics';
import { readTallies, readTotals } from './tallies';
import * as warnings from './warnings';

/** Figures, warnings and alerts. */
export const healthPart = ({ writing, reading }: Transactions) => ({
	statistics: reading(statistics.readStatistics),
	countEvents: reading(statistics.countEvents),
	countStuck: reading(statistics.countStuck),
	oldestPendingAt: reading(statistics.oldestPendingAt),
	oldestRunningAt: reading(statistics.oldestRunningAt),
	hasTroubles: reading(statistics.hasTroubles),
	hasAnnouncements: reading(warnings.hasAnnouncements),
	totals: reading(readTotals),
	tallies: reading(readTallies),
	raiseWarning: writing(warnings.raiseWarning),
	acknowledgeLostInbox: writing(warnings.acknowledgeLostInbox),
	withdrawWarnings: writing(warnings.withdrawWarnings),
	takeAnnouncements: writing(warnings.takeAnnouncements),
	confirmAnnouncements: writing(warnings.confirmAnnouncements),
});
