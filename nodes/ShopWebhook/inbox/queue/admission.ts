import { randomUUID } from 'node:crypto';

import { digest } from '../../basics/text';
import type { CallRecord } from '../../model/call';
import type { Hold } from '../../model/order';
import type { RetryDenial } from '../../model/repair';
import type { BodyRow, EndpointRow, EventRow } from '../../model/rows';
import type { JournalEntries } from '../../model/journal';
import { awaitsCounter, isAwayFromHome, waitForCopies } from '../../policy/copies';
import { isForeign, type Process } from '../../policy/owner';
import { releaseRefused, retryDenial } from '../../policy/repairs';
import { first, type Transaction } from '../drivers/database';
import { manyValues, sql, values } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { lockEvent, updateEvent, type Lease } from './events';
import { readCalls, readJournal, writeJournal } from '../journal';
import { LEASE_MS } from './leases';
import { readLedger } from '../orders';
import { orderContext, type OrderContext } from '../orders/context';
import { STARTED, waitInLine } from '../orders/line';
import { endLoop } from '../orders/loops';
import { isStale, waitInGroup } from '../orders/ordering';
import { takeProbe } from './outages';
import { admitOffered, offer, resume } from './transitions';
import { recordWaitEnd, type WaitEnd } from './waits';

export interface Execution {
	workflowId: string;
	executionId: string;
}

export interface Claim extends Lease, Execution {
	emitId: string;
}

export interface Admission {
	event: EventRow & Lease;
	endpoint: EndpointRow;
	body: Uint8Array;
	stale: boolean;
	/** A hash of the body, if a person has corrected it. */
	correction?: string;
	/** The JSON of its refund, if the shop has been asked for that. */
	refund?: Uint8Array;
	journal: JournalEntries;
	order: OrderContext;
}

/** Nothing if the lease is another execution's by now, or processing is paused. */
export async function admit(
	tx: Transaction,
	claim: Claim,
	now: number,
): Promise<Admission | undefined> {
	const { eventId, leaseId, workflowId, executionId } = claim;
	const event = await admitOffered(tx, { ...claim, leaseUntil: now + LEASE_MS }, now);
	if (!event) return undefined;
	const stored = await first<BodyRow & { corrected: number | null }>(
		tx,
		sql`SELECT body, refund, length(original) AS corrected FROM bodies WHERE event_id = ${eventId}`,
	);
	if (!stored) throw new Error(`The inbox has no body for the event ${JSON.stringify(event.key)}`);
	const row = { eventId, attempt: event.attempt, workflowId, executionId, startedAt: now };
	await tx.query(sql`INSERT INTO attempts ${values(row)}`);
	const endpoint = await readEndpoint(tx, event.endpointId);
	const journal = await readJournal(tx, eventId);
	return {
		event: { ...event, eventId, leaseId },
		endpoint,
		body: stored.body,
		refund: stored.refund ?? undefined,
		correction: stored.corrected === null ? undefined : digest(stored.body),
		stale: await isStale(tx, event),
		journal,
		order: await orderContext(tx, event, endpoint, journal.calls),
	};
}

/** For an execution that is running already, and so is leased and admitted at once. */
export interface LateClaim extends Execution {
	hold?: Hold;
	/** A copy of n8n has the original's failed and waiting executions too. */
	me?: Process;
}

export type Denied = { why: RetryDenial; event?: EventRow };

async function obstacle(
	tx: Transaction,
	event: EventRow,
	{ hold, me }: LateClaim,
	now: number,
): Promise<RetryDenial | undefined> {
	const endpoint = await readEndpoint(tx, event.endpointId);
	if (endpoint.paused) return 'paused';
	if (isAwayFromHome(endpoint, me) || waitForCopies(event, endpoint, now)) return 'mayBeCopy';
	// It has started, so it no longer waits for an opening that has not come.
	const wait = (await waitInLine(tx, event, 0, now)) ?? (await waitInGroup(tx, event, hold, now));
	return wait && 'waitsForOrder';
}

async function admitAtOnce(
	tx: Transaction,
	event: EventRow,
	claim: Execution,
	now: number,
): Promise<Admission | Denied> {
	const lease = { eventId: event.id, leaseId: randomUUID() };
	await offer(tx, lease, now);
	return (
		(await admit(tx, { ...claim, ...lease, emitId: randomUUID() }, now)) ?? { why: 'paused', event }
	);
}

/** n8n's Retry is a person's wish to go on. */
export async function admitRetry(
	tx: Transaction,
	claim: LateClaim & { eventId: number; emitId: string },
	now: number,
): Promise<Admission | Denied> {
	const event = await lockEvent(tx, claim.eventId);
	if (!event) return { why: 'gone' };
	if (isForeign(await readEndpoint(tx, event.endpointId), claim.me))
		return { why: 'foreign', event };
	const why = retryDenial(claim.emitId, event) ?? (await obstacle(tx, event, claim, now));
	if (why) return { why, event };
	await resumeByHand(tx, event, releaseRefused(await readCalls(tx, event.id)), now);
	return await admitAtOnce(tx, event, claim, now);
}

/** After a long Wait the execution goes on as a new attempt. If it may not, the dispatcher starts one later. */
export async function admitAfterWait(
	tx: Transaction,
	claim: LateClaim & WaitEnd,
	now: number,
): Promise<Admission | Denied> {
	const found = await lockEvent(tx, claim.eventId);
	if (found && isForeign(await readEndpoint(tx, found.endpointId), claim.me))
		return { why: 'foreign', event: found };
	const event = await recordWaitEnd(tx, claim);
	if (!event) return { why: 'movedOn', event: found };
	const isUnchecked = awaitsCounter(await readEndpoint(tx, event.endpointId), claim.me);
	const why = isUnchecked ? 'mayBeCopy' : await obstacle(tx, event, claim, now);
	return why ? { why, event } : await admitAtOnce(tx, event, claim, now);
}

/** It goes on although its order has not opened, has changed, or is in a loop. */
async function overruleOrder(tx: Transaction, event: EventRow): Promise<void> {
	if (event.waitsFor === 'loop') await endLoop(tx, event);
	if (event.waitsFor === 'opening' || event.reason === 'unopened')
		await updateEvent(tx, event.id, { placeInLine: STARTED });
	if (event.reason !== 'overtaken') return;
	const { changes = 0 } = (await readLedger(tx, event)).course;
	await updateEvent(tx, event.id, { changesSeen: changes });
}

/** A person's wish to go on also counts as a try of a step that is down. */
export async function resumeByHand(
	tx: Transaction,
	event: EventRow,
	calls: CallRecord[],
	now: number,
): Promise<EventRow> {
	const { endpointId, stepId } = event;
	const isConfirmed = calls.some(({ state }) => state === 'confirmedByUser');
	if (stepId !== null && !isConfirmed)
		await takeProbe(tx, { endpointId, stepId }, event.id, now, true);
	await writeJournal(tx, event.id, { calls });
	await overruleOrder(tx, event);
	return await resume(tx, event, isConfirmed, now);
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
