const { setTimeout: sleep } = require('node:timers/promises');

/** Waits until `check` gives something truthy, and returns that. */
async function until(check, timeoutMs = 120_000, everyMs = 250) {
	const deadline = Date.now() + timeoutMs;
	const origin = new Error(`Gave up waiting for ${check}`);
	for (;;) {
		try {
			const result = await check();
			if (result) return result;
		} catch (error) {
			origin.cause = error;
		}
		if (Date.now() > deadline) throw origin;
		await sleep(everyMs);
	}
}

/** Maps with at most `width` calls under way. */
async function inParallel(items, width, work) {
	const results = [];
	let next = 0;
	const lane = async () => {
		while (next < items.length) {
			const index = next++;
			results[index] = await work(items[index], index);
		}
	};
	await Promise.all(Array.from({ length: width }, lane));
	return results;
}

const range = (count) => Array.from({ length: count }, (_, index) => index);

module.exports = { sleep, until, inParallel, range };
