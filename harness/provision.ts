// Puts a real n8n, and this package as n8n would install it, into the ignored cache.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

import { NEWEST_TESTED_N8N } from '../nodes/ShopWebhook/policy/n8nVersion';
import { until } from './wait';

export const ROOT = path.resolve(__dirname, '..');
export const CACHE = path.join(ROOT, '.cache');

// The folder of an n8n that is installed already, as in its Docker image.
const { N8N_FOLDER } = process.env;
export const VERSION: string = N8N_FOLDER
	? JSON.parse(fs.readFileSync(path.join(N8N_FOLDER, 'package.json'), 'utf8')).version
	: process.env.N8N_VERSION || NEWEST_TESTED_N8N;
export const IS_N8N_1 = VERSION.startsWith('1.');
const N8N = path.join(CACHE, 'n8n', VERSION);
export const N8N_PROGRAM = path.resolve(
	N8N_FOLDER || path.join(N8N, 'node_modules/n8n'),
	'bin/n8n',
);
export const NAME = 'n8n-nodes-shop-webhook';

export async function run(
	command: string,
	args: string[],
	cwd: string,
	env?: NodeJS.ProcessEnv,
): Promise<string> {
	const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 26 };
	return (await promisify(execFile)(command, args, options)).stdout;
}

async function withProgress(text: string, work: () => Promise<unknown>): Promise<void> {
	process.stderr.write(`${text} `);
	const dots = setInterval(() => process.stderr.write('.'), 3000);
	await work().finally(() => clearInterval(dots));
	process.stderr.write(' done\n');
}

function namesLiveProcess(file: string): boolean {
	try {
		return process.kill(Number(fs.readFileSync(file, 'utf8')), 0);
	} catch {
		return false;
	}
}

export async function installN8n(): Promise<void> {
	const [ready, installer] = ['ready', 'installer.pid'].map((name) => path.join(N8N, name));
	const isThere = (): boolean => !!N8N_FOLDER || fs.existsSync(ready);
	// Another process may have begun, as in CI, where the quick tests run during the download.
	await until(() => isThere() || !namesLiveProcess(installer), 30 * 60_000);
	if (isThere()) return;
	fs.mkdirSync(N8N, { recursive: true });
	fs.writeFileSync(installer, String(process.pid));
	// n8n 1 names xlsx by a URL outside the registry; no test reads a spreadsheet.
	const overrides = IS_N8N_1 ? { xlsx: '0.18.5' } : {};
	const manifest = { private: true, dependencies: { n8n: VERSION }, overrides };
	fs.writeFileSync(path.join(N8N, 'package.json'), JSON.stringify(manifest));
	await withProgress(`Downloading n8n ${VERSION} (once, about 3 minutes and 3 GB)`, () =>
		run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], N8N),
	);
	const binaries = path.join(ROOT, 'node_modules/node/node_modules');
	const nodedir = fs
		.readdirSync(binaries)
		.map((name) => path.join(binaries, name))
		.find((folder) => fs.existsSync(path.join(folder, 'include')));
	await withProgress("Compiling n8n's SQLite driver (once, about a minute)", () =>
		run('npm', ['rebuild', 'sqlite3'], N8N, { npm_config_nodedir: nodedir }),
	);
	fs.writeFileSync(ready, '');
}

/** Takes the steps of n8n's install dialog, which accepts no tarball. Without one, it packs the checkout. */
export async function installLikeN8n(folder: string, given?: string): Promise<string> {
	fs.rmSync(folder, { recursive: true, force: true });
	const target = path.join(folder, 'node_modules', NAME);
	fs.mkdirSync(target, { recursive: true });
	if (!given) await run('npm', ['pack', '--pack-destination', folder], ROOT);
	const tarball = given ?? fs.readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '';
	await run('tar', ['-xzf', tarball, '-C', target, '--strip-components=1'], folder);

	const file = path.join(target, 'package.json');
	const manifest = JSON.parse(fs.readFileSync(file, 'utf8'));
	for (const kind of ['dev', 'peer', 'optional']) delete manifest[`${kind}Dependencies`];
	fs.writeFileSync(file, JSON.stringify(manifest));
	const flags = ['--install-strategy=shallow', '--bin-links=false', '--package-lock=false'];
	await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...flags], target);
	return target;
}

/** Installs a released version of the package, and returns what `N8n.install` takes. */
export async function installReleased(version: string): Promise<string> {
	const folder = path.join(CACHE, 'released', version);
	if (fs.existsSync(path.join(folder, 'ready'))) return folder;
	await installLikeN8n(folder, path.join(ROOT, 'test/fixtures', `${NAME}-${version}.tgz`));
	fs.writeFileSync(path.join(folder, 'ready'), '');
	return folder;
}

// Another installation shows, for example, that a new test fails without its fix.
const { PACKAGE_UNDER_TEST } = process.env;
export const PACKAGE = PACKAGE_UNDER_TEST ?? path.join(CACHE, 'package');

export default async function provision(): Promise<void> {
	await installN8n();
	if (PACKAGE_UNDER_TEST) return;
	await withProgress('Packing and installing this package', () => installLikeN8n(PACKAGE));
}
