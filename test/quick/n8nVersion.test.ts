import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { n8nVersion } from '../../nodes/ShopWebhook/n8n/engine/version';
import { isNewerThanTested, NEWEST_TESTED_N8N } from '../../nodes/ShopWebhook/policy/n8nVersion';

afterEach(() => jest.restoreAllMocks());

test.each([
	['2.41.1', false],
	['2.41.0', false],
	['2.9.30', false],
	['1.123.81', false],
	['2.41.1-rc.1', false],
	['nightly', false],
	['2.41.2', true],
	['2.41.10', true],
	['2.100.0', true],
	['3.0.0-rc.1', true],
])('that %s is newer than 2.41.1 is %s', (version, isNewer) => {
	expect(isNewerThanTested(version, '2.41.1')).toBe(isNewer);
});

test('the newest tested n8n is the one that the tests run on by default', () => {
	jest.replaceProperty(process, 'env', {});
	expect(jest.requireActual('../../harness/provision').VERSION).toBe(NEWEST_TESTED_N8N);
});

test.each([
	['{ "name": "n8n", "version": "3.1.4" }', '3.1.4'],
	['{ "name": "pm2", "version": "6.0.0" }', undefined],
	['{ "name": "n8n" }', undefined],
	['{', undefined],
])('a program with the manifest %s is n8n %s', (manifest, version) => {
	const folder = mkdtempSync(join(tmpdir(), 'shop-webhook-version-'));
	writeFileSync(join(folder, 'package.json'), manifest);
	const found = n8nVersion(join(folder, 'bin/n8n'));
	rmSync(folder, { recursive: true });
	expect(found).toBe(version);
});
