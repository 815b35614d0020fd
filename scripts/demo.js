// Shows the main job in a real n8n. With --open, n8n keeps running for a look at the editor.
const { once } = require('node:events');
const { parseArgs } = require('node:util');

const { Erp } = require('../test/support/erp');
const { example } = require('../test/support/examples');
const { N8n, OWNER } = require('../test/support/n8n');
const provision = require('../test/support/provision');
const { sleep, until } = require('../test/support/wait');

const TRIGGER = 'Shop Webhook Trigger';

/** Sends the deliveries, and reads from n8n's own executions what became of each. */
async function show(n8n, workflowId, { deliver, dispatch, SECRET }) {
	const url = `${n8n.url}/webhook/shop-orders`;
	const deliveries = [
		['An order', dispatch('4711')],
		['A line item', dispatch('4711-1', 'order.line_item.created')],
		['A draft', dispatch('4712', 'draft_order.created')],
		['The order again', dispatch('4711')],
		['A forgery', dispatch('6666'), 'a guessed secret'],
		['A test dispatch', dispatch('0001', 'order.created', { _test: true })],
	];
	const seen = new Set();
	const finished = async () =>
		(await n8n.executions(workflowId)).filter(({ id, stoppedAt }) => stoppedAt && !seen.has(id));

	console.log(`\n${'Sent'.padEnd(18)}${'Answer'.padEnd(20)}What n8n did`);
	for (const [name, event, secret = SECRET] of deliveries) {
		const { status, text } = await deliver({ url, secret }, event);
		const answer = JSON.parse(text).status;
		if (answer === 'stored') await until(async () => (await finished()).length > 0);
		else await sleep(1500);

		const runs = [];
		for (const { id, status: ending } of await finished()) {
			seen.add(id);
			const { runData, lastNodeExecuted } = (await n8n.execution(id)).data.resultData;
			const output = runData[TRIGGER][0].data.main.findIndex((items) => items.length > 0);
			runs.push(`execution ${id}: output ${output}, then "${lastNodeExecuted}", ${ending}`);
		}
		const result = runs.join('; ') || `no execution (log: ${n8n.deliveryLog().at(-1).verdict})`;
		console.log(`${name.padEnd(18)}${`${status} ${answer}`.padEnd(20)}${result}`);
	}
	return url;
}

async function main() {
	const { values } = parseArgs({ options: { open: { type: 'boolean' } } });
	await provision();
	// The sender exists only once the package has been built.
	const shop = require('../test/support/shop');
	console.log(`Starting n8n ${provision.VERSION}`);
	const erp = await Erp.create();
	const n8n = await N8n.create();
	try {
		const credentials = await n8n.credential('shopWebhookApi', { secret: shop.SECRET });
		const id = await n8n.publish(example('order-to-erp', erp.url, { [TRIGGER]: credentials }));
		await until(() => n8n.isLive('shop-orders'));
		const url = await show(n8n, id, shop);

		console.log('\nThe ERP received:');
		for (const [route, calls] of erp.calls) {
			for (const { headers } of calls)
				console.log(`  POST /${route} with the key ${headers['idempotency-key']}`);
		}
		if (values.open) {
			console.log(
				`\nEditor: ${n8n.url}/workflow/${id}\nLogin:  ${OWNER.email} / ${OWNER.password}`,
			);
			console.log(
				`More:   SHOP_WEBHOOK_SECRET=${shop.SECRET} npx shop-webhook send ${url}\nCtrl+C ends the demo.`,
			);
			await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
		}
	} finally {
		await n8n.destroy();
		erp.close();
	}
}

main().catch((error) => {
	console.error(error);
	process.exit(1);
});
