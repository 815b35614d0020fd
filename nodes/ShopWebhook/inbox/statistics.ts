import { first, type Database, type Transaction } from './database';
import { HOUR_MS, type DeliveryRow, type EndpointRow, type EventStatus } from './rows';
import { sql } from './sql';

type Sample = Pick<DeliveryRow, 'receivedAt' | 'verdict' | 'status' | 'durationMs'>;

export interface Statistics {
	endpoint: EndpointRow;
	counts: Record<EventStatus, number>;
	oldestPendingAt?: number;
	lastDelivery?: Sample;
	/** Unlike the last delivery, a stranger cannot move it. */
	lastAcceptedAt?: number;
	/** The last hour's deliveries, at most 1,000. */
	recent: Sample[];
}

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

export async function readStatistics(
	db: Database,
	credentialId: string,
	now: number,
): Promise<Statistics[]> {
	return await db.transaction(async (tx) => {
		const endpoints = await tx.query<EndpointRow>(
			sql`SELECT * FROM endpoints WHERE credential_id = ${credentialId} ORDER BY path`,
		);
		const all: Statistics[] = [];
		for (const endpoint of endpoints) {
			const counts = { pending: 0, running: 0, done: 0, failed: 0, ignored: 0 };
			const groups = await tx.query<{ status: EventStatus; total: number }>(sql`
				SELECT status, count(*) AS total FROM events WHERE endpoint_id = ${endpoint.id} GROUP BY status`);
			for (const { status, total } of groups) counts[status] = total;
			const latest = await tx.query<Sample>(sql`SELECT received_at, verdict, status, duration_ms
				FROM deliveries WHERE endpoint_id = ${endpoint.id} ORDER BY received_at DESC LIMIT 1000`);
			const accepted = await first<Sample>(
				tx,
				sql`SELECT received_at FROM deliveries WHERE endpoint_id = ${endpoint.id}
					AND event_id IS NOT NULL ORDER BY received_at DESC LIMIT 1`,
			);
			all.push({
				endpoint,
				counts,
				oldestPendingAt: await oldestPendingAt(tx, endpoint.id),
				lastDelivery: latest[0],
				lastAcceptedAt: accepted?.receivedAt,
				recent: latest.filter(({ receivedAt }) => receivedAt > now - HOUR_MS),
			});
		}
		return all;
	});
}
