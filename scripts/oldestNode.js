// Runs the inbox's suites on the oldest Node of each line that the README names.
const { execFileSync } = require('node:child_process');
const { existsSync, mkdirSync, writeFileSync } = require('node:fs');
const path = require('node:path');

const { CACHE, ROOT } = require('../harness/provision');

for (const version of ['22.13.0', '24.0.0']) {
	const folder = path.join(CACHE, 'node', version);
	const node = path.join(folder, 'node_modules/node/bin/node');
	if (!existsSync(node)) {
		mkdirSync(folder, { recursive: true });
		const manifest = {
			private: true,
			dependencies: { node: version },
			allowScripts: { node: true },
		};
		writeFileSync(path.join(folder, 'package.json'), JSON.stringify(manifest));
		execFileSync('npm', ['install', '--no-audit', '--no-fund'], { cwd: folder, stdio: 'inherit' });
	}
	execFileSync(node, ['--version'], { stdio: 'inherit' });
	const suites = [
		'--selectProjects',
		'quick',
		'--testPathPatterns',
		'quick/(inbox|formats|backup)',
	];
	execFileSync(node, [require.resolve('jest/bin/jest'), ...suites], {
		cwd: ROOT,
		stdio: 'inherit',
	});
}
