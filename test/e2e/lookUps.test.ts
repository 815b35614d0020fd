// Doubts that settle themselves, and look-ups that are wrong. The ERP's bookings count.
import { range, sleep, until } from '../../harness/wait';
import { code, get, lookUp, node, post, wire, workflow } from '../../harness/workflows';
import { impatient } from '../suites/resuming';
import { FAILED, once, WARNING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

/** The example, once a first order has gone through. */
async function tried(path, edit = () => {}, afterSeconds = 3) {
	const shop = await site.orders(path, { lookUps: true, publish: false });
	for (const name of ['Order in Doubt', 'Line in Doubt'])
		shop.node(name).parameters = { afterSeconds };
	edit(shop);
	await shop.publish();
	await shop.order('B-1');
	await shop.reaches('B-1', 'done');
	return shop;
}

const failOnce = (shop, path, answer, only = () => true) =>
	shop.erp.rules.set(path, (call) => only(call) && shop.erp.rules.delete(path) && answer);
const searches = (shop) => shop.erp.requests.filter(({ name }) => name.endsWith('-search'));

test.concurrent.each([
	['orders', true],
	['orders', false],
	['order-lines', true],
	['order-lines', false],
])('a 502 from %s (booked: %s) needs nobody', async (path, books) => {
	const shop = await tried(`${path}-${books}`);
	failOnce(shop, path, { status: 502, books }, ({ sku }) => !sku || sku === 'sku-3');
	await shop.order('B-2');
	const { calls } = await shop.reaches('B-2', 'done');
	expect([shop.booked('B-2'), shop.erp.got('messages').length]).toEqual([once(), 2]);
	expect(calls[3]).toMatchObject({ about: 'line 3: 1 × sku-3', outcome: 'accepted' });
	expect(shop.alerts('[shop-webhook:')).toEqual([]);
});

test.concurrent('it is tried once for each published version', async () => {
	const shop = await tried('once');
	for (const n of range(3)) await shop.order(`C-${n}`);
	await shop.drained();
	expect(searches(shop)).toHaveLength(2);
	shop.node('Notify').parameters.options = {};
	await shop.publish();
	await shop.order('D-1');
	await shop.drained();
	expect(searches(shop)).toHaveLength(4);
});

test.concurrent('an ERP that commits 30 s after the timeout gets the order once', async () => {
	const shop = await tried('late', ({ workflow: flow }) => impatient('Create Order')(flow), 40);
	const answer = shop.erp.rules.get('order-search');
	let isCommitted = false;
	shop.erp.rules.set('order-search', (query) =>
		isCommitted ? answer(query) : { status: 200, body: { result: [] } },
	);
	shop.erp.held.set('orders', () => sleep(34_000).then(() => (isCommitted = true)));
	await shop.order('B-2');
	await shop.reaches('B-2', 'done');
	expect([shop.booked('B-2'), shop.alerts(FAILED)]).toEqual([once(), []]);
});

const searching = (answer) => (shop) => shop.erp.rules.set('order-search', () => answer(shop.erp));
const newest = (erp) =>
	erp
		.got('orders')
		.slice(-1)
		.map((order) => ({ id: order.erpId, ...order }));

test.concurrent.each([
	['never finds', searching(() => ({ status: 200, body: [] })), true, 'found nothing'],
	['has a wrong URL', searching(() => ({ status: 404 })), true, 'was refused'],
	['ignores its filter', searching((erp) => ({ status: 200, body: newest(erp) })), false, ''],
])(
	'one that %s leaves the doubt to a person, and nothing is lost or doubled',
	async (name, edit, books, miss) => {
		const shop = await tried(name.replaceAll(' ', '-'), edit);
		if (miss)
			expect(await until(() => shop.alerts(WARNING)[0])).toMatch(
				new RegExp(`"Order in Doubt".*${miss}`),
			);
		failOnce(shop, 'orders', { status: 502, books });
		await shop.order('B-2');
		expect(await shop.reaches('B-2', 'failed')).toMatchObject({ mayHaveTakenEffect: true });
		expect(shop.booked('B-2')).toEqual({ orders: Number(books), lines: [] });

		const output = JSON.stringify({ id: shop.erp.got('orders').at(-1).erpId });
		await shop.byKey(
			'resume',
			'B-2',
			books ? { stoppedStep: 'skip', output } : { stoppedStep: 'repeat' },
		);
		await shop.reaches('B-2', 'done');
		expect(shop.booked('B-2')).toEqual(once());
	},
);

test.concurrent(
	"in a sub-workflow it works too, and leaves that workflow's output as it is",
	async () => {
		const url = (name) => `${site.erp.url}/sub/${name}`;
		const start = node('Start', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
		const inner = workflow('Sub', start, [
			[post('Order', url('order'), '{ number: $json.idempotencyKey }')],
		]);
		inner.nodes.push(
			lookUp('In Doubt'),
			get('Find', `=${url('find')}?number={{ $json.idempotencyKey }}`),
		);
		const id = await site.publishErrorWorkflow(wire(inner, 'Order > In Doubt > Find'));
		const shop = await site.endpoint('sub', {
			steps: (step) => [
				node('Sub', 'executeWorkflow', 1.2, { workflowId: { __rl: true, mode: 'id', value: id } }),
				step('line', '{ order: $json.id }'),
			],
		});
		const orders = () => shop.got('order').map((order) => ({ id: order.erpId, ...order }));
		site.erp.rules.set('sub/find', ({ number }) => ({
			status: 200,
			body: orders().filter((order) => order.number === number),
		}));
		site.erp.rules.set(
			'sub/order',
			({ number }) => number === 'B-2' && { status: 502, books: true },
		);
		for (const key of ['B-1', 'B-2', 'B-3']) {
			await shop.send(key);
			await shop.reaches(key, 'done');
		}
		expect([orders().length, shop.got('line')]).toEqual([
			3,
			orders().map(({ id: order }) => ({ order })),
		]);
	},
);

test.concurrent(
	"in the editor it lets out the step's own item, and its branch changes nothing",
	async () => {
		const url = (name) => `${site.erp.url}/editor/${name}`;
		const { data } = await site.n8n.run(
			workflow('Editor', node('Start', 'manualTrigger', 1), [
				[
					code('Item', "return [{ json: { number: 'B-7' } }];"),
					post('Order', url('order')),
					lookUp('In Doubt'),
					get('Find', `=${url('find')}?number={{ $json.number }}`),
					post('Mark', url('mark')),
				],
			]),
		);
		expect(data.resultData.runData['In Doubt'][0].data.main[0].map(({ json }) => json)).toEqual([
			{ number: 'B-7' },
		]);
		expect(data.resultData.error.message).toMatch('A look-up only reads');
		expect([site.erp.got('editor/find'), site.erp.got('editor/mark')]).toEqual([
			[{ number: 'B-7' }],
			[],
		]);
	},
);

test.concurrent(
	'a workflow corrects the body, and an alert links to a dashboard while that is published',
	async () => {
		const shop = await site.orders('corrected');
		const board = await site.dashboard(shop);
		shop.erp.rules.set(
			'order-lines',
			({ sku }) =>
				sku === 'sku-2' && { status: 422, body: { message: 'not for customer@example.com' } },
		);
		await shop.order('B-1', 3);
		const [, link] = /^\[shop-webhook:warning\] Order B-1 is stuck.*Open it: (\S+)/.exec(
			await until(() => shop.alerts(WARNING)[0]),
		);
		const { pathname, search } = new URL(link);
		expect([pathname, (await board.open(search)).text]).toEqual([
			'/webhook/corrected-board/',
			expect.stringMatching(/^Order B-1 /),
		]);

		const { body } = await shop.byKey('get', 'B-1', { includeBody: true });
		body.order.line_items[1].sku = 'sku-20';
		await shop.byKey('resume', 'B-1', { body: JSON.stringify(body) });
		const { orderNumber, repairs } = await shop.reaches('B-1', 'done');
		expect([orderNumber, repairs[0].changes]).toEqual([
			'B-1',
			[{ path: 'order.line_items.1.sku' }],
		]);
		expect(shop.booked('B-1')).toEqual({ orders: 1, lines: ['sku-1', 'sku-20', 'sku-3'] });

		await site.n8n.unpublish(board.id);
		await until(async () => !(await site.n8n.isLive('corrected-board')));
		await shop.order('B-2', 3);
		expect(await until(() => shop.alerts('Order B-2')[0])).not.toMatch('Open it');
		expect(JSON.stringify(shop.alerts()) + site.n8n.log).not.toMatch('for customer@example.com');
	},
);
