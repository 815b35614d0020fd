import { decide } from '../../nodes/ShopWebhook/dispatch/decide';
import {
	endingOfRecord,
	endingOfReport,
	isRecordOfAnother,
} from '../../nodes/ShopWebhook/dispatch/ending';
import { classifySteps } from '../../nodes/ShopWebhook/dispatch/steps';
import { toSettings } from '../../nodes/ShopWebhook/endpoint/settings';

const HOUR = 3_600_000;
const child = (name, type, parameters = {}, disabled = false) => ({
	name,
	type: `n8n-nodes-base.${type}`,
	typeVersion: 1,
	disabled,
	parameters,
});
const steps = classifySteps('Trigger', [
	child('Map', 'set'),
	child('Look Up', 'httpRequest'),
	child('Off', 'code', {}, true),
	child('Charge', 'httpRequest', { method: 'POST' }),
	child('Old Charge', 'httpRequest', { requestMethod: 'POST' }),
	child('Any Method', 'httpRequest', { method: '={{ $json.method }}' }),
	child('Script', 'code'),
	child('Sub', 'executeWorkflow'),
]);
const failed = (finished, failedStep = 'Mail') => ({
	kind: 'failed',
	finished,
	failedStep,
	error: 'down',
});
const decision = (ending, options = {}, more = {}) =>
	decide({
		ending,
		steps,
		settings: toSettings({}, options),
		tries: 1,
		misses: 0,
		sinceFirstTryMs: 0,
		random: 0.5,
		...more,
	});

test('only steps that reshape, branch or GET are repeatable', () => {
	expect(steps.repeatable).toEqual(['Map', 'Look Up', 'Off']);
});

test.each([
	['was never admitted', { kind: 'notAdmitted' }, 'run', 'run', 'run'],
	['succeeded', { kind: 'succeeded' }, 'done', 'done', 'done'],
	['reached a Wait node', { kind: 'waiting' }, 'done', 'done', 'done'],
	['failed in its first step', failed([]), 'retry', 'retry', 'never'],
	['failed after repeatable steps', failed(['Map', 'Look Up']), 'retry', 'retry', 'never'],
	['failed after a charge', failed(['Map', 'Charge']), 'partlyDone', 'retry', 'partlyDone'],
	['failed inside a sub-workflow', failed([], 'Sub'), 'partlyDone', 'retry', 'partlyDone'],
	['was stopped or timed out', { kind: 'stopped' }, 'unknown', 'retry', 'unknown'],
	['left no record', { kind: 'lost' }, 'unknown', 'retry', 'unknown'],
])('an attempt that %s', (_name, ending, ...expected) => {
	const decisions = ['safe', 'always', 'never'].map((retryPolicy) =>
		decision(ending, { retryPolicy }),
	);
	expect(decisions.map(({ action, reason }) => reason ?? action)).toEqual(expected);
});

test('the user may list steps as safe to repeat', () => {
	const ending = failed(['Charge', 'Script']);
	expect(decision(ending, { safeSteps: 'Script' }).wouldRepeat).toEqual(['Charge']);
	expect(decision(ending, { safeSteps: 'Script\r\n Charge ' }).action).toBe('retry');
});

test('retries follow the schedule, with jitter, for four days', () => {
	const delay = (tries, random = 0.5) => decision(failed([]), {}, { tries, random }).delayMs;
	expect([1, 2, 3, 4, 5, 6, 20].map((tries) => delay(tries) / 1000)).toEqual([
		5, 30, 300, 1800, 7200, 14_400, 14_400,
	]);
	expect([delay(1, 0), delay(1, 1)]).toEqual([4000, 6000]);
	expect(decision(failed([]), {}, { sinceFirstTryMs: 95 * HOUR }).action).toBe('retry');
	expect(decision(failed([]), {}, { sinceFirstTryMs: 96 * HOUR })).toMatchObject({
		reason: 'gaveUp',
		risk: null,
	});
});

describe("n8n's records", () => {
	const ok = { executionStatus: 'success' };
	const bad = { executionStatus: 'error', error: {} };
	const rebuilt = { ...ok, data: { main: [[{ json: { isArtificialRecoveredEventItem: true } }]] } };
	const error = { message: 'down' };
	const record = (resultData, nodeExecutionStack = [], waitingExecution = {}) => ({
		resultData,
		executionData: { nodeExecutionStack, waitingExecution },
	});

	test.each([
		['a success', record({ runData: { Trigger: [ok] } }), { kind: 'succeeded' }],
		['a Wait node', { ...record({ runData: {} }), waitTill: new Date() }, { kind: 'waiting' }],
		[
			'a timeout between two steps',
			record({ runData: { Trigger: [ok] }, error: { name: 'TimeoutExecutionCancelledError' } }),
			{ kind: 'stopped' },
		],
		[
			'a failed step',
			record({
				error,
				lastNodeExecuted: 'Mail',
				runData: { Trigger: [ok], Charge: [ok], Mail: [bad] },
			}),
			failed(['Charge']),
		],
		[
			'a step that failed in its second round',
			record({ error, lastNodeExecuted: 'Mail', runData: { Trigger: [ok], Mail: [ok, bad] } }),
			failed(['Mail']),
		],
		[
			'a step that went on after its error',
			record({
				error,
				lastNodeExecuted: 'Mail',
				runData: { Trigger: [ok], Charge: [bad], Mail: [bad] },
			}),
			failed(['Charge']),
		],
		[
			'a kill between two steps',
			record({ runData: { Trigger: [rebuilt], Charge: [rebuilt] } }, [{}]),
			{ kind: 'failed', finished: ['Charge'], error: 'n8n crashed' },
		],
		['a killed worker', record({ error, runData: {} }), undefined],
		['a run still going', record({ runData: {} }, [{}]), undefined],
		[
			'saved progress before a Merge',
			record({ runData: { Trigger: [ok] } }, [], { Merge: {} }),
			undefined,
		],
		['an unsaved run', undefined, undefined],
	])('of %s', (_name, data, ending) => expect(endingOfRecord(data, 'Trigger')).toEqual(ending));

	test('of another event, under a reused id, are recognised', () => {
		const data = { main: [[], [{ json: { idempotencyKey: 'a' } }]] };
		const finished = record({ runData: { Trigger: [{ ...ok, data }] } });
		const crashed = record({ runData: { Trigger: [rebuilt] } }, [
			{ node: { name: 'Trigger' }, data },
		]);
		for (const found of [finished, crashed]) {
			expect(['a', 'b'].map((key) => isRecordOfAnother(found, 'Trigger', key))).toEqual([
				false,
				true,
			]);
		}
	});

	test('a report that says nothing is no success', () => {
		expect(endingOfReport({ status: 'fulfilled', value: undefined }, 'Trigger')).toBeUndefined();
		expect(endingOfReport({ status: 'rejected', reason: new Error() }, 'Trigger')).toBeUndefined();
		const value = { status: 'crashed', data: record({ runData: { Trigger: [ok] } }) };
		expect(endingOfReport({ status: 'fulfilled', value }, 'Trigger')).toBeUndefined();
	});
});
