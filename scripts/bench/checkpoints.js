const { range, until } = require('../../harness/wait');
const { median, round } = require('./measure');

const ROUNDS = 5;

/** One order at a time through the example. Listing every step leaves nothing to checkpoint. */
async function checkpoints(site) {
	const shops = {
		with: await site.orders('with'),
		without: await site.orders('without', {
			settings: { safeSteps: 'Log In\nCreate Order\nPost Line\nNotify' },
		}),
	};
	const attempt = async (shop, key, lines) => {
		const before = shop.erp.got('messages').length;
		await shop.order(key, lines);
		await until(() => shop.erp.got('messages').length > before);
		return (await shop.reaches(key, 'done')).attempts[0];
	};
	for (const shop of Object.values(shops)) await attempt(shop, 'warm-up', 400);

	const table = {};
	for (const lines of [40, 400]) {
		const runs = { with: [], without: [] };
		for (const n of range(ROUNDS))
			for (const side of Object.keys(runs))
				runs[side].push(await attempt(shops[side], `${lines}-${n}`, lines));
		const of = (side, field) => median(runs[side].map((run) => run[field]));
		const [totalMs, checkpointMs] = [of('with', 'durationMs'), of('with', 'checkpointMs')];
		table[`${lines} lines`] = {
			'Run (ms)': totalMs,
			'On checkpoints (ms)': checkpointMs,
			'Run without (ms)': of('without', 'durationMs'),
			'With ÷ without': round(totalMs / of('without', 'durationMs')),
		};
	}
	console.table(table);
}

module.exports = { checkpoints };
