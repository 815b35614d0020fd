// An event's steps and calls, one row each. Writing a row twice does no harm, since a commit may
// have landed unheard.
import type { CallRecord, CallState } from '../../model/call';
import type { JournalChanges, JournalEntries } from '../../model/journal';
import { withoutLargeAnswer } from '../../policy/calls/answers';
import { first, type Transaction } from '../drivers/database';
import { join, manyValues, sql, type Sql } from '../drivers/sql';
import { packCalls, unpackCalls, type CallOfEvent } from './packs';
import { fromStepRow, toCallRow, toReadRow, toStepRow, type CallRow, type StepRow } from './stored';

const ROWS_AT_ONCE = 200;

function* inBatches<Row>(rows: Row[]): Generator<Row[]> {
	for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) yield rows.slice(at, at + ROWS_AT_ONCE);
}

export async function writeJournal(
	tx: Transaction,
	eventId: number,
	{ steps = [], calls = [], reads = [], dropped = [] }: Partial<JournalChanges>,
): Promise<void> {
	for (const rows of inBatches(steps.map((step) => ({ eventId, ...toStepRow(step) })))) {
		await tx.query(sql`INSERT INTO steps ${manyValues(rows)} ON CONFLICT (event_id, position)
			DO UPDATE SET lineage = excluded.lineage, output = excluded.output, side_effects = excluded.side_effects`);
	}
	const callRows = [...calls.map((call) => toCallRow(call)), ...reads.map(toReadRow)];
	for (const rows of inBatches(callRows.map((row) => ({ eventId, ...row })))) {
		await tx.query(sql`INSERT INTO calls ${manyValues(rows)} ON CONFLICT (event_id, position)
			DO UPDATE SET state = excluded.state, step_id = excluded.step_id, step_name = excluded.step_name,
				detail = excluded.detail, answer_with_tokens = excluded.answer_with_tokens`);
	}
	for (const positions of inBatches(dropped))
		await tx.query(
			sql`DELETE FROM calls WHERE event_id = ${eventId} AND position IN (${join(positions)})`,
		);
}

const selectRows = async (tx: Transaction, which: Sql): Promise<CallOfEvent[]> =>
	await unpackCalls(tx, await tx.query(sql`SELECT * FROM calls WHERE ${which}`));

/** Changing calls. `which` follows WHERE, and may end with an order and a limit. */
export const selectCalls = async (tx: Transaction, which: Sql): Promise<CallOfEvent[]> =>
	await selectRows(tx, sql`kind = 'changing' AND ${which}`);

export async function readCalls(tx: Transaction, eventId: number): Promise<CallRecord[]> {
	return (await selectCalls(tx, sql`event_id = ${eventId} ORDER BY position`)).map(
		({ call }) => call,
	);
}

export async function readJournal(tx: Transaction, eventId: number): Promise<JournalEntries> {
	const steps = await tx.query<StepRow>(sql`SELECT * FROM steps WHERE event_id = ${eventId}`);
	const rows = await selectRows(tx, sql`event_id = ${eventId} ORDER BY position`);
	const ofKind = (wanted: CallRow['kind']): CallRecord[] =>
		rows.filter(({ kind }) => kind === wanted).map(({ call }) => call);
	return { steps: steps.map(fromStepRow), calls: ofKind('changing'), reads: ofKind('read') };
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

/** A closed event needs no steps, reads or tokens. Its changes say what it has booked, and go with its body. */
export async function trimJournal(tx: Transaction, eventId: number): Promise<void> {
	const calls = await readCalls(tx, eventId);
	// SQLite would not give back the room of a row that only shrinks.
	await dropJournals(tx, [eventId]);
	await packCalls(tx, eventId, calls.map(withoutLargeAnswer));
}

export async function dropJournals(tx: Transaction, eventIds: number[]): Promise<void> {
	for (const table of [sql`steps`, sql`calls`, sql`call_packs`])
		await tx.query(sql`DELETE FROM ${table} WHERE event_id IN (${join(eventIds)})`);
}
