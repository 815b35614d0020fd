import { randomUUID } from 'node:crypto';

import { WHOLE_RUN } from '../../model/call';
import type { Hold } from '../../model/order';
import type { Cause } from '../../model/outcome';
import type { BudgetRow, EndpointRow, EventRow } from '../../model/rows';
import { waitForCopies } from '../../policy/copies';
import type { RetrySettings } from '../../policy/decide';
import type { Settings } from '../../policy/settings';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { readBudget } from './budgets';
import { leasedTo, updateEvent, type Lease } from './events';
import { hasCall } from '../journal';
import { wakeNext, waitInLine } from '../orders/line';
import { announceLoop } from '../orders/loops';
import { waitInGroup, wakeGroup } from '../orders/ordering';
import { dropOutdatedUpdate, reviewOrders } from '../orders/renewal';
import { sendProbes } from './outages';
import { settleSilent } from './settling';
import { fail, offer } from './transitions';
import { countResting, leaveLine } from './turns';
import { hasWork } from './watch';

export const LEASE_MS = 12_000;
/** One silence may be a stalled process, an outage or a clock step. */
export const GRACE_MS = 10_000;
const MAX_LOOKED_AT = 50;
/** Bodies above this size share a bound, when they are read and when they run. */
export const LARGE_BYTES = 256 * 1024;
// A running body takes many times its size of n8n's heap.
const RUNNING_BYTES = 16 * 2 ** 20;

export interface LeaseRequest {
	now: number;
	hold?: Hold;
	/** How many events may be started now. */
	room(load: { running: number; resting: number; offered: number; budget?: BudgetRow }): number;
	/** Whether n8n still owes this process a report on the lease. */
	isAwaited(leaseId: string): boolean;
	/** How long to wait before offering the lease yet again. */
	offerMs(leaseId: string): number;
	settings: RetrySettings & Pick<Settings, 'holdMinutes'>;
}

export interface Leased {
	offers: Array<EventRow & Lease>;
	running: string[];
	/** There may be due events that this round did not get to look at. */
	more: boolean;
}

type Leasing = Pick<EndpointRow, 'paused' | 'budget' | 'home' | 'counter' | 'connects'>;
type Running = Lease & Pick<EventRow, 'leasePhase' | 'leaseUntil'>;

