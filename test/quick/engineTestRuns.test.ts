// The guard of the editor's runs, on n8n-core: which executions it touches, and what it holds back.
import { ExecutionLifecycleHooks, WorkflowExecute } from 'n8n-core';
import { Workflow } from 'n8n-workflow';

import { example } from '../../harness/examples';
import { lookUp, node, trigger, wire } from '../../harness/workflows';
import { booksBehindLookUp } from '../../nodes/ShopWebhook/n8n/engine/lookUps/misplaced';
import { toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { ShopWebhookLookUp } from '../../nodes/ShopWebhook/ShopWebhookLookUp.node';
import { ShopWebhookTrigger } from '../../nodes/ShopWebhook/ShopWebhookTrigger.node';
import { CoreSite, script } from '../support/core';
import { CORE_NODES } from '../support/coreNodes';
import { sqliteInboxes } from '../support/inbox';

const open = sqliteInboxes();
const site = new CoreSite();
beforeAll(() => site.listen());
afterAll(() => site.close());
beforeEach(() => site.begin(open()));

const TYPES = {
	...CORE_NODES,
	shopWebhookTrigger: new ShopWebhookTrigger(),
	shopWebhookLookUp: new ShopWebhookLookUp(),
};
const nodeTypes = { getByNameAndVersion: (type) => TYPES[type.split('.')[1]] };
const REAL = { event: 'order.created', body: { number: 'B-1001' } };
const UNKNOWN = { event: 'order.created', body: { number: 'B-2' } };

function toWorkflow(nodes, wires = [nodes.map(({ name }) => name).join(' > ')]) {
	const flow = wire({ nodes, connections: {} }, ...wires);
	return new Workflow({ ...flow, id: 'w1', nodeTypes, settings: { executionOrder: 'v1' } });
}

/** Runs the steps behind a first node whose output is pinned, so that none of its code runs. */
async function runPinned(json, steps, { first = trigger({ path: 'shop' }), mode = 'manual' } = {}) {
	const workflow = toWorkflow([first, ...steps]);
	const hooks = new ExecutionLifecycleHooks(mode, '1', {});
	const url = 'http://n8n.example';
	const additionalData = {
		instanceBaseUrl: url,
		webhookWaitingBaseUrl: url,
		formWaitingBaseUrl: url,
		executionId: '1',
		currentNodeExecutionIndex: 0,
		hooks,
	};
	const run = await new WorkflowExecute(additionalData, mode).run({
		workflow,
		startNode: workflow.getNode(first.name),
		pinData: { [first.name]: [{ json }] },
	});
	const isTouched = hooks.handlers.nodeExecuteBefore.length > 0 || workflow.nodeTypes !== nodeTypes;
	return { ...run, isTouched };
}

const book = () => site.post('Book', '/order', '$json.body');
const request = (path) =>
	`await this.helpers.request({ method: 'POST', uri: '${site.url}${path}', body: { a: 1 }, json: true })`;

test.each([
	['an HTTP request', book],
	['a declarative node', () => node('Book', 'declared', 1, { url: `${site.url}/order`, sku: 'a' })],
	[
		'code that passes over errors',
		() => script('Book', `try { ${request('/a')} } catch { ${request('/b')} } return [{}];`),
	],
	[
		'a client of its own',
		() => {
			CORE_NODES.postgres.query = async (query) => void site.booked.push(query);
			return node('Book', 'postgres', 1, { operation: 'executeQuery', query: 'INSERT INTO x' });
		},
	],
])('%s is held back for a real order, and sent for another', async (_name, step) => {
	const { data, status } = await runPinned(REAL, [step()]);
	expect([status, site.booked]).toEqual(['success', []]);
	expect(data.resultData.runData.Book[0].hints[0].message).toMatch('Not sent');
	await runPinned(UNKNOWN, [step()]);
	expect(site.booked).toHaveLength(1);
});

test('an event that names no order is known by its body', async () => {
	await site.receive('no-number', { sku: 'a', stock: 3 });
	await runPinned({ event: 'stock', body: { stock: 3, sku: 'a' } }, [book()]);
	await runPinned({ event: 'stock', body: { stock: 4, sku: 'a' } }, [book()]);
	expect(site.booked).toMatchObject([{ stock: 4 }]);
});

test('a real order passes a long Wait at once, so that n8n never goes on with it alone', async () => {
	const { status, data } = await runPinned(REAL, [node('Wait', 'wait', 1, { ms: 1e6 }), book()]);
	expect([status, 'Book' in data.resultData.runData, site.booked]).toEqual(['success', true, []]);
});

test('a step that is safe to repeat still logs in, if it sees nothing of the order', async () => {
	const first = trigger({ path: 'shop', settings: { safeSteps: 'Enter\nBook' } });
	const body = "$('Trigger').first().json.body";
	const steps = [site.post('Enter', '/enter', '{ user: 1 }'), site.post('Book', '/order', body)];
	await runPinned(REAL, steps, { first });
	expect(site.booked).toEqual([{ path: '/enter', user: 1 }]);
});

test.each([
	['a manual run without the trigger', { first: script('Start', '') }],
	['a production run', { mode: 'trigger' }],
	['the retry of a production run', { mode: 'retry' }],
])('%s is left untouched', async (_name, options) => {
	const { isTouched } = await runPinned(REAL, [book()], options);
	expect([isTouched, site.booked.length]).toEqual([false, 1]);
});

describe("steps that book in a look-up's branch", () => {
	const post = (name, path) => site.post(name, path, '$json');
	const insert = (name) => node(name, 'postgres', 1, { operation: 'insert' });
	const named = (branch, options = {}) =>
		booksBehindLookUp(
			toWorkflow([trigger({}), book(), lookUp('Doubt'), ...branch]),
			toSettings({}, options),
		);

	test('are named', () => {
		expect(named([site.get('Find', '/find'), script('Map', ''), post('Bill', '/bills')])).toEqual([
			'Bill',
		]);
		expect(named([post('Find', '/rpc'), post('Bill', '/rpc')])).toEqual(['Bill']);
		expect(named([insert('Bill')])).toEqual(['Bill']);
	});

	test('are not its login, its search, or what shows that it reads', () => {
		expect(named([post('Enter', '/login'), script('Map', ''), post('Find', '/rpc')])).toEqual([]);
		expect(named([post('Find', '/rpc'), post('More', '/lines/search')])).toEqual([]);
		expect(named([post('Find', '/rpc'), post('More', '/rpc')], { safeSteps: 'More' })).toEqual([]);
	});

	test.each(['order-to-erp', 'shopify-to-odoo', 'woocommerce-to-odoo', 'woocommerce-to-tryton'])(
		'are not in the example %s',
		(name) => {
			const flow = example(name, site.url);
			const workflow = new Workflow({ ...flow, nodeTypes: { getByNameAndVersion() {} } });
			expect(booksBehindLookUp(workflow, toSettings({}, {}))).toEqual([]);
		},
	);
});
