import type { EndpointRow, EventRow } from '../../model/rows';
import type { Arrival } from '../deliveries/arrivals';
import type { Backlog } from '../deliveries/backlog';
import type { Transactions } from '../transactions';
import { readLedger } from '.';
import { keepRefund, keptRefund } from './context';
import { erpIdsFor } from './erpIds';
import { isSecond, runAsSent } from './holders';
import { importEvent, importOrder, tryImport } from './imports';
import { newsOf } from './renewal';
import { announceUnheard, dismissUnheard, readUnheard } from './unheard';

/** Which orders are known, and bringing more in. */
export const ordersPart = ({ writing, reading }: Transactions, backlog: Backlog) => ({
	importOrder: writing(
		async (tx, endpoint: EndpointRow, arrival: Arrival, maxPending: number) =>
			await importOrder(tx, endpoint, arrival, { backlog, maxPending }),
	),
	importEvent: writing(
		async (tx, endpoint: EndpointRow, arrival: Arrival, maxPending: number) =>
			await importEvent(tx, endpoint, arrival, { backlog, maxPending }),
	),
	tryImport: reading(tryImport),
	ledger: reading(readLedger),
	erpIdsFor: reading(erpIdsFor),
	newsOf: reading(
		async (tx, event: EventRow) => await newsOf(tx, event, await readLedger(tx, event)),
	),
	keptRefund: reading(keptRefund),
	keepRefund: writing(keepRefund),
	unheard: reading(readUnheard),
	announceUnheard: writing(announceUnheard),
	dismissUnheard: writing(dismissUnheard),
	runAsSent: writing(runAsSent),
	isSecond: reading(isSecond),
});
