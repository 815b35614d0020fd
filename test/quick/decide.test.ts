import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { readRecord } from '../../nodes/ShopWebhook/n8n/engine/reports';
import { decide } from '../../nodes/ShopWebhook/policy/decide';
import { toFault } from '../../nodes/ShopWebhook/policy/faults';
import { toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { natureOf } from '../../nodes/ShopWebhook/policy/steps';
import { failed, step } from '../support/inbox';

const HOUR = 3_600_000;
const decided = (ending, options = {}, more = {}) =>
	decide({
		ending,
		settings: toSettings({}, options),
		tries: 1,
		sinceFirstTryMs: 0,
		random: 0.5,
		...more,
	});
const verdict = (...given) => {
	const decision = decided(...given);
	return decision.action === 'fail'
		? `fail ${decision.doubt}`
		: decision.lasting
			? 'resume and tell'
			: 'resume';
};
const said = (error) => failed('', {}, error);

describe('the table of what went wrong', () => {
	const TABLE = [
		['a read failed', failed('ECONNABORTED', { kind: 'harmless' }), 'resume'],
		['a listed step failed', failed('504', { kind: 'listed', items: 5, calls: 2 }), 'resume'],
		['a read was cut off', { kind: 'timedOut', step: step({ kind: 'harmless' }) }, 'resume'],
		['a crash came between two steps', { kind: 'crashed' }, 'resume'],
		...['ECONNREFUSED', 'ENOTFOUND', 'CERT_HAS_EXPIRED', '408', '429', '500', '502', '503'].map(
			(code) => [code, failed(code), 'resume'],
		),
		[
			'connecting timed out',
			failed('ETIMEDOUT', {}, { originals: ['connect ETIMEDOUT 127.0.0.1:1'] }),
			'resume',
		],
		['TLS failed', said({ name: 'NodeSslError' }), 'resume'],
		['a bad expression', said({ name: 'ExpressionError' }), 'resume'],
		['a missing credential', said({ message: 'Credentials not found' }), 'resume'],
		...['400', '401', '404', '422'].map((code) => [code, failed(code), 'resume and tell']),
		['an error of its own', said({ message: 'No such column' }), 'resume and tell'],
		...['ECONNABORTED', 'ECONNRESET', 'ETIMEDOUT', '504', '524', '302'].map((code) => [
			code,
			failed(code),
			'fail step',
		]),
		['a database went away', said({ message: 'Connection terminated unexpectedly' }), 'fail step'],
		['a crash in the step', { kind: 'crashed', step: step() }, 'fail step'],
		["n8n's timeout in the step", { kind: 'timedOut', step: step() }, 'fail step'],
		['an earlier try may have timed out', failed('503', { mayHaveTimedOut: true }), 'fail step'],
		['it failed after its call', failed('', { calls: 1 }), 'fail step'],
		['one of several items failed', failed('503', { items: 5, calls: 4 }), 'fail step'],
		['only the first of several answers is known', failed('503', { items: 5 }), 'fail step'],
		[
			'several items, one by one',
			failed('ECONNREFUSED', { items: 5, allAtOnce: false }),
			'fail step',
		],
		['several items at once met no server', failed('ECONNREFUSED', { items: 5 }), 'resume'],
		['a sub-workflow', failed('ECONNREFUSED', { compound: true }), 'fail step'],
		['a person stopped a changing step', { kind: 'stopped', step: step() }, 'fail step'],
		['a person stopped it elsewhere', { kind: 'stopped' }, 'fail null'],
		['steps were not followed', { kind: 'unknown', afterWait: false }, 'fail run'],
	];

	test.each(TABLE)('%s', (_name, ending, expected) => {
		expect(verdict(ending)).toBe(expected);
		expect(verdict(ending, { retryPolicy: 'always' })).toMatch(/^resume/);
		expect(verdict(ending, { retryPolicy: 'never' })).toBe(
			expected.startsWith('fail') ? expected : 'fail null',
		);
	});

	test('"always" cannot go on without a checkpoint that fits', () => {
		const endings = [
			{ kind: 'misfit', why: '' },
			{ kind: 'unknown', afterWait: true },
		];
		expect(endings.map((ending) => verdict(ending, { retryPolicy: 'always' }))).toEqual([
			'fail null',
			'fail run',
		]);
	});

	test('giving up keeps the doubt', () => {
		const late = { sinceFirstTryMs: 96 * HOUR };
		expect([
			verdict(failed('503'), {}, late),
			verdict(failed('504'), { retryPolicy: 'always' }, late),
		]).toEqual(['fail null', 'fail step']);
	});

	test("no failure's advice is to start over, or to press n8n's Retry", () => {
		for (const [, ending] of TABLE) {
			const advice = explain(ending, decided(ending, { retryPolicy: 'never' })).split(
				'What to do:',
			);
			expect(advice).toEqual([expect.any(String), expect.not.stringMatching(/Replay|Retry/)]);
		}
	});
});

describe('the wait', () => {
	const seconds = (ending, more) =>
		[1, 2, 3, 4, 5, 6, 99].map((tries) => decided(ending, {}, { tries, ...more }).delayMs / 1000);

	test("grows to four hours where the fault may be the event's", () => {
		expect(seconds(failed('500'))).toEqual([5, 30, 300, 1800, 7200, 14_400, 14_400]);
	});

	test('stays under a minute in the first hour of an outage, and then under six', () => {
		expect(Math.max(...seconds(failed('ECONNREFUSED'), { random: 1 }))).toBeLessThan(60);
		expect(Math.max(...seconds(failed('503'), { random: 1, sinceFirstTryMs: HOUR }))).toBe(360);
	});

	test('is at least what the other side asked for', () => {
		expect(decided(failed('429', {}, { retryAfterMs: 90_000 })).delayMs).toBe(90_000);
	});
});

test("the other side's words are kept short, and do not change what its status means", () => {
	const fault = toFault({
		code: '504',
		message: '',
		description: `connect ECONNREFUSED ${'x'.repeat(999)}`,
	});
	expect([fault.way, fault.answer.length]).toEqual(['unanswered', 255]);
});

test.each([
	['unknown SKU', '422 unknown SKU'],
	[String.raw`422 - "{\"sku\":[7]}"`, '422 {"sku":[7]}'],
	['422 - "{}"', '422 Unprocessable Entity'],
	['422 - ""', '422 Unprocessable Entity'],
])("n8n's description %s is quoted as %s", (description, answer) => {
	expect(toFault({ code: '422', message: '', description }).answer).toBe(answer);
});

test.each([
	[{ failure: { cause: 'rate-limited', retryAfterMs: 7000 } }],
	[{ errorResponse: { response: { headers: { 'retry-after': '7' } } } }],
])('Retry-After is read from an error with %j', (fields) => {
	const { error } = readRecord({ resultData: { error: { httpCode: '429', ...fields } } });
	expect(error.retryAfterMs / 1000).toBeCloseTo(7, 0);
});

describe('kinds of step', () => {
	const kind = (type, parameters = {}, more = {}) =>
		natureOf({ name: 'N', type: `n8n-nodes-base.${type}`, parameters, ...more }, []).kind;

	test.each([
		['set'],
		['httpRequest'],
		['httpRequest', { method: 'HEAD' }],
		['httpRequest', { method: 'POST' }, { disabled: true }],
		['postgres', { operation: 'select' }],
		['odoo', { operation: 'getAll' }],
		[
			'code',
			{
				jsCode:
					'// Process this order\nreturn $input.all().filter((item) => item.json.required !== "M\\u00fcller");',
			},
		],
	])('%s %j is harmless', (...node) => expect(kind(...node)).toBe('harmless'));

	test.each([
		['httpRequest', { method: 'POST' }],
		['httpRequest', { requestMethod: 'PUT' }],
		['httpRequest', { method: '={{ $json.method }}' }],
		['postgres', { operation: 'executeQuery' }],
		['removeDuplicates', { operation: 'removeItemsSeenInPreviousExecutions' }],
		['somethingNew'],
		['openAi', { operation: 'get' }, { hasSubNodes: true }],
		['code', { language: 'pythonNative' }],
		...[
			'this.helpers.httpRequest({})',
			"require('fs')",
			"await import('fs')",
			'fetch(url)',
			"$getWorkflowStaticData('global')",
			"this['hel' + 'pers']",
			'eval(text)',
		].map((jsCode) => ['code', { jsCode }]),
	])('%s %j is changing', (...node) => expect(kind(...node)).toBe('changing'));
});
