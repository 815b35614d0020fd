import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { decide } from '../../nodes/ShopWebhook/policy/decide';
import { toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { failed, STEP } from '../support/inbox';

const HOUR = 3_600_000;
const decided = (outcome, options = {}, { tries = 1, sinceFirstTryMs = 0, random = 0.5 } = {}) =>
	decide({
		event: { tries, firstTryAt: -sinceFirstTryMs },
		outcome,
		settings: toSettings({}, options),
		now: 0,
		random,
	});
const verdict = (...given) => {
	const next = decided(...given);
	if (next.to === 'failed') return `fail ${next.doubt}`;
	return next.lasting ? 'resume and tell' : 'resume';
};
const OWN_ERROR = failed('error', { verdict: 'error', changing: false });

describe('where an event goes', () => {
	const TABLE = [
		['a call was not taken', failed('503'), 'resume'],
		['a read found nothing', failed('404', { changing: false }), 'resume'],
		['a step failed by itself', OWN_ERROR, 'resume'],
		['a crash came between two calls', { kind: 'crashed', inDoubt: false }, 'resume'],
		['a read was cut off', { kind: 'timedOut', step: STEP, inDoubt: false }, 'resume'],
		['a call was refused', failed('422'), 'resume and tell'],
		['a login was refused', failed('401', { changing: false }), 'resume and tell'],
		['a change could not be built', failed('error', { verdict: 'error' }), 'resume and tell'],
		['a call is in doubt', failed('502'), 'fail call'],
		['a crash in a call', { kind: 'crashed', step: STEP, inDoubt: true }, 'fail call'],
		["n8n's timeout in a call", { kind: 'timedOut', step: STEP, inDoubt: true }, 'fail call'],
		['a person stopped a call', { kind: 'stopped', step: STEP, inDoubt: true }, 'fail call'],
		['a person stopped it elsewhere', { kind: 'stopped', inDoubt: false }, 'fail null'],
		['the whole run was one call', { kind: 'unknown', afterWait: false }, 'fail run'],
	];

	test.each(TABLE)('%s', (_name, outcome, expected) => {
		expect(verdict(outcome)).toBe(expected);
		expect(verdict(outcome, { retryPolicy: 'always' })).toMatch(/^resume/);
		expect(verdict(outcome, { retryPolicy: 'never' })).toBe(
			expected.startsWith('fail') ? expected : 'fail null',
		);
	});

	test('an error that stays is told from the third try on', () => {
		expect([2, 3, 4].map((tries) => decided(OWN_ERROR, {}, { tries }).lasting)).toEqual([
			false,
			true,
			true,
		]);
	});

	test('"always" does not pass over a booked call that differs, or a wait that was lost', () => {
		const outcomes = [
			{ kind: 'misfit', why: 'differs', step: STEP, fields: ['sku'] },
			{ kind: 'waitLost' },
			{ kind: 'unknown', afterWait: true },
		];
		expect(outcomes.map((outcome) => verdict(outcome, { retryPolicy: 'always' }))).toEqual([
			'fail null',
			'fail null',
			'fail run',
		]);
	});

	test('giving up keeps the doubt', () => {
		const late = { sinceFirstTryMs: 96 * HOUR };
		expect([
			verdict(failed('503'), {}, late),
			verdict(failed('504'), { retryPolicy: 'always' }, late),
		]).toEqual(['fail null', 'fail call']);
	});

	test("no failure's advice is to start over, or to press n8n's Retry", () => {
		for (const [, outcome] of TABLE) {
			const event = {
				...decided(outcome, { retryPolicy: 'never' }),
				status: 'failed',
				cause: JSON.stringify(outcome),
			};
			expect(explain(event).split('What to do:')).toEqual([
				expect.any(String),
				expect.not.stringMatching(/Replay|Retry/),
			]);
		}
	});
});

describe('the wait', () => {
	const seconds = (outcome, more) =>
		[1, 2, 3, 4, 5, 6, 99].map((tries) => decided(outcome, {}, { tries, ...more }).dueAt / 1000);

	test("grows to four hours where the fault may be the event's", () => {
		expect(seconds(failed('409'))).toEqual([5, 30, 300, 1800, 7200, 14_400, 14_400]);
	});

	test('stays under a minute in the first hour of an outage, and then under six', () => {
		expect(Math.max(...seconds(failed('ECONNREFUSED'), { random: 1 }))).toBeLessThan(60);
		expect(Math.max(...seconds(failed('503'), { random: 1, sinceFirstTryMs: HOUR }))).toBe(360);
	});

	test('is at least what the other side asked for', () => {
		expect(decided(failed('429', { retryAfterMs: 90_000 })).dueAt).toBe(90_000);
	});
});
