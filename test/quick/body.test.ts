import fc from 'fast-check';

import { sortable } from '../../nodes/ShopWebhook/intake/orderFields';
import { parseBody } from '../../nodes/ShopWebhook/verify/body';
import { firstValue } from '../../nodes/ShopWebhook/verify/fields';

const parse = (text) => parseBody(Buffer.from(text));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

test.each([
	[
		'[8202522731445525542,8202522731445525543,42]',
		['8202522731445525542', '8202522731445525543', 42],
	],
	['[9007199254740991,-9007199254740993]', [9007199254740991, '-9007199254740993']],
	['[1.0e+25,1e999,0.12345678901234567890]', [1e25, '1e999', 0.12345678901234568]],
	[
		'["8202522731445525542 \\" 8202522731445525542"]',
		['8202522731445525542 " 8202522731445525542'],
	],
	['["\\\\",8202522731445525542]', ['\\', '8202522731445525542']],
	['["={{ 1 + 1 }}","007"]', ['={{ 1 + 1 }}', '007']],
	['\ufeff{\r\n "a": 1\r\n}\r\n', { a: 1 }],
	[`["${'['.repeat(200)}"]`, ['['.repeat(200)]],
])('reads %j exactly', (text, body) => expect(parse(text)).toEqual({ ok: true, body }));

test.each([
	['nothing', '', 'not valid JSON'],
	['a number as a key', '{8202522731445525542:1}', 'not valid JSON'],
	['a leading zero', '[08202522731445525542]', 'not valid JSON'],
	['Latin-1', Buffer.from('"Müller"', 'latin1'), 'not UTF-8'],
	['101 levels', nested(101), 'deeper than 100'],
	['a million levels', nested(1e6), 'deeper than 100'],
])('refuses %s', (_name, text, cause) => expect(parse(text).cause).toMatch(cause));

test('takes 100 levels, and a string of 16 MB', () => {
	expect(parse(nested(100)).ok).toBe(true);
	expect(parse(`"${'\\n'.repeat(8e6)}"`).body.length).toBe(8e6);
});

test('any integer keeps all its digits, whatever surrounds it', () => {
	const keeps = (integer, text) => {
		const [before, value] = parse(`[${JSON.stringify(text)},${integer}]`).body;
		return before === text && String(value) === String(integer);
	};
	fc.assert(fc.property(fc.bigInt(), fc.string({ unit: 'binary' }), keeps), {
		seed: 1,
		numRuns: 1000,
	});
});

test('the order value is the first of the fields that the body has', () => {
	expect(firstValue({ order_id: 4711 }, ['order.number', 'order_id'])).toBe('4711');
	expect(firstValue({ lines: [{ id: 0 }] }, ['lines[0].id'])).toBe('0');
	expect(firstValue({ order: {}, id: '' }, ['order', 'id', 'constructor.name'])).toBeUndefined();
});

test.each([
	['9', '10'],
	['1.25', '1.3'],
	['8202522731445525542', '8202522731445525543'],
	['2026-01-01T12:00:00+02:00', '2026-01-01T11:00:00Z'],
	['2026-01-01 12:00:00.000001', '2026-01-01 12:00:00.000002'],
	['2026-01-01', '2026-01-01T00:01+0000'],
])('the sequence value %s is older than %s', (a, b) =>
	expect(sortable(a) < sortable(b)).toBe(true),
);

test('a sequence value that could be misread is not used', () => {
	expect(['01/02/2026', 'v2', '2026-13-45', undefined].map(sortable)).toEqual(
		Array(4).fill(undefined),
	);
});
