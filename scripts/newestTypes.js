// Type-checks the source against the newest n8n-workflow, which is often ahead of any n8n on npm.
const { execFileSync } = require('node:child_process');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');

const { CACHE, ROOT } = require('../harness/provision');

const folder = path.join(CACHE, 'newest-types');
const installed = path.join(folder, 'node_modules/n8n-workflow');
const options = { cwd: folder, stdio: 'inherit' };
const write = (name, content) => writeFileSync(path.join(folder, name), JSON.stringify(content));

mkdirSync(folder, { recursive: true });
write('package.json', { private: true });
const flags = ['--ignore-scripts', '--no-audit', '--no-fund'];
execFileSync('npm', ['install', ...flags, 'n8n-workflow@latest'], options);

const { version, types } = JSON.parse(readFileSync(path.join(installed, 'package.json'), 'utf8'));
// With a path that leads nowhere, TypeScript would silently take the pinned version.
const declarations = require.resolve(path.join(installed, types));
write('tsconfig.json', {
	extends: path.join(ROOT, 'tsconfig.json'),
	compilerOptions: { noEmit: true, paths: { 'n8n-workflow': [declarations] } },
});
console.log(`Type-checking against n8n-workflow ${version}`);
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc')], options);
