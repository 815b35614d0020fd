import { until } from '../../harness/wait';
import { withSite } from '../support/suite';
import { withBrowser } from './browser';
import { signIn } from './editor';

/** One n8n and one page for a file's tests. `ready` gets them. */
export function withEditor(label, ready) {
	let site, page, shoot, id;
	withSite((created) => (site = created));
	const newPage = withBrowser();
	beforeAll(async () => {
		const editor = await signIn(await newPage(label), site.n8n);
		({ page, shoot, id } = editor);
		page.setDefaultTimeout(30_000);
		page.on('dialog', (dialog) => dialog.accept());
		ready({ site, ...editor });
	});
	let serial = 0;
	afterEach(() => shoot(`end-${++serial}`));

	const onCanvas = (name) => page.locator(`[data-test-id="canvas-node"][data-node-name="${name}"]`);
	const openTrigger = () => onCanvas('Trigger').dblclick();
	const closeNode = () => id('ndv-close-button').click();
	const execute = () => id('node-execute-button').first().click();
	const labels = async () =>
		(
			await onCanvas('Trigger')
				.locator('..')
				.locator(id('canvas-node-output-handle'))
				.allInnerTexts()
		).map((label) => label.split('\n')[0].trim());

	/** Opens a workflow whose output n leads to the step "n". */
	async function open(path, { edit, ...options } = {}) {
		const shop = await site.endpoint(path, {
			publish: false,
			...options,
			edit(flow) {
				flow.nodes.slice(1).forEach((step, n) => (step.position = [400, 160 * n - 320]));
				edit?.(flow);
			},
		});
		shop.id ||= (await site.n8n.save(shop.workflow)).id;
		await page.goto(`${site.n8n.url}/workflow/${shop.id}`);
		await onCanvas('Trigger').waitFor();
		return shop;
	}

	/** The workflow, once the editor has saved a state that passes the check. */
	const saved = (shop, check) =>
		until(async () => {
			const flow = await site.n8n.rest('GET', `/workflows/${shop.id}`);
			return check(flow.nodes[0].parameters) && flow;
		}, 30_000);

	return { onCanvas, openTrigger, closeNode, execute, labels, open, saved };
}

export const further = (...patterns) => ({
	furtherOutputs: { output: patterns.map((pattern) => ({ event: 'named', pattern })) },
});

export const wires = ({ connections }) => connections.Trigger.main.map((links) => links?.[0]?.node);
