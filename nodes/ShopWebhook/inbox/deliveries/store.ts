// Stores a delivery: its event, unless that is known, and the record that it came.
import type { EndpointRow, EventRow } from '../../model/rows';
import type { Warning } from '../../model/warning';
import { first, type Transaction } from '../drivers/database';
import { hash, sql, values } from '../drivers/sql';
import { ensureEndpoint, lockEndpoint, updateEndpoint, type EndpointRef } from '../endpoints';
import { addEvents, findPlace, type Arrival, type Limit, type Recipient } from './arrivals';
import { insertDelivery } from './log';
import { keyOf } from './keys';
import { addTallies, talliesOf } from '../health/tallies';
import { raiseWarning } from '../health/warnings';

export interface Delivered extends Arrival {
	fingerprint?: string;
	usedPreviousSecret?: boolean;
	/** Raised if the event is new, and is ignored for having no output. */
	warning?: Warning;
	/** Given the name that the event first came with. */
	warnOfDuplicate?(firstName: string): Warning | undefined;
}

export interface StoreResult {
	verdict: 'stored' | 'ignored' | 'duplicate' | 'replayed' | 'overloaded';
	key: string;
}

type Receiving = Recipient & Pick<EndpointRow, 'refusalsInRow' | 'sender' | 'previousSecretAt'>;

// A sender retries a handful of times; someone with a captured request might go on for ever.
const MAX_DELIVERIES_PER_KEY = 100;

/** Reading the whole row would take longer than storing the event. */
async function receivingEndpoint(tx: Transaction, ref: EndpointRef): Promise<Receiving> {
	const select = sql`SELECT id, refusals_in_row, sender, previous_secret_at, shops,
			tracked_since, forgotten_before, restored_at, paused, paused_by,
			ledger_since, outputs_since, wiring_seen, connects, connection, other_shops, copy_of
		FROM shop_endpoints WHERE credential_id = ${ref.credentialId} AND path = ${ref.path}`;
	const found = (await first<Receiving>(tx, select)) ?? (await ensureEndpoint(tx, ref));
	return { ...found, credentialId: ref.credentialId };
}

export async function store(
	tx: Transaction,
	ref: EndpointRef,
	given: Delivered,
	limit: Limit,
): Promise<StoreResult> {
	const endpoint = await receivingEndpoint(tx, ref);
	const news = newsFor(endpoint, given);
	// An endpoint is locked before an order, or a repair at the same moment could deadlock with this.
	if (news) await lockEndpoint(tx, endpoint.id);
	let key = await keyOf(tx, endpoint.id, given);
	const arrival = key === given.key ? given : { ...given, key };
	const keyHash = hash(key);
	const firstKeyHash = await firstSeenAs(tx, endpoint.id, arrival, keyHash);
	// Under a second subscription it is a duplicate. Under the same signature it is a replay.
	const sameKey = sql`key_hash = ${arrival.occasion ? firstKeyHash : keyHash} AND endpoint_id = ${endpoint.id}`;
	const placed = firstKeyHash === keyHash ? await findPlace(tx, endpoint, arrival) : undefined;
	const added = placed && (await addEvents(tx, endpoint, { arrival, placed }, limit));
	if (added?.kind === 'overloaded') return { verdict: 'overloaded', key };

	let eventId: number;
	let verdict: StoreResult['verdict'];
	let warning: Warning | undefined;
	if (added?.kind === 'added') {
		eventId = added.events[0].id;
		verdict = added.events.every(({ status }) => status === 'ignored') ? 'ignored' : 'stored';
		if (verdict === 'ignored' && !placed?.own.bar) ({ warning } = arrival);
	} else {
		const known = await first<EventRow>(tx, sql`SELECT id, key, name FROM events WHERE ${sameKey}`);
		// Or retention has dropped the key this very moment; a retry then gets in.
		if (!known) return { verdict: 'replayed', key };
		({ key } = known);
		[eventId, verdict, warning] = [known.id, 'duplicate', arrival.warnOfDuplicate?.(known.name)];
	}

	if (news) await updateEndpoint(tx, endpoint.id, news);
	if (warning) await raiseWarning(tx, endpoint.id, warning, arrival.receivedAt);
	const enough = sql`SELECT id FROM deliveries WHERE ${sameKey} AND expendable = 0
			LIMIT 1 OFFSET ${MAX_DELIVERIES_PER_KEY - 1}`;
	if (verdict !== 'duplicate' || !(await first(tx, enough))) {
		const durationMs = Math.max(0, Date.now() - arrival.receivedAt);
		await insertDelivery(
			tx,
			{ key, name: arrival.name, receivedAt: arrival.receivedAt, verdict, status: 200, durationMs },
			{ endpointId: endpoint.id, credentialId: ref.credentialId, eventId, expendable: 0 },
		);
	}
	const tallies = added?.kind === 'added' ? added.events.flatMap((event) => talliesOf(event)) : [];
	tallies.push({ at: arrival.receivedAt, kind: `answer ${verdict}`, total: 1 });
	await addTallies(tx, endpoint.id, tallies, 1 + (eventId % tx.lanes));
	return { verdict, key };
}

/** The key's hash under which the same request, or the same event, has first come. */
async function firstSeenAs(
	tx: Transaction,
	endpointId: number,
	{ fingerprint: signed, occasion, receivedAt }: Delivered,
	keyHash: string,
): Promise<string> {
	const fingerprint = signed ?? occasion;
	if (!fingerprint) return keyHash;
	const [seen] = await tx.query<{ keyHash: string }>(
		sql`INSERT INTO fingerprints ${values({ endpointId, fingerprint, keyHash, receivedAt })}
			ON CONFLICT (endpoint_id, fingerprint) DO UPDATE SET key_hash = fingerprints.key_hash
			RETURNING key_hash`,
	);
	return seen.keyHash;
}

/** What accepting a delivery changes in its endpoint. Mostly nothing, so they do not queue up for its row. */
function newsFor(endpoint: Receiving, delivered: Delivered): Partial<EndpointRow> | undefined {
	const { receivedAt, usedPreviousSecret } = delivered;
	const { sender } = delivered.rules;
	const news: Partial<EndpointRow> = {};
	if (endpoint.refusalsInRow > 0) news.refusalsInRow = 0;
	if (sender !== endpoint.sender) news.sender = sender;
	if (usedPreviousSecret && receivedAt - (endpoint.previousSecretAt ?? 0) > 1000)
		news.previousSecretAt = receivedAt;
	return Object.keys(news).length > 0 ? news : undefined;
}
