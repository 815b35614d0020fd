// What triggers and receivers tell each other through the inbox.
import type { EndpointRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { updateEndpoint } from '.';

export async function servedEndpoints(tx: Transaction): Promise<EndpointRow[]> {
	return await tx.query(sql`SELECT * FROM shop_endpoints WHERE intake IS NOT NULL ORDER BY id`);
}

/** An unanswered request keeps its time, which tells all receivers that n8n is away. */
export async function askForSeal(tx: Transaction, id: number, now: number): Promise<void> {
	await tx.query(sql`UPDATE shop_endpoints SET seal_asked_at = ${now}
		WHERE id = ${id} AND seal_asked_at IS NULL`);
}

export async function writeSeal(tx: Transaction, id: number, sealed: string | null): Promise<void> {
	await updateEndpoint(tx, id, { sealed, sealAskedAt: null });
}

export async function receiverSeenAt(tx: Transaction): Promise<number | null> {
	const [{ seenAt }] = await tx.query<{ seenAt: number | null }>(
		sql`SELECT receiver_seen_at AS seen_at FROM inbox`,
	);
	return seenAt;
}
