import { DatabaseSync } from 'node:sqlite';

import { example } from '../../harness/examples';
import { IS_N8N_1 } from '../../harness/provision';
import { Site } from '../../harness/site';
import { sleep, throughout, until } from '../../harness/wait';
import { get, webhook, workflow } from '../../harness/workflows';
import { FAILED } from '../support/suite';

let site;
beforeAll(async () => (site = await Site.create()));
afterAll(() => site?.destroy());

function undelivered() {
	const db = new DatabaseSync(site.n8n.inboxFile, { readOnly: true });
	try {
		const rows = db.prepare('SELECT key FROM events WHERE announce_at IS NOT NULL').all();
		return rows.map(({ key }) => key);
	} finally {
		db.close();
	}
}

test('an alert counts as delivered only if the error workflow has run', async () => {
	const errorWorkflows = { heard: site.errorWorkflow, unheard: undefined };
	const shops = [];
	for (const [key, errorWorkflow] of Object.entries(errorWorkflows)) {
		const shop = await site.endpoint(key, { outputs: 1, workflowSettings: { errorWorkflow } });
		site.erp.rules.set(shop.step('0'), () => ({ status: 504 }));
		await shop.send(key);
		await shop.reaches(key, 'failed');
		shops.push(shop);
	}
	await until(() => undelivered().join() === 'unheard');
	// Longer than it takes to presume a delivery in an n8n that shows none.
	await throughout(18_000, () => expect(undelivered()).toEqual(['unheard']));
	expect(shops[0].alerts(FAILED)).toHaveLength(1);
});

// n8n 1 does not tell the error workflow which trigger a crashed run had.
(IS_N8N_1 ? test.skip : test)(
	"alert.json keeps quiet about a crash in an order's run, but not in another workflow's",
	async () => {
		const errorWorkflow = await site.publishErrorWorkflow(
			example('alert', `${site.erp.url}/crash`),
		);
		const slow = (name) => get(name, `${site.erp.url}/slow`);
		site.erp.block('slow');
		const shop = await site.endpoint('crashing', {
			steps: () => [slow('Read')],
			workflowSettings: { errorWorkflow },
		});
		await site.n8n.publish(
			workflow('Other', webhook({ path: 'other' }), [[slow('Read')]], { errorWorkflow }),
		);
		await until(() => site.n8n.isLive('other'));
		await shop.send('k');
		await fetch(`${site.n8n.url}/webhook/other`, { method: 'POST' });
		await until(() => site.erp.got('slow').length === 2);
		// n8n writes its log of started nodes a moment later, and reports only what it finds there.
		await sleep(1500);
		await site.n8n.restart('SIGKILL');
		const ended = async () =>
			(await site.n8n.executions(errorWorkflow)).filter(({ status }) => status === 'success');
		await until(async () => (await ended()).length === 2, 60_000);
		expect(site.erp.got('crash/messages').map(({ text }) => text)).toEqual([
			expect.stringMatching(/out-of-memory.*Workflow: Other/),
		]);
	},
);
