// Jest's order of files. On a fresh clone it knows only their sizes, and a long file that starts
// late leaves the other workers idle at the end.
const { default: Sequencer } = require('@jest/test-sequencer');

// Those that mostly compute lie between those that mostly wait, so that few of them meet.
const LONGEST = [
	'queue/cluster',
	'queue/staging',
	'e2e/restarts',
	'queue/postgres',
	'e2e/connection',
	'browser/dashboard',
	'queue/receiver',
	'queue/upgradeFrom030',
	'browser/traps',
	'e2e/receiver',
	'e2e/sideBySide',
	'browser/testRuns',
	'queue/odooExamples',
	'queue/odoo',
	'e2e/pace',
	'queue/tryton',
	'package/install',
	'e2e/senders',
	'queue/copies',
	'queue/singleProcess',
	'browser/newUser',
	'queue/sideBySide',
	'e2e/orders',
	'queue/alerts',
	'e2e/start',
	'e2e/answers',
	'e2e/calls',
	'e2e/resuming',
	'quick/model',
];

function rank({ path }) {
	const index = LONGEST.findIndex((name) => path.endsWith(`/test/${name}.test.ts`));
	return index < 0 ? LONGEST.length : index;
}

module.exports = class extends Sequencer {
	sort(tests) {
		return super.sort(tests).sort((a, b) => rank(a) - rank(b));
	}
};
