import { existsSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

import { InboxRefusedError } from './database';
import { SqliteDatabase } from './sqlite';

// statfs(2) types whose content goes with the container.
const THROW_AWAY = new Set([
	0x794c7630, // overlayfs
	0x61756673, // aufs
	0x01021994, // tmpfs
	0x858458f6, // ramfs
]);

const databases = new Map<string, SqliteDatabase>();

export function isQueueMode(): boolean {
	// `n8n worker` and `n8n webhook` run in queue mode whatever the variable says.
	return process.env.EXECUTIONS_MODE === 'queue' || ['worker', 'webhook'].includes(process.argv[2]);
}

function builtIn(): SqliteDatabase {
	const file = join(
		process.env.N8N_USER_FOLDER ?? homedir(),
		'.n8n',
		'shop-webhook',
		'inbox.sqlite',
	);
	const database = databases.get(file) ?? new SqliteDatabase(file);
	databases.set(file, database);
	return database;
}

function isThrowAway(path: string): boolean {
	return existsSync(path) ? THROW_AWAY.has(statfsSync(path).type) : isThrowAway(dirname(path));
}

/** Refuses wherever a file would lose events. */
export function openBuiltIn(): SqliteDatabase {
	const database = builtIn();
	if (isQueueMode()) {
		throw new InboxRefusedError(
			'The built-in inbox cannot be used in queue mode, because the processes share no disk. Set Inbox to Postgres, then publish the workflow again.',
		);
	}
	// With its data in SQLite, n8n would lose its workflows too, so the user has a volume or knows.
	if (process.env.DB_TYPE === 'postgresdb' && isThrowAway(database.location)) {
		throw new InboxRefusedError(
			`The built-in inbox would vanish with this container. Mount a volume at ${dirname(dirname(database.location))}, or set Inbox to Postgres, then publish the workflow again.`,
		);
	}
	return database;
}

/** The built-in inbox if there is one, to take events out of. */
export function formerBuiltIn(): SqliteDatabase | undefined {
	const database = builtIn();
	return existsSync(database.location) ? database : undefined;
}
