// Walks a table from its newest row back. Each slice is a transaction of its own, so deliveries get
// in between.
import { Queue } from '../../basics/queue';
import { first, type Database, type Transaction } from '../drivers/database';
import { sql, type Sql } from '../drivers/sql';
import { oneStep } from '../queue/events';

const ROWS_LOOKED_AT = 2000;
const ROWS_TAKEN = 250;

export const NEWEST = Number.MAX_SAFE_INTEGER;

export const reading = async <T>(db: Database, work: (tx: Transaction) => Promise<T>): Promise<T> =>
	await db.transaction(work, { readOnly: true, searches: true });

const slices = new WeakMap<Database, Queue>();

/** One at a time, so that twenty searches hold up a delivery no longer than one does. */
export async function readingSlice<T>(
	db: Database,
	work: (tx: Transaction) => Promise<T>,
): Promise<T> {
	const queue = slices.get(db) ?? new Queue();
	slices.set(db, queue);
	return await queue.add(async () => await reading(db, work));
}

export interface Scan {
	table: Sql;
	bodySize: Sql;
	where: Sql;
	/** An index finds the few rows that `where` holds for. */
	indexed: boolean;
	/** Only events with this status. It must not be `done`, which the index leaves out. */
	status?: string;
}

/** `below` is where to go on. A slice without a match comes too, so that a caller can give up. */
export async function* scan(
	db: Database,
	plan: Scan,
	from = NEWEST,
): AsyncGenerator<{ ids: number[]; below: number }> {
	for (let below = from; below > 0; ) {
		const read = plan.indexed ? reading : readingSlice;
		const { rows, floor } = await read(db, async (tx) => await readSlice(tx, plan, below));
		for (let at = 0; at < rows.length; ) {
			const ids = oneStep(rows.slice(at, at + ROWS_TAKEN)).map(({ id }) => id);
			at += ids.length;
			yield { ids, below: ids[ids.length - 1] };
		}
		below = floor;
		if (below > 0) yield { ids: [], below };
	}
}

async function readSlice(
	tx: Transaction,
	{ table, bodySize, where, indexed, status }: Scan,
	below: number,
): Promise<{ rows: Array<{ id: number; bodySize: number | null }>; floor: number }> {
	const select = sql`SELECT id, ${bodySize} AS body_size FROM ${table} WHERE ${where}`;
	// The unary plus keeps both planners on the index that is meant.
	if (indexed)
		return { rows: await tx.query(sql`${select} AND +id < ${below} ORDER BY +id DESC`), floor: 0 };

	const newest = status
		? sql`status <> 'done' AND status >= ${status} AND (status, id) < (${status}, ${below}) ORDER BY status DESC, id DESC`
		: sql`id < ${below} ORDER BY id DESC`;
	const last = sql`SELECT id FROM ${table} WHERE ${newest} LIMIT 1 OFFSET ${ROWS_LOOKED_AT - 1}`;
	const floor = (await first<{ id: number }>(tx, last))?.id ?? 0;
	const ofStatus = status ? sql`AND status <> 'done' AND status = ${status}` : sql``;
	const rows = sql`${select} ${ofStatus} AND id >= ${floor} AND id < ${below} ORDER BY +id DESC`;
	return { rows: await tx.query(rows), floor };
}
