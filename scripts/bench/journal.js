const assert = require('node:assert/strict');

const { withLoop } = require('../../harness/examples');
const { range, until } = require('../../harness/wait');
const { median, round } = require('./measure');

const ROUNDS = 5;
const [FEW, MANY] = [40, 400];
// Listing every step leaves nothing to write into the journal.
const NO_JOURNAL = { safeSteps: 'Log In\nCreate Order\nPost Line\nNotify' };

/** Books one order, and returns its attempts. */
async function book(shop, key, lines) {
	const before = shop.erp.got('messages').length;
	await shop.order(key, lines);
	// Asking n8n for the status would slow down the run that is being measured.
	await until(() => shop.erp.got('messages').length > before, 600_000);
	const { attempts } = await shop.reaches(key, 'done');
	const booked = shop.booked(key);
	assert.deepEqual([booked.orders, booked.lines.length], [1, lines]);
	return attempts;
}

/** The ERP turns the last line away once. Returns the attempt that goes on there. */
async function goOnAtLastLine(shop, key, lines) {
	const { rules } = shop.erp;
	rules.set(
		'order-lines',
		({ sku }) => sku === `sku-${lines}` && rules.delete('order-lines') && { status: 503 },
	);
	const attempts = await book(shop, key, lines);
	assert.equal(attempts.length, 2);
	return attempts[1];
}

/** Medians for orders of one size. The kinds of run take turns, so that a busy moment hits all. */
async function measure(shop, shopWithout, lines) {
	const [whole, without, goingOn] = [[], [], []];
	for (const n of range(ROUNDS)) {
		whole.push(...(await book(shop, `${lines}-${n}`, lines)));
		without.push(...(await book(shopWithout, `${lines}-${n}`, lines)));
		goingOn.push(await goOnAtLastLine(shop, `${lines}-${n}-last`, lines));
	}
	const of = (attempts, field = 'durationMs') => median(attempts.map((attempt) => attempt[field]));
	return {
		'Run (ms)': of(whole),
		'On the journal (ms)': of(whole, 'checkpointMs'),
		'Run without (ms)': of(without),
		'With ÷ without': round(of(whole) / of(without)),
		'Going on at the last line (ms)': of(goingOn),
		'Going on ÷ run': round(of(goingOn) / of(whole)),
	};
}

/** One order at a time through the example, as it is and with its lines in a loop. */
async function journal(site) {
	const table = {};
	for (const [name, edit] of [['no-loop'], ['loop', withLoop]]) {
		const shops = [
			await site.orders(name, { edit }),
			await site.orders(`${name}-without`, { edit, settings: NO_JOURNAL }),
		];
		for (const shop of shops) await book(shop, 'warm-up', MANY);
		const few = await measure(...shops, FEW);
		const many = await measure(...shops, MANY);
		table[`${FEW} lines, ${name}`] = few;
		table[`${MANY} lines, ${name}`] = {
			...many,
			[`${MANY} ÷ ${FEW}`]: round(many['Run (ms)'] / few['Run (ms)']),
		};
	}
	console.table(table);
}

module.exports = { journal };
