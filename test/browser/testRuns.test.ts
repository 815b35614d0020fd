// What the editor tells a builder before anything is published.
import { deliver, dispatch, SECRET } from '../../harness/shop';
import { until } from '../../harness/wait';
import { node, post, workflow } from '../../harness/workflows';
import { resultOf } from '../support/testRuns';
import { bookings, withBookedOrder } from '../suites/testRunCases';
import { further, withEditor } from './canvas';

let site, page, see, shoot, id, field, choose;
const { onCanvas, openTrigger, closeNode, execute, labels, open, saved } = withEditor(
	'runs',
	(editor) => ({ site, page, see, shoot, id, field, choose } = editor),
);

const shown = (text) => page.getByText(text).filter({ visible: true }).count();
const notified = (text) => page.locator('.el-notification').getByText(text).first().waitFor();

test('the waiting screen shows the Test URL, and a test event says where production sends it', async () => {
	await open('waiting');
	await openTrigger();
	await field('path').fill(' spaced ');
	await page.getByText('Webhook URLs', { exact: true }).click();
	const url = `${site.n8n.url}/webhook-test/spaced`;
	await id('trigger-execute-button').click();
	await see('Listening for test event');
	await see(`test delivery to ${site.n8n.url}/webhook-test/ followed by`);
	await see(url);
	expect([await shown(/webhook-test\/(%20| )spaced/), await shown('Mock or pinned data')]).toEqual([
		0, 0,
	]);
	await shoot('waiting');
	expect(
		(await deliver({ url, secret: SECRET }, dispatch('k', 'order.created', { _test: true })))
			.status,
	).toBe(200);
	await see('in production it leaves by the output "Test"');
	await shoot('marked');
});

test('an open event is tried without being booked, and Unpause is refused while the option is on', async () => {
	const shop = await open('stored', {
		publish: true,
		parameters: { testWith: 'stored', storedKey: 'k' },
		settings: { paused: true },
	});
	await shop.send('k');
	await openTrigger();
	await see('To go on, switch it off and publish');
	await execute();
	await see('This test run books nothing');
	await shoot('open-event');
	expect([shop.got(), (await shop.onEndpoint('unpause')).error]).toEqual([
		[],
		expect.stringContaining('Pause Processing'),
	]);
});

test('other Outputs say that wires go, and the sample follows them', async () => {
	const shop = await open('changed', {
		publish: true,
		parameters: { testWith: 'sample', sampleEvent: 'draft_order.created' },
	});
	await until(async () => (await shop.health()).healthy);
	await openTrigger();
	await see('n8n deletes the wires of outputs that go away');
	await choose('routing', 'For Shopify');
	await until(async () => (await field('sampleEvent').inputValue()).includes('First Output'));
	await execute();
	await see('admin_graphql_api_id');
	await choose('routing', 'Keeps only the first two wires');
	await saved(shop, ({ routing }) => routing === 'other');
	await execute();
	await see(/wire to "2", "3" is gone/);
	await shoot('wires');
});

test('labels have whole words, and an output that is there twice is marked and fails the test', async () => {
	await open('twice', {
		credential: { scheme: 'shopify' },
		parameters: {
			routing: 'shopify',
			testWith: 'sample',
			...further('refunds/create', 'products/update', 'refunds/create'),
		},
	});
	expect((await labels()).slice(4)).toEqual(['Refunded', 'products update', '⚠ Twice']);
	await shoot('labels');
	await openTrigger();
	await see('Two outputs are for the same event');
	expect(await field('pattern').first().getAttribute('placeholder')).toBe('e.g. customer*');
	await execute();
	await notified('Two outputs are for the same event');
	await closeNode();
});

test('a look-up that finds nothing ends the test run in red', async () => {
	const parameters = { testWith: 'sample' };
	const shop = await site.orders('judged', { lookUps: true, publish: false, parameters });
	shop.erp.rules.set('line-search', () => ({ status: 200, body: [] }));
	await page.goto(`${site.n8n.url}/workflow/${(await site.n8n.save(shop.workflow)).id}`);
	await id('execute-workflow-button').first().click();
	await notified('found nothing');
	await shoot('look-up-missed');
	await onCanvas('Order in Doubt').dblclick();
	await see('has found what "Create Order" has booked');
	await shoot('look-up-found');
});

test('no way of running a step books a real order, also right after a restart', async () => {
	const edit = ({ nodes }) => nodes.forEach((step, n) => (step.position = [220 * n, 0]));
	const shop = await withBookedOrder(site, 'real', { edit });
	shop.node('Book').parameters.jsonBody =
		"={{ JSON.stringify({ ...$('Trigger').item.json.body.order, total: 30 }) }}";
	await site.n8n.save(shop.workflow, shop.id);
	// Without a running trigger, nothing but the package's loading has set the guard up.
	await site.n8n.unpublish(shop.id);

	const openAnew = async (name) => {
		await page.goto(`${site.n8n.url}/workflow/${shop.id}`);
		await (name ? onCanvas(name).dblclick() : onCanvas('Book').waitFor());
	};
	const runs = async () => (await shop.executions()).filter(({ stoppedAt }) => stoppedAt).length;
	async function expectHeldBack(press, name) {
		const before = await runs();
		await press();
		await until(async () => (await runs()) > before, 60_000);
		const { id: newest } = (await shop.executions())[0];
		expect((await resultOf(site.n8n, newest)).hintOf(name)).toMatch('Not sent');
		expect(bookings(shop)).toEqual([1, 1, 1]);
	}
	const executeWorkflow = () => id('execute-workflow-button').first().click();

	await site.n8n.restart();
	await openAnew('Book');
	await expectHeldBack(execute, 'Book');
	await see('total: was "25", is now "30"');
	await see('number: B-4712');
	await see(/books something.*is down.*refuses.*does not answer/);
	await shoot('held-back');
	// This time the editor has the earlier steps' data, so it is a partial run.
	await expectHeldBack(execute, 'Book');

	await closeNode();
	await onCanvas('Check').dblclick();
	await expectHeldBack(execute, 'Bill');
	await openAnew('Line');
	const link = id('ndv-input-panel').getByText('Execute node', { exact: true });
	await expectHeldBack(() => link.first().click(), 'Book');
	await closeNode();
	await expectHeldBack(executeWorkflow, 'Line');

	const { outputsOf } = await resultOf(site.n8n, (await shop.executions())[0].id);
	const { versionId } = await site.n8n.rest('GET', `/workflows/${shop.id}`);
	const pinData = { Trigger: [{ json: outputsOf('Trigger')[0] }] };
	await site.n8n.rest('PATCH', `/workflows/${shop.id}`, { pinData, versionId });
	await openAnew();
	await expectHeldBack(executeWorkflow, 'Book');
	await onCanvas('Bill').dblclick();
	await expectHeldBack(execute, 'Bill');
	await see('Invoice: POST');
	await shoot('held-back-sub-workflow');
});

test('a workflow without the trigger runs as ever', async () => {
	const book = post('Book', `${site.erp.url}/untouched`, "{ number: 'B-4712' }");
	const start = node('Start', 'manualTrigger', 1, {}, { position: [-300, 0] });
	const { id: workflowId } = await site.n8n.save(workflow('Other', start, [[book]]));
	await page.goto(`${site.n8n.url}/workflow/${workflowId}`);
	await onCanvas('Book').dblclick();
	await execute();
	await id('output-panel').getByText('B-4712').first().waitFor();
	expect([site.erp.got('untouched').length, await shown(/This (step|test run)/)]).toEqual([1, 0]);
	await shoot('untouched');
});
