import type { Transaction } from '../drivers/database';
import { sql, values } from '../drivers/sql';
import type { Lease } from './events';

/** One link of an attempt's chain. The first holds the whole state, each later one what is new. */
export type Checkpoint = {
	position: number;
	/** Otherwise it was taken as a step started, and counts only if a person skips that step. */
	finished: boolean;
	changes: Uint8Array;
};

/** Writing one twice does no harm, since a commit may have landed unheard. */
export async function addCheckpoint(
	tx: Transaction,
	{ eventId, leaseId }: Lease,
	checkpoint: Checkpoint,
): Promise<void> {
	const row = values({ eventId, leaseId, ...checkpoint });
	await tx.query(sql`INSERT INTO checkpoints ${row} ON CONFLICT DO NOTHING`);
}

export async function dropCheckpoints(tx: Transaction, eventId: number): Promise<void> {
	await tx.query(sql`DELETE FROM checkpoints WHERE event_id = ${eventId}`);
}

export async function endsInAStep(tx: Transaction, eventId: number): Promise<boolean> {
	const [last] = await tx.query<{ finished: number }>(
		sql`SELECT finished FROM checkpoints WHERE event_id = ${eventId} ORDER BY id DESC LIMIT 1`,
	);
	return last?.finished === 0;
}

/** The chain to go on from. Whatever else the event has is outdated by now, and goes. */
export async function takeCheckpoints(
	tx: Transaction,
	eventId: number,
	skipping: boolean,
): Promise<Uint8Array[]> {
	const [last] = await tx.query<{ id: number; leaseId: string }>(sql`SELECT id, lease_id
		FROM checkpoints WHERE event_id = ${eventId} AND finished >= ${!skipping}
		ORDER BY id DESC LIMIT 1`);
	await tx.query(sql`DELETE FROM checkpoints WHERE event_id = ${eventId}
		AND (lease_id <> ${last?.leaseId ?? ''} OR id > ${last?.id ?? 0})`);
	if (!last) return [];
	const rows = await tx.query<Checkpoint>(
		sql`SELECT changes FROM checkpoints WHERE event_id = ${eventId} ORDER BY position`,
	);
	return rows.map(({ changes }) => changes);
}
