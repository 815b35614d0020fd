// Makes the commands complete on a fresh clone. The dependencies bring the Node 24 that n8n needs.
// It runs as a "pre" script, because a shell would go on using the Node that it found first.
const { execFileSync } = require('node:child_process');
const { existsSync } = require('node:fs');

if (!existsSync('node_modules/.bin/node')) {
	console.log('Installing the development dependencies (once, about a minute)');
	execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { stdio: 'inherit' });
}
