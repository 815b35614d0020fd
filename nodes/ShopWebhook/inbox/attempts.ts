import { first, type Transaction } from './database';
import { lockEvent, readBody, updateEvent, type EventChange } from './events';
import { LEASE_MS, leasedTo, type Ticket } from './leases';
import { isStale, wakeGroup } from './ordering';
import type { EventRow } from './rows';
import { assign, sql, values } from './sql';

export interface Claim extends Ticket {
	emitId: string;
	executionId: string;
	workflowId: string;
	/** What the retry decision must know about this version of the workflow. */
	steps: string;
}

export type Admission =
	| { kind: 'admitted'; event: EventRow; body: Uint8Array; stale: boolean }
	/** Another execution was admitted and has fallen silent: someone must look at its record. */
	| { kind: 'abandoned'; event: EventRow; executionId: string }
	| { kind: 'outdated' };

export async function admit(tx: Transaction, claim: Claim, now: number): Promise<Admission> {
	const { eventId, emitId, executionId, workflowId, steps } = claim;
	const leased = leasedTo(claim);
	const admission = {
		emitId,
		executionId,
		steps,
		misses: 0,
		silences: 0,
		leaseUntil: now + LEASE_MS,
	};
	const event = await first<EventRow>(
		tx,
		sql`UPDATE events SET ${assign(admission)}, attempt = attempt + 1, tries = tries + 1,
				first_try_at = coalesce(first_try_at, ${now})
			WHERE ${leased} AND execution_id IS NULL
				AND (SELECT paused FROM endpoints WHERE endpoints.id = events.endpoint_id) = 0
			RETURNING *`,
	);
	if (!event) {
		const silent = await first<EventRow>(
			tx,
			sql`SELECT * FROM events WHERE ${leased} AND silences >= 2`,
		);
		if (!silent?.executionId) return { kind: 'outdated' };
		return { kind: 'abandoned', event: silent, executionId: silent.executionId };
	}
	const body = await readBody(tx, eventId);
	if (!body) throw new Error(`The inbox has no body for the event ${JSON.stringify(event.key)}`);
	const row = { eventId, attempt: event.attempt, workflowId, executionId, startedAt: now };
	await tx.query(sql`INSERT INTO attempts ${values(row)}`);
	return { kind: 'admitted', event, body, stale: await isStale(tx, event) };
}

export interface Settlement {
	change: EventChange;
	/** Left out when no attempt ends with this change. */
	attempt?: { outcome: string; error?: string; endedAt: number };
}

/** Applies what `decide` makes of a leased event. Of several reporters, the first one counts. */
export async function settle(
	tx: Transaction,
	held: Ticket,
	decide: (event: EventRow) => Settlement | undefined,
): Promise<void> {
	const event = await lockEvent(tx, held.eventId);
	if (event?.status !== 'running' || event.ticket !== held.ticket) return;
	const settlement = decide(event);
	if (!settlement) return;
	await updateEvent(tx, event.id, settlement.change);
	if (settlement.attempt) {
		await tx.query(sql`UPDATE attempts SET ${assign(settlement.attempt)}
			WHERE event_id = ${event.id} AND attempt = ${event.attempt}`);
	}
	await wakeGroup(tx, event);
}

/** Remembers an editor run of a stored event, because its execution holds the data too. */
export async function recordEditorRun(
	tx: Transaction,
	run: { eventId: number; workflowId: string; executionId: string; startedAt: number },
): Promise<void> {
	await tx.query(sql`INSERT INTO attempts ${values({ ...run, outcome: 'editor' })}`);
}

export async function executionsOf(tx: Transaction, eventId: number): Promise<string[]> {
	const rows = await tx.query<{ executionId: string }>(
		sql`SELECT execution_id FROM attempts WHERE event_id = ${eventId} ORDER BY id`,
	);
	return rows.map(({ executionId }) => executionId);
}
