import { healthView } from '../../nodes/ShopWebhook/actions/health';
import { Housekeeper } from '../../nodes/ShopWebhook/dispatch/housekeeper';
import { toSettings } from '../../nodes/ShopWebhook/endpoint/settings';
import { quote } from '../../nodes/ShopWebhook/endpoint/warnings';
import { findDeliveries } from '../../nodes/ShopWebhook/inbox/lookup';
import { readStatistics } from '../../nodes/ShopWebhook/inbox/statistics';
import { store } from '../../nodes/ShopWebhook/inbox/store';
import { RefusalLog } from '../../nodes/ShopWebhook/receive/refusalLog';
import { arrival, REF, sqliteInboxes, T0 } from '../support/inbox';
import { range, until } from '../support/wait';

const open = sqliteInboxes();
const MINUTE = 60_000;

function keep(db, options = {}, memory = {}) {
	const clock = { now: T0 };
	const messages = [];
	const housekeeper = new Housekeeper({
		ref: REF,
		settings: toSettings({}, options),
		memory,
		open: async () => db,
		former: () => undefined,
		announce: (message) => messages.push(message),
		now: () => clock.now,
	});
	return async (now) => {
		clock.now = now;
		await housekeeper.bind();
		await housekeeper.announce();
		clock.now += 20_000;
		await housekeeper.announce();
		return messages.splice(0);
	};
}

const health = async (db, now) => healthView((await readStatistics(db, 'c1', now))[0], db, now);

test('an event pending for more than 30 minutes is warned about, then not for hours', async () => {
	const db = open();
	const round = keep(db, { paused: true });
	await store(db, REF, arrival('k'), 9);
	expect(await round(T0 + 30 * MINUTE)).toEqual([]);
	expect(await round(T0 + 31 * MINUTE)).toEqual([
		expect.stringMatching(/^\[shop-webhook:warning\].*31 minutes.*paused/),
	]);
	expect(await round(T0 + 300 * MINUTE)).toEqual([]);
	expect(await health(db, T0 + 300 * MINUTE)).toMatchObject({
		healthy: false,
		oldestPendingSeconds: 18_000,
	});
});

test('a vanished inbox is announced once, even if n8n did not save the new id', async () => {
	const memory = {};
	expect(await keep(open(), {}, memory)(T0)).toEqual([]);
	const replacement = open();
	expect(await keep(replacement, {}, { ...memory })(T0)).toEqual([
		expect.stringContaining('is gone'),
	]);
	expect(await keep(replacement, {}, { ...memory })(T0 + MINUTE)).toEqual([]);
});

test('health notices a silent dispatcher and a retry storm', async () => {
	const db = open();
	await keep(db)(T0);
	expect(await health(db, T0)).toMatchObject({ verdict: 'All is well.', healthy: true });
	expect((await health(db, T0 + MINUTE)).verdict).toMatch('Nothing is processing');
	await Promise.all(range(25).map(() => store(db, REF, arrival('k'), 9)));
	expect(await health(db, T0)).toMatchObject({
		healthy: false,
		lastHour: { duplicateShare: 0.96 },
	});
});

test('a flood of refusals is counted in full, recorded in part, and hides no other cause', async () => {
	const db = open();
	const log = new RefusalLog();
	const refuse = (verdict) =>
		log.add(REF, async () => db, {
			key: '',
			name: '',
			receivedAt: T0,
			verdict,
			status: 401,
			durationMs: 1,
			fix: 'Do this.',
		});
	range(10_000).forEach(() => refuse('signatureMissing'));
	refuse('signatureWrong');
	await until(async () => (await health(db, T0)).refusalsInRow === 10_001);
	const rows = await findDeliveries(db, { credentialId: 'c1' }, Infinity);
	expect([rows.length, rows[0].verdict]).toEqual([31, 'signatureWrong']);
	expect(await keep(db)(Date.now())).toEqual([expect.stringMatching(/in a row.*Do this/)]);
});

test("a sender's text cannot start a new line or steer a terminal", () => {
	expect(quote('a\n\r\u001b\u0085\u009b\u2028"')).toMatch(/^"[ -~]*"$/);
});
