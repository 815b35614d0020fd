import { first, type Database, type Transaction } from './database';
import { insertDelivery } from './deliveries';
import { ensureEndpoint, type EndpointRef } from './endpoints';
import { clip, type EndpointRow } from './rows';
import { hash, sql, values } from './sql';
import { raiseWarning, type Warning } from './warnings';

export interface Arrival {
	key: string;
	name: string;
	test: boolean;
	body: Uint8Array;
	receivedAt: number;
	hasOutput: boolean;
	fingerprint?: string;
	usedPreviousSecret?: boolean;
	orderValue?: string;
	sequence?: string;
	/** Raised if the event is new. */
	warning?: Warning;
}

export type StoreResult = 'stored' | 'ignored' | 'duplicate' | 'replayed' | 'overloaded';

// A sender retries a handful of times; someone with a captured request might go on for ever.
const MAX_DELIVERIES_PER_KEY = 100;

export async function store(
	db: Database,
	ref: EndpointRef,
	arrival: Arrival,
	maxPending: number,
): Promise<StoreResult> {
	return await db.transaction(async (tx) => {
		const endpoint = await ensureEndpoint(tx, ref);
		const keyHash = hash(arrival.key);
		const sameKey = sql`key_hash = ${keyHash} AND endpoint_id = ${endpoint.id}`;
		const replayed = await seenUnderAnotherKey(tx, endpoint.id, arrival, keyHash);
		let eventId = replayed ? undefined : await insertEvent(tx, endpoint.id, ref, arrival, keyHash);
		let verdict: StoreResult = arrival.hasOutput ? 'stored' : 'ignored';

		if (eventId === undefined) {
			eventId = (await first<{ id: number }>(tx, sql`SELECT id FROM events WHERE ${sameKey}`))?.id;
			// Without `replayed`, retention has dropped the key this very moment; a retry gets in.
			if (eventId === undefined) return 'replayed';
			verdict = 'duplicate';
		} else if (
			arrival.hasOutput &&
			(await isOverloaded(db, tx, endpoint.id, eventId, maxPending))
		) {
			await tx.query(sql`DELETE FROM events WHERE id = ${eventId}`);
			return 'overloaded';
		} else {
			await tx.query(sql`INSERT INTO bodies ${values({ eventId, body: arrival.body })}`);
		}

		await noteAcceptance(tx, endpoint, arrival);
		if (verdict !== 'duplicate' && arrival.warning) {
			await raiseWarning(tx, endpoint.id, arrival.warning, arrival.receivedAt);
		}
		const enough = sql`SELECT id FROM deliveries WHERE ${sameKey} AND expendable = 0
			LIMIT 1 OFFSET ${MAX_DELIVERIES_PER_KEY - 1}`;
		if (verdict !== 'duplicate' || !(await first(tx, enough))) {
			const durationMs = Math.max(0, Date.now() - arrival.receivedAt);
			await insertDelivery(
				tx,
				{ ...arrival, verdict, status: 200, durationMs },
				{ endpointId: endpoint.id, credentialId: ref.credentialId, eventId, expendable: 0 },
			);
		}
		return verdict;
	});
}

async function seenUnderAnotherKey(
	tx: Transaction,
	endpointId: number,
	{ fingerprint, receivedAt }: Arrival,
	keyHash: string,
): Promise<boolean> {
	if (!fingerprint) return false;
	const [seen] = await tx.query<{ keyHash: string }>(
		sql`INSERT INTO fingerprints ${values({ endpointId, fingerprint, keyHash, receivedAt })}
			ON CONFLICT (endpoint_id, fingerprint) DO UPDATE SET key_hash = fingerprints.key_hash
			RETURNING key_hash`,
	);
	return seen.keyHash !== keyHash;
}

/** The unique constraint settles duplicates: for them there is no id. */
async function insertEvent(
	tx: Transaction,
	endpointId: number,
	{ credentialId }: EndpointRef,
	arrival: Arrival,
	keyHash: string,
): Promise<number | undefined> {
	const { key, test, receivedAt, orderValue, sequence, hasOutput } = arrival;
	const row = values({
		endpointId,
		credentialId,
		key,
		keyHash,
		name: clip(arrival.name),
		test,
		status: hasOutput ? 'pending' : 'ignored',
		receivedAt,
		queuedAt: receivedAt,
		endedAt: hasOutput ? null : receivedAt,
		orderValue: orderValue && clip(orderValue),
		orderHash: orderValue && hash(orderValue),
		sequence,
		bodySize: arrival.body.length,
	});
	const insert = sql`INSERT INTO events ${row} ON CONFLICT DO NOTHING RETURNING id`;
	return (await first<{ id: number }>(tx, insert))?.id;
}

/** Writes only on a change, so that deliveries do not queue up for the endpoint's row. */
async function noteAcceptance(
	tx: Transaction,
	endpoint: EndpointRow,
	arrival: Arrival,
): Promise<void> {
	if (endpoint.refusalsInRow > 0) {
		await tx.query(sql`UPDATE endpoints SET refusals_in_row = 0 WHERE id = ${endpoint.id}`);
	}
	if (arrival.usedPreviousSecret && arrival.receivedAt - (endpoint.previousSecretAt ?? 0) > 1000) {
		await tx.query(sql`UPDATE endpoints SET previous_secret_at = ${arrival.receivedAt}
			WHERE id = ${endpoint.id}`);
	}
}

const lastCounts = new Map<string, { pending: number; eventId: number }>();

/**
 * Counting takes as long as the backlog is. But every new event takes an id, in whichever
 * process, so there is no need to count until enough ids are used up to reach the limit.
 */
async function isOverloaded(
	db: Database,
	tx: Transaction,
	endpointId: number,
	eventId: number,
	maxPending: number,
): Promise<boolean> {
	const name = `${endpointId} ${db.location}`;
	const last = lastCounts.get(name);
	if (last && last.pending + Math.max(1, Math.abs(eventId - last.eventId)) <= maxPending)
		return false;
	const [{ pending }] = await tx.query<{ pending: number }>(sql`SELECT count(*) AS pending
		FROM events WHERE endpoint_id = ${endpointId} AND status = 'pending'`);
	lastCounts.set(name, { pending, eventId });
	return pending > maxPending;
}
