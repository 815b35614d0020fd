// What the shop connection keeps, and how others ask it to fetch. Only the trigger has the shop's
// keys, and it may run in another process.
import { HOUR_MS } from '../../basics/time';
import type { ConnectionState, FetchWish, Found, ShopTrouble } from '../../model/connection';
import type { EventRow } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values } from '../drivers/sql';
import { updateEndpoint } from '.';

export async function writeConnection(
	tx: Transaction,
	id: number,
	state: ConnectionState,
): Promise<void> {
	await updateEndpoint(tx, id, { connection: JSON.stringify(state) });
}

export interface Missed {
	/** The last event that was looked at. */
	upTo: number;
	count: number;
	examples: string[];
}

/** What the connection found by itself before `foundBy`, and the shop has not delivered since. */
export async function readMissed(
	tx: Transaction,
	endpointId: number,
	after: number,
	foundBy: number,
): Promise<Missed> {
	const found = sql`FROM events AS found
		WHERE endpoint_id = ${endpointId} AND missed = 1 AND id > ${after} AND received_at <= ${foundBy}`;
	const [{ from, upTo }] = await tx.query<{ from: number; upTo: number | null }>(
		sql`SELECT min(id) AS "from", max(id) AS up_to ${found}`,
	);
	if (upTo === null) return { upTo: after, count: 0, examples: [] };
	// A late delivery has the same key, or is another event of the same order.
	const undelivered = sql`${found} AND id <= ${upTo}
		AND (SELECT min(id) FROM deliveries WHERE key_hash = found.key_hash AND endpoint_id = found.endpoint_id) IS NULL
		AND coalesce(order_key, '') NOT IN (SELECT order_key FROM events
			WHERE id > ${from} AND +endpoint_id = ${endpointId} AND source = 'delivery' AND order_key IS NOT NULL)`;
	const [{ count }] = await tx.query<{ count: number }>(
		sql`SELECT count(*) AS count ${undelivered}`,
	);
	const examples = await tx.query<EventRow>(
		sql`SELECT order_number, name ${undelivered} ORDER BY id LIMIT 3`,
	);
	const named = new Set(examples.map(({ orderNumber, name }) => orderNumber ?? name));
	return { upTo, count, examples: [...named] };
}

export async function askToFetch(
	tx: Transaction,
	endpointId: number,
	wish: FetchWish,
	now: number,
): Promise<number> {
	// Left behind by someone who was stopped while waiting.
	const stale = sql`SELECT id FROM fetch_requests WHERE heard_at < ${now - HOUR_MS}`;
	for (const { id } of await tx.query<{ id: number }>(stale)) await dropFetchRequest(tx, id);
	const row = values({ endpointId, wish: JSON.stringify(wish), heardAt: now });
	return (await tx.query<{ id: number }>(sql`INSERT INTO fetch_requests ${row} RETURNING id`))[0]
		.id;
}

export async function takeFetchRequest(
	tx: Transaction,
	endpointId: number,
	now: number,
): Promise<{ id: number; wish: FetchWish } | undefined> {
	const taken = await first<{ id: number; wish: string }>(
		tx,
		sql`UPDATE fetch_requests SET taken = 1, heard_at = ${now} WHERE taken = 0 AND id =
			(SELECT min(id) FROM fetch_requests WHERE endpoint_id = ${endpointId} AND taken = 0) RETURNING id, wish`,
	);
	return taken && { id: taken.id, wish: JSON.parse(taken.wish) as FetchWish };
}

/** False if nobody waits for it any more. */
export async function addFetchResults(
	tx: Transaction,
	requestId: number,
	found: Found[],
	now: number,
): Promise<boolean> {
	const heard = sql`UPDATE fetch_requests SET heard_at = ${now} WHERE id = ${requestId} RETURNING id`;
	if (!(await first(tx, heard))) return false;
	await tx.query(
		sql`INSERT INTO fetch_results ${values({ requestId, found: JSON.stringify(found) })}`,
	);
	return true;
}

export async function endFetchRequest(
	tx: Transaction,
	id: number,
	trouble?: ShopTrouble,
): Promise<void> {
	await tx.query(
		sql`UPDATE fetch_requests SET ${assign({ ending: JSON.stringify({ trouble }) })} WHERE id = ${id}`,
	);
}

export interface FetchProgress {
	taken: boolean;
	/** When it was asked, or last got further. */
	heardAt: number;
	ending?: { trouble?: ShopTrouble; found: Found[] };
}

export async function readFetchRequest(tx: Transaction, id: number): Promise<FetchProgress> {
	const row = await first<{ taken: number; heardAt: number; ending: string | null }>(
		tx,
		sql`SELECT * FROM fetch_requests WHERE id = ${id}`,
	);
	const progress = { taken: Boolean(row?.taken), heardAt: row?.heardAt ?? 0 };
	if (!row?.ending) return progress;
	const pages = await tx.query<{ found: string }>(
		sql`SELECT found FROM fetch_results WHERE request_id = ${id} ORDER BY id`,
	);
	const found = pages.flatMap((page) => JSON.parse(page.found) as Found[]);
	return { ...progress, ending: { ...(JSON.parse(row.ending) as object), found } };
}

export async function dropFetchRequest(tx: Transaction, id: number): Promise<void> {
	await tx.query(sql`DELETE FROM fetch_requests WHERE id = ${id}`);
	await tx.query(sql`DELETE FROM fetch_results WHERE request_id = ${id}`);
}

/** Ids count up, so two of these tell how many deliveries came in between. */
export async function newestDeliveryId(tx: Transaction): Promise<number> {
	const [{ id }] = await tx.query<{ id: number | null }>(sql`SELECT max(id) AS id FROM deliveries`);
	return id ?? 0;
}
