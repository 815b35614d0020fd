const assert = require('node:assert/strict');

const { example, withoutLookUps } = require('../../harness/examples');
const { orderOf } = require('../../harness/shop');
const { until } = require('../../harness/wait');
const { rename, webhook } = require('../../harness/workflows');
const { median, round, timed } = require('./measure');

const ROUNDS = 3;
const SIZES = [200, 400, 2000, 4000];

/** The same steps behind n8n's Webhook node. Gives what sends it an order. */
async function plainN8n(site, erp) {
	const flow = withoutLookUps(example('order-to-erp', erp.url));
	const [{ name }] = flow.nodes;
	flow.nodes[0] = webhook({ path: 'plain' });
	rename(flow, 'Webhook', name);
	flow.connections[name].main.length = 1;
	await site.n8n.publish(flow);
	await until(() => site.n8n.isLive('plain'));
	return (number, lines) =>
		fetch(`${site.n8n.url}/webhook/plain`, {
			method: 'POST',
			headers: { 'Content-Type': 'application/json' },
			body: JSON.stringify(orderOf(number, lines)),
		});
}

/** One large order at a time through the example, from its delivery to its last call. */
async function lines(site) {
	const shop = await site.orders('lines', { lookUps: true });
	const { erp } = shop;
	const contenders = { ours: shop.order, plain: await plainN8n(site, erp) };
	let serial = 0;
	async function seconds(send, count) {
		const number = `L-${serial++}`;
		erp.calls.clear();
		const ms = await timed(async () => {
			await send(number, count);
			await until(() => erp.got('messages').length > 0, 600_000, 10);
		});
		assert.equal(shop.booked(number).lines.length, count);
		await until(async () =>
			(await site.n8n.rest('GET', '/executions?limit=5')).results.every((run) => run.stoppedAt),
		);
		return ms / 1000;
	}

	for (const send of Object.values(contenders)) await seconds(send, 400);
	const table = {};
	for (const count of SIZES) {
		const [ours, plain] = [[], []];
		while (ours.length < ROUNDS) {
			ours.push(await seconds(contenders.ours, count));
			plain.push(await seconds(contenders.plain, count));
		}
		const tenth = table[`${count / 10} lines`];
		table[`${count} lines`] = {
			'Trigger (s)': round(median(ours)),
			'Plain n8n (s)': round(median(plain)),
			'÷ plain': round(median(ours) / median(plain)),
			...(tenth && { '÷ a tenth of the lines': round(median(ours) / tenth['Trigger (s)']) }),
		};
	}
	console.table(table);
}

module.exports = { lines };
