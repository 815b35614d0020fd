// An event's steps and calls, one row each. Writing a row twice does no harm, since a commit may
// have landed unheard.
import type { CallRecord, CallState } from '../../model/call';
import type { JournalChanges, JournalEntries, StepRecord } from '../../model/step';
import { first, type Transaction } from '../drivers/database';
import { join, manyValues, sql, type Sql } from '../drivers/sql';

type CallRow = Pick<CallRecord, 'position' | 'kind' | 'state' | 'stepId' | 'stepName'> & {
	/** The JSON of the rest of the record. */
	detail: Uint8Array;
};

type StepRow = Pick<StepRecord, 'position' | 'place'> & {
	/** The JSON of the rest of the record, which holds hashes and no data. */
	lineage: string;
	output: Uint8Array | null;
};

const ROWS_AT_ONCE = 200;
const decoder = new TextDecoder();

function* inBatches<Row>(rows: Row[]): Generator<Row[]> {
	for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) yield rows.slice(at, at + ROWS_AT_ONCE);
}

export function* journalWrites(eventId: number, changes: Partial<JournalChanges>): Generator<Sql> {
	const { steps = [], calls = [], droppedCalls = [] } = changes;
	const stepRows = steps.map(({ position, place, output, ...rest }) => ({
		eventId,
		position,
		place,
		lineage: JSON.stringify(rest),
		output: output === undefined ? null : Buffer.from(output),
	}));
	for (const rows of inBatches(stepRows)) {
		yield sql`INSERT INTO steps ${manyValues(rows)} ON CONFLICT (event_id, position)
			DO UPDATE SET lineage = excluded.lineage, output = excluded.output`;
	}
	const callRows = calls.map(({ position, kind, state, stepId, stepName, ...rest }) => ({
		eventId,
		position,
		kind,
		state,
		stepId,
		stepName,
		detail: Buffer.from(JSON.stringify(rest)),
	}));
	for (const rows of inBatches(callRows)) {
		yield sql`INSERT INTO calls ${manyValues(rows)} ON CONFLICT (event_id, position)
			DO UPDATE SET state = excluded.state, step_id = excluded.step_id,
				step_name = excluded.step_name, detail = excluded.detail`;
	}
	for (const positions of inBatches(droppedCalls))
		yield sql`DELETE FROM calls WHERE event_id = ${eventId} AND position IN (${join(positions)})`;
}

export async function writeJournal(
	tx: Transaction,
	eventId: number,
	changes: Partial<JournalChanges>,
): Promise<void> {
	for (const statement of journalWrites(eventId, changes)) await tx.query(statement);
}

/** `which` is all that follows WHERE. */
export async function selectCalls(
	tx: Transaction,
	which: Sql,
): Promise<Array<{ eventId: number; call: CallRecord }>> {
	const rows = await tx.query<CallRow & { eventId: number }>(
		sql`SELECT * FROM calls WHERE ${which}`,
	);
	return rows.map(({ eventId, detail, ...row }) => ({
		eventId,
		call: { ...(JSON.parse(decoder.decode(detail)) as CallRecord), ...row },
	}));
}

export async function readCalls(
	tx: Transaction,
	eventId: number,
	withReads = false,
): Promise<CallRecord[]> {
	const kinds = withReads ? sql`` : sql`AND kind = 'changing'`;
	const rows = await selectCalls(tx, sql`event_id = ${eventId} ${kinds} ORDER BY position`);
	return rows.map(({ call }) => call);
}

export async function readJournal(tx: Transaction, eventId: number): Promise<JournalEntries> {
	const rows = await tx.query<StepRow>(
		sql`SELECT position, place, lineage, output FROM steps WHERE event_id = ${eventId}`,
	);
	const steps = rows.map(({ lineage, output, ...row }) => ({
		...(JSON.parse(lineage) as StepRecord),
		...row,
		output: output ? decoder.decode(output) : undefined,
	}));
	return { steps, calls: await readCalls(tx, eventId, true) };
}

/** Whether a changing call of the event is in one of these states. */
export async function hasCall(
	tx: Transaction,
	eventId: number,
	states: CallState[],
	stepId?: string,
): Promise<boolean> {
	const ofStep = stepId === undefined ? sql`` : sql`AND step_id = ${stepId}`;
	const found = sql`SELECT position FROM calls WHERE event_id = ${eventId} AND kind = 'changing'
		AND state IN (${join(states)}) ${ofStep} LIMIT 1`;
	return (await first(tx, found)) !== undefined;
}

/** A closed event needs no steps. Its calls say what it has booked, and go with its body. */
export async function dropSteps(tx: Transaction, eventId: number): Promise<void> {
	await tx.query(sql`DELETE FROM steps WHERE event_id = ${eventId}`);
}

export async function dropJournals(tx: Transaction, eventIds: number[]): Promise<void> {
	for (const table of [sql`steps`, sql`calls`])
		await tx.query(sql`DELETE FROM ${table} WHERE event_id IN (${join(eventIds)})`);
}
