// Idempotency keys, and taking a call back, on n8n-core.
import { callIdOf } from '../../nodes/ShopWebhook/policy/calls/records';
import { SYSTEMS } from '../../nodes/ShopWebhook/systems/list';
import { refused } from '../../nodes/ShopWebhook/systems/system';
import { branch } from '../support/core';
import { ALL, expectDone, line, lines, mend, NUMBER, order, site, skus } from '../support/engine';

// All that a new system needs: what its file would export, and its place in the list.
const acme = {
	name: 'Acme',
	recognises: ({ url }) => url.pathname.startsWith('/acme/'),
	kindOf: ({ url }) => (url.pathname.endsWith('/ask') ? 'read' : 'changing'),
	judge: ({ body }) => (body?.mood === 'sad' ? refused() : undefined),
	wordsIn: (body) => body?.why,
	idIn: (body) => body.ref,
	key: { in: 'headers', name: 'Acme-Once', methods: ['POST'], windowMs: 600_000 },
};
beforeAll(() => SYSTEMS.unshift(acme));
afterAll(() => SYSTEMS.shift());
afterEach(() => jest.restoreAllMocks());

let keys;
/** Answers each change in turn as given, and books a key only once. */
function publish(answers, body = `{ number: ${NUMBER} }`) {
	const booked = new Set();
	keys = [];
	site.publish([site.post('Order', '/acme/order', body)]);
	site.answer = async ({ method, headers }) => {
		if (method !== 'POST') return {};
		const key = headers['acme-once'];
		keys.push(key);
		const given = answers.shift() ?? { books: true };
		const answer = typeof given === 'function' ? await given() : given;
		const books = answer.books && !booked.has(key);
		if (books) booked.add(key);
		return { reply: { ref: 'A-1' }, ...answer, books };
	};
}
const LOST = { status: 502, books: true };
const sent = () => [keys.length, new Set(keys).size, site.booked.length];

test('a new system needs one file and one line', async () => {
	publish([{ reply: { mood: 'sad', why: 'No such customer' } }]);
	expect((await site.attempt()).summary).toMatch('No such customer');
	await site.resume();
	expect(await site.attempt()).toMatchObject({ status: 'done', calls: [{ erpId: 'A-1' }] });
	// The key is new after a refusal.
	expect(sent()).toEqual([2, 2, 1]);
});

describe('a call in doubt', () => {
	test.each([
		['a 502', LOST],
		['a crash', async () => (await site.crash(), { books: true })],
	])('is settled under its key after %s', async (_name, answer) => {
		// The crash moves the inbox's clock on by hours.
		acme.key.windowMs *= 1000;
		publish([answer]);
		expect((await site.attempt()).status).toBe('pending');
		acme.key.windowMs /= 1000;
		await expectDone();
		expect(sent()).toEqual([2, 1, 1]);
	});

	test('stays in doubt unless it is accepted', async () => {
		publish([LOST, { status: 422 }, { status: 503 }, { status: 409 }, { status: 500 }]);
		for (let round = 0; round < 4; round++) await site.drain();
		expect(await site.attempt()).toMatchObject({ status: 'failed', doubt: 'call' });
		expect(sent()).toEqual([5, 1, 1]);
	});

	test('goes to a person after half of the window', async () => {
		publish([LOST]);
		await site.attempt();
		const later = Date.now() + 300_001;
		jest.spyOn(Date, 'now').mockReturnValue(later);
		expect([(await site.attempt()).doubt, ...sent()]).toEqual(['call', 1, 1, 1]);
	});

	test('goes to a person if its request would not be the very same', async () => {
		publish([LOST], '{ at: Math.random() }');
		await site.attempt();
		expect([(await site.attempt()).doubt, ...sent()]).toEqual(['call', 1, 1, 1]);
	});
});

