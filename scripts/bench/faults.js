const assert = require('node:assert/strict');
const fc = require('fast-check');

const { inParallel, keysUpTo, range, sleep, until } = require('../../harness/wait');
const { round } = require('./measure');

const [ORDERS, LINES, EACH] = [2000, 2, 18];
const KINDS = ['kill', 'outage', 'retry'];

/** Orders through the example, while n8n is killed, the ERP goes away, and people press Retry. */
async function faults(site) {
	const { n8n } = site;
	const shop = await site.orders('faults', { lookUps: true });
	const { erp } = shop;
	const presses = { 'went on': 0, 'did nothing': 0 };
	const disturb = {
		kill: () => n8n.restart('SIGKILL'),
		async outage(n) {
			const path = ['orders', 'order-lines'][n % 3];
			if (path) erp.failing.add(path);
			else erp.stopListening();
			await sleep(2000);
			if (path) erp.failing.clear();
			else await erp.start();
		},
		async retry() {
			// A line is turned away, so that there is a fresh failure; older ones are pressed too. After a
			// 500 it would be in doubt, and Retry would do nothing.
			erp.rules.set('order-lines', () => erp.rules.delete('order-lines') && { status: 503 });
			// Killed just as it has booted, n8n starts its triggers two minutes late.
			await until(() => !erp.rules.has('order-lines'), 900_000, 20);
			const filter = encodeURIComponent(
				JSON.stringify({ workflowId: shop.id, status: ['error', 'crashed'] }),
			);
			await sleep(500);
			const { results } = await n8n.rest('GET', `/executions?filter=${filter}&limit=20`);
			const chosen = [results[0], results[0], results.at(-1)].filter(Boolean);
			for (const { status } of await Promise.all(chosen.map(({ id }) => n8n.retry(id))))
				presses[status === 'success' ? 'went on' : 'did nothing']++;
		},
	};

	const all = KINDS.flatMap((kind) => Array(EACH).fill(kind));
	const [script] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), {
		seed: 4711,
		numRuns: 1,
	});
	// The shop stays a little ahead of the ERP, and sends again what was not acknowledged.
	const sending = inParallel(keysUpTo(ORDERS), 2, async (key, n) => {
		await until(() => n < erp.got('orders').length + 150, 900_000);
		await until(async () => (await shop.order(key, LINES)).ok, 300_000, 500);
	});
	for (const [n, kind] of script.entries()) {
		await until(
			() => erp.got('orders').length >= ((n + 1) * 0.9 * ORDERS) / script.length,
			900_000,
			20,
		);
		await disturb[kind](n);
		process.stdout.write(`${kind} `);
	}
	await sending;
	await shop.drained(900_000);

	const events = await shop.events();
	const left = events.filter(({ status }) => status === 'failed');
	const twice = (list) => list.length - new Set(list).size;
	const lines = erp.got('order-lines').map(({ orderId, sku }) => `${orderId} ${sku}`);
	const whole = (key) => shop.booked(key).orders === 1 && shop.booked(key).lines.length === LINES;
	await until(() =>
		left.every(({ idempotencyKey }) => shop.alerts(`(key "${idempotencyKey}"`).length > 0),
	);
	const figures = {
		Orders: events.length,
		'Kills, outages, rounds of Retry': range(3)
			.map(() => EACH)
			.join(', '),
		'Presses that went on': presses['went on'],
		'Presses that did nothing': presses['did nothing'],
		Lost:
			ORDERS -
			left.length -
			events.filter(({ status, idempotencyKey }) => status === 'done' && whole(idempotencyKey))
				.length,
		'Booked twice':
			twice(erp.got('orders').map(({ number }) => number)) +
			twice(lines) +
			twice(erp.got('messages').map(({ text }) => text)),
		'Left to a person': left.length,
		'  share (%)': round((100 * left.length) / ORDERS),
	};
	console.log();
	console.table(figures);
	assert.deepEqual([figures.Lost, figures['Booked twice']], [0, 0]);
}

module.exports = { faults };
