import type { DatabaseSync } from 'node:sqlite';

import { InboxRefusedError } from './database';

export function loadSqlite(): typeof DatabaseSync {
	const sqlite = process.getBuiltinModule?.('node:sqlite');
	if (sqlite) return sqlite.DatabaseSync;
	throw new InboxRefusedError(
		`The built-in inbox needs Node.js 22.13 or later, and n8n runs on ${process.version}. Update Node.js, or set Inbox to Postgres.`,
	);
}
