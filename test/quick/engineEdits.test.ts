// Another attempt, after the workflow or the world has changed.
import { branch, loop, script } from '../support/core';
import {
	ALL,
	edited,
	expectDone,
	line,
	lines,
	mend,
	order,
	site,
	skus,
	third,
} from '../support/engine';

describe('the lines stay with their order', () => {
	const refs = () => [...new Set(site.booked.map(({ ref }) => ref))];
	const withRef = "{ ref: $('Ref').first().json.ref, sku: $json.sku }";

	test('if Code makes up its reference in each attempt', async () => {
		const post = (path, body) =>
			`await this.helpers.httpRequest({ method: 'POST', url: '${site.url}${path}', body: ${body} });`;
		site.publish([
			script(
				'Ref',
				`const ref = 'R' + Math.random(); ${post('/order', '{ ref }')} for (const sku of $json.body.lines) ${post('/line', '{ ref, sku }')} return [{ ref }];`,
			),
			site.post('Confirm', '/confirm', withRef),
		]);
		third({ status: 503 });
		await site.attempt();
		mend();
		await expectDone();
		expect([refs().length, skus(), site.booked.length]).toEqual([1, ALL, 6]);
	});

	test("if the execution's id is their reference", async () => {
		site.publish([lines(), line("{ ref: 'B' + $execution.id, sku: $json.sku }")]);
		third({ status: 503 });
		await site.attempt();
		mend();
		await expectDone();
		expect([refs().length, skus()]).toEqual([1, ALL]);
	});

	test('if the step that made it up is edited', async () => {
		const ref = (unit) =>
			script('Ref', `return [{ ref: new Date().toISOString() + Math.random(), unit: '${unit}' }];`);
		const rest = [order(withRef), lines(), line(withRef)];
		site.publish([ref('box'), ...rest]);
		third({ status: 422 });
		await site.attempt();
		mend();
		site.flow.nodes[1].parameters = ref('piece').parameters;
		await site.resume();
		await expectDone();
		expect([refs().length, skus()]).toEqual([1, ALL]);
	});

	test.each([7, 1001])(
		'if a read now gives the number after %i, and that is accepted',
		async (first) => {
			site.publish([site.get('Ref', '/next'), order(withRef), lines(), line(withRef)]);
			let isRefusing = true;
			site.answer = ({ path, body }) => {
				if (path === '/next') return { reply: { ref: first + site.bookedAt('/order').length } };
				return isRefusing && body.sku === 'sku-c' ? { status: 422 } : undefined;
			};
			await site.attempt();
			isRefusing = false;
			expect((await site.attempt()).reason).toBe('differs');
			await site.resume({ acceptChanges: true });
			await expectDone();
			expect([refs(), skus()]).toEqual([[first], ALL]);
		},
	);

	describe('and none is sent without its id', () => {
		const withId = () => line("{ order: $('Order').first().json.id, sku: $json.sku }");

		test('if the refused order is passed over', async () => {
			site.publish([order(undefined, { onError: 'continueRegularOutput' }), lines(), withId()]);
			site.answer = ({ path }) => (path === '/order' ? { status: 409 } : undefined);
			expect([(await site.attempt()).fault, skus()]).toEqual(['409', []]);
			mend();
			await expectDone();
		});

		test('if a person says that the order took effect, and gives none', async () => {
			site.publish([order(), lines(), withId()]);
			site.answer = () => ({ books: true, status: 504 });
			await site.attempt();
			expect(await site.resume({ stoppedStep: 'skip' })).toMatch('later steps read its id');
		});
	});
});

test.each(['$json.sku', '$json.sku.charCodeAt(4)'])(
	'lines of the product %s that move up when a refused one is dropped are not booked again',
	async (product) => {
		const post = line(`{ product: ${product}, position: $itemIndex }`, {
			onError: 'continueRegularOutput',
		});
		site.publish([lines(), post]);
		site.answer = ({ body }) => (body.position === 0 ? { status: 422 } : undefined);
		await site.attempt();
		mend();
		site.flow.nodes[1].parameters = lines('.slice(1)').parameters;
		await site.resume();
		expect((await site.attempt()).reason).toBe('differs');
		await site.resume({ acceptChanges: true });
		await expectDone();
		expect(site.booked.map(({ position }) => position)).toEqual([1, 2, 3]);
	},
);

describe('reading anew', () => {
	const exists = ({ path }) =>
		path === '/find' ? { reply: { id: site.bookedAt('/customer').length || null } } : undefined;

	test('keeps the way to a finished call, and the answer that led there', async () => {
		const last = order(`{ found: $('Find').first().json.id }`);
		site.publish(
			[
				site.get('Find', '/find'),
				branch('If', '$json.id'),
				site.post('Customer', '/customer', '{}'),
				last,
			],
			['T > Find > If > Order', 'If:1 > Customer > Order'],
		);
		site.answer = (request) => (request.path === '/order' ? { status: 404 } : exists(request));
		await site.attempt();
		site.answer = exists;
		await expectDone();
		expect(site.booked).toEqual([{ path: '/customer' }, { path: '/order', found: null }]);
	});

	test('keeps it inside one Code step too', async () => {
		const call = (method, path) =>
			`await this.helpers.httpRequest({ method: '${method}', url: '${site.url}${path}' })`;
		site.publish([
			script(
				'Book',
				`if ((${call('GET', '/find')}).id) return []; ${call('POST', '/customer')}; ${call('POST', '/order')}; return [{}];`,
			),
		]);
		site.answer = (request) => (request.path === '/order' ? { status: 404 } : exists(request));
		await site.attempt();
		site.answer = exists;
		await expectDone();
		expect(site.booked.map(({ path }) => path)).toEqual(['/customer', '/order']);
	});
});

describe('after two of four lines, an edit', () => {
	let steps;
	beforeEach(async () => {
		steps = [lines(), line()];
		site.publish(steps);
		third({ status: 503 });
		await site.attempt();
		mend();
	});
	const withLines = (more) => ({ ...lines(more), id: steps[0].id });

	test('that reverses them books the other two', async () => {
		site.publish([withLines('.toReversed()'), steps[1]]);
		await expectDone();
		expect(skus()).toEqual(['sku-a', 'sku-b', 'sku-d', 'sku-c']);
	});

	test('that puts them into a loop, in a node that was added anew, books the other two', async () => {
		site.publish([steps[0], loop('Loop'), line()], ['T > Lines > Loop', 'Loop:1 > Line > Loop']);
		await expectDone();
		expect(skus()).toEqual(ALL);
	});

	test.each([
		['changes them', '', 'in "note"'],
		['changes and reverses them', '.toReversed()', 'in "note"'],
		['changes them and drops the first', '.slice(1)', 'in "note"'],
	])('that %s goes to a person, and then books the other two', async (_name, more, said) => {
		site.publish([
			withLines(more),
			edited(steps[1], { body: "={{ { sku: $json.sku, note: 'new' } }}" }),
		]);
		expect(await site.attempt()).toMatchObject({
			status: 'failed',
			summary: expect.stringContaining(said),
		});
		expect(skus()).toHaveLength(2);
		await site.resume({ acceptChanges: true });
		await expectDone();
		expect(skus().sort()).toEqual(ALL);
	});
});
