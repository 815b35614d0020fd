// A backup is a file in the built-in inbox's format, whichever database it came from.
import { closeSync, existsSync, openSync } from 'node:fs';

import { restoredWarning } from '../../messages/warnings';
import { BY_RESTORE } from '../../policy/orders/placement';
import { first, type Database, type Transaction } from '../drivers/database';
import type { PostgresDatabase } from '../drivers/postgres';
import { assign, manyValues, Sql, sql, type Value } from '../drivers/sql';
import { loadSqlite } from '../drivers/loadSqlite';
import { SqliteDatabase } from '../drivers/sqlite';
import { receiverSeenAt } from '../endpoints/receivers';
import { FORMAT_VERSION } from '../migrations';
import { doubtOpen } from '../queue/transitions';
import { raiseWarning } from '../health/warnings';

type Row = Record<string, Value>;

const NUMBERED = ['shop_endpoints', 'events', 'attempts', 'deliveries', 'repairs'];
const TABLES = [
	...NUMBERED,
	'inbox',
	'bodies',
	'steps',
	'calls',
	'call_packs',
	'fingerprints',
	'orders',
	'erp_ids',
	'comparisons',
	'warnings',
	'outages',
	'budgets',
	'tallies',
	'dashboards',
];

// A row of these may be as large as a request.
const rowsAtOnce = (table: string): number =>
	['bodies', 'steps', 'calls', 'call_packs', 'deliveries', 'comparisons'].includes(table)
		? 20
		: 500;

/** Copies a SQLite inbox as of one moment, without migrating it or keeping its writer out. */
export function copyFile(from: string, to: string): void {
	if (!existsSync(from)) throw new Error(`There is no inbox at ${from}`);
	const db = new (loadSqlite())(from, { readOnly: true });
	try {
		db.exec('PRAGMA busy_timeout = 5000');
		if (!db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'fingerprints'").get())
			throw new Error(`${from} is not an inbox, nor a backup of one`);
		closeSync(openSync(to, 'wx', 0o600));
		db.prepare('VACUUM INTO ?').run(to);
	} finally {
		db.close();
	}
}

export async function copyFromPostgres(from: PostgresDatabase, file: string): Promise<void> {
	const to = new SqliteDatabase(file);
	await from
		.snapshot(async (source, format) => {
			if (format !== FORMAT_VERSION) {
				throw new Error(
					`The inbox has format ${format}, and this command reads ${FORMAT_VERSION}. Use the command of the package that n8n runs, or pg_dump.`,
				);
			}
			await to.transaction(async (target) => {
				for (const name of TABLES) {
					const table = new Sql([name]);
					await target.query(sql`DELETE FROM ${table}`);
					await source.query(sql`DECLARE copy CURSOR FOR SELECT * FROM ${table}`);
					const next = new Sql([`FETCH ${rowsAtOnce(name)} FROM copy`]);
					for (let rows; (rows = await source.query<Row>(next)).length > 0; )
						await target.query(sql`INSERT INTO ${table} ${manyValues(rows)}`);
					await source.query(sql`CLOSE copy`);
				}
			});
		})
		.finally(async () => await to.close());
}

/** Replaces all that `to` holds, in one transaction. */
export async function copyToPostgres(from: SqliteDatabase, to: PostgresDatabase): Promise<void> {
	const copy = async (source: Transaction, target: Transaction, name: string): Promise<void> => {
		const table = new Sql([name]);
		await target.query(sql`TRUNCATE ${table}`);
		for (let after = 0; ; ) {
			const rows = await source.query<Row>(sql`SELECT rowid AS copied, * FROM ${table}
				WHERE rowid > ${after} ORDER BY rowid LIMIT ${rowsAtOnce(name)}`);
			if (rows.length === 0) break;
			after = Number(rows[rows.length - 1].copied);
			for (const row of rows) delete row.copied;
			await target.query(sql`INSERT INTO ${table} ${manyValues(rows)}`);
		}
		if (!NUMBERED.includes(name)) return;
		await target.query(sql`SELECT setval(pg_get_serial_sequence(${name}, 'id'), max(id))
			FROM ${table}`);
	};
	await to.longTransaction(
		async (target) =>
			await from.transaction(async (source) => {
				for (const name of TABLES) await copy(source, target, name);
			}),
	);
}

/** Makes a copy fit to be used. Returns how many events may have run since it was taken. */
export async function markRestored(
	db: Database,
	target: Database['kind'],
	now: number,
): Promise<number> {
	return await db.transaction(async (tx) => {
		for (const table of [sql`outages`, sql`warnings`, sql`fetch_requests`, sql`fetch_results`])
			await tx.query(sql`DELETE FROM ${table}`);
		await tx.query(sql`UPDATE inbox SET receiver_seen_at = NULL`);
		const endpoints = await tx.query<{ id: number }>(
			sql`UPDATE shop_endpoints SET ${assign({
				// The built-in inbox has one n8n, and knows no owner.
				...(target === 'builtIn' && { owner: null, workers: null }),
				// Secrets may have changed since.
				sealed: null,
				dispatcherSeenAt: null,
				leftAt: now,
				attendedAt: null,
				restoredAt: now,
				paused: 1,
				pausedBy: BY_RESTORE,
				pausedAt: now,
			})} RETURNING id`,
		);
		let open = 0;
		for (const { id } of endpoints) {
			await raiseWarning(tx, id, restoredWarning, now);
			open += await doubtOpen(tx, id);
		}
		return open;
	});
}

/** What a restore would overwrite. */
export async function readUse(db: Database): Promise<{ events: boolean; seenAt: number }> {
	return await db.transaction(async (tx) => {
		const [{ seenAt }] = await tx.query<{ seenAt: number | null }>(
			sql`SELECT max(dispatcher_seen_at) AS seen_at FROM shop_endpoints`,
		);
		const events = (await first(tx, sql`SELECT id FROM events LIMIT 1`)) !== undefined;
		return { events, seenAt: Math.max(seenAt ?? 0, (await receiverSeenAt(tx)) ?? 0) };
	});
}
