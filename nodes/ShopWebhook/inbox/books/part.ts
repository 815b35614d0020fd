import type { EventFilters } from '../queries/filters';
import { searchOrders } from '../queries/pages';
import type { Bounds } from '../queries/search';
import type { Transactions } from '../transactions';
import * as comparisons from './comparisons';
import { otherHolderOf } from './erpIds';
import { ordersUnderWay, readLedger } from './ledger';

/** Orders as the office sees them, and holding them against what the ERP has. */
export const booksPart = ({ db, writing, reading }: Transactions) => ({
	searchOrders: async (filters: EventFilters, bounds: Bounds) =>
		await searchOrders(db, filters, bounds),
	ledger: (endpointId: number) => readLedger(db, endpointId),
	underWay: async (endpointId: number, readAt: number) =>
		await ordersUnderWay(db, endpointId, readAt),
	listed: reading(comparisons.listedDifferences),
	announced: reading(comparisons.announcedDifferences),
	save: writing(comparisons.saveComparison),
	acknowledge: writing(comparisons.acknowledgeComparison),
	otherHolderOf: reading(otherHolderOf),
});
