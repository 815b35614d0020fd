// Look-ups on n8n-core. In a real n8n, they have tests of their own.
import { lookUp, wire } from '../../harness/workflows';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { recordsIn } from '../../nodes/ShopWebhook/policy/calls/finds';
import { CoreSite, loop, script } from '../support/core';
import { sqliteInboxes } from '../support/inbox';

const open = sqliteInboxes();
const site = new CoreSite();
beforeAll(() => site.listen());
afterAll(() => site.close());
beforeEach(() => site.begin(open()));

const AT_ONCE = 0.001;
const NUMBER = "$('T').first().json.body.number";
const records = (path) =>
	site.booked.flatMap((record, at) => (record.path === path ? { id: 1001 + at, ...record } : []));
const numbers = () => site.bookedAt('/order').map(({ number }) => number);
const warnings = async () =>
	(await site.inbox.query(sql`SELECT message FROM warnings`)).map(({ message }) => message).join();

let search, fault, searches;

/** Publishes an order with its lines, and books a first one. */
async function setUp(branch = [], afterSeconds = AT_ONCE) {
	const find = (name, query) => ({
		...site.get(name, ''),
		parameters: { method: 'GET', url: `=${site.url}/find?${query}` },
	});
	site.publish(
		[
			site.post('Order', '/order', `{ number: ${NUMBER}, email: 'ann@example.com' }`),
			script('Lines', "return $('T').first().json.body.lines.map((sku) => ({ sku }));"),
			site.post('Line', '/line', "{ order: $('Order').first().json.id, sku: $json.sku }"),
			lookUp('Order?', afterSeconds),
			find('Find Order', 'path=/order&number={{ $json.body.number }}'),
			lookUp('Line?', afterSeconds),
			find('Find Line', "path=/line&order={{ $('Order').first().json.id }}&sku={{ $json.sku }}"),
			...branch,
		],
		[
			'T > Order > Lines > Line > Line? > Find Line',
			['Order > Order? > Find Order', ...branch.map(({ name }) => name)].join(' > '),
		],
	);
	site.answer = (call) => {
		if (!call.path.startsWith('/find')) return fault?.(call);
		searches++;
		const query = [...new URL(call.path, site.url).searchParams];
		const all = records(query[0][1]);
		const found = all.filter((record) =>
			query.every(([name, value]) => String(record[name]) === value),
		);
		return (query[0][1] === '/order' && search?.(found, all)) || { reply: { result: found } };
	};
	expect((await site.attempt()).status).toBe('done');
	await site.receive('B-1002');
}
beforeEach(() => ([search, fault, searches] = [undefined, undefined, 0]));

const failOnce = (answer, only = () => true) =>
	(fault = (call) =>
		call.method === 'POST' && only(call) ? ((fault = undefined), answer) : undefined);

async function settled() {
	for (let round = 0; round < 20; round++) {
		const event = await site.attempt();
		if (event.status !== 'pending') return event;
	}
	throw new Error('It is still pending');
}

test('is tried on the first order alone, and then lets nothing through', async () => {
	await setUp();
	expect([(await site.attempt()).status, searches, await warnings()]).toEqual(['done', 2, '']);
});

test.each([
	['order', true],
	['order', false],
	['line', true],
	['line', false],
])('settles a doubt about the %s, which was booked: %s', async (part, books) => {
	await setUp();
	failOnce({ status: 502, books }, ({ body }) => part === 'order' || body.sku === 'sku-c');
	expect(await site.attempt()).toMatchObject({ status: 'pending', fault: 'looking up' });
	expect((await settled()).status).toBe('done');
	const [, { id }] = records('/order');
	expect([
		numbers(),
		records('/line')
			.slice(4)
			.map(({ order, sku }) => `${order} ${sku}`),
	]).toEqual([['B-1001', 'B-1002'], [...'abcd'].map((letter) => `${id} sku-${letter}`)]);
});

test('is asked after a crash, and again if the ERP is away', async () => {
	await setUp();
	fault = async () => void (await site.crash(), (fault = undefined));
	expect((await site.attempt()).status).toBe('pending');
	search = () => ({ status: 503 });
	expect((await site.attempt()).fault).toBe('looking up');
	search = undefined;
	expect([(await settled()).status, numbers()]).toEqual(['done', ['B-1001', 'B-1002']]);
});

