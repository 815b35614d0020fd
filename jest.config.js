const { realpathSync } = require('node:fs');

const suite = (name, more) => ({
	displayName: name,
	roots: ['<rootDir>/test', '<rootDir>/harness', '<rootDir>/nodes'],
	testMatch: [`<rootDir>/test/${name}/*.test.ts`],
	transform: { '\\.tsx?$': 'ts-jest' },
	...more,
});
const inRealN8n = { globalSetup: '<rootDir>/harness/provision.ts' };
const withoutEditor = { ...inRealN8n, setupFiles: ['<rootDir>/harness/withoutEditor.ts'] };

// With an n8n that is installed already, the tests on n8n-core run on its copy.
const { N8N_FOLDER } = process.env;
const inN8n = (name) => [`^${name}$`, require.resolve(name, { paths: [realpathSync(N8N_FOLDER)] })];
const onItsCore = N8N_FOLDER && {
	moduleNameMapper: Object.fromEntries(['n8n-core', 'n8n-workflow'].map(inN8n)),
};

module.exports = {
	projects: [
		suite('quick', onItsCore),
		suite('e2e', withoutEditor),
		suite('queue', withoutEditor),
		suite('browser', inRealN8n),
		suite('package'),
	],
	testSequencer: '<rootDir>/scripts/longestFirst.js',
	// Only ends a test that hangs; none asserts a speed.
	testTimeout: 600_000,
	// Most of a test's time in a real n8n is waiting.
	maxWorkers: 3,
	maxConcurrency: 8,
};
