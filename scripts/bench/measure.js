const { readFileSync, writeFileSync } = require('node:fs');

const { connect, requestHead, statusIn } = require('../../harness/crowds');
const { shopHeaders } = require('../../harness/http');
const { inParallel, range, sleep } = require('../../harness/wait');
const { deliver, dispatch, SECRET } = require('../../harness/shop');

const FILLER = 'x'.repeat(1800);

/** An order of about 2 KB. */
const order = (key) => dispatch(key, 'order.created', { note: FILLER });

async function timed(work) {
	const start = performance.now();
	await work();
	return performance.now() - start;
}

/** One item after the other, each after a rest. */
const inTurns = (items, restMs, work) =>
	inParallel(items, 1, (item) => sleep(restMs).then(() => work(item)));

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

/** Signed beforehand and written to bare sockets, since the sender shares the machine's cores. */
async function burst(url, keys, connections) {
	const requests = keys.map((key) => {
		const { body } = order(key);
		return Buffer.from(
			requestHead(url, { ...shopHeaders(key, body), 'Content-Length': body.length }) + body,
		);
	});
	const times = [];
	const lane = () =>
		new Promise((resolve, reject) => {
			const socket = connect(url).on('error', reject);
			let sentAt;
			const next = () => {
				sentAt = performance.now();
				if (requests.length > 0) socket.write(requests.pop());
				else resolve(socket.destroy());
			};
			socket.on('data', (answer) => {
				if (statusIn(answer) !== 200) reject(new Error(`${url} answered ${answer}`));
				times.push(performance.now() - sentAt);
				next();
			});
			next();
		});
	const startedAt = performance.now();
	await Promise.all(range(connections).map(lane));
	return { times, startedAt, perSecond: (1000 * keys.length) / (performance.now() - startedAt) };
}

const percentile = (values, part) =>
	values.toSorted((a, b) => a - b)[Math.ceil(part * values.length) - 1];
const median = (values) => percentile(values, 0.5);
const round = (value) => Number(value.toPrecision(3));

const memoryMb = ({ child }, field = 'VmRSS') =>
	Number(
		new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1],
	) / 1024;

/** The most resident memory that the process had during the work, as Linux records it. */
async function peakMemoryMb(process, work) {
	writeFileSync(`/proc/${process.child.pid}/clear_refs`, '5');
	await work();
	return memoryMb(process, 'VmHWM');
}

/** What this process sends to the disk during the work, as Linux records it. */
async function writtenKb(work) {
	const soFar = () => Number(/^write_bytes: (\d+)/m.exec(readFileSync('/proc/self/io', 'utf8'))[1]);
	const before = soFar();
	await work();
	return (soFar() - before) / 1024;
}

let sentBeside = 0;

/** How a delivery to n8n's URL every 0.1 s fares during the work. */
async function beside(site, shop, work) {
	const [answers, memory] = [[], []];
	let isOver = false;
	const took = timed(work).finally(() => (isOver = true));
	while (!isOver) {
		answers.push(await answerMs(shop.url, `beside${sentBeside++}`));
		memory.push(memoryMb(site.n8n));
		await sleep(100);
	}
	return {
		'Time (s)': round((await took) / 1000),
		'Answer, median (ms)': round(median(answers)),
		'Answer, slowest (ms)': round(Math.max(...answers)),
		"n8n's memory, peak (MB)": round(Math.max(...memory)),
	};
}

module.exports = {
	beside,
	order,
	timed,
	inTurns,
	answerMs,
	burst,
	percentile,
	median,
	round,
	memoryMb,
	peakMemoryMb,
	writtenKb,
};
