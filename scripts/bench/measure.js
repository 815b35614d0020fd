const { execFileSync } = require('node:child_process');

const { deliver, dispatch, SECRET } = require('../../harness/shop');

const FILLER = 'x'.repeat(1800);

/** An order of about 2 KB. */
const order = (key) => dispatch(key, 'order.created', { note: FILLER });

async function timed(work) {
	const start = performance.now();
	await work();
	return performance.now() - start;
}

/** Milliseconds until the answer, which must be a 2xx. */
function answerMs(url, key) {
	return timed(async () => {
		const { ok, status, text } = await deliver(
			{ url, secret: SECRET, timeoutMs: 120_000 },
			order(key),
		);
		if (!ok) throw new Error(`${url} answered ${status} ${text}`);
	});
}

const percentile = (values, part) =>
	values.toSorted((a, b) => a - b)[Math.ceil(part * values.length) - 1];
const median = (values) => percentile(values, 0.5);
const round = (value) => Number(value.toPrecision(3));

const memoryMb = (n8n) =>
	Number(execFileSync('ps', ['-o', 'rss=', '-p', String(n8n.child.pid)])) / 1024;

module.exports = { order, timed, answerMs, percentile, median, round, memoryMb };