describe("the user's key", () => {
	const keyed = (key) => ({
		...line(),
		parameters: { ...line().parameters, url: `=${site.url}/line?idempotency_key=${key}` },
	});
	const count = () => site.booked.length;

	test.each([[''], ['Line']])(
		'is not used for a second line, with "%s" listed as safe',
		async (safeSteps) => {
			site.publish([lines(), keyed(`{{ ${NUMBER} }}`)], undefined, { safeSteps });
			expect(await site.attempt()).toMatchObject({
				status: 'failed',
				summary: expect.stringMatching('same idempotency key.*a key of its own'),
			});
			expect(count()).toBe(1);
		},
	);

	test('is not used again for a line that was taken back', async () => {
		site.publish([lines(), keyed('{{ $json.sku }}')]);
		await site.resume({ takeBack: [callIdOf((await site.attempt()).calls[1])] });
		expect([(await site.attempt()).summary, count()]).toEqual([
			expect.stringMatching('needs a new key'),
			4,
		]);
	});

	test('may be one for each line', async () => {
		site.publish([lines(), keyed('{{ $json.sku }}')]);
		await expectDone();
		expect(count()).toBe(4);
	});
});

test('a line of a done order is taken back, and sent once however often that is asked', async () => {
	site.publish([order(), lines(), line("{ order: $('Order').first().json.id, sku: $json.sku }")]);
	const { calls } = await site.attempt();
	const takeBack = [callIdOf(calls[2])];
	await site.resume({ takeBack });
	await expectDone();
	expect(await site.resume({ takeBack })).toMatch('taken back already');
	expect([skus(), site.bookedAt('/order').length, site.booked.at(-1).order]).toEqual([
		[...ALL, 'sku-b'],
		1,
		1001,
	]);
});

describe('a done order whose first steps a read now leads past', () => {
	const find = () =>
		(site.answer = ({ path }) =>
			path === '/find' ? { reply: { found: site.bookedAt('/customer').length > 0 } } : undefined);
	const steps = () => [
		site.get('Find', '/find'),
		branch('Known', '$json.found'),
		site.post('Customer', '/customer', '{}'),
		order(),
	];
	async function takeOrderBack() {
		await site.resume({ takeBack: [callIdOf((await site.attempt()).calls[1])] });
		return [(await site.attempt()).status, site.booked.map(({ path }) => path)];
	}

	test('is booked again for the customer that it has created', async () => {
		site.publish(steps(), ['T > Find > Known > Order', 'Known:1 > Customer > Order']);
		find();
		expect(await takeOrderBack()).toEqual(['done', ['/customer', '/order', '/order']]);
	});

	test('is not done if the call that was taken back is passed too', async () => {
		site.publish(steps(), ['T > Find > Known', 'Known:1 > Customer > Order']);
		find();
		expect(await takeOrderBack()).toEqual(['failed', ['/customer', '/order']]);
	});
});

describe('a good answer that looks like trouble', () => {
	const steps = () => [
		order(),
		lines(),
		line("{ order: $('Order').first().json.id, sku: $json.sku }"),
	];
	const answerWith = (reply) =>
		(site.answer = ({ path }) => (path === '/order' ? { books: true, reply } : undefined));

	test('goes on with that answer when a person says that it took effect', async () => {
		site.publish(steps());
		answerWith({ id: 7, errors: ['Rounded'] });
		expect((await site.attempt()).summary).toMatch(/Rounded.*Steps That Succeed With Any 2xx/);
		await site.resume({ stoppedStep: 'skip' });
		await expectDone();
		expect(site.booked.map((booking) => booking.order)).toEqual([undefined, 7, 7, 7, 7]);
	});

	test('is not sent again just because its step has been listed since', async () => {
		site.publish(steps());
		answerWith({ error: 'Rounded' });
		await site.attempt();
		mend();
		site.flow.nodes[0].parameters.settings = { believedSteps: 'Order' };
		await site.resume();
		expect([(await site.attempt()).doubt, site.booked.length]).toEqual(['call', 1]);
	});
});
