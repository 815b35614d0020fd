import { freePort } from '../../harness/process';
import { connect, WooCommerce } from '../../harness/shops';
import { until } from '../../harness/wait';
import { code, get, lookUp, node, post, wire, workflow } from '../../harness/workflows';
import { bookings, expectNoRealOrderBooked, ORDER, withBookedOrder } from '../suites/testRunCases';
import { standIns } from '../support/connection';
import { WARNING, withSite } from '../support/suite';
import { resultOf, testRun } from '../support/testRuns';

let site;
withSite((created) => (site = created));

const answer = ({ text }) => JSON.parse(text).status;

const toTestUrl = (shop) => ({ url: shop.url.replace('/webhook/', '/webhook-test/') });
const testWith = (shop, parameters) => Object.assign(shop.trigger.parameters, parameters);
const startShop = standIns();

describe('in the editor', () => {
	async function execute(shop, meanwhile) {
		const run = await testRun(shop, { meanwhile });
		return { ...run, hints: run.hintsOf('Trigger'), outputs: run.outputsOf('Trigger') };
	}

	test("a test dispatch to the test URL leaves by its event's output, and its key stays free", async () => {
		const shop = await site.endpoint('test-url');
		const { outputs } = await execute(shop, async () => {
			expect(
				answer(await shop.send('k', 'draft_order.created', { _test: true }, toTestUrl(shop))),
			).toBe('test');
		});
		expect(outputs).toMatchObject([
			undefined,
			undefined,
			{ idempotencyKey: 'k', test: true },
			undefined,
		]);
		expect(await shop.events()).toEqual([]);
		expect(answer(await shop.send('k'))).toBe('stored');
		await until(() => shop.keys().includes('k'));
	});

	test('an unknown event is shown by name', async () => {
		const shop = await site.endpoint('test-unknown');
		const { outputs, hints } = await execute(shop, () =>
			shop.send('k', 'shop.ping', {}, toTestUrl(shop)),
		);
		expect([outputs[3].event, hints[0]]).toEqual([
			'shop.ping',
			expect.stringContaining('"shop.ping" has no output'),
		]);
	});

	test("a test tells of outputs that are not the sender's, and of a step that is listed in vain", async () => {
		const shop = await site.endpoint('test-mismatch', {
			credential: { scheme: 'shopify' },
			parameters: { testWith: 'sample' },
			settings: { safeSteps: '<b>Login' },
			publish: false,
		});
		expect((await execute(shop)).hints).toEqual([
			expect.stringContaining('Set "Outputs" to "For Shopify"'),
			expect.stringContaining('names "?b?Login"'),
			expect.stringContaining('really book it'),
		]);
	});

	test("a stored event is not given to a node that only names a credential's id", async () => {
		const owner = await site.endpoint('stored-owner');
		await owner.send('secret');
		await site.n8n.unpublish(owner.id);
		await site.n8n.rest('DELETE', `/credentials/${owner.credentials.shopWebhookApi.id}`);
		owner.trigger.parameters = {
			...owner.trigger.parameters,
			testWith: 'stored',
			storedKey: 'secret',
		};
		const workflowData = await site.n8n.save(owner.workflow, owner.id);
		await expect(
			site.n8n.rest('POST', `/workflows/${owner.id}/run`, {
				workflowData,
				triggerToStartFrom: { name: 'Trigger' },
			}),
		).rejects.toThrow(/credential/i);
	});

	test('a sample needs no shop and no publishing', async () => {
		const shop = await site.endpoint('sample', {
			parameters: { testWith: 'sample', sampleEvent: 'order.line_item.created' },
			publish: false,
		});
		expect((await execute(shop)).outputs).toMatchObject([
			undefined,
			{ test: true, body: { line_item: {} } },
			undefined,
			undefined,
		]);
	});

	test('each step says what it would do after a fault', async () => {
		const at = (name) => `${site.erp.url}/told/${name}`;
		const shop = await site.endpoint('told', {
			parameters: { testWith: 'sample' },
			settings: { safeSteps: 'Upsert', changingSteps: 'Number', optionalSteps: 'Chat' },
			steps: (step) => [
				post('Sign In', at('login'), "{ user: 'n8n' }"),
				get('Find', at('find')),
				get('Number', at('number')),
				code('Map', 'return $input.all();'),
				code('Own Way', 'if (false) fetch("x"); return $input.all();'),
				...['Book', 'Upsert', 'Chat', 'Line'].map((name) => step(name)),
			],
			edit(flow) {
				flow.nodes.push(lookUp('Doubt'), get('Search', at('search')));
				wire(flow, 'Book > Doubt > Search');
			},
		});
		site.erp.rules.set(shop.step('Line'), () => ({
			status: 200,
			body: { error: 'No such field' },
		}));
		const { hintOf } = await execute(shop);
		const expected = {
			'Sign In': /logs in.*is down or does not answer.*refuses/,
			Find: /only reads.*Steps That Change Something.*is down or does not answer.*refuses/,
			Number: /books something/,
			Map: /called no other system/,
			'Own Way': /books something/,
			Book: /really sent.*books something.*is down.*refuses.*does not answer, its Look-Up checks/,
			Line: /refused this call.*No such field.*unless you add a Look-Up/,
			Upsert: /runs again in every attempt/,
			Chat: /goes on without it/,
		};
		for (const [name, words] of Object.entries(expected)) expect(hintOf(name)).toMatch(words);
		expect(shop.got('Book')).toHaveLength(1);
	});

	test('a stored event can be run again, which production does not notice and Erase does', async () => {
		const shop = await site.endpoint('stored', { parameters: { testWith: 'stored' } });
		await shop.send('k', 'draft_order.created');
		const story = await shop.reaches('k', 'done');
		const { id, outputs } = await execute(shop);
		expect(outputs[2]).toEqual(shop.got('2')[0]);
		expect(await shop.byKey('get', 'k')).toEqual(story);
		expect((await shop.byKey('erase', 'k')).executionIds).toEqual([
			story.attempts[0].executionId,
			id,
		]);
	});
});

