import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { NodeHelpers } from 'n8n-workflow';

import { trigger } from '../../harness/workflows';
import { route } from '../../nodes/ShopWebhook/policy/outputs';
import { toSettings } from '../../nodes/ShopWebhook/policy/settings';

const ROOT = resolve(__dirname, '../..');
const folder = mkdtempSync(join(tmpdir(), 'n8n-folder-'));
process.env.N8N_USER_FOLDER = folder;

let loader, place;
beforeAll(async () => {
	// n8n-core reads N8N_USER_FOLDER when it is loaded.
	const { loadPackage } = jest.requireActual('../support/loader');
	({ loader, place } = await loadPackage(ROOT));
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const further = (...output) => ({ furtherOutputs: { output } });
const labels = (parameters) => {
	const { workflow, node, description } = place(trigger({ path: 'shop', ...parameters }));
	return NodeHelpers.getNodeOutputs(workflow, node, description).map(
		({ displayName }) => displayName,
	);
};

test("n8n's loader finds the nodes and credentials, with their icons and codex", () => {
	expect(Object.keys(loader.credentialTypes)).toEqual([
		'shopWebhookApi',
		'shopWebhookConnectionApi',
		'shopWebhookInboxApi',
		'shopWebhookDashboardApi',
	]);
	expect(Object.keys(loader.nodeTypes)).toEqual([
		'shopWebhookTrigger',
		'shopWebhook',
		'shopWebhookLookUp',
		'shopWebhookDashboard',
	]);
	for (const { type } of Object.values(loader.nodeTypes)) {
		expect(type.description.codex.categories).toContain('Sales');
		const icons = Object.values(type.description.iconUrl).map((url) =>
			url.replace(/^icons\/[^/]+/, ROOT),
		);
		expect(icons.map(existsSync)).toEqual([true, true]);
	}
});

test("n8n's defaults keep the body unparsed", () => {
	expect(place(trigger({ path: 'shop' })).node.parameters.options).toEqual({ binaryData: true });
});

describe('the outputs that n8n computes', () => {
	const SHOP = ['Order', 'Line Item', 'Draft Order', 'Test'];

	test('are three events and the test output', () => expect(labels({})).toEqual(SHOP));

	test('do not move when others are added, or test dispatches are handled otherwise', () => {
		const added = further(
			{ event: '*' },
			{ event: 'notification.webhook_disabled' },
			{ pattern: 'order.line_item.deleted' },
			{ pattern: 'a.*', label: 'Mine' },
		);
		expect(labels({ ...added, settings: { testDispatches: 'ignore' } })).toEqual([
			...SHOP,
			'All Others',
			'Disabled',
			'line_item deleted',
			'Mine',
		]);
	});

	test.each(['shopify', 'stripe', 'woocommerce', 'other'])(
		'for %s are its own, and fit the canvas',
		(routing) => {
			expect(labels({ routing })).not.toContain('Line Item');
			expect(labels({ routing }).filter((label) => label.length > 11)).toEqual([]);
		},
	);

	test('have labels that tell them apart', () => {
		const names = [
			'products/update',
			'customers/update',
			'orders/updated',
			'refunds/create',
			'orders/paid',
			'refunds/create',
		];
		expect(
			labels({ routing: 'shopify', ...further(...names.map((pattern) => ({ pattern }))) }).slice(4),
		).toEqual([
			'products update',
			'customers update',
			'Updated',
			'Refunded',
			'⚠ Twice',
			'⚠ Twice',
		]);
	});

	test('can be a single one', () =>
		expect(labels({ routing: 'single', ...further({ event: '*' }) })).toHaveLength(1));
});

describe('routing', () => {
	const outputs = further(
		{ event: '*' },
		{ pattern: 'order.*' },
		{ pattern: '*.item.*ed' },
		{ pattern: 'order.paid' },
	);
	const to = (name, test = false, options = {}, parameters = outputs) =>
		route(toSettings(parameters, options), { name, test });

	test('prefers a name to a pattern, and a pattern to the catch-all', () => {
		const names = [
			'order.created',
			'order.paid',
			'order.x',
			'a.item.added',
			'a.item.add',
			'orderXx',
			'',
		];
		expect(names.map((name) => to(name))).toEqual([0, 7, 5, 6, 4, 4, 4]);
	});

	test('sends a test dispatch where the user chose', () => {
		const choices = ['ownOutput', 'likeReal', 'ignore'];
		expect(choices.map((testDispatches) => to('order.created', true, { testDispatches }))).toEqual([
			3,
			0,
			undefined,
		]);
	});

	test('keeps a test dispatch off the single output', () => {
		expect([false, true].map((test) => to('x', test, {}, { routing: 'single' }))).toEqual([
			0,
			undefined,
		]);
	});
});

describe('execute()', () => {
	const execute = (mode, json) => place(trigger({ path: 'shop' })).execute(mode, json);

	test.each([
		['trigger', { event: 'order.created', body: {} }],
		['trigger', { eventId: 1, leaseId: 'old', emitId: 'old' }],
	])('lets nothing out in mode %s for %j', async (mode, json) => {
		expect((await execute(mode, json)).outputs).toEqual([[], [], [], []]);
	});

	test('does not let Retry report a success for doing nothing', async () => {
		await expect(execute('retry', {})).rejects.toThrow('Retry did nothing');
	});

	test('in the editor shows an unknown event by name, as text', async () => {
		const { outputs, hints } = await execute('manual', { event: '<b>ping', body: {} });
		expect(outputs.map((items) => items.length)).toEqual([0, 0, 0, 1]);
		expect(hints[0].message).toMatch('"?b?ping" has no output');
	});
});

test.each([
	[{ alwaysOutputData: true }, {}, 'Always Output Data'],
	[{ onError: 'continueRegularOutput' }, {}, 'On Error'],
	[{ continueOnFail: true }, {}, 'On Error'],
	[{}, { concurrency: 0 }, '"Executions at Once" must be a number from 1 to 500'],
	[{}, { holdLineItems: true }, 'need the option "Order By Field"'],
])(
	'trigger() does not dispatch under %j %j, and says why',
	async (nodeSettings, settings, message) => {
		await expect(
			place({ ...trigger({ path: 'shop', settings }), ...nodeSettings }).trigger(),
		).rejects.toThrow(message);
	},
);

describe('the built-in inbox is refused in queue mode', () => {
	const file = join(folder, 'mode');
	afterEach(() =>
		['EXECUTIONS_MODE', 'EXECUTIONS_MODE_FILE'].forEach((name) => delete process.env[name]),
	);

	test.each([
		{ EXECUTIONS_MODE: '"queue"' },
		{ EXECUTIONS_MODE: " 'queue' " },
		{ EXECUTIONS_MODE_FILE: file },
	])('with %j', async (env) => {
		writeFileSync(file, 'queue\n');
		Object.assign(process.env, env);
		await expect(place(trigger({ path: 'shop' })).trigger()).rejects.toThrow('queue mode');
	});
});

test('the canvas never claims that processing is paused', () => {
	const { workflow, node, description } = place(
		trigger({ path: 'shop', settings: { paused: true } }),
	);
	expect(
		workflow.expression.getSimpleParameterValue(node, description.subtitle, 'internal', {}),
	).toBe('shop');
});
