import { randomUUID } from 'node:crypto';

import type { Hold, Wait } from '../../model/order';
import type { EndpointRow, EventRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { manyValues, sql, values } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { takeCheckpoints } from './checkpoints';
import { lockEvent, readBody, type Lease } from './events';
import { LEASE_MS } from './leases';
import { findWait, isStale } from './ordering';
import { takeProbe } from './outages';
import { admitOffered, offer, resume } from './transitions';

export interface Execution {
	workflowId: string;
	executionId: string;
}

export interface Claim extends Lease, Execution {
	emitId: string;
	followed: boolean;
}

export interface Admission {
	event: EventRow & Lease;
	endpoint: EndpointRow;
	body: Uint8Array;
	stale: boolean;
	checkpoints: Uint8Array[];
}

/** Nothing if the lease is another execution's by now, or processing is paused. */
export async function admit(
	tx: Transaction,
	claim: Claim,
	now: number,
): Promise<Admission | undefined> {
	const { eventId, leaseId, workflowId, executionId } = claim;
	const leasePhase = claim.followed ? 'followed' : 'unfollowed';
	const event = await admitOffered(tx, { ...claim, leasePhase, leaseUntil: now + LEASE_MS }, now);
	if (!event) return undefined;
	const body = await readBody(tx, eventId);
	if (!body) throw new Error(`The inbox has no body for the event ${JSON.stringify(event.key)}`);
	const row = { eventId, attempt: event.attempt, workflowId, executionId, startedAt: now };
	await tx.query(sql`INSERT INTO attempts ${values(row)}`);
	return {
		event: { ...event, eventId, leaseId },
		endpoint: await readEndpoint(tx, event.endpointId),
		body,
		stale: await isStale(tx, event),
		checkpoints: await takeCheckpoints(tx, eventId, event.skipWith !== null),
	};
}

export interface RetryRequest extends Execution {
	eventId: number;
	hold?: Hold;
	/** Why the event may not run now, if that is so. */
	refusal(situation?: { event: EventRow; paused: boolean; wait?: Wait }): string | undefined;
}

/** n8n's Retry has its execution already, so it is leased and admitted at once. */
export async function admitRetry(
	tx: Transaction,
	request: RetryRequest,
	now: number,
): Promise<Admission | string> {
	const event = await lockEvent(tx, request.eventId);
	const refusal = request.refusal(
		event && {
			event,
			paused: Boolean((await readEndpoint(tx, event.endpointId)).paused),
			wait: await findWait(tx, event, request.hold, now),
		},
	);
	if (!event || refusal) return refusal ?? '';
	await resumeByHand(tx, event, null, now);
	const lease = { eventId: event.id, leaseId: randomUUID() };
	await offer(tx, lease, now);
	return (
		(await admit(tx, { ...request, ...lease, emitId: randomUUID(), followed: true }, now)) ?? ''
	);
}

/** A person's wish to go on also counts as a try of a step that is down. */
export async function resumeByHand(
	tx: Transaction,
	event: EventRow,
	skipWith: string | null,
	now: number,
): Promise<EventRow> {
	const { endpointId, stepId } = event;
	if (stepId !== null && skipWith === null)
		await takeProbe(tx, { endpointId, stepId }, event.id, now, true);
	return await resume(tx, event, skipWith, now);
}

/** Remembers an execution that holds these events' data without being an attempt, for Erase. */
export async function noteCopies(
	tx: Transaction,
	eventIds: number[],
	execution: Execution,
	now: number,
): Promise<void> {
	const rows = eventIds.map((eventId) => ({
		eventId,
		...execution,
		startedAt: now,
		outcome: 'copy',
	}));
	for (let at = 0; at < rows.length; at += 500)
		await tx.query(sql`INSERT INTO attempts ${manyValues(rows.slice(at, at + 500))}`);
}
