// What the editor tells a builder before anything is published.
import { deliver, dispatch, SECRET } from '../../harness/shop';
import { until } from '../../harness/wait';
import { further, withEditor } from './canvas';

let site, page, see, shoot, id, field, choose;
const { onCanvas, openTrigger, closeNode, execute, labels, open, saved } = withEditor(
	'runs',
	(editor) => ({ site, page, see, shoot, id, field, choose } = editor),
);

const shown = (text) => page.getByText(text).filter({ visible: true }).count();
const notified = (text) => page.locator('.el-notification').getByText(text).first().waitFor();

test('a step says what it would do after a fault', async () => {
	const shop = await open('steps', { parameters: { testWith: 'sample' } });
	await id('execute-workflow-button').first().click();
	await until(() => shop.got().length === 1, 30_000);
	await onCanvas('0').locator(id('canvas-node-status-success')).waitFor();
	await onCanvas('0').dblclick();
	await see(/counts as changing.*call by call.*no look-up.*Steps Safe to Repeat/);
	await shoot('step');
});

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

test('a stored event that is still open is refused, and so is Unpause while the option is on', async () => {
	const shop = await open('stored', {
		publish: true,
		parameters: { testWith: 'stored', storedKey: 'k' },
		settings: { paused: true },
	});
	await shop.send('k');
	await openTrigger();
	await see('To go on, switch it off and publish');
	await execute();
	await notified('could book it a second time');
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
	expect((await labels()).slice(4)).toEqual(['refunds', 'products update', '⚠ Twice']);
	await shoot('labels');
	await openTrigger();
	await see('Two outputs are for the same event');
	expect(await field('pattern').first().getAttribute('placeholder')).toBe('e.g. customer*');
	await execute();
	await notified('Two outputs are for the same event');
	await closeNode();
});
