import { HOUR_MS } from '../../basics/time';
import type { EndpointRow, EventStatus } from '../../model/rows';
import type { Sample, Statistics } from '../../model/statistics';
import { isRefused } from '../../policy/attention';
import { lastComparison } from '../books/comparisons';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { receiverSeenAt } from '../endpoints/receivers';
import { isRelieved } from '../orders/sharing';
import { hasUnheard } from '../orders/unheard';
import { readBudget } from '../queue/budgets';
import { troubledAt } from '../queue/events';
import { countWaitingFor, guardedSteps } from '../queue/outages';
import { readTotals } from './tallies';
import { hasLostInbox } from './warnings';

export async function oldestPendingAt(
	tx: Transaction,
	endpointId: number,
): Promise<number | undefined> {
	const oldest = await first<{ queuedAt: number }>(
		tx,
		sql`SELECT queued_at FROM events WHERE endpoint_id = ${endpointId} AND status = 'pending'
			ORDER BY queued_at LIMIT 1`,
	);
	return oldest?.queuedAt;
}

export async function oldestRunningAt(
	tx: Transaction,
	endpointId: number,
): Promise<number | undefined> {
	const [{ since }] = await tx.query<{ since: number | null }>(sql`SELECT min(due_at) AS since
		FROM events WHERE endpoint_id = ${endpointId} AND status = 'running'`);
	return since ?? undefined;
}

export async function hasTroubles(tx: Transaction, endpointId: number): Promise<boolean> {
	const one = sql`SELECT id FROM events WHERE ${troubledAt(endpointId)} LIMIT 1`;
	return (await first(tx, one)) !== undefined;
}

export async function countStuck(tx: Transaction, endpointId: number): Promise<number> {
	const count = sql`SELECT count(*) AS total FROM events WHERE ${troubledAt(endpointId)} AND waits_for IS NULL`;
	return (await tx.query<{ total: number }>(count))[0].total;
}

/** How many events have one of these statuses. */
export async function countEvents(
	tx: Transaction,
	endpointId: number,
	statuses: EventStatus[],
): Promise<number> {
	let sum = 0;
	for (const status of statuses) {
		const [{ total }] = await tx.query<{ total: number }>(
			sql`SELECT count(*) AS total FROM events WHERE endpoint_id = ${endpointId} AND status = ${status}`,
		);
		sum += total;
	}
	return sum;
}

async function readTroubles(tx: Transaction, endpointId: number): Promise<Statistics['troubles']> {
	type Row = Omit<Statistics['troubles'][number], 'isRefused'> & { cause: string | null };
	// One that is being tried again has not got through yet either.
	const rows = await tx.query<Row>(sql`SELECT step_name, fault, total,
			(SELECT cause FROM events WHERE id = newest) AS cause
		FROM (SELECT step_name, fault, count(*) AS total, max(id) AS newest FROM (
				SELECT id, step_name, fault FROM events WHERE ${troubledAt(endpointId)}
					AND coalesce(waits_for, '') <> 'step'
				UNION ALL SELECT id, step_name, fault FROM events
					WHERE endpoint_id = ${endpointId} AND status = 'running' AND fault IS NOT NULL) AS troubled
			GROUP BY step_name, fault) AS kinds
		ORDER BY total DESC, fault LIMIT 5`);
	return rows.map(({ cause, ...trouble }) => ({ ...trouble, isRefused: isRefused({ cause }) }));
}

export async function readStatistics(
	tx: Transaction,
	endpoint: EndpointRow,
	now: number,
): Promise<Statistics> {
	const here = sql`endpoint_id = ${endpoint.id}`;
	const totals = await readTotals(tx, endpoint.id);
	const running = await countEvents(tx, endpoint.id, ['running']);
	const counts = {
		// Another transaction may have come between the two questions.
		pending: Math.max(0, (totals['status pending'] ?? 0) - running),
		running,
		waiting: totals['status waiting'] ?? 0,
		done: totals['status done'] ?? 0,
		failed: totals['status failed'] ?? 0,
		ignored: totals['status ignored'] ?? 0,
	};

	const down: Statistics['down'] = [];
	for (const outage of await guardedSteps(tx, endpoint.id))
		if (outage.down) down.push({ ...outage, waiting: await countWaitingFor(tx, outage) });

	const newest = sql`ORDER BY received_at DESC`;
	const deliveries = await tx.query<Sample>(sql`SELECT received_at, verdict, status, duration_ms
		FROM deliveries WHERE ${here} ${newest} LIMIT 1000`);
	const accepted = sql`FROM deliveries WHERE ${here} AND event_id IS NOT NULL ${newest}`;
	return {
		endpoint,
		counts,
		totals,
		down,
		oldestPendingAt: await oldestPendingAt(tx, endpoint.id),
		oldestRunningAt: await oldestRunningAt(tx, endpoint.id),
		troubles: await readTroubles(tx, endpoint.id),
		comparison: await lastComparison(tx, endpoint.id),
		hasLostInbox: await hasLostInbox(tx, endpoint.id),
		hasUnheard: await hasUnheard(tx, endpoint.id),
		isRelieved: await isRelieved(tx, endpoint.id, now),
		budget: await readBudget(tx, endpoint.budget),
		receiverSeenAt: await receiverSeenAt(tx),
		latest: await tx.query(sql`SELECT name, status, erased_at, cause, received_at FROM events
			WHERE id IN (SELECT event_id ${accepted} LIMIT 100) AND test = 0 ORDER BY id DESC`),
		lastDelivery: deliveries[0],
		lastAcceptedAt: (await first<Sample>(tx, sql`SELECT received_at ${accepted} LIMIT 1`))
			?.receivedAt,
		recent: deliveries.filter(({ receivedAt }) => receivedAt > now - HOUR_MS),
	};
}
