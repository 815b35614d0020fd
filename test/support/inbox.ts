import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { SqliteDatabase } from '../../nodes/ShopWebhook/inbox/sqlite';

export const REF = { credentialId: 'c1', path: 'shop', workflowId: 'w1', nodeId: 'n1' };
export const T0 = Date.UTC(2026, 0, 1);

export const arrival = (key: string, more = {}) => ({
	key,
	name: 'order.created',
	test: false,
	body: Buffer.from(JSON.stringify({ event: 'order.created', key })),
	receivedAt: T0,
	hasOutput: true,
	...more,
});

/** Gives a function that makes SQLite inboxes, which are removed after the suite. */
export function sqliteInboxes() {
	const made: Array<{ db: SqliteDatabase; folder: string }> = [];
	afterAll(async () => {
		for (const { db, folder } of made) {
			await db.close();
			rmSync(folder, { recursive: true, force: true });
		}
	});
	return () => {
		const folder = mkdtempSync(join(tmpdir(), 'inbox-'));
		const db = new SqliteDatabase(join(folder, 'shop-webhook', 'inbox.sqlite'));
		made.push({ db, folder });
		return db;
	};
}
