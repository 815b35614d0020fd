import fc from 'fast-check';

import { range } from '../../harness/wait';
import { canRefeed, fit } from '../../nodes/ShopWebhook/policy/fit';
import { Journal, replayJournal } from '../../nodes/ShopWebhook/worker/attempt/journal';

describe('the journal', () => {
	test('gives back the value as of each record, however it was changed', () => {
		const edit = fc.tuple(
			fc.constantFrom('a', 'b', 'c'),
			fc.nat(4),
			fc.nat(3),
			fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 3 }),
		);
		const holds = (edits) => {
			const [journal, records, value] = [new Journal(), [], { lists: {}, other: {} }];
			for (const [name, at, drop, add] of edits) {
				(value.lists[name] ??= []).splice(at, drop, ...add);
				if (drop === 3) delete value.other[name];
				else value.other[name] = add[0] ?? null;
				records.push(journal.record(value));
				expect(replayJournal(records)).toEqual(JSON.parse(JSON.stringify(value)));
			}
		};
		fc.assert(fc.property(fc.array(edit, { maxLength: 30 }), holds), { seed: 1 });
	});

	test('grows with the lines of a loop, not with their square', () => {
		const bytes = (lines) => {
			const journal = new Journal();
			const memory = {
				items: range(lines).map((n) => ({ json: { sku: 1000 + n } })),
				processedItems: [],
			};
			const tasks = [];
			return range(lines).reduce((sum) => {
				const [item] = memory.items.splice(0, 1);
				memory.processedItems = [...memory.processedItems, { ...item }];
				tasks.push({ data: [item] });
				return sum + journal.record({ memory, tasks }).length;
			}, 0);
		};
		expect(bytes(400) / bytes(40)).toBeLessThan(10.5);
	});
});

describe('a checkpoint after "order", in map > order > lines > mail', () => {
	const node = (name, kind, more) => ({
		id: name,
		name,
		type: kind,
		print: '',
		kind,
		callsOut: false,
		...more,
	});
	const NODES = [
		node('map', 'harmless'),
		node('order', 'changing'),
		node('lines', 'changing'),
		node('mail', 'changing'),
	];
	const wires = (chain) =>
		chain
			.split(' > ')
			.slice(1)
			.map((to, at) => ({ from: chain.split(' > ')[at], output: 0, to, input: 0 }));
	const then = { nodes: NODES, wires: wires('map > order > lines > mail') };
	const position = {
		ran: [
			{ name: 'map', times: 1 },
			{ name: 'order', times: 1 },
		],
		pending: wires('order > lines'),
		loops: [],
	};
	const changed = (name, change) =>
		NODES.map((old) => (old.name === name ? { ...old, ...change } : old));
	const tryWith = (now) => fit(then, position, { ...then, ...now });

	test('refreshes what is listed or was edited, but never a changing step', () => {
		const edits = [
			['map', {}],
			['map', { print: 'new' }],
			['order', { print: 'new' }],
			['order', { kind: 'listed' }],
		];
		expect(edits.map((edit) => tryWith({ nodes: changed(...edit) }).plan.refresh)).toEqual([
			[],
			['map'],
			[],
			['order'],
		]);
	});

	test('fits a node that was deleted and added again under its name', () => {
		expect(tryWith({ nodes: changed('lines', { id: 'other' }) }).ok).toBe(true);
	});

	test.each([
		[
			'the finished step is replaced',
			{ nodes: changed('order', { id: 'other', name: 'order 2' }) },
			'"order" was removed',
		],
		[
			'the next step is of another type',
			{ nodes: changed('lines', { type: 'other' }) },
			'"lines" was removed',
		],
		['the wire is gone', { wires: wires('map > order > mail') }, 'no longer leads to "lines"'],
		[
			'the finished step comes again',
			{ wires: wires('map > order > lines > mail > order') },
			'would run again',
		],
	])('does not fit if %s', (_name, now, why) => expect(tryWith(now).why).toMatch(why));
});

test.each([
	['a b c d', 'a b C d', true],
	['a b c d', 'a b d', true],
	['a b c d', 'A B C D', true],
	['a b c d', 'd c b a', false],
	['a b c d', 'b c d', false],
	['a a a a', 'a a a b', true],
])('after two of "%s", a loop can go on with "%s": %s', (old, fresh, expected) => {
	expect(canRefeed(old.split(' '), fresh.split(' '), 2)).toBe(expected);
});
