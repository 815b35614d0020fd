// What the package does while n8n starts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { VERSION } from '../../harness/provision';
import { isNewerThanTested, NEWEST_TESTED_N8N } from '../../nodes/ShopWebhook/policy/n8nVersion';
import { expectGuardedBoot } from '../suites/procedures';
import { withSite } from '../support/suite';

let site;
// n8n is to boot as it does for a user.
withSite((created) => (site = created), { env: { N8N_DISABLE_UI: 'false' } });

const logged = (from = 0) => site.n8n.log.slice(from).match(/n8n \S+ is newer than .*/g) ?? [];

test('a booting n8n acknowledges no delivery, and answers other paths as ever', async () => {
	const shop = await site.endpoint('booting', { settings: { paused: true } });
	await expectGuardedBoot(site.n8n, shop);
});

test('an n8n that is newer than any tested is a notice, once, and no ill health', async () => {
	const first = await site.endpoint('first');
	// Only a scheduled run meets a newer one.
	const isNewer = isNewerThanTested(VERSION);
	expect((await first.health()).notices).toHaveLength(Number(isNewer));
	expect(logged().length > 0).toBe(isNewer);

	// As if the package had been made long ago.
	const file = join(site.n8n.packageFolder, 'dist/nodes/ShopWebhook/policy/n8nVersion.js');
	writeFileSync(file, readFileSync(file, 'utf8').replace(NEWEST_TESTED_N8N, '1.0.0'));
	await site.n8n.stop();
	const before = site.n8n.log.length;
	await site.n8n.start();
	const second = await site.endpoint('second');
	await second.send('k');
	await second.reaches('k', 'done');

	const notice = expect.stringContaining(`n8n ${VERSION} is newer than 1.0.0`);
	expect(await second.health()).toMatchObject({ healthy: true, problems: [], notices: [notice] });
	expect([logged(before), second.alerts()]).toEqual([[notice], []]);
});
