import { clip } from '../../basics/text';
import type { Identity } from '../../model/identity';
import type { Role } from '../../model/order';
import type { EndpointRow, EventRow } from '../../model/rows';
import type { Warning } from '../../model/warning';
import { first, type Transaction } from '../drivers/database';
import { hash, sql, values } from '../drivers/sql';
import { ensureEndpoint, updateEndpoint, type EndpointRef } from '../endpoints';
import { numberColumns } from '../upkeep/numbering';
import type { Backlog } from './backlog';
import { insertDelivery } from './deliveries';
import { keyOf } from './keys';
import { addTallies, talliesOf } from './tallies';
import { raiseWarning } from './warnings';

export interface Arrival extends Identity {
	body: Uint8Array;
	headers?: Record<string, string>;
	role: Role | null;
	receivedAt: number;
	hasOutput: boolean;
	fingerprint?: string;
	usedPreviousSecret?: boolean;
	orderValue?: string;
	orderNumber?: string;
	leads?: boolean;
	sender?: string;
	sequence?: string;
	/** Raised if the event is new. */
	warning?: Warning;
	/** Given the name that the event was first stored with. */
	warnOfDuplicate?(firstName: string): Warning | undefined;
}

export interface StoreResult {
	verdict: 'stored' | 'ignored' | 'duplicate' | 'replayed' | 'overloaded';
	key: string;
}

type Receiving = Pick<EndpointRow, 'id' | 'refusalsInRow' | 'sender' | 'previousSecretAt'>;

// A sender retries a handful of times; someone with a captured request might go on for ever.
const MAX_DELIVERIES_PER_KEY = 100;

export async function store(
	tx: Transaction,
	backlog: Backlog,
	ref: EndpointRef,
	given: Arrival,
	maxPending: number,
): Promise<StoreResult> {
	// Reading the whole row would take longer than storing the event.
	const endpoint =
		(await first<Receiving>(
			tx,
			sql`SELECT id, refusals_in_row, sender, previous_secret_at
		FROM shop_endpoints WHERE credential_id = ${ref.credentialId} AND path = ${ref.path}`,
		)) ?? (await ensureEndpoint(tx, ref));
	const key = await keyOf(tx, endpoint.id, given);
	const arrival = { ...given, key };
	const keyHash = hash(key);
	const sameKey = sql`key_hash = ${keyHash} AND endpoint_id = ${endpoint.id}`;
	const replayed = await seenUnderAnotherKey(tx, endpoint.id, arrival, keyHash);
	let eventId = replayed ? undefined : await insertEvent(tx, endpoint.id, ref, arrival, keyHash);
	let { warning } = arrival;
	let verdict: StoreResult['verdict'] = arrival.hasOutput ? 'stored' : 'ignored';

	if (eventId === undefined) {
		const known = await first<EventRow>(tx, sql`SELECT id, name FROM events WHERE ${sameKey}`);
		// Without `replayed`, retention has dropped the key this very moment; a retry gets in.
		if (!known) return { verdict: 'replayed', key };
		eventId = known.id;
		verdict = 'duplicate';
		warning = arrival.warnOfDuplicate?.(known.name);
	} else if (arrival.hasOutput && (await backlog.isOver(tx, endpoint.id, eventId, maxPending))) {
		await tx.query(sql`DELETE FROM events WHERE id = ${eventId}`);
		return { verdict: 'overloaded', key };
	} else {
		await tx.query(sql`INSERT INTO bodies ${values({ eventId, body: arrival.body })}`);
	}

	await noteAcceptance(tx, endpoint, arrival);
	if (warning) await raiseWarning(tx, endpoint.id, warning, arrival.receivedAt);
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
	const status = arrival.hasOutput ? 'pending' : 'ignored';
	const tallies = verdict === 'duplicate' ? [] : talliesOf({ ...arrival, status });
	tallies.push({ at: arrival.receivedAt, kind: `answer ${verdict}`, total: 1 });
	await addTallies(tx, endpoint.id, tallies, 1 + (eventId % tx.lanes));
	return { verdict, key };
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
	const { key, test, receivedAt, orderValue, sequence, hasOutput, subject, role } = arrival;
	const subjectHash = subject && hash(subject.id);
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
		// An object's states must reach the ERP in their order, also without Order By Field.
		orderHash: orderValue ? hash(orderValue) : subjectHash,
		...numberColumns(arrival.orderNumber),
		subjectHash,
		stateHash: subject?.state,
		role,
		headers: JSON.stringify(arrival.headers ?? {}),
		leads: arrival.leads ?? false,
		sequence,
		bodySize: arrival.body.length,
	});
	const insert = sql`INSERT INTO events ${row} ON CONFLICT DO NOTHING RETURNING id`;
	return (await first<{ id: number }>(tx, insert))?.id;
}

/** Writes only on a change, so that deliveries do not queue up for the endpoint's row. */
async function noteAcceptance(
	tx: Transaction,
	endpoint: Receiving,
	arrival: Arrival,
): Promise<void> {
	if (endpoint.refusalsInRow > 0) {
		await tx.query(sql`UPDATE shop_endpoints SET refusals_in_row = 0 WHERE id = ${endpoint.id}`);
	}
	const { sender } = arrival;
	if (sender && sender !== endpoint.sender) await updateEndpoint(tx, endpoint.id, { sender });
	if (arrival.usedPreviousSecret && arrival.receivedAt - (endpoint.previousSecretAt ?? 0) > 1000) {
		await tx.query(sql`UPDATE shop_endpoints SET previous_secret_at = ${arrival.receivedAt}
			WHERE id = ${endpoint.id}`);
	}
}
