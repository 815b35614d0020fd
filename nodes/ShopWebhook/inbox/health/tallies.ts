// Running counts by quarter of an hour, so that no figure needs a walk over the events. Every time
// zone's day begins with a quarter.
import { DAY_MS, MINUTE_MS } from '../../basics/time';
import type { EventRow } from '../../model/rows';
import type { TallyKind, Totals } from '../../model/statistics';
import type { Transaction } from '../drivers/database';
import { join, manyValues, sql } from '../drivers/sql';

const QUARTER_MS = 15 * MINUTE_MS;
/** Older quarters are folded into quarter 0. */
const DETAIL_MS = 8 * DAY_MS;

export interface Tally {
	at: number;
	kind: TallyKind;
	total: number;
}

export type Counted = Pick<EventRow, 'status' | 'receivedAt' | 'role'> & { test: number | boolean };

/** What an event adds, or with -1 takes away. */
export function talliesOf({ status, receivedAt: at, role, test }: Counted, total = 1): Tally[] {
	const kinds: TallyKind[] = [`status ${status === 'running' ? 'pending' : status}`];
	if (!test && role === 'opens') kinds.push('orders');
	return kinds.map((kind) => ({ at, kind, total }));
}

/**
 * Lane 0 is for whoever holds the endpoint's lock. Deliveries spread over the others, and do this
 * last, so that they wait neither for that lock nor long for each other.
 */
export async function addTallies(
	tx: Transaction,
	endpointId: number,
	tallies: Tally[],
	lane = 0,
): Promise<void> {
	const sums = new Map<
		string,
		{ endpointId: number; quarter: number; kind: string; lane: number; total: number }
	>();
	for (const { at, kind, total } of tallies) {
		const quarter = Math.floor(at / QUARTER_MS);
		const name = `${quarter} ${kind}`;
		sums.set(name, {
			endpointId,
			quarter,
			kind,
			lane,
			total: total + (sums.get(name)?.total ?? 0),
		});
	}
	const rows = [...sums.values()].filter(({ total }) => total !== 0);
	for (let at = 0; at < rows.length; at += 500) {
		await tx.query(sql`INSERT INTO tallies ${manyValues(rows.slice(at, at + 500))}
			ON CONFLICT (endpoint_id, quarter, kind, lane) DO UPDATE SET total = tallies.total + excluded.total`);
	}
}

export async function foldTallies(tx: Transaction, endpointId: number, now: number): Promise<void> {
	const old = await tx.query<Tally>(sql`DELETE FROM tallies WHERE endpoint_id = ${endpointId}
		AND quarter > 0 AND quarter < ${Math.floor((now - DETAIL_MS) / QUARTER_MS)} RETURNING 0 AS at, kind, total`);
	await addTallies(tx, endpointId, old);
}

export async function readTotals(tx: Transaction, endpointId: number): Promise<Totals> {
	const rows = await tx.query<Tally>(sql`SELECT kind, CAST(sum(total) AS BIGINT) AS total
		FROM tallies WHERE endpoint_id = ${endpointId} GROUP BY kind`);
	return Object.fromEntries(rows.map(({ kind, total }) => [kind, total]));
}

export async function readTallies(
	tx: Transaction,
	endpointIds: number[],
	since: number,
): Promise<Tally[]> {
	return await tx.query(sql`SELECT quarter * ${QUARTER_MS} AS at, kind, CAST(sum(total) AS BIGINT) AS total
		FROM tallies WHERE endpoint_id IN (${join([0, ...endpointIds])}) AND quarter >= ${Math.floor(since / QUARTER_MS)}
		GROUP BY quarter, kind`);
}
