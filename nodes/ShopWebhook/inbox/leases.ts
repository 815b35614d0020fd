import { randomUUID } from 'node:crypto';

import { first, type Transaction } from './database';
import { lockEndpoint } from './endpoints';
import { updateEvent } from './events';
import { findWait, type Hold } from './ordering';
import type { EventRow } from './rows';
import { sql, type Sql } from './sql';

/** The right to one attempt. Several executions may carry it; the first to ask is admitted. */
export interface Ticket {
	eventId: number;
	ticket: string;
}

/** Selects the event for as long as this ticket holds its lease. */
export const leasedTo = ({ eventId, ticket }: Ticket): Sql =>
	sql`id = ${eventId} AND ticket = ${ticket} AND status = 'running'`;

export interface LeaseRequest {
	now: number;
	concurrency: number;
	maxStarts: number;
	hold?: Hold;
	/** How long to keep waiting for an attempt whose lease has just run out. */
	graceMs(ticket: string): number;
}

export interface Leased {
	emit: Array<EventRow & Ticket>;
	running: string[];
	/** There may be due events that this step did not get to look at. */
	more: boolean;
}

export const LEASE_MS = 12_000;
const MAX_LOOKED_AT = 50;

export async function lease(
	tx: Transaction,
	endpointId: number,
	request: LeaseRequest,
): Promise<Leased> {
	const { now } = request;
	const pending = sql`events WHERE endpoint_id = ${endpointId} AND status = 'pending'`;
	// In Postgres a lock is a write, which an idle endpoint should not pay for at every poll.
	const busy = await first(
		tx,
		sql`SELECT 1 AS busy
		WHERE EXISTS (SELECT 1 FROM events WHERE endpoint_id = ${endpointId} AND status = 'running')
			OR (SELECT min(due_at) FROM ${pending}) <= ${now}`,
	);
	if (!busy) return { emit: [], running: [], more: false };

	const { paused } = await lockEndpoint(tx, endpointId);
	const running = await tx.query<EventRow & Ticket>(sql`SELECT *, id AS event_id FROM events
		WHERE endpoint_id = ${endpointId} AND status = 'running' ${tx.forUpdate}`);
	const leased: Leased = { emit: [], running: running.map(({ ticket }) => ticket), more: false };
	if (paused) return leased;

	for (const event of running.filter(({ leaseUntil }) => (leaseUntil ?? 0) <= now)) {
		// One silence may be a stalled process, an outage or a clock step, so it earns a grace.
		const silences = event.silences + 1;
		const again = silences % 2 === 0;
		const leaseUntil = now + (again ? LEASE_MS : request.graceMs(event.ticket));
		await updateEvent(tx, event.id, { silences, leaseUntil });
		// The ticket stays the same, or a long queue in n8n would outdate every execution.
		if (again) leased.emit.push(event);
	}

	let free = Math.min(request.concurrency - running.length, request.maxStarts);
	if (free <= 0) return leased;

	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE id IN
		(SELECT id FROM ${pending} AND due_at > 0 AND due_at <= ${now} ORDER BY due_at LIMIT 500)`);
	for (let lookedAt = 0; free > 0; ) {
		if (lookedAt >= MAX_LOOKED_AT) return { ...leased, more: true };
		const due = await tx.query<EventRow>(sql`SELECT * FROM ${pending} AND due_at = 0
			ORDER BY received_at, id LIMIT ${Math.min(free, MAX_LOOKED_AT)}`);
		if (due.length === 0) break;
		lookedAt += due.length;
		for (const event of due) {
			const wait = await findWait(tx, event, request.hold, now);
			if (wait) {
				await updateEvent(tx, event.id, wait);
				continue;
			}
			const ticket = randomUUID();
			const unadmitted = { silences: 0, emitId: null, executionId: null };
			const leaseUntil = now + LEASE_MS;
			await updateEvent(tx, event.id, { status: 'running', ticket, leaseUntil, ...unadmitted });
			leased.emit.push({ ...event, eventId: event.id, ticket });
			leased.running.push(ticket);
			free--;
		}
	}
	return leased;
}

/** A new dispatcher holds none of the promises for which its predecessor granted long graces. */
export async function resetGraces(tx: Transaction, endpointId: number, now: number): Promise<void> {
	await tx.query(sql`UPDATE events SET silences = 0, lease_until = ${now}
		WHERE endpoint_id = ${endpointId} AND status = 'running'
			AND (silences > 0 OR execution_id IS NULL)`);
}

/**
 * The sign of life of an admitted attempt. False once the attempt has ended. It no longer counts
 * when n8n has reported the execution's end, which clears `emit_id`.
 */
export async function renewLease(tx: Transaction, held: Ticket, now: number): Promise<boolean> {
	const leased = leasedTo(held);
	await tx.query(sql`UPDATE events SET silences = 0, lease_until = ${now + LEASE_MS}
		WHERE ${leased} AND emit_id IS NOT NULL`);
	return (await first(tx, sql`SELECT id FROM events WHERE ${leased}`)) !== undefined;
}
