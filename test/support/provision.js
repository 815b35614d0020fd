// Puts a real n8n, and this package as n8n would install it, into the ignored cache.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');

const ROOT = path.resolve(__dirname, '../..');
const CACHE = path.join(ROOT, '.cache');
const VERSION = process.env.N8N_VERSION || '2.40.7';
const N8N = path.join(CACHE, 'n8n', VERSION);
const NAME = 'n8n-nodes-shop-webhook';

async function run(command, args, cwd, env) {
	const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 26 };
	return (await promisify(execFile)(command, args, options)).stdout;
}

async function withProgress(text, work) {
	process.stderr.write(`${text} `);
	const dots = setInterval(() => process.stderr.write('.'), 3000);
	await work().finally(() => clearInterval(dots));
	process.stderr.write(' done\n');
}

async function installN8n() {
	const ready = path.join(N8N, 'ready');
	if (fs.existsSync(ready)) return;
	fs.mkdirSync(N8N, { recursive: true });
	// n8n 1 names xlsx by a URL outside the registry; no test reads a spreadsheet.
	const overrides = VERSION.startsWith('1.') ? { xlsx: '0.18.5' } : {};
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

/** Packs the checkout and takes the steps of n8n's install dialog, which accepts no tarball. */
async function installLikeN8n(folder) {
	fs.rmSync(folder, { recursive: true, force: true });
	const target = path.join(folder, 'node_modules', NAME);
	fs.mkdirSync(target, { recursive: true });
	await run('npm', ['pack', '--pack-destination', folder], ROOT);
	const tarball = fs.readdirSync(folder).find((name) => name.endsWith('.tgz'));
	await run('tar', ['-xzf', tarball, '-C', target, '--strip-components=1'], folder);

	const file = path.join(target, 'package.json');
	const manifest = JSON.parse(fs.readFileSync(file, 'utf8'));
	for (const kind of ['dev', 'peer', 'optional']) delete manifest[`${kind}Dependencies`];
	fs.writeFileSync(file, JSON.stringify(manifest));
	const flags = ['--install-strategy=shallow', '--bin-links=false', '--package-lock=false'];
	await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...flags], target);
	return target;
}

const PACKAGE = path.join(CACHE, 'package');

async function provision() {
	await installN8n();
	await withProgress('Packing and installing this package', () => installLikeN8n(PACKAGE));
}

module.exports = Object.assign(provision, {
	ROOT,
	CACHE,
	VERSION,
	N8N,
	PACKAGE,
	NAME,
	run,
	installLikeN8n,
});
