const suite = (name, more) => ({
	displayName: name,
	roots: ['<rootDir>/test', '<rootDir>/harness', '<rootDir>/nodes'],
	testMatch: [`<rootDir>/test/${name}/*.test.ts`],
	transform: { '\\.tsx?$': 'ts-jest' },
	...more,
});
const inRealN8n = { globalSetup: '<rootDir>/harness/provision.ts' };

module.exports = {
	projects: [
		suite('quick'),
		suite('e2e', inRealN8n),
		suite('queue', inRealN8n),
		suite('browser', inRealN8n),
		suite('package'),
	],
	// Only ends a test that hangs; none asserts a speed.
	testTimeout: 600_000,
	// Most of a test's time in a real n8n is waiting.
	maxWorkers: 3,
	maxConcurrency: 8,
};