describe('a real order', () => {
	let shop, whole;
	beforeAll(async () => (shop = await withBookedOrder(site, 'real')));
	beforeEach(() => testWith(shop, { testWith: 'stored' }));

	test('is booked by no run of a step or of the workflow, pinned or not', async () => {
		whole = await expectNoRealOrderBooked(shop);
	});

	test('is not booked as My Own Event, as mock data, or from the Test URL', async () => {
		const { body } = whole.outputsOf('Trigger')[0];
		testWith(shop, { testWith: 'own', ownBody: JSON.stringify(body) });
		const runs = [await testRun(shop)];
		runs.push(await testRun(shop, { pinData: { Trigger: [{ json: { body } }] } }));
		testWith(shop, { testWith: 'delivery' });
		const meanwhile = () => shop.send('another-key', 'order.created', ORDER, toTestUrl(shop));
		runs.push(await testRun(shop, { meanwhile }));
		for (const run of runs) expect(run.hintOf('Book')).toMatch('same as the call that was booked');
		expect(bookings(shop)).toEqual([1, 1, 1]);
	});

	test('is not booked from data that is pinned on a later node, or left from its run', async () => {
		testWith(shop, { testWith: 'sample' });
		const pinData = { Book: [{ json: whole.outputsOf('Book')[0] }] };
		const pinned = await testRun(shop, { pinData });
		const runData = { ...whole.runData, Trigger: pinned.runData.Trigger };
		const left = await testRun(shop, { step: 'Line', after: { runData } });
		for (const run of [pinned, left])
			expect(run.hintOf('Line')).toMatch(/Not sent.*pinned or left from an earlier run/);
		expect(bookings(shop)).toEqual([1, 1, 1]);
	});

	test('is not booked by a step that is safe to repeat, nor by Retry of a failed test run', async () => {
		testWith(shop, { settings: { safeSteps: 'Line' } });
		expect((await testRun(shop)).hintOf('Line')).toMatch('Not sent');
		testWith(shop, { settings: {} });
		site.erp.failing.add(shop.step('find'));
		const failed = await testRun(shop);
		site.erp.failing.clear();
		const retried = await resultOf(site.n8n, (await site.n8n.retry(failed.id)).id);
		expect([retried.hintOf('Book'), bookings(shop)]).toEqual([
			expect.stringContaining('Not sent'),
			[1, 1, 1],
		]);
	});

	test('shows as text how an edit changes its request', async () => {
		const { parameters } = shop.node('Book');
		const { jsonBody } = parameters;
		parameters.jsonBody = '={{ JSON.stringify({ number: "B-4712", total: 30, note: "<i>" }) }}';
		const note = (await testRun(shop)).hintsOf('Book')[0];
		parameters.jsonBody = jsonBody;
		expect(note).toMatch(/<b>POST 127.0.0.1:\d+\/real\/Book<\/b>.*number: B-4712/);
		expect(note).toMatch('total: was "25", is now "30"<br>note: was nothing, is now "&#60;i&#62;"');
		expect(bookings(shop)).toEqual([1, 1, 1]);
	});

	test('is not booked while the inbox is away', async () => {
		const away = { host: '127.0.0.1', port: await freePort(), database: 'x', user: 'x' };
		const { credentials } = shop.trigger;
		const inbox = await site.n8n.credential('shopWebhookInboxApi', away);
		shop.trigger.credentials = { ...credentials, ...inbox };
		testWith(shop, { inbox: 'postgres' });
		const run = await testRun(shop, { step: 'Book', after: whole }).finally(() => {
			shop.trigger.credentials = credentials;
			testWith(shop, { inbox: 'builtIn' });
		});
		expect([run.hintOf('Book'), bookings(shop)]).toEqual([
			expect.stringContaining('the inbox cannot be reached'),
			[1, 1, 1],
		]);
	});

	test("is not booked by Execute step on an agent's tool", async () => {
		const tool = post('Tool', `${site.erp.url}/tool/Tool`, '{}');
		const agent = node('Agent', '@n8n/n8n-nodes-langchain.agent', 2, { promptType: 'define' });
		const other = await site.endpoint('tool', {
			publish: false,
			steps: () => [agent],
			edit({ nodes, connections }) {
				nodes.push({ ...tool, type: 'n8n-nodes-base.httpRequestTool' });
				connections.Tool = { ai_tool: [[{ node: 'Agent', type: 'ai_tool', index: 0 }]] };
			},
		});
		const counts = [];
		for (const json of [whole.outputsOf('Trigger')[0], { body: { number: 'unknown' } }]) {
			await testRun(other, { step: 'Tool', pinData: { Trigger: [{ json }] } });
			counts.push(other.got('Tool').length);
		}
		expect(counts).toEqual([0, 1]);
	});

	test('is no concern of a workflow without the trigger', async () => {
		const item = code(
			'Item',
			`return [{ json: ${JSON.stringify(whole.outputsOf('Trigger')[0])} }]`,
		);
		const book = post('Book', `${site.erp.url}/untouched`);
		const { data } = await site.n8n.run(
			workflow('Other', node('Start', 'manualTrigger', 1), [[item, book]]),
		);
		expect(site.erp.got('untouched')).toHaveLength(1);
		expect(JSON.stringify(data)).not.toMatch(/shopWebhook|This step/);
	});

	test('does not keep samples from being booked, each under a new number', async () => {
		testWith(shop, { testWith: 'sample' });
		const run = await testRun(shop);
		await testRun(shop, { step: 'Book' });
		expect([run.hintOf('Trigger'), run.hintOf('Book')]).toEqual([
			expect.stringContaining('really book it'),
			expect.stringContaining('really sent'),
		]);
		expect(bookings(shop)).toEqual([3, 2, 2]);
		expect(new Set(shop.got('Book').map(({ number }) => number)).size).toBe(3);
	});

	test('can be tried while it is open, and is then booked once by production', async () => {
		const open = await site.endpoint('open', {
			parameters: { testWith: 'stored' },
			settings: { paused: true },
			steps: (step) => [{ ...step('Book', '$json.body'), alwaysOutputData: true }, step('Mail')],
		});
		await open.send('open');
		const run = await testRun(open);
		expect(run.hintOf('Book')).toMatch(/the test ends here.*No such call is on record/);
		expect([Object.keys(run.runData), open.got('Book')]).toEqual([['Trigger', 'Book'], []]);
		await open.publish({ paused: false });
		await open.reaches('open', 'done');
		expect(open.got('Book')).toHaveLength(1);
	});
});

