import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import fc from 'fast-check';

import { range } from '../../harness/wait';
import { InboxRefusedError } from '../../nodes/ShopWebhook/inbox/drivers/database';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { readInboxId } from '../../nodes/ShopWebhook/inbox/endpoints';
import { driver, sqliteInboxes } from '../support/inbox';
import { inboxContract } from '../suites/inboxContract';

const open = sqliteInboxes();
const put = (db, key, more = {}) => driver(db).put(key, more);
const files = (db) =>
	readdirSync(dirname(db.location)).map((name) => join(dirname(db.location), name));

afterEach(() => jest.restoreAllMocks());

describe('on SQLite', () => inboxContract(open));

describe('the file', () => {
	test('is readable by its owner only, also after a careless restore', async () => {
		const db = open();
		const modes = () =>
			[dirname(db.location), ...files(db)].map((file) => statSync(file).mode & 0o777);
		await put(db, 'a');
		expect(modes()).toEqual([0o700, 0o600, 0o600, 0o600]);
		await db.close();
		chmodSync(db.location, 0o644);
		await put(db, 'b');
		expect(modes()).toEqual([0o700, 0o600, 0o600, 0o600]);
	});

	test('from a newer version is refused, and left untouched', async () => {
		const db = open();
		await put(db, 'a');
		await db.close();
		const newer = new DatabaseSync(db.location);
		newer.exec('PRAGMA user_version = 999');
		newer.close();
		const before = readFileSync(db.location);
		for (const key of ['b', 'c']) await expect(put(db, key)).rejects.toThrow('newer version');
		expect(readFileSync(db.location).equals(before)).toBe(true);
	});

	test('is not written to once a newer version has migrated it under an open connection', async () => {
		const db = open();
		await put(db, 'a');
		const newer = new DatabaseSync(db.location);
		newer.exec('PRAGMA user_version = 999');
		await expect(put(db, 'b')).rejects.toThrow('newer version');
		expect(
			newer
				.prepare('SELECT key FROM events')
				.all()
				.map(({ key }) => key),
		).toEqual(['a']);
		newer.close();
	});

	test('is not written to once it has been deleted', async () => {
		const db = open();
		const id = await db.transaction(readInboxId);
		rmSync(dirname(db.location), { recursive: true });
		await put(db, 'a');
		expect(await db.transaction(readInboxId)).not.toBe(id);
		expect(files(db)).toContain(db.location);
	});

	test('may be locked by another program for a moment', async () => {
		const db = open();
		await put(db, 'a');
		const other = new DatabaseSync(db.location);
		other.exec('BEGIN IMMEDIATE');
		setTimeout(() => other.close(), 100);
		expect(await put(db, 'b')).toBe('stored');
	});

	test('waits for the disk unless nothing in the commit needs that', async () => {
		const db = open();
		const level = (options) => db.transaction((tx) => tx.query(sql`PRAGMA synchronous`), options);
		const [FULL, NORMAL] = [[{ synchronous: 2 }], [{ synchronous: 1 }]];
		expect([await level({ unsynced: true }), await level()]).toEqual([NORMAL, FULL]);
		expect(await Promise.all([level({ unsynced: true }), level()])).toEqual([FULL, FULL]);
	});

	test('takes a burst in one commit', async () => {
		const db = open();
		await put(db, 'first');
		const exec = jest.spyOn(DatabaseSync.prototype, 'exec');
		await Promise.all(range(50).map((n) => put(db, `k${n}`)));
		expect(exec.mock.calls.filter(([statement]) => statement === 'COMMIT')).toHaveLength(1);
	});

	test('holds no trace of erased bodies, however its pages were split and merged', async () => {
		const db = open();
		const sizes = fc.sample(fc.oneof(fc.nat(300), fc.nat(300), fc.nat(1500), fc.nat(9000)), {
			seed: 7,
			numRuns: 1200,
		});
		const mark = (n) => `customer-${n}-secret`;
		await Promise.all(
			sizes.map((size, n) => {
				const body = Buffer.from(JSON.stringify([mark(n), 'x'.repeat(size), mark(n)]));
				return put(db, `k${n}`, { body, orderValue: mark(n) });
			}),
		);
		const [order] = fc.sample(
			fc.shuffledSubarray(range(1200), { minLength: 1000, maxLength: 1000 }),
			{ seed: 7, numRuns: 1 },
		);
		for (const n of order) await driver(db).repair(`k${n}`, 'erase');
		await db.scrub();
		const bytes = files(db)
			.map((file) => readFileSync(file, 'latin1'))
			.join();
		const left = new Set([...bytes.matchAll(/customer-(\d+)-secret/g)].map(([, n]) => Number(n)));
		expect(order.filter((n) => left.has(n))).toEqual([]);
		expect(left.size).toBe(200);
	});
});

test('on a Node without node:sqlite, the user is told what they need', async () => {
	jest.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
	const error = await put(open(), 'a').catch((thrown) => thrown);
	expect(error).toBeInstanceOf(InboxRefusedError);
	expect(error.message).toMatch(/needs Node.js 22.13 or later.*or set Inbox to Postgres/);
});
