const assert = require('node:assert/strict');

const { bookThroughFaults } = require('../../harness/trytonFaults');

const ORDERS = 500;
const FAULTS = { killN8n: 3, killTryton: 3, badGateway: 4 };

/** Orders into a real Tryton, while n8n and Tryton are killed and answers are lost. */
async function tryton(site, lookUps) {
	const onFault = (fault) => process.stdout.write(`${fault} `);
	const counts = await bookThroughFaults(site, {
		orders: ORDERS,
		faults: FAULTS,
		lookUps,
		onFault,
	});
	console.log();
	console.table({
		[`Orders into Tryton, ${lookUps ? 'with' : 'without'} look-ups`]: ORDERS,
		'Kills of n8n, kills of Tryton, 502s after a commit': Object.values(FAULTS).join(', '),
		Done: counts.done,
		'Left to a person': counts.leftToPerson,
		'  not announced': counts.wrong.notAnnounced.length,
		'Sales booked twice': counts.wrong.salesTwice.length,
		'Lines booked twice': counts.wrong.linesTwice.length,
		'Done, but missing or incomplete': counts.wrong.doneButIncomplete.length,
		'Neither done nor failed': counts.wrong.lost.length,
	});
	for (const [name, orders] of Object.entries(counts.wrong))
		assert.equal(orders.length, 0, `${name}: ${orders.join(', ')}`);
}

module.exports = { tryton };
