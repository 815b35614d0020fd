// Orders as a list or a page shows them: each once, with all its events.
import { groupBy } from '../../basics/maps';
import type { Ledger } from '../../model/ledger';
import type { BodyRow } from '../../model/rows';
import { leadEventOf, mainEventOf } from '../../policy/orders/speakers';
import type { Database, Transaction } from '../drivers/database';
import { join, sql, type Sql } from '../drivers/sql';
import { toLedger, type LedgerRow } from '../orders';
import type { ErpIdRow } from '../orders/erpIds';
import type { EventFilters } from './filters';
import { LEDGER_ID, readGroups, type Member } from './groups';
import { reading } from './scan';
import { matchEvents, stagesOf } from './search';

/** An event that belongs to no order stands for one by itself. */
export interface Order {
	/** Oldest first. */
	events: Member[];
	/** The one that says how the order stands, and the one that books it. */
	lead: Member;
	main: Member;
	number: string | null;
	ledger?: Ledger;
	/** By step, in the sequence of their booking. */
	erpIds: Array<{ stepName: string; ids: string[] }>;
	/** Of the main event. Nothing if it is gone, or too large to be read for one row. */
	body?: Uint8Array;
}

const MAX_BODY_BYTES = 1024 * 1024;
const ROWS_AT_ONCE = 50;

const keysOf = (events: Member[]): Sql =>
	join(['', ...events.flatMap((one) => one.orderKey ?? [])]);
const idsOf = (events: Member[]): Sql => join([0, ...events.map(({ id }) => id)]);

/** The orders of these events, in their sequence. */
export async function readOrders(tx: Transaction, eventIds: number[]): Promise<Order[]> {
	const groups = await readGroups(tx, eventIds);
	const mains = groups.map(mainEventOf);
	const withoutKey = groups.flat().filter(({ orderKey }) => orderKey === null);
	const small = mains.filter(({ bodySize }) => (bodySize ?? Infinity) <= MAX_BODY_BYTES);
	const ledgers = await tx.query<LedgerRow>(
		sql`SELECT * FROM orders WHERE order_key IN (${keysOf(mains)})`,
	);
	const erpIds = await tx.query<ErpIdRow & Pick<Member, 'ledgerId'>>(sql`
		SELECT *, ${LEDGER_ID} FROM erp_ids WHERE order_key IN (${keysOf(mains)})
		UNION ALL SELECT *, ${LEDGER_ID} FROM erp_ids WHERE event_id IN (${idsOf(withoutKey)})
		ORDER BY booked_at, event_id, position`);
	const bodies = await tx.query<BodyRow>(
		sql`SELECT event_id, body FROM bodies WHERE event_id IN (${idsOf(small)})`,
	);
	return groups.map((events, at) => {
		const main = mains[at];
		const { orderKey, ledgerId } = main;
		const row = ledgers.find((one) => one.orderKey === orderKey && one.endpointId === ledgerId);
		const own = erpIds.filter((one) =>
			orderKey === null
				? events.some(({ id }) => id === one.eventId)
				: one.orderKey === orderKey && one.ledgerId === ledgerId,
		);
		return {
			events,
			main,
			lead: leadEventOf(events),
			number: main.orderNumber ?? row?.number ?? null,
			ledger: row && toLedger(row),
			erpIds: [...groupBy(own, ({ stepName }) => stepName)].map(([stepName, rows]) => ({
				stepName,
				ids: [...new Set(rows.map(({ erpId }) => erpId))],
			})),
			body: bodies.find(({ eventId }) => eventId === main.id)?.body,
		};
	});
}

/** All that have a matching event, a few at a time, so that deliveries get in between. */
export async function* allOrders(db: Database, filters: EventFilters): AsyncGenerator<Order[]> {
	// The further events of orders that were given. Each is forgotten when it comes up, to keep memory low.
	const given = new Set<number>();
	for (const status of filters.status ? stagesOf(filters.status) : [undefined]) {
		const ids: number[] = [];
		for await (const { id } of matchEvents(db, { ...filters, status })) {
			if (id !== undefined && (given.delete(id) || ids.push(id) < ROWS_AT_ONCE)) continue;
			const batch = ids.splice(0);
			if (batch.length === 0) continue;
			const orders = await reading(db, async (tx) => await readOrders(tx, batch));
			for (const event of orders.flatMap(({ events }) => events))
				if (!batch.includes(event.id)) given.add(event.id);
			yield orders;
		}
	}
}
