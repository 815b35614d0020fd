// One question for all endpoints, so that an idle one costs no question of its own. The subqueries
// are aggregates, because Postgres may answer an EXISTS by reading the whole table.
import type { EndpointRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { isClockSetBack } from '../upkeep/clockSteps';

export type Chore = 'dispatch' | 'seal' | 'attend' | 'fetch';
export type Wanted = Pick<EndpointRow, 'workflowId' | 'nodeId'> & { chore: Chore };

const least = (column: Sql, table: Sql, condition = sql``): Sql =>
	sql`(SELECT min(${column}) FROM ${table} WHERE endpoint_id = shop_endpoints.id ${condition})`;

const wanting = (chore: Sql, condition: Sql): Sql =>
	sql`SELECT workflow_id, node_id, ${chore} AS chore FROM shop_endpoints WHERE ${condition}`;

// After a single failure a step is guarded although nobody waits for it. No try is due then.
const AWAITED = sql`AND (SELECT min(received_at) FROM events
	WHERE endpoint_id = outages.endpoint_id AND step_id = outages.step_id
	AND status = 'pending' AND fault IS NOT NULL AND waits_for = 'step') IS NOT NULL`;

/** Whether a round of leasing could do anything for this row of `shop_endpoints`. */
export const hasWork = (now: number): Sql => sql`(
	${least(sql`queued_at`, sql`events`, sql`AND status = 'running'`)} IS NOT NULL
	OR paused = 0 AND (${least(sql`due_at`, sql`events`, sql`AND status = 'pending'`)} <= ${now}
		OR (SELECT min(review_for) FROM orders WHERE review_for = shop_endpoints.id) IS NOT NULL
		OR ${least(sql`probe_at`, sql`outages`, AWAITED)} <= ${now}))`;

/** What an event or a delivery is waiting for. */
export async function urgentChores(tx: Transaction, now: number): Promise<Wanted[]> {
	const needsRound = sql`${hasWork(now)} OR ${isClockSetBack(now)}`;
	return await tx.query(sql`${wanting(sql`'dispatch'`, needsRound)}
		UNION ALL ${wanting(sql`'seal'`, sql`seal_asked_at IS NOT NULL`)}`);
}

/** What a person is waiting for. */
export async function otherChores(tx: Transaction, now: number): Promise<Wanted[]> {
	const announce = (table: Sql): Sql =>
		sql`${least(sql`announce_at`, table, sql`AND announce_at IS NOT NULL`)} <= ${now}`;
	const due = sql`look_wanted = 1 OR ${announce(sql`events`)} OR ${announce(sql`warnings`)}`;
	const asked = sql`id IN (SELECT endpoint_id FROM fetch_requests WHERE taken = 0)`;
	return await tx.query(
		sql`${wanting(sql`'attend'`, due)} UNION ALL ${wanting(sql`'fetch'`, asked)}`,
	);
}

/** Ids count up, so two of these tell how many events came in between. */
export async function newestEventId(tx: Transaction): Promise<number> {
	return (await tx.query<{ id: number | null }>(sql`SELECT max(id) AS id FROM events`))[0].id ?? 0;
}
