const { randomBytes } = require('node:crypto');
const { DatabaseSync } = require('node:sqlite');

const { orderOf } = require('../../harness/shop');
const { inParallel, range, until } = require('../../harness/wait');
const { round } = require('./measure');

const ORDERS = 300;
const LARGE_MB = 20;

/** The file's size, and how much of that is not free for later events. */
function bytesOf({ n8n }) {
	const db = new DatabaseSync(n8n.inboxFile, { readOnly: true });
	const [size, pages, free] = ['page_size', 'page_count', 'freelist_count'].map(
		(name) => db.prepare(`PRAGMA ${name}`).get()[name],
	);
	db.close();
	return { file: pages * size, used: (pages - free) * size };
}

async function growth(site, work) {
	const before = bytesOf(site);
	await work();
	const after = bytesOf(site);
	return { file: after.file - before.file, used: after.used - before.used };
}

/** Three lines make five calls. The note is random, so that it does not compress to nothing. */
const send = (shop, number, lines = 3) =>
	shop.send(number, 'order.created', {
		...orderOf(number, lines),
		note: randomBytes(850).toString('hex'),
	});

/** A list of products, as an ERP might send one back. */
function largeAnswer() {
	const product = (id) => ({
		id,
		code: randomBytes(8).toString('hex'),
		name: `Product ${id}`,
		price: id / 7,
	});
	const count = (LARGE_MB * 2 ** 20) / JSON.stringify(product(100_000)).length;
	return { id: 1, products: range(Math.round(count)).map(product) };
}

/** What finished orders take in the built-in inbox. */
async function size(site) {
	const shop = await site.orders('size');
	const book = async (numbers, lines) => {
		await inParallel(numbers, 5, (number) => send(shop, number, lines));
		await until(() => shop.booked(numbers.at(-1)).orders > 0, 600_000);
		await shop.drained();
	};
	await book(['warm-up']);
	const small = await growth(site, () => book(range(ORDERS).map((n) => `S-${n}`)));
	const body = largeAnswer();
	shop.erp.rules.set('order-lines', () => ({ status: 200, books: true, body }));
	const large = await growth(site, () => book(['large'], 2));
	const row = ({ file, used }, unit) => ({
		'The file grows by': round(file / unit),
		'In use afterwards': round(used / unit),
	});
	console.table({
		'An order of 2 KB with five calls (KB)': row(small, ORDERS * 1024),
		[`An order with two answers of ${LARGE_MB} MB (MB)`]: row(large, 2 ** 20),
	});
}

module.exports = { size };
