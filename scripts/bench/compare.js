const { inParallel, range, sleep, until } = require('../../harness/wait');
const { publishContenders } = require('./contenders');
const {
	answerMs,
	burst,
	inTurns,
	median,
	memoryMb,
	peakMemoryMb,
	percentile,
	round,
} = require('./measure');

const ROUNDS = 3;
const EVENTS = 200;
const CONNECTIONS = 20;

let serial = 0;
const freshKeys = (count) => range(count).map(() => `k${serial++}`);

/** Waits until the ERP has heard nothing new for a while. */
async function quiet(calls) {
	for (let before = -1; before !== calls.length; await sleep(3000)) before = calls.length;
}

async function oneRound(site, { url, step }) {
	const calls = site.erp.got(step);
	const spaced = (count, gapMs) => inTurns(freshKeys(count), gapMs, (key) => answerMs(url, key));
	const idle = await spaced(40, 400);
	const rested = await spaced(3, 6000);
	await quiet(calls);

	// Longer than anything is kept without being checked, so the burst comes as after a quiet hour.
	await sleep(6000);
	calls.length = 0;
	const { times: loaded, startedAt, perSecond } = await burst(url, freshKeys(EVENTS), CONNECTIONS);
	await until(() => calls.length >= EVENTS, 300_000, 20);
	const processingMs = performance.now() - startedAt;
	const memory = memoryMb(site.n8n);

	calls.length = 0;
	await Promise.all(freshKeys(20).flatMap((key) => range(5).map(() => answerMs(url, key))));
	await quiet(calls);

	return {
		'Answers/s': perSecond,
		'Processed/s': (1000 * EVENTS) / processingMs,
		'Idle answer, median (ms)': median(idle),
		'Idle answer, p99 (ms)': percentile(idle, 0.99),
		'Answer after 6 s of rest (ms)': median(rested),
		'Loaded answer, median (ms)': median(loaded),
		'Loaded answer, p99 (ms)': percentile(loaded, 0.99),
		'Duplicates run, of 80': calls.length - 20,
		'Memory of n8n (MB)': memory,
	};
}

async function withSlowWorkflow(site, { url, step }) {
	const calls = site.erp.got(step);
	calls.length = 0;
	site.erp.held.set(step, () => sleep(3000));
	const { times } = await burst(url, freshKeys(EVENTS), CONNECTIONS);
	site.erp.held.delete(step);
	await until(() => calls.length >= EVENTS, 300_000);
	await sleep(4000);
	return percentile(times, 0.99);
}

/** n8n processes meanwhile. Last, since it would take a quarter of an hour to catch up. */
async function sustained({ url, process }, recipePerSecond) {
	let run;
	const memory = await peakMemoryMb(
		process,
		async () => (run = await burst(url, freshKeys(20_000), CONNECTIONS)),
	);
	return {
		'Answers/s': round(run.perSecond),
		'÷ recipe': round(run.perSecond / recipePerSecond),
		'Answer, p99 (ms)': round(percentile(run.times, 0.99)),
		"Receiver's peak memory (MB)": round(memory),
	};
}

async function compare(site) {
	const contenders = await publishContenders(site);
	for (const { url, step } of contenders) {
		// Remove Duplicates fails if its very first items come at once.
		await answerMs(url, 'first');
		await until(() => site.erp.got(step).length === 1);
		await inParallel(freshKeys(50), 5, (key) => answerMs(url, key));
		await until(() => site.erp.got(step).length > 50);
	}

	const results = new Map(contenders.map(({ name }) => [name, []]));
	for (const index of range(ROUNDS)) {
		console.log(`Round ${index + 1} of ${ROUNDS}`);
		// Each goes first once, since n8n's database grows meanwhile.
		for (const contender of [...contenders.slice(index), ...contenders.slice(0, index)]) {
			results.get(contender.name).push(await oneRound(site, contender));
		}
	}

	const table = {};
	const put = (figure, name, value) => ((table[figure] ??= {})[name] = round(value));
	for (const contender of contenders) {
		const rounds = results.get(contender.name);
		for (const figure of Object.keys(rounds[0]))
			put(figure, contender.name, median(rounds.map((one) => one[figure])));
		put(
			'Answer with a 3 s workflow, p99 (ms)',
			contender.name,
			await withSlowWorkflow(site, contender),
		);
	}
	for (const row of Object.values(table))
		for (const name of ["n8n's URL", 'Receiver'])
			row[`${name} ÷ recipe`] = round(row[name] / row.Recipe);
	console.table(table);
	const receiver = contenders.find(({ name }) => name === 'Receiver');
	console.table({
		'20,000 through the receiver': await sustained(receiver, table['Answers/s'].Recipe),
	});
}

module.exports = { compare };
