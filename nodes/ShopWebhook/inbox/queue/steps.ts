// What an attempt writes while it runs.
import type { AttemptRow, BudgetRow, EventRow } from '../../model/rows';
import type { Tell } from '../../model/settlement';
import type { Turn } from '../../policy/pace';
import { first, type Transaction } from '../drivers/database';
import { assign, sql } from '../drivers/sql';
import { lockEndpoint } from '../endpoints';
import { readBudget, writeBudget } from './budgets';
import { addCheckpoint, type Checkpoint } from './checkpoints';
import { leasedTo, updateEvent, type Lease } from './events';
import { endOutage, readOutage, takeProbe } from './outages';

export type History = Pick<AttemptRow, 'steps' | 'checkpointMs'>;

export interface StepStart {
	stepId: string;
	stepName: string;
	/** For a step that calls out. */
	call?: { budget: string; takeTurn(budget: BudgetRow): Turn };
	/** For a changing step. Without a checkpoint, the run cannot be resumed from here on. */
	change?: { checkpoint?: Checkpoint; history: History };
}

export type Clearance =
	| { kind: 'go'; ailing: boolean; callsPerSecond?: number | null }
	| { kind: 'wait'; ms: number }
	| { kind: 'down' }
	| { kind: 'leaseLost' };

async function lockLeased(tx: Transaction, held: Lease): Promise<EventRow | undefined> {
	return await first(tx, sql`SELECT * FROM events WHERE ${leasedTo(held)} ${tx.forUpdate}`);
}

export async function writeHistory(
	tx: Transaction,
	event: EventRow,
	change: Partial<AttemptRow>,
): Promise<void> {
	await tx.query(sql`UPDATE attempts SET ${assign(change)}
		WHERE event_id = ${event.id} AND attempt = ${event.attempt}`);
}

/** The fence: nothing but 'go' lets the step run, and a changing step is on record by then. */
export async function startStep(
	tx: Transaction,
	held: Lease,
	{ stepId, stepName, call, change }: StepStart,
	now: number,
): Promise<Clearance> {
	const event = await lockLeased(tx, held);
	if (!event) return { kind: 'leaseLost' };

	const outage = call && (await readOutage(tx, { endpointId: event.endpointId, stepId }));
	if (outage && outage.probeAt !== null && outage.probeEventId !== event.id) {
		if (!(await takeProbe(tx, outage, event.id, now))) return { kind: 'down' };
	}
	const budget = call && (await readBudget(tx, call.budget, tx.forUpdate));
	if (call && budget) {
		const turn = call.takeTurn(budget);
		if (turn.budget !== budget) await writeBudget(tx, turn.budget);
		if (turn.waitMs > 0) return { kind: 'wait', ms: turn.waitMs };
	}
	if (change) {
		await updateEvent(tx, event.id, {
			stepId,
			stepName,
			doubt: change.checkpoint ? 'step' : 'run',
		});
		if (change.checkpoint) await addCheckpoint(tx, held, change.checkpoint);
		await writeHistory(tx, event, change.history);
	}
	return { kind: 'go', ailing: outage !== undefined, callsPerSecond: budget?.callsPerSecond };
}

/** False if the lease is lost. */
export async function finishStep(
	tx: Transaction,
	held: Lease,
	{ checkpoint, history }: NonNullable<StepStart['change']>,
): Promise<boolean> {
	const event = await lockLeased(tx, held);
	if (!event) return false;
	const past = { stepId: null, stepName: null, fault: null, skipWith: null };
	await updateEvent(tx, event.id, {
		...past,
		changed: 1,
		tries: 1,
		doubt: checkpoint ? null : 'run',
	});
	if (checkpoint) await addCheckpoint(tx, held, checkpoint);
	await writeHistory(tx, event, history);
	return true;
}

/** A step that had been failing has worked. */
export async function noteRecovery(
	tx: Transaction,
	step: { endpointId: number; stepId: string },
	tellUp: Tell,
	now: number,
): Promise<void> {
	await lockEndpoint(tx, step.endpointId);
	await endOutage(tx, step, tellUp, now);
}
