import { existsSync, statfsSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { isQueueMode, n8nUsesPostgres, ownFolder } from '../basics/environment';
import { InboxRefusedError } from './drivers/database';

// statfs(2) types whose content goes with the container.
const THROW_AWAY = new Set([
	0x794c7630, // overlayfs
	0x61756673, // aufs
	0x01021994, // tmpfs
	0x858458f6, // ramfs
]);

export const builtInFile = (): string => join(ownFolder(), 'inbox.sqlite');

function isThrowAway(path: string): boolean {
	return existsSync(path) ? THROW_AWAY.has(statfsSync(path).type) : isThrowAway(dirname(path));
}

/** Refuses wherever a file would lose events. */
export function guardBuiltIn(): void {
	if (isQueueMode()) {
		throw new InboxRefusedError(
			'The built-in inbox cannot be used in queue mode, because the processes share no disk. Set Inbox to Postgres, then publish the workflow again.',
		);
	}
	// With its data in SQLite, n8n would lose its workflows too, so the user has a volume or knows.
	if (n8nUsesPostgres() && isThrowAway(builtInFile())) {
		throw new InboxRefusedError(
			`The built-in inbox would vanish with this container. Mount a volume at ${dirname(ownFolder())}, or set Inbox to Postgres, then publish the workflow again.`,
		);
	}
}
