import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { counted } from '../basics/text';
import { builtInFile, giveToN8n, openBuiltIn } from '../inbox/drivers/builtIn';
import type { Database } from '../inbox/drivers/database';
import { PostgresDatabase } from '../inbox/drivers/postgres';
import { SqliteDatabase } from '../inbox/drivers/sqlite';
import {
	copyFile,
	copyFromPostgres,
	copyToPostgres,
	markRestored,
	readUse,
} from '../inbox/upkeep/backup';
import { isDispatcherAlive } from '../policy/health';
import { postgresFrom } from './postgresUrl';

export const BACKUP_HELP = `Usage: shop-webhook backup <file>
       shop-webhook restore <file> [--replace]

backup copies the inbox into a new file that only its owner can read. n8n may be running.
restore puts it back. Stop n8n and any receiver first. Processing is then paused, and open
events are left to a person.

  --replace   Overwrite an inbox that holds events

Environment:
  N8N_USER_FOLDER         Where n8n's folder .n8n is, for the built-in inbox (default: home)
  SHOP_WEBHOOK_POSTGRES   For a Postgres inbox: postgres://user:password@host:5432/database
                          Add ?schema=name for another schema, and sslmode=verify-full for TLS

Exit codes:
  0  Done
  1  Nothing was changed; the message says why
  2  Wrong usage
`;

/** A half-made copy must never be taken for a whole one, so it is made aside. */
async function aside<T>(folder: string, work: (file: string) => Promise<T>): Promise<T> {
	const temporary = mkdtempSync(join(folder, '.shop-webhook-'));
	return await work(join(temporary, 'inbox.sqlite')).finally(() =>
		rmSync(temporary, { recursive: true, force: true }),
	);
}

async function backup(file: string, postgres?: PostgresDatabase): Promise<string> {
	if (existsSync(file)) throw new Error(`${file} exists already. Choose another name.`);
	await aside(dirname(file), async (copy) => {
		if (postgres) await copyFromPostgres(postgres, copy);
		else copyFile(builtInFile(), copy);
		renameSync(copy, file);
	});
	return `Backed up ${postgres?.location ?? builtInFile()} to ${file}`;
}

async function guard(db: Database, replace: boolean): Promise<void> {
	// An inbox that cannot be read is the usual reason for a restore.
	const use = await readUse(db).catch(() => ({ events: true, seenAt: 0 }));
	if (isDispatcherAlive({ dispatcherSeenAt: use.seenAt }, Date.now()))
		throw new Error(
			'This inbox is in use, or was a moment ago. Stop n8n and any receiver, and try again in a minute.',
		);
	if (use.events && !replace)
		throw new Error(
			`${db.location} is not empty, and events that came after the backup would be lost. If that is meant, add --replace.`,
		);
}

function install(copy: string, inbox: string): void {
	giveToN8n(copy);
	for (const suffix of ['-wal', '-shm']) rmSync(inbox + suffix, { force: true });
	renameSync(copy, inbox);
}

async function restore(
	file: string,
	replace: boolean,
	postgres?: PostgresDatabase,
): Promise<string> {
	const inbox = builtInFile();
	if (!postgres) mkdirSync(dirname(inbox), { recursive: true, mode: 0o700 });
	const doubtful = await aside(postgres ? tmpdir() : dirname(inbox), async (copy) => {
		copyFile(file, copy);
		const restored = new SqliteDatabase(copy);
		const count = await markRestored(restored, postgres?.kind ?? 'builtIn', Date.now());
		const current = postgres ?? (existsSync(inbox) && openBuiltIn());
		if (current) await guard(current, replace);
		if (postgres) await copyToPostgres(restored, postgres);
		await restored.close();
		if (postgres) return count;
		if (current) await current.close();
		install(copy, inbox);
		return count;
	});
	return `Restored ${postgres?.location ?? inbox}. ${counted(doubtful, 'event')} may have run since the backup, and will not run unless you say so. Processing is paused. Start n8n, and compare the orders since the backup in the shop with those in the ERP. Then deal with the failed events, and unpause.`;
}

/** Throws for wrong usage, with a message for the user. */
export function parseBackup(
	verb: 'backup' | 'restore',
	args: string[],
	env: NodeJS.ProcessEnv,
): () => Promise<number> {
	const options = { replace: { type: 'boolean' } } as const;
	const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
	if (positionals.length !== 1) throw new Error(`Expected: shop-webhook ${verb} <file>`);
	const file = resolve(positionals[0]);
	const config = postgresFrom(env);
	return async () => {
		const postgres = config && new PostgresDatabase(config);
		const work =
			verb === 'backup' ? backup(file, postgres) : restore(file, values.replace === true, postgres);
		process.stdout.write(`${await work.finally(async () => await postgres?.close())}\n`);
		return 0;
	};
}
