import { downWarning, upWarning } from '../../messages/warnings';
import { LOOKING_UP } from '../../model/outcome';
import type { OutageRow } from '../../model/rows';
import { nextTryAt } from '../../policy/outage';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values, type Sql } from '../drivers/sql';
import { lockEndpoint } from '../endpoints';
import { troubledAt, updateEvent } from './events';
import { RECHECK_MS } from '../orders/line';
import { raiseWarning } from '../health/warnings';

type StepAt = Pick<OutageRow, 'endpointId' | 'stepId'>;

const ofStep = ({ endpointId, stepId }: StepAt): Sql =>
	sql`endpoint_id = ${endpointId} AND step_id = ${stepId}`;

const stoppedAt = ({ endpointId, stepId }: StepAt): Sql =>
	sql`${troubledAt(endpointId)} AND step_id = ${stepId}`;

export async function readOutage(tx: Transaction, step: StepAt): Promise<OutageRow | undefined> {
	return await first<OutageRow>(tx, sql`SELECT * FROM outages WHERE ${ofStep(step)}`);
}

/** The step's own, and those of other steps that have met silence at this host. */
export async function outagesAt(tx: Transaction, step: StepAt, host = ''): Promise<OutageRow[]> {
	return await tx.query(sql`SELECT * FROM outages WHERE endpoint_id = ${step.endpointId}
		AND (step_id = ${step.stepId} OR silent_host = ${host})`);
}

/** The steps that events may try only one at a time. Not all of them count as down yet. */
export async function guardedSteps(tx: Transaction, endpointId: number): Promise<OutageRow[]> {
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
	timeZone: string,
	now: number,
): Promise<void> {
	let { announced } = outage;
	if (outage.probeAt !== null) {
		// Those that failed before stop trying on their own. One that was refused would make no try,
		// nor would one that asks its look-up.
		await tx.query(sql`UPDATE events SET waits_for = 'step', due_at = ${now + RECHECK_MS}
			WHERE ${stoppedAt(outage)} AND waits_for IS NULL AND announced_fault IS NULL AND fault <> ${LOOKING_UP}`);
	}
	if (outage.down && !announced) {
		const warning = downWarning(outage, await countWaitingFor(tx, outage), timeZone);
		announced = Number(await raiseWarning(tx, outage.endpointId, warning, now));
	}
	const row = { ...outage, announced };
	await tx.query(sql`INSERT INTO outages ${values(row)}
		ON CONFLICT (endpoint_id, step_id) DO UPDATE SET ${assign(row)}`);
}

async function release(tx: Transaction, step: StepAt): Promise<void> {
	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL
		WHERE ${stoppedAt(step)} AND waits_for = 'step'`);
	await tx.query(sql`DELETE FROM outages WHERE ${ofStep(step)}`);
}

/** A refusal breaks a row of failures, but only an accepted call ends an outage. */
export async function noteAnswer(tx: Transaction, step: StepAt): Promise<void> {
	await tx.query(sql`DELETE FROM outages WHERE ${ofStep(step)} AND probe_at IS NULL`);
}

export interface Recovery extends StepAt {
	host?: string;
	changing: boolean;
}

/** A call of a step that had been failing, or to a host that had been silent, was accepted. */
export async function noteRecovery(
	tx: Transaction,
	call: Recovery,
	timeZone: string,
	now: number,
): Promise<void> {
	await lockEndpoint(tx, call.endpointId);
	if (call.changing && call.host) {
		await tx.query(sql`UPDATE outages SET silent_host = NULL
			WHERE endpoint_id = ${call.endpointId} AND silent_host = ${call.host}`);
	}
	const outage = await readOutage(tx, call);
	if (!outage || (outage.changing && !call.changing)) return;
	await release(tx, call);
	if (!outage.announced) return;
	await raiseWarning(
		tx,
		call.endpointId,
		upWarning(outage, await countWaitingFor(tx, call), timeZone),
		now,
	);
}

/** After an edit, a step that is down is tried at once, and one that is gone holds nobody. */
export async function reconsiderOutages(
	tx: Transaction,
	endpointId: number,
	stepIds: string[],
): Promise<void> {
	for (const outage of await guardedSteps(tx, endpointId)) {
		if (!stepIds.includes(outage.stepId)) await release(tx, outage);
		else await tx.query(sql`UPDATE outages SET probe_at = 0 WHERE ${ofStep(outage)}`);
	}
}

// One that stands in line for the turn tries nothing, and whoever has the turn must not wait for it.
const BEING_TRIED = sql`EXISTS (SELECT 1 FROM events
	WHERE id = outages.probe_event_id AND status = 'running' AND wants_turn = has_turn)`;

export async function isBeingTried(tx: Transaction, step: StepAt): Promise<boolean> {
	return (
		(await first(tx, sql`SELECT step_id FROM outages WHERE ${ofStep(step)} AND ${BEING_TRIED}`)) !==
		undefined
	);
}

/** Lets this event be the one to try the step. Only a person's wish goes out of turn. */
export async function takeProbe(
	tx: Transaction,
	step: StepAt,
	eventId: number,
	now: number,
	outOfTurn = false,
): Promise<boolean> {
	const isDue = outOfTurn
		? sql`probe_at IS NOT NULL`
		: sql`probe_at <= ${now} AND NOT ${BEING_TRIED}`;
	const taken =
		await tx.query(sql`UPDATE outages SET probe_event_id = ${eventId}, probe_at = ${nextTryAt(now)}
		WHERE ${ofStep(step)} AND ${isDue} RETURNING step_id`);
	return taken.length > 0;
}

export async function sendProbes(tx: Transaction, endpointId: number, now: number): Promise<void> {
	for (const outage of await guardedSteps(tx, endpointId)) {
		if ((outage.probeAt ?? now) > now) continue;
		// The fault may be one event's own, so they take turns.
		const probe = await first<{ id: number }>(
			tx,
			sql`SELECT id FROM events WHERE ${stoppedAt(outage)} AND waits_for = 'step'
				ORDER BY tries, received_at, id LIMIT 1`,
		);
		if (probe && (await takeProbe(tx, outage, probe.id, now)))
			await updateEvent(tx, probe.id, { dueAt: 0, waitsFor: null });
	}
}
