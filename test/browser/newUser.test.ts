import { example } from '../../harness/examples';
import { deliver, dispatch, SECRET } from '../../harness/shop';
import { withSite } from '../support/suite';
import { until } from '../../harness/wait';
import { node, workflow } from '../../harness/workflows';
import { withBrowser } from './browser';
import { signIn } from './editor';

let site;
const newPage = withBrowser();

describe.each(['light', 'dark'])('in the %s theme', (colorScheme) => {
	withSite((created) => (site = created));

	test('a new user gets from the search to a production execution', async () => {
		const { page, see, shoot, id, field, choose } = await signIn(
			await newPage(colorScheme, { colorScheme }),
			site.n8n,
		);

		try {
			await page.goto(`${site.n8n.url}/workflow/new`);

			await id('canvas-plus-button').click();
			await id('node-creator-search-bar').fill('shop');
			await see(/^Shop Webhook/);
			await shoot('1-search');
			await id('node-creator-item-name').filter({ hasText: 'Shop Webhook' }).first().click();
			await page.getByText(/^On new Shop Webhook event/).click();

			await page
				.getByText(/Set up credential|Connect to Shop Webhook/)
				.first()
				.click();
			await id('editCredential-modal').locator('input[type=password]').first().fill(SECRET);
			await choose('scheme', 'Shopify');
			await see('there is no replay window');
			await shoot('2-credential');
			await choose('scheme', 'X-Shop-Signature');
			await id('credential-save-button').click();
			await see('Credential successfully created');
			await id('editCredential-modal')
				.waitFor({ state: 'hidden', timeout: 3000 })
				.catch(() => page.keyboard.press('Escape'));

			await field('path').fill('shop-orders');
			await page.getByText('Webhook URLs', { exact: true }).click();
			await see('/webhook-test/shop-orders');
			await shoot('3-trigger');

			await id('trigger-execute-button').click();
			await see('Listening for test event');
			await shoot('4-listening');
			const testUrl = { url: `${site.n8n.url}/webhook-test/shop-orders`, secret: SECRET };
			expect(
				(await deliver(testUrl, dispatch('ping-1', 'shop.ping', { _test: true }))).status,
			).toBe(200);
			await see('"shop.ping" has no output');
			await shoot('5-unknown-event');

			await choose('testWith', 'A Sample Event');
			await choose('sampleEvent', 'order.line_item.created');
			await id('node-execute-button').first().click();
			await see('Open the tab "Line Item"');
			await page.getByText('Line Item Branch (1 item)').click();
			await see('MUG-BLUE');
			await shoot('6-sample');

			await page.getByText('Add Output').click();
			await field('pattern').fill('order.cancelled');
			await shoot('7-further-output');
			await id('ndv-close-button').click();
			const labels = id('canvas-node-output-handle');
			await until(async () => (await labels.count()) === 5, 10_000);
			expect((await labels.allInnerTexts()).map((label) => label.split('\n')[0].trim())).toEqual([
				'Order',
				'Line Item',
				'Draft Order',
				'Test',
				'Cancelled',
			]);
			await shoot('8-canvas');

			await id('workflow-open-publish-modal-button').click();
			await id('workflow-publish-button').click();
			await until(() => site.n8n.isLive('shop-orders'));
			await shoot('9-published');
			// The editor has saved the hidden flag, so n8n does not answer broken JSON by itself.
			const production = { ...testUrl, url: `${site.n8n.url}/webhook/shop-orders` };
			expect((await deliver(production, { key: 'broken', body: '{' })).status).toBe(400);
			expect((await deliver(production, dispatch('4711'))).text).toBe('{"status":"stored"}');

			const workflowId = /workflow\/(\w+)/.exec(page.url())[1];
			const run = await until(async () =>
				(await site.n8n.executions(workflowId)).find(
					({ mode, status }) => mode === 'trigger' && status === 'success',
				),
			);
			await page.goto(`${site.n8n.url}/workflow/${workflowId}/executions/${run.id}`);
			await see(`ID#${run.id}`);
			await id('canvas-node-status-success').waitFor();
			await shoot('10-execution');

			// The README's picture.
			const { credentials } = (await site.n8n.rest('GET', `/workflows/${workflowId}`)).nodes[0];
			const saved = await site.n8n.save(
				example('order-to-erp', 'https://erp.example', { 'Shop Webhook Trigger': credentials }),
			);
			await page.setViewportSize({ width: 1400, height: 700 });
			await page.goto(`${site.n8n.url}/workflow/${saved.id}`);
			await see('Reserve Draft');
			await page
				.locator('img[src*=shopWebhook]')
				.first()
				.evaluate((icon) => icon.decode());
			await shoot('11-example');

			// An order that was resumed, and the node with which a person answers for a step.
			await page.setViewportSize({ width: 1400, height: 1000 });
			const shop = await site.orders('resumed');
			shop.erp.rules.set('order-lines', ({ sku }) => sku === 'sku-3' && { status: 504 });
			await shop.order('4712');
			await shop.reaches('4712', 'failed');
			const resume = { operation: 'resume', idempotencyKey: '4712' };
			const start = node('Start', 'manualTrigger', 1);
			const repair = await site.n8n.save(
				workflow('Repair', start, [
					[site.action('Resume', resume, shop.credentials, { position: [300, 0] })],
				]),
			);
			await page.goto(`${site.n8n.url}/workflow/${repair.id}`);
			await page.locator('[data-node-name="Resume"]').first().dblclick();
			await id('node-execute-button').first().click();
			await see('which may have taken effect');
			await shoot('12-refused');
			await choose('stoppedStep', 'It Took Effect');
			await see('Output of That Step');
			await id('node-execute-button').first().click();
			const { attempts } = await shop.reaches('4712', 'done');
			await shoot('13-resume');
			expect(shop.booked('4712').lines).toEqual(['sku-1', 'sku-2', 'sku-4', 'sku-5']);

			await page.goto(`${site.n8n.url}/workflow/${shop.id}/executions/${attempts[1].executionId}`);
			await page.locator(`[data-node-name="${shop.trigger.name}"]`).first().dblclick();
			await see('goes on where an earlier one stopped');
			await shoot('14-resumed');
		} finally {
			await shoot('last');
		}
	});
});
