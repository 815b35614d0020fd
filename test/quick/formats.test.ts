import { cpSync } from 'node:fs';
import { join } from 'node:path';

import { findEvents } from '../../nodes/ShopWebhook/inbox/lookup';
import { FORMAT_VERSION } from '../../nodes/ShopWebhook/inbox/migrations';
import { sql } from '../../nodes/ShopWebhook/inbox/sql';
import { store } from '../../nodes/ShopWebhook/inbox/store';
import { arrival, REF, sqliteInboxes } from '../support/inbox';
import { range } from '../support/wait';

const open = sqliteInboxes();
const schema = (db) =>
	db.transaction((tx) => tx.query(sql`SELECT name, sql FROM sqlite_schema ORDER BY name`));

// Each fixture is a backup of an inbox with one invented event per status, named after it.
test.each(range(FORMAT_VERSION).map((n) => n + 1))(
	'an inbox of format %i opens whole',
	async (format) => {
		const db = open();
		cpSync(join(__dirname, `../fixtures/inbox-format-${format}.sqlite`), db.location);

		const stories = await findEvents(db, { credentialId: 'c1' }, Infinity);
		expect(stories.map(({ event }) => event.key)).toEqual([
			'ignored',
			'pending',
			'running',
			'failed',
			'done',
		]);
		for (const { event, body, deliveries, attempts } of stories) {
			expect(event).toMatchObject({ status: event.key, orderValue: `order-${event.key}` });
			expect(JSON.parse(Buffer.from(body).toString()).note).toBe(`${event.key} ß`);
			expect([deliveries.length, attempts.length]).toEqual([1, event.attempt]);
			expect(await store(db, REF, arrival(event.key), 9)).toBe('duplicate');
		}
		expect(await store(db, REF, arrival('new', { fingerprint: 'f-done' }), 9)).toBe('replayed');
		// Fails if a released migration is edited.
		expect(await schema(db)).toEqual(await schema(open()));
	},
);