describe('a test run judges a look-up', () => {
	let shop;
	beforeAll(async () => {
		const parameters = { testWith: 'sample' };
		shop = await site.orders('judged', { lookUps: true, publish: false, parameters });
	});
	afterEach(() => shop.erp.answerSearches());

	test('that finds what was just booked', async () => {
		const run = await testRun(shop);
		expect([run.status, run.hintOf('Order in Doubt'), run.hintOf('Line in Doubt')]).toEqual([
			'success',
			expect.stringContaining('has found what "Create Order" has booked'),
			expect.stringContaining('has found what "Post Line" has booked'),
		]);
		const again = await testRun(shop, { step: 'Find Order', after: run });
		expect(again.outputsOf('Find Order')).toEqual(run.outputsOf('Find Order'));
	});

	test.each([
		[[], 'found nothing'],
		[[{ id: 1 }, { id: 2 }], 'found several records'],
		[[{ id: 1, number: 'B-1' }], "does not show itself to be this call's"],
	])('that finds %j', async (body, words) => {
		shop.erp.rules.set('order-search', () => ({ status: 200, body }));
		const { status, error } = await testRun(shop);
		expect([status, error]).toEqual(['error', expect.stringContaining(words)]);
	});

	test('with a booking behind its search, or nothing behind it', async () => {
		shop.workflow.nodes.push(post('Invoice', `${shop.erp.url}/invoices`));
		wire(shop.workflow, 'Find Order > Invoice');
		const behind = await testRun(shop);
		expect([behind.status, behind.hintOf(shop.trigger.name), shop.erp.got('invoices')]).toEqual([
			'error',
			expect.stringContaining('"Invoice" would never book'),
			[],
		]);
		delete shop.workflow.connections['Order in Doubt'];
		expect((await testRun(shop)).error).toMatch('Nothing is wired behind the look-up "Order in');
	});
});

