import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { installLikeN8n, NAME, ROOT, run } from '../../harness/provision';

const outside = mkdtempSync(join(tmpdir(), 'shop-webhook-install-'));
afterAll(() => rmSync(outside, { recursive: true, force: true }));

const packed = join(outside, 'packed');
let folder;
beforeAll(async () => (folder = await installLikeN8n(packed)));

/** Loads in a process of its own. As in n8n, NODE_PATH supplies the peer dependency. */
async function load(installed) {
	const script = `
		const loader = new (require('n8n-core').PackageDirectoryLoader)(process.argv[1]);
		loader.loadAll().then(() => console.log(Object.keys({ ...loader.nodeTypes, ...loader.credentialTypes }).join()));`;
	const env = { NODE_PATH: join(ROOT, 'node_modules'), N8N_USER_FOLDER: outside };
	return (await run(process.execPath, ['-e', script, installed], outside, env)).trim();
}
const EVERYTHING =
	'shopWebhookTrigger,shopWebhook,shopWebhookLookUp,shopWebhookDashboard,shopWebhookApi,shopWebhookConnectionApi,shopWebhookInboxApi,shopWebhookDashboardApi';

test('the tarball holds only built files, needs no install script, and loads', async () => {
	expect(readdirSync(folder).sort()).toEqual([
		'LICENSE',
		'README.md',
		'dist',
		'node_modules',
		'package.json',
	]);
	const files = readdirSync(folder, { recursive: true });
	expect(files.filter((file) => /^dist.*\.ts$|binding\.gyp$/.test(file))).toEqual([]);
	for (const file of files.filter((name) => name.endsWith('package.json'))) {
		const { scripts = {} } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
		expect(Object.keys(scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
	}
	expect(await load(folder)).toBe(EVERYTHING);
});

test("a tarball installs as the README says, and brings none of n8n's own packages", async () => {
	const nodes = join(outside, 'by-hand');
	const tarball = readdirSync(packed).find((name) => name.endsWith('.tgz'));
	await run(
		'npm',
		['install', '--legacy-peer-deps', '--prefix', nodes, join(packed, tarball)],
		outside,
	);
	expect(readdirSync(join(nodes, 'node_modules'))).not.toContain('n8n-workflow');
	expect(await load(join(nodes, 'node_modules', NAME))).toBe(EVERYTHING);
});

test('the last commit installs from a git URL, loads, and brings its command', async () => {
	const project = join(outside, 'from-git');
	mkdirSync(project);
	writeFileSync(join(project, 'package.json'), '{"private":true}');
	await run(
		'npm',
		['install', '--legacy-peer-deps', '--no-audit', `git+${pathToFileURL(ROOT)}`],
		project,
	);
	expect(await load(join(project, 'node_modules', NAME))).toBe(EVERYTHING);
	expect(await run(join(project, 'node_modules/.bin/shop-webhook'), ['--help'], project)).toMatch(
		'Usage',
	);
});