test('that finds nothing sends nothing before its time is up', async () => {
	await setUp([], 120);
	failOnce({ status: 504 });
	for (let round = 0; round < 3; round++)
		expect((await site.attempt()).dueAt).toBeGreaterThan(Date.now() + 100_000);
	expect(numbers()).toEqual(['B-1001']);
});

test('below a loop is asked about the round in doubt alone', async () => {
	await setUp();
	site.flow.nodes.push(loop('Loop'));
	delete site.flow.connections.Lines;
	wire(site.flow, 'Lines > Loop', 'Loop:1 > Line > Loop');
	await site.attempt();
	await site.receive('B-1003');
	failOnce({ status: 502, books: true }, ({ body }) => body.sku === 'sku-c');
	expect([(await settled()).status, records('/line').length]).toEqual(['done', 12]);
});

test('that picks from a first page does not have a booked call sent again', async () => {
	await setUp([
		script('Pick', `return $json.result.filter(({ number }) => number === ${NUMBER});`),
	]);
	site.flow.nodes.find(({ name }) => name === 'Find Order').parameters.url =
		`${site.url}/find?path=/order`;
	search = (_found, all) => ({ reply: { result: all.slice(0, 2) } });
	for (const number of ['B-1003', 'B-1004']) await site.attempt().then(() => site.receive(number));
	failOnce({ status: 502, books: true });
	expect([(await settled()).summary, numbers().length]).toEqual([
		expect.stringMatching('did not ask for the one record'),
		4,
	]);
});

test('that has gone blind is found out by the next order', async () => {
	await setUp([], 120);
	search = () => ({ reply: { result: [] } });
	failOnce({ status: 502, books: true });
	await site.attempt();
	await site.receive('B-1003');
	await site.drain();
	expect((await site.inbox.get('B-1002')).event.doubt).toBe('call');
	expect(numbers()).toEqual(['B-1001', 'B-1002', 'B-1003']);
});

test('leaves a call that fails each time to a person', async () => {
	await setUp();
	let sent = 0;
	fault = ({ method }) => (method === 'POST' ? ++sent && { status: 500 } : undefined);
	expect([(await settled()).summary, sent]).toEqual([expect.stringMatching('failed each time'), 4]);
});

test.each([
	['gives the newest order', (_found, all) => ({ reply: all.at(-1) }), 'does not show itself'],
	['gives all orders', (_found, all) => ({ reply: { result: [...all, ...all] } }), 'several'],
	['is refused', () => ({ status: 400 }), 'was refused'],
	['gives a page of text', () => ({ reply: { message: 'Maintenance' } }), 'does not show itself'],
])('a believed one that %s leaves the doubt to a person', async (_name, answer, why) => {
	await setUp();
	search = answer;
	failOnce({ status: 502 });
	expect(await settled()).toMatchObject({ doubt: 'call', summary: expect.stringMatching(why) });
	expect(numbers()).toEqual(['B-1001']);
});

test.each([
	['never finds', () => [[], () => ({ reply: { result: [] } })], 'found nothing'],
	['gives only an id', () => [[], ([{ id }]) => ({ reply: { id } })], 'does not show itself'],
	[
		'lacks the id',
		() => [[], ([{ number }]) => ({ reply: { number } })],
		'lacks what later steps read of the answer \\("id"\\)',
	],
	[
		'makes its find up',
		() => [
			[script('Set', `return [{ id: 1001, number: ${NUMBER} }];`)],
			() => ({ reply: { result: [] } }),
		],
		'does not show itself',
	],
	[
		"reads the step's answer",
		() => [[script('Set', "return [{ ...$json.result[0], id: $('Order').first().json.id }];")]],
		'own answer',
	],
])('one that %s is announced, and not believed', async (_name, make, why) => {
	const [branch, answer] = make();
	search = answer;
	await setUp(branch);
	expect(await warnings()).toMatch(new RegExp(`"Order\\?".*${why}`));
	failOnce({ status: 502, books: true });
	expect(await settled()).toMatchObject({
		doubt: 'call',
		summary: expect.stringMatching('not believed'),
	});
	expect(numbers()).toEqual(['B-1001', 'B-1002']);
});

