const { readFileSync } = require('node:fs');

const { largeOrder, sendAtOnce, stall } = require('../../harness/crowds');
const { Postgres } = require('../../harness/services');
const { keysUpTo, range, sleep, until } = require('../../harness/wait');
const { answerMs, peakMemoryMb, round, timed } = require('./measure');

/** The share of a core that n8n takes over that time, in percent. Linux counts in hundredths. */
async function coreShare({ child }, { restMs = 30_000, seconds = 60 } = {}) {
	const used = () => {
		const fields = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
		return Number(fields[11]) + Number(fields[12]);
	};
	await sleep(restMs);
	const before = used();
	await sleep(seconds * 1000);
	return round((used() - before) / seconds);
}

/** Fifty endpoints, each with a credential of its own, to which nothing is sent. */
async function idle(site) {
	const shares = { 'No endpoint': await coreShare(site.n8n) };
	const publish = async (name) => {
		const shops = [];
		for (const n of range(50)) shops.push(await site.endpoint(`${name}${n}`, { outputs: 1 }));
		return shops;
	};
	const shops = await publish('built-in');
	shares['50 endpoints'] = await coreShare(site.n8n);
	const receiver = await site.receiver();
	shares['50 endpoints and a receiver'] = await coreShare(site.n8n);
	await receiver.stop();
	for (const { id } of shops) await site.n8n.unpublish(id);

	const postgres = await Postgres.create();
	await site.usePostgres(postgres.config);
	await publish('postgres');
	shares['50 endpoints on Postgres'] = await coreShare(site.n8n);
	await postgres.destroy();
	console.table({ 'Share of a core (%)': shares });
}

/** Small orders to one endpoint, while a crowd is at another. n8n's heap is 1 GB. */
async function crowds(site) {
	const [small, target] = [
		await site.endpoint('small'),
		await site.endpoint('target', {
			steps: (step) => [step('0', '{}')],
		}),
	];
	await until(async () => (await target.onEndpoint('pause')).paused);
	const receiver = await site.receiver();
	const body = largeOrder(15);
	const table = {};
	let serial = 0;
	const during = async (name, process, crowd) => {
		const orders = [];
		const send = () =>
			orders.push(answerMs(`${process.url}/webhook/${small.path}`, `k${serial++}`));
		let statuses;
		const peakMb = await peakMemoryMb(process, async () => {
			const crowding = crowd(`${process.url}/webhook/${target.path}`);
			const sending = setInterval(send, 300);
			statuses = await crowding.finally(() => clearInterval(sending));
		});
		table[name] = {
			Answers: [...Map.groupBy(statuses, String)]
				.map(([status, all]) => `${all.length} × ${status}`)
				.join(', '),
			'Peak memory (MB)': round(peakMb),
			'Small orders, all 200': orders.length,
			'Slowest (ms)': round(Math.max(...(await Promise.all(orders)))),
		};
	};
	for (const [name, process] of Object.entries({ n8n: site.n8n, Receiver: receiver })) {
		await during(`${name}: 200 stalled`, process, (url) => stall(url, 200));
		const keys = keysUpTo(100).map((key) => name + key);
		await during(`${name}: 100 × 15 MB`, process, (url) => sendAtOnce(url, keys, body));
		// The next hundred must not look like these, sent again.
		body.write('B', body.indexOf('A line'));
	}
	const { pending } = (await target.health()).counts;
	let ms;
	await during(`n8n: a pause ends on ${pending} × 15 MB`, site.n8n, async () => {
		await target.onEndpoint('unpause');
		ms = await timed(() => until(() => target.got().length === pending, 600_000));
		return [];
	});
	console.table(table);
	console.log(`Those ran in ${round(ms / 1000)} s.`);
}

module.exports = { coreShare, crowds, idle };