test('in production, a step says that its answer was lost, or came from the journal', async () => {
	const shop = await site.orders('noted', { lookUps: true });
	await shop.order('N-1', 1);
	await shop.reaches('N-1', 'done');
	shop.erp.rules.set('order-lines', ({ sku }) => sku === 'sku-2' && { status: 502, books: true });
	await shop.order('N-2', 2);
	const { attempts } = await shop.reaches('N-2', 'done');
	await until(async () => (await shop.executions()).every(({ stoppedAt }) => stoppedAt));
	const [first, last] = await Promise.all(
		[attempts[0], attempts.at(-1)].map(({ executionId }) => resultOf(site.n8n, executionId)),
	);
	expect([first.hintOf('Create Order'), first.hintOf('Post Line')]).toEqual([
		'',
		expect.stringContaining('No clear answer came'),
	]);
	expect([last.hintOf('Create Order'), last.hintOf('Post Line')]).toEqual([
		expect.stringMatching(/Nothing was sent now.*journal/),
		expect.stringMatching(/Nothing was sent now.*what the Look-Up found/),
	]);
});

test('a Public URL without http fails the test run, and in production only warns', async () => {
	const shop = await site.endpoint('public-url', {
		parameters: { testWith: 'sample' },
		settings: { publicUrl: 'hooks.example' },
	});
	await expect(testRun(shop)).rejects.toThrow('Public URL');
	await shop.send('delivered');
	await shop.reaches('delivered', 'done');
	expect(await until(() => shop.alerts(WARNING)[0])).toMatch('Public URL');
});

describe('with a connection', () => {
	let woo, shop;
	beforeAll(async () => {
		woo = await startShop(WooCommerce);
		shop = await connect(site, woo, 'woo');
	});

	test('a pasted order is known by its id, whatever its number', async () => {
		await woo.place();
		const { body } = await until(() => shop.got()[0]);
		testWith(shop, { testWith: 'own', ownBody: JSON.stringify({ ...body, number: 'other' }) });
		expect((await testRun(shop)).hintOf('0')).toMatch('Not sent');
		expect(shop.got()).toHaveLength(1);
	});

	test('a test run warns of plain HTTP, and fails if Sender does not fit', async () => {
		testWith(shop, { testWith: 'sample' });
		expect((await testRun(shop)).hintOf('Trigger')).toMatch('HTTP without TLS');
		const other = await site.n8n.credential('shopWebhookApi', { scheme: 'shopify', secret: 'x' });
		Object.assign(shop.trigger.credentials, other);
		await expect(testRun(shop)).rejects.toThrow(/Connection is for WooCommerce.*Shopify/);
	});
});