test('one whose search turns out to change something is announced, and changes nothing', async () => {
	site.publish([
		site.post('Order', '/order', `{ number: ${NUMBER} }`),
		lookUp('Order?', AT_ONCE),
		site.post('Mark', '/mark', '{}'),
	]);
	expect([(await site.attempt()).status, site.bookedAt('/mark')]).toEqual(['done', []]);
	expect(await warnings()).toMatch(/"Order\?".*was not made/);
});

test.each([
	[{}, 0],
	[{ result: [] }, 0],
	[{ jsonrpc: '2.0', id: 7, result: [] }, 0],
	[{ data: { orders: { edges: [] } } }, 0],
	[{ items: [], total: 0, page: 1, query: { number: 'B-1' } }, 0],
	[{ id: null }, 0],
	[{ exists: false, number: 'B-1' }, 0],
	[{ status: 'maintenance' }, 1],
	[{ id: 7, number: 'B-1', lines: [] }, 1],
	[{ id: 7, lines: [{ sku: 'a' }, { sku: 'b' }] }, 1],
	[{ count: 2, results: [{ id: 1 }, { id: 2 }] }, 2],
])('%j holds %i records', (item, count) => expect(recordsIn(item)).toHaveLength(count));

test('that lists orders below /v1 does not have a booked call sent again', async () => {
	const pick = script('Pick', `return $json.result.filter(({ number }) => number === ${NUMBER});`);
	site.publish(
		[
			site.post('Order', '/api/v1/orders', `{ number: ${NUMBER} }`),
			lookUp('Order?', AT_ONCE),
			site.get('List', '/api/v1/orders'),
			pick,
		],
		['T > Order > Order? > List > Pick'],
	);
	site.answer = (call) =>
		call.method === 'GET'
			? { reply: { result: records('/api/v1/orders').slice(0, 1) } }
			: fault?.(call);
	await site.attempt();
	await site.receive('B-1002');
	failOnce({ status: 502, books: true });
	expect([(await settled()).doubt, site.booked.length]).toEqual(['call', 2]);
});

describe('after a new publishing', () => {
	const edit = (name, from, to) => {
		const { parameters } = site.flow.nodes.find((node) => node.name === name);
		for (const key of Object.keys(parameters)) parameters[key] = parameters[key].replace(from, to);
		failOnce({ status: 502, books: true });
	};

	test('is still believed', async () => {
		await setUp();
		edit('Order', 'ann@', 'bo@');
		expect([(await settled()).status, numbers()]).toEqual(['done', ['B-1001', 'B-1002']]);
	});

	test('with another branch, lets the order that waited go on once the next has proved it', async () => {
		await setUp();
		edit('Find Order', 'path=/order', 'path=/order&path=/order');
		expect((await settled()).summary).toMatch('not believed');
		await site.receive('B-1003');
		await site.drain();
		expect([(await site.inbox.get('B-1002')).event.status, numbers()]).toEqual([
			'done',
			['B-1001', 'B-1002', 'B-1003'],
		]);
	});
});

test('is not misled by a constant that equals the first id of a new ERP', async () => {
	const find = site.get('Find', '');
	find.parameters.url = `=${site.url}/find?company=1&number={{ ${NUMBER} }}`;
	site.publish([
		site.post('Order', '/order', `{ number: ${NUMBER}, company: 1 }`),
		lookUp('Order?', AT_ONCE),
		find,
	]);
	const newest = () => ({ id: site.booked.length, number: site.booked.at(-1).number });
	site.answer = (call) => (call.method === 'GET' ? { reply: newest() } : fault?.(call));
	await site.attempt();
	await site.receive('B-1002');
	failOnce({ status: 502, books: true });
	expect([(await settled()).status, numbers()]).toEqual(['done', ['B-1001', 'B-1002']]);
});

test('is not proved by another order with the same total', async () => {
	site.publish([
		site.post('Order', '/order', `{ number: ${NUMBER}, total: '1250.75' }`),
		lookUp('Order?', AT_ONCE),
		site.get('Find', '/find?number=B-900'),
	]);
	const other = { id: 7, number: 'B-900', total: '1250.75' };
	site.answer = (call) => (call.method === 'GET' ? { reply: other } : undefined);
	await site.attempt();
	expect(await warnings()).toMatch('Order?');
});
