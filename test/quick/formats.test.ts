import { cpSync } from 'node:fs';

import { range } from '../../harness/wait';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { FORMAT_VERSION } from '../../nodes/ShopWebhook/inbox/migrations';
import { replayJournal } from '../../nodes/ShopWebhook/worker/attempt/journal';
import { expectFormat1Whole, expectWhole, fixture } from '../support/formats';
import { driver, sqliteInboxes } from '../support/inbox';

const open = sqliteInboxes();
const schema = (db) => driver(db).query(sql`SELECT name, sql FROM sqlite_schema ORDER BY name`);

function restored(format) {
	const db = open();
	cpSync(fixture(format), db.location);
	return db;
}

test('an inbox of format 1 migrates whole', () => expectFormat1Whole(restored(1)));

test.each([2, 3])('an inbox of format %i opens whole, with its checkpoints', async (format) => {
	const statuses = ['ignored', 'pending', 'running', 'waiting', 'failed', 'done'].map((status) => [
		status,
		status,
	]);
	const inbox = await expectWhole(restored(format), Object.fromEntries(statuses));
	const [lease] = await inbox.take(Date.now());
	expect(replayJournal((await inbox.claim(lease)).checkpoints)).toEqual({ done: ['order'] });
});

test.each(range(FORMAT_VERSION).map((n) => n + 1))(
	'migration %i is as it was released',
	async (format) => {
		expect(await schema(restored(format))).toEqual(await schema(open()));
	},
);