export async function lease(
	tx: Transaction,
	endpointId: number,
	request: LeaseRequest,
): Promise<Leased> {
	const { now } = request;
	const here = sql`events WHERE endpoint_id = ${endpointId}`;
	const pending = sql`${here} AND status = 'pending'`;
	const leased: Leased = { offers: [], running: [], more: false };
	// In Postgres a lock is a write, which an idle endpoint should not pay for at every poll.
	const endpoint = await first<Leasing>(
		tx,
		sql`SELECT paused, budget, home, counter, connects FROM shop_endpoints
			WHERE id = ${endpointId} AND ${hasWork(now)} ${tx.forUpdate}`,
	);
	if (!endpoint) return leased;

	const readRunning = async (): Promise<Running[]> =>
		await tx.query(
			sql`SELECT lease_id, lease_phase, lease_until FROM ${here} AND status = 'running'`,
		);
	let running = await readRunning();
	if (running.some(({ leaseUntil }) => leaseUntil !== null && leaseUntil <= now)) {
		const expired = await tx.query<EventRow & Lease>(sql`SELECT *, id AS event_id FROM ${here}
			AND status = 'running' AND lease_until <= ${now} ${tx.forUpdate}`);
		for (const event of expired) if (await expire(tx, event, request)) leased.offers.push(event);
		running = await readRunning();
	}
	leased.running = running.map(({ leaseId }) => leaseId);
	if (endpoint.paused) return leased;
	await reviewOrders(tx, endpointId, now);

	let free = request.room({
		running: running.length,
		resting: await countResting(tx, endpointId),
		offered: running.filter(({ leasePhase }) => leasePhase === 'offered').length,
		budget: await readBudget(tx, endpoint.budget),
	});
	if (free <= 0) return leased;

	await sendProbes(tx, endpointId, now);
	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE id IN
		(SELECT id FROM ${pending} AND due_at > 0 AND due_at <= ${now} ORDER BY due_at LIMIT 500)`);
	// Once a large event has to wait, no later one may take its room. Small ones go past.
	let onlySmall = false;
	for (let lookedAt = 0; free > 0; ) {
		if (lookedAt >= MAX_LOOKED_AT) return { ...leased, more: true };
		const size = onlySmall ? sql`AND body_size <= ${LARGE_BYTES}` : sql``;
		const due = await tx.query<EventRow>(sql`SELECT * FROM ${pending} AND due_at = 0 ${size}
			ORDER BY received_at, id LIMIT ${Math.min(free, MAX_LOOKED_AT)}`);
		if (due.length === 0) break;
		lookedAt += due.length;
		for (const event of due) {
			if (await mustWait(tx, event, endpoint, request)) continue;
			if (!(await hasRoomToRun(tx, event, now))) {
				onlySmall = true;
				break;
			}
			const fresh = { eventId: event.id, leaseId: randomUUID() };
			await offer(tx, fresh, now, request.offerMs(fresh.leaseId));
			leased.offers.push({ ...event, ...fresh });
			leased.running.push(fresh.leaseId);
			free--;
		}
	}
	return leased;
}

/** Notes what a due event waits for, if anything. */
async function mustWait(
	tx: Transaction,
	event: EventRow,
	endpoint: Leasing,
	{ settings, hold, now }: LeaseRequest,
): Promise<boolean> {
	const wait =
		waitForCopies(event, endpoint, now) ??
		(await waitInLine(tx, event, settings.holdMinutes, now)) ??
		(await waitInGroup(tx, event, hold, now));
	if (wait === 'overdue') {
		const { stepId, stepName, fault, tries, changed, announcedFault } = event;
		const stop = { stepId, stepName, fault, tries, changed, announcedFault };
		const cause = JSON.stringify({ kind: 'unopened' } satisfies Cause);
		await fail(tx, event, { ...stop, cause, doubt: null, reason: 'unopened' }, now);
	} else if (wait) {
		await updateEvent(tx, event.id, wait);
		await leaveLine(tx, event);
		// It steps out of its group's line, where it may have been the one to wake the next.
		if (wait.waitsFor !== 'turn') await wakeGroup(tx, event, 'pending');
		if (wait.waitsFor === 'order') await dropOutdatedUpdate(tx, event, now);
		if (wait.waitsFor === 'loop') {
			await announceLoop(tx, event, now);
			await wakeNext(tx, event);
		}
	}
	return wait !== undefined;
}

/** The bound is for the whole inbox, since all its endpoints run in the same processes. */
async function hasRoomToRun(
	tx: Transaction,
	{ bodySize }: EventRow,
	now: number,
): Promise<boolean> {
	if (bodySize === null || bodySize <= LARGE_BYTES) return true;
	await tx.query(sql`SELECT id FROM inbox ${tx.forUpdate}`);
	// An unpublished workflow's dead leases are ended by nobody, and take no room.
	const running = await tx.query<{ bodySize: number }>(sql`SELECT body_size FROM events
		WHERE endpoint_id IN (SELECT id FROM shop_endpoints) AND status = 'running'
		AND body_size > ${LARGE_BYTES} AND lease_until > ${now - GRACE_MS}`);
	return (
		running.length === 0 ||
		running.reduce((sum, other) => sum + other.bodySize, bodySize) <= RUNNING_BYTES
	);
}

/** Deals with a lease that has run out. True if it is to be offered again. */
async function expire(
	tx: Transaction,
	event: EventRow & Lease,
	request: LeaseRequest,
): Promise<boolean> {
	const { now } = request;
	const { id, leaseId, leasePhase } = event;
	// The lease stays the same, or a long queue in n8n would outdate every execution.
	if (leasePhase === 'offered')
		await updateEvent(tx, id, { leaseUntil: now + request.offerMs(leaseId) });
	// Where the whole run is one call, nothing in the execution knows when to stop renewing the lease.
	else if (request.isAwaited(leaseId) && (await hasCall(tx, id, ['sent'], WHOLE_RUN.id)))
		await updateEvent(tx, id, { leaseUntil: now + LEASE_MS });
	else if (leasePhase === 'admitted')
		await updateEvent(tx, id, { leasePhase: 'late', leaseUntil: now + GRACE_MS });
	else await settleSilent(tx, event, request.settings, now);
	return leasePhase === 'offered';
}

/** A new dispatcher cannot know whether n8n still has what its predecessor offered. */
export async function shortenOffers(
	tx: Transaction,
	endpointId: number,
	now: number,
): Promise<void> {
	await tx.query(sql`UPDATE events SET lease_until = ${now + GRACE_MS}
		WHERE endpoint_id = ${endpointId} AND status = 'running' AND lease_phase = 'offered'`);
}

/** The sign of life of an attempt. False once it has lost its lease. */
export async function renewLease(tx: Transaction, held: Lease, now: number): Promise<boolean> {
	const renewed = await tx.query(sql`UPDATE events
		SET lease_phase = 'admitted', lease_until = ${now + LEASE_MS}
		WHERE ${leasedTo(held)} RETURNING id`);
	return renewed.length > 0;
}
