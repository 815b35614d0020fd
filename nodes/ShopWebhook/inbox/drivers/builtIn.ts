import { randomBytes } from 'node:crypto';
import {
	chownSync,
	existsSync,
	mkdirSync,
	readFileSync,
	statfsSync,
	statSync,
	writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

import { isQueueMode, n8nUsesPostgres, ownFolder } from '../../basics/environment';
import { MIN_KEY_LENGTH } from '../../verify/seal';
import { InboxRefusedError, type OpenOptions } from './database';
import { SqliteDatabase } from './sqlite';
import { WriteLock } from './writeLock';

// statfs(2) types whose content goes with the container.
const THROW_AWAY = new Set([
	0x794c7630, // overlayfs
	0x61756673, // aufs
	0x01021994, // tmpfs
	0x858458f6, // ramfs
]);

export const builtInFile = (): string => join(ownFolder(), 'inbox.sqlite');

/** Apart from the inbox, so that no backup has it. n8n seals secrets only while it exists. */
export const receiverKeyFile = (): string => join(ownFolder(), 'receiver.key');

export const readReceiverKey = (): string =>
	existsSync(receiverKeyFile()) ? readFileSync(receiverKeyFile(), 'utf8').trim() : '';

/** n8n must be able to open what root has made in its folder. */
export function giveToN8n(file: string): void {
	if (process.getuid?.() !== 0) return;
	const { uid, gid } = statSync(dirname(ownFolder()));
	for (const path of [ownFolder(), file]) chownSync(path, uid, gid);
}

export const openBuiltIn = (options?: OpenOptions): SqliteDatabase =>
	new SqliteDatabase(
		builtInFile(),
		options,
		new WriteLock(join(ownFolder(), 'write.lock'), giveToN8n),
	);

/** The receiver makes the key at its first start. */
export function ensureReceiverKey(): string {
	if (!existsSync(dirname(ownFolder()))) {
		throw new Error(
			`There is no folder ${dirname(ownFolder())}. Set N8N_USER_FOLDER as n8n has it, or SHOP_WEBHOOK_POSTGRES for a Postgres inbox.`,
		);
	}
	if (readReceiverKey().length < MIN_KEY_LENGTH) {
		mkdirSync(ownFolder(), { recursive: true, mode: 0o700 });
		writeFileSync(receiverKeyFile(), `${randomBytes(32).toString('hex')}\n`, {
			mode: 0o600,
			flush: true,
		});
		giveToN8n(receiverKeyFile());
	}
	return readReceiverKey();
}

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
