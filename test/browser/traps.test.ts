import { deliver, dispatch } from '../../harness/shop';
import { until } from '../../harness/wait';
import { further, wires, withEditor } from './canvas';

let site, page, see, shoot, id, field, choose;
const { onCanvas, openTrigger, closeNode, execute, labels, open, saved } = withEditor(
	'traps',
	(editor) => ({ site, page, see, shoot, id, field, choose } = editor),
);

test('a wrongly signed delivery to the Test URL shows its cause and fix', async () => {
	const shop = await open('forged');
	await openTrigger();
	await id('trigger-execute-button').click();
	await see('Listening for test event');
	const target = { url: shop.url.replace('/webhook/', '/webhook-test/'), secret: 'another' };
	expect((await deliver(target, dispatch('k'))).status).toBe(401);
	await see(/refused \(signatureWrong\).*secret/);
	expect(shop.got()).toEqual([]);
});

test('the credential says what its test means, and a new HMAC one must choose', async () => {
	const shop = await open('credential');
	await page.goto(`${site.n8n.url}/home/credentials/${shop.credentials.shopWebhookApi.id}`);
	await see(/^Connection tested successfully/);
	await see('only means that the fields are filled in');
	await shoot('credential');
	await choose('scheme', 'Other (HMAC');
	await field('keyFrom').scrollIntoViewIfNeeded();
	await shoot('undecided');
	const save = page.getByRole('button', { name: 'Save' });
	expect(await save.isDisabled()).toBe(true);
	await choose('equalBodies', 'Are Separate Events');
	expect(await save.isDisabled()).toBe(false);
	await choose('equalBodies', 'Are Told Apart');
	await field('keyFrom').fill('body:event_id');
	await save.click();
	await until(async () => {
		const route = `/credentials/${shop.credentials.shopWebhookApi.id}?includeData=true`;
		return (await site.n8n.rest('GET', route)).data.keyFrom === 'body:event_id';
	});
});

test('changing Outputs keeps further outputs and their wires, and their labels differ', async () => {
	const shop = await open('outputs', {
		parameters: further('products/update', 'customers/update'),
		outputs: 6,
	});
	await openTrigger();
	await choose('routing', 'For Shopify');
	await see('Wires stay in their places');
	await shoot('outputs');
	await closeNode();
	const flow = await saved(shop, ({ routing }) => routing === 'shopify');
	expect(wires(flow)).toEqual(['0', '1', '2', '3', '4', '5']);
	expect((await labels()).slice(4)).toEqual(['products update', 'customers update']);
});

test.each([
	['after', 'was wired to "order.shipped"'],
	['before', 'may have been wired to an output that was deleted'],
])(
	'an output deleted %s the first publishing hands its branch no other event',
	async (when, told) => {
		const publish = when === 'after';
		const shop = await open(`deleted-${when}`, {
			parameters: { testWith: 'sample', ...further('order.shipped', 'customer.created') },
			outputs: 6,
			publish,
		});
		if (publish) await until(async () => (await shop.health()).healthy);
		await openTrigger();
		await field('pattern').first().hover();
		await id('fixed-collection-delete').first().click();
		await saved(shop, ({ furtherOutputs }) => furtherOutputs.output.length === 1);
		await execute();
		await see(`"4" ${told}, and would now get "customer.created"`);
		await shoot('deleted');
		await closeNode();
		await id('workflow-open-publish-modal-button').click();
		await id('workflow-publish-button').click();
		await until(async () => /moved under their wires/.test((await shop.health()).verdict));
		await shop.send('k', 'customer.created');
		await until(async () => /moved under/.test(JSON.stringify(await shop.byKey('get', 'k'))));
		expect(shop.got('4')).toEqual([]);
	},
);

test("mock data comes with a word on where it goes, and the user's own event takes the right branch", async () => {
	const shop = await open('mock');
	const { versionId } = await site.n8n.rest('GET', `/workflows/${shop.id}`);
	const body = { event: 'order.line_item.created', order: { number: 'mine' } };
	const pinData = { Trigger: [{ json: { event: 'order.line_item.created', body } }] };

	await site.n8n.rest('PATCH', `/workflows/${shop.id}`, { pinData, versionId });
	await page.goto(`${site.n8n.url}/workflow/${shop.id}`);
	await openTrigger();
	await see('This data is pinned');
	await see('always runs the branch of the first output');
	await shoot('mock');
	await id('ndv-unpin-data').click();
	await choose('testWith', 'My Own Event');
	await id('parameter-input-ownBody').locator('.cm-content').fill(JSON.stringify(body));
	await closeNode();
	await saved(shop, ({ ownBody }) => ownBody?.includes('mine'));
	await id('execute-workflow-button').first().click();
	await until(() => shop.got('1').length > 0, 30_000);
	expect([shop.got('0'), shop.got('1')]).toMatchObject([[], [{ body }]]);
});

test('settings that cannot work show on the node, and fail the test', async () => {
	const shop = await open('hold', {
		parameters: { testWith: 'sample' },
		settings: { holdLineItems: true, publicUrl: 'hooks.example' },
	});
	await see('⚠ Needs Order By Field');
	await shoot('hold');
	await openTrigger();
	await see('Until then, nothing would run.');
	await see('"Public URL" must be a whole address');
	await execute();
	await page.locator('.el-notification').getByText('need the option "Order By Field"').waitFor();
	expect(await shop.executions()).toEqual([]);
});

test('a path that cannot be reached is told at once, and one with a colon inside works', async () => {
	await open('path');
	await openTrigger();
	for (const path of ['orders?shop=1', 'shop/:name']) {
		await field('path').fill(path);
		await see('The path cannot be reached');
		await execute();
		await page.locator('.el-notification').getByText('cannot be reached').first().waitFor();
	}
	await shoot('path');
	await field('path').fill('shop:orders');
	await choose('testWith', 'A Sample Event');
	await execute();
	await see('MUG-BLUE');
	expect(await page.getByText('Listening for test event').count()).toBe(0);
});

test("the sample is the sender's own, needs no choice, and its list follows the outputs", async () => {
	await open('samples', {
		credential: { scheme: 'shopify' },
		parameters: { routing: 'shopify', testWith: 'sample' },
	});
	await openTrigger();
	await until(async () => (await field('sampleEvent').inputValue()).includes('First Output'));
	expect(await id('parameter-issues').count()).toBe(0);
	await execute();
	await see('admin_graphql_api_id');
	await shoot('sample');
	// The editor drops a reload of the list while another is under way.
	const reloaded = page.waitForResponse(/dynamic-node-parameters\/options/);
	await page.getByText('Add Output').click();
	await (await reloaded).finished();
	await until(async () => (await field('sampleEvent').inputValue()).includes('First Output'));
	await field('pattern').fill('refunds/create');
	await choose('sampleEvent', 'refunds/create');
	await execute();
	await see('Received "refunds/create"');
});

test('subtitles use the names that the editor shows', async () => {
	await open('subtitles', {
		edit(flow) {
			const { credentials } = flow.nodes[0];
			const look = site.action('Look', { operation: 'getAll' }, credentials, {
				position: [0, 300],
			});
			flow.nodes.push(look);
		},
	});
	await until(async () => (await onCanvas('Look').innerText()).includes('Event: Get Many'), 10_000);
	expect(await onCanvas('Look').innerText()).not.toContain('getAll');
});
