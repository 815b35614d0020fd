const { SECRET } = require('../../harness/shop');
const { until } = require('../../harness/wait');
const { node, post, webhook, workflow } = require('../../harness/workflows');

const VERIFY = `
const crypto = require('crypto');
const item = $input.first();
const raw = await this.helpers.getBinaryDataBuffer(0, 'data');
const { t, v1 } = Object.fromEntries(item.json.headers['x-shop-signature'].split(',').map((part) => part.split('=')));
const expected = crypto.createHmac('sha256', '${SECRET}').update(t + '.').update(raw).digest('hex');
if (expected !== v1) throw new Error('Bad signature');
return [{ json: { idempotencyKey: item.json.headers['x-idempotency-key'], body: item.json.body } }];`;

/** What follows the Webhook node in the usual recipe. */
function recipe(verify, eventName) {
	const isOrder = {
		leftValue: `={{ ${eventName} }}`,
		rightValue: 'order.created',
		operator: { type: 'string', operation: 'equals' },
	};
	const conditions = { options: { version: 2 }, combinator: 'and', conditions: [isOrder] };
	return [
		node('Verify', 'code', 2, { jsCode: verify }),
		node('Remove Duplicates', 'removeDuplicates', 2, {
			operation: 'removeItemsSeenInPreviousExecutions',
			dedupeValue: '={{ $json.idempotencyKey }}',
		}),
		node('Switch', 'switch', 3.2, { rules: { values: [{ conditions }] } }),
	];
}

/** The four contenders, each ending in the same one call to the ERP. */
async function publishContenders(site) {
	async function plain(path, options, chain) {
		const id = await site.n8n.publish(
			workflow(path, webhook({ path, options }), [chain(`${site.erp.url}/${path}/0`)]),
		);
		await until(() => site.n8n.isLive(path));
		return { id, path };
	}
	const keyed = "Object({ idempotencyKey: $json.headers['x-idempotency-key'], body: $json.body })";
	const receiver = await site.receiver();
	const all = {
		"n8n's URL": await site.endpoint('ours', { outputs: 1 }),
		Receiver: await site.endpoint('received', { outputs: 1 }),
		Recipe: await plain('recipe', { rawBody: true }, (url) => [
			...recipe(VERIFY, '$json.body.event'),
			post('ERP', url),
		]),
		'Webhook alone': await plain('alone', {}, (url) => [post('ERP', url, keyed)]),
	};
	return Object.entries(all).map(([name, { id, path }]) => {
		const process = name === 'Receiver' ? receiver : site.n8n;
		return { name, id, process, url: `${process.url}/webhook/${path}`, step: `${path}/0` };
	});
}

module.exports = { publishContenders, recipe };
