import type { OutageRow } from '../../model/rows';
import type { Tell } from '../../model/settlement';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values, type Sql } from '../drivers/sql';
import { troubledAt, updateEvent } from './events';
import { RECHECK_MS } from './ordering';
import { raiseWarning } from './warnings';

type StepAt = Pick<OutageRow, 'endpointId' | 'stepId'>;

const ofStep = ({ endpointId, stepId }: StepAt): Sql =>
	sql`endpoint_id = ${endpointId} AND step_id = ${stepId}`;

const stoppedAt = ({ endpointId, stepId }: StepAt): Sql =>
	sql`${troubledAt(endpointId)} AND step_id = ${stepId}`;

export async function readOutage(tx: Transaction, step: StepAt): Promise<OutageRow | undefined> {
	return await first<OutageRow>(tx, sql`SELECT * FROM outages WHERE ${ofStep(step)}`);
}

export async function downSteps(tx: Transaction, endpointId: number): Promise<OutageRow[]> {
	return await tx.query(sql`SELECT * FROM outages
		WHERE endpoint_id = ${endpointId} AND probe_at IS NOT NULL ORDER BY since`);
}

export async function countWaitingFor(tx: Transaction, step: StepAt): Promise<number> {
	const count = sql`SELECT count(*) AS total FROM events WHERE ${stoppedAt(step)}`;
	return (await tx.query<{ total: number }>(count))[0].total;
}

export async function writeOutage(
	tx: Transaction,
	outage: OutageRow,
	tellDown: Tell,
	now: number,
): Promise<void> {
	let { announced } = outage;
	if (outage.probeAt !== null) {
		// Those that failed before it was known to be down stop trying on their own.
		await tx.query(sql`UPDATE events SET waits_for = 'step', due_at = ${now + RECHECK_MS}
			WHERE ${stoppedAt(outage)} AND waits_for IS NULL`);
		if (!announced) {
			const warning = tellDown(outage, await countWaitingFor(tx, outage));
			announced = Number(await raiseWarning(tx, outage.endpointId, warning, now));
		}
	}
	const row = { ...outage, announced };
	await tx.query(sql`INSERT INTO outages ${values(row)}
		ON CONFLICT (endpoint_id, step_id) DO UPDATE SET ${assign(row)}`);
}

async function release(tx: Transaction, step: StepAt): Promise<OutageRow | undefined> {
	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL
		WHERE ${stoppedAt(step)} AND waits_for = 'step'`);
	return await first<OutageRow>(tx, sql`DELETE FROM outages WHERE ${ofStep(step)} RETURNING *`);
}

/** The step has answered. The caller holds the endpoint's lock. */
export async function endOutage(
	tx: Transaction,
	step: StepAt,
	tellUp: Tell,
	now: number,
): Promise<void> {
	const outage = await release(tx, step);
	if (!outage?.announced) return;
	await raiseWarning(tx, step.endpointId, tellUp(outage, await countWaitingFor(tx, step)), now);
}

/** After an edit, a step that is down is tried at once, and one that is gone holds nobody. */
export async function reconsiderOutages(
	tx: Transaction,
	endpointId: number,
	stepIds: string[],
): Promise<void> {
	for (const outage of await downSteps(tx, endpointId)) {
		if (!stepIds.includes(outage.stepId)) await release(tx, outage);
		else await tx.query(sql`UPDATE outages SET probe_at = 0 WHERE ${ofStep(outage)}`);
	}
}

const probeIsDue = (now: number): Sql => sql`probe_at <= ${now} AND NOT EXISTS
	(SELECT 1 FROM events WHERE id = outages.probe_event_id AND status = 'running')`;

/** Lets this event be the one to try the step. Only a person's wish goes out of turn. */
export async function takeProbe(
	tx: Transaction,
	step: StepAt,
	eventId: number,
	now: number,
	outOfTurn = false,
): Promise<boolean> {
	const taken = await tx.query(sql`UPDATE outages
		SET probe_event_id = ${eventId}, probe_at = ${now} + probe_every_ms
		WHERE ${ofStep(step)} AND ${outOfTurn ? sql`probe_at IS NOT NULL` : probeIsDue(now)}
		RETURNING step_id`);
	return taken.length > 0;
}

export async function sendProbes(tx: Transaction, endpointId: number, now: number): Promise<void> {
	for (const outage of await downSteps(tx, endpointId)) {
		if ((outage.probeAt ?? now) > now) continue;
		// Once the other side is reached, the fault may be one event's, so they take turns.
		const turns = outage.way === 'unreached' ? sql`` : sql`tries,`;
		const probe = await first<{ id: number }>(
			tx,
			sql`SELECT id FROM events WHERE ${stoppedAt(outage)} AND waits_for = 'step'
				ORDER BY ${turns} received_at, id LIMIT 1`,
		);
		if (probe && (await takeProbe(tx, outage, probe.id, now)))
			await updateEvent(tx, probe.id, { dueAt: 0, waitsFor: null });
	}
}
