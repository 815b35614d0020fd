// What office staff do, with the real engine on n8n-core behind the pages.
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { eventAnnouncement } from '../../nodes/ShopWebhook/messages/announcements';
import { callIdOf } from '../../nodes/ShopWebhook/policy/calls/records';
import { serveBoard } from '../support/board';
import { CoreSite, script } from '../support/core';
import { sqliteInboxes } from '../support/inbox';

const open = sqliteInboxes();
const site = new CoreSite();
beforeAll(() => site.listen());
afterAll(() => site.close());

const ORDER = "$('T').first().json.body.order";
const ANN = { name: 'Ann Müller', email: 'ann@example.com' };
let board, staff;

const receive = (number, skus = ['MUG', 'CUP', 'POT'], customer = ANN) =>
	site.receive(number, {
		order: {
			number,
			customer,
			total: '12.50',
			currency: 'EUR',
			line_items: skus.map((sku) => ({ sku, quantity: 2 })),
		},
	});
const line = (more = '') =>
	site.post('Line', '/line', `{ order: $('Order').first().json.id, ...$json${more} }`);
const lines = () =>
	site
		.bookedAt('/line')
		.slice(3)
		.map(({ order, sku }) => `${order} ${sku}`);
const page = async (number = site.key) =>
	staff.open(`?event=${(await site.inbox.get(number)).event.id}`);

/** The ERP knows three articles, and the orders that it has booked. */
function strictErp({ path, body }) {
	if (path !== '/line' || !body.sku) return undefined;
	if (site.booked[body.order - 1001]?.path !== '/order')
		return { status: 404, reply: { message: 'no such order' } };
	return ['MUG', 'CUP', 'POT'].includes(body.sku)
		? undefined
		: { status: 422, reply: { message: `unknown SKU ${body.sku}` } };
}

beforeEach(async () => {
	await site.begin(open());
	await site.inbox.repair(site.key, 'erase');
	({ staff } = board = await serveBoard(site.inbox));
	site.publish([
		site.post('Order', '/order', `{ number: ${ORDER}.number, customer: ${ORDER}.customer }`),
		script('Lines', `return ${ORDER}.line_items;`),
		line(),
	]);
	site.answer = strictErp;
	await receive('B-1008');
	await site.attempt();
});
afterEach(() => board.close());

test("a done order shows its customer, total and lines, and the ERP's ids", async () => {
	const { text } = await page();
	expect(text).toMatch(/^Order B-1008 Done.*Ids in the ERP Order: 1001 Line: 1002, 1003, 1004/);
	expect(text).toMatch(
		/Line 2: 2 × CUP is booked, with the id 1003.*Ann Müller, ann@example.com Total €12.50/,
	);
});

test.each([
	'1008',
	'B 1008',
	'#b1008',
	'"B-1008"',
	'“B-1008”',
	'Order B-1008',
	'Bestellung Nr. 1008',
])('%s finds the order', async (q) =>
	expect((await staff.open(`?q=${encodeURIComponent(q)}`)).text).toMatch(
		/Order B-1008 Done Ann Müller · €12.50 Ids in the ERP: Order: 1001.*by order number/,
	),
);

test.each([
	['<ann@example.com>', 'order.customer.email'],
	['Ann Müller <ann@example.com>', 'order.customer.email'],
	['1003', 'Ids in the ERP'],
])('%s finds the order too', async (q, where) =>
	expect((await staff.open(`?q=${encodeURIComponent(q)}`)).text).toMatch(
		new RegExp(`Order B-1008 Done.*Matched in:? ${where}`),
	),
);

test("a customer's id is not called the order's, and a write to the shop is not in the ERP", async () => {
	site.publish([
		site.post('Customer', '/customers', `{ ref: ${ORDER}.number }`),
		site.post('Note', '/wp-json/wc/v3/orders/9/notes', "{ note: 'booked' }"),
	]);
	await receive('B-1009');
	await site.inbox.query(sql`UPDATE shop_endpoints SET sender = 'woocommerce'`);
	await site.attempt();
	const { text } = await page();
	expect(text).toMatch(
		/Ids in the ERP Customer: 1005 Received.*in the ERP The step “Customer” went through, and got the id 1005.*Written back to the shop The step “Note”/,
	);
	expect(text).not.toMatch('is booked');
});

describe('a misspelt article', () => {
	let form;
	beforeEach(async () => {
		await receive('B-1009', ['MUG', 'CPU', 'POT']);
		await site.attempt();
		form = await staff.follow(await page(), 'Correct the order');
	});
	const SKU = 'body.order.line_items.1.sku';

	test('is corrected in a form, and only what is missing is sent', async () => {
		expect((await page()).text).toMatch(
			/MUG is booked.*CPU was refused: 422 unknown SKU CPU.*POT was not sent yet/,
		);
		expect(form.text).toMatch(
			/Line 2: 2 × CPU SKU Quantity All other values.*Line 1.*SKU Already booked/,
		);
		// It is tried again while they type.
		await site.attempt();
		for (const [path, typed, fault] of [
			['line_items.1.quantity', 'two', '“Quantity” under “Line 2: 2 × CPU” needs a number'],
			['line_items.1.quantity', '-3', '“Quantity” under “Line 2: 2 × CPU” must be more than 0'],
			['total', '-1', '“Total” under “Order” cannot be less than 0'],
		])
			expect((await staff.submit(form, { [`body.order.${path}`]: typed })).text).toMatch(fault);
		const saved = await staff.submit(form, { [SKU]: 'CUP' });
		expect([saved.text, saved.html]).toEqual([
			expect.not.stringMatching('Mark as done'),
			expect.stringMatching('http-equiv="refresh"'),
		]);
		expect((await staff.submit(form, { [SKU]: 'POT' })).text).toMatch('Nothing was changed');
		expect([(await site.attempt()).status, lines()]).toEqual([
			'done',
			['1005 MUG', '1005 CUP', '1005 POT'],
		]);
		expect((await page()).text).toMatch(
			/Corrected by office order.line_items.1.sku : CPU → CUP.*as corrected.*CUP.*What the shop sent.*CPU/,
		);
	});

	test('needs a person, and is not said to be tried again', async () => {
		const { text } = await staff.open();
		expect(text).toMatch(/“Line”, and needs a person.*Needs a person Order B-1009 Stuck/);
		expect(text + (await page()).text).not.toMatch(/tried again|Next try/);
	});

	test('that is corrected wrongly shows the new failure, and no word of success', async () => {
		await staff.submit(form, { [SKU]: 'CAP' });
		const { id } = await site.attempt();
		const { text } = await staff.open(`?event=${id}&result=changed&after=1`);
		expect([text.includes('unknown SKU CAP'), text.includes('That is recorded')]).toEqual([
			true,
			false,
		]);
	});

	test('with a change to what is booked says that this comes too late, and books nothing twice', async () => {
		const late = { [SKU]: 'CUP', 'body.order.line_items.0.quantity': '5' };
		for (const { text } of await Promise.all([staff.submit(form, late), staff.submit(form, late)]))
			expect(text).toMatch(/came too late.*Line 1: 2 × MUG is booked.*as corrected.*5 × MUG/);
		expect((await site.attempt()).reason).toBe('differs');
		await staff.submit(await staff.follow(await page(), 'Leave what is booked'));
		expect([(await site.attempt()).status, lines()]).toEqual([
			'done',
			['1005 MUG', '1005 CUP', '1005 POT'],
		]);
	});

	test("is erased with the customer's other orders, after a warning", async () => {
		await staff.submit(form, { 'body.order.customer.email': 'anne@example.com' });
		await site.inbox.repair('B-1009', 'resume');
		await site.attempt();
		await receive('B-1010', [], { name: 'Jo Ann', email: 'joann@example.com' });
		const asked = await staff.follow(await page('B-1008'), "Erase all of this customer's");
		expect(asked.text).toMatch(
			/2 orders.*Order B-1009.*half booked.*Order B-1008.*stay in n8n.*Execution/,
		);
		expect((await staff.submit(asked)).text).toMatch('Nothing was erased');
		const ticked = [...asked.html.matchAll(/name="id" value="(\d+)"/g)].map(([, id]) => id);
		for (const id of [...ticked, ...ticked])
			expect((await staff.submit(asked, { id })).text).toMatch('1 order is erased');
		for (const table of [
			sql`bodies`,
			sql`calls`,
			sql`steps`,
			sql`repairs`,
			sql`events`,
			sql`attempts`,
		]) {
			const cells = (await site.inbox.query(sql`SELECT * FROM ${table}`)).flatMap(Object.values);
			expect(
				cells.map((cell) => (ArrayBuffer.isView(cell) ? Buffer.from(cell) : cell)).join(),
			).not.toMatch(/"anne?@|Müller/);
		}
		expect((await site.inbox.get('B-1010')).body).toBeDefined();
	});
});

test('a customer is found by a name that the shop sends in two parts', async () => {
	await receive('B-1009', ['MUG'], { first_name: 'Jürgen', last_name: 'Beck' });
	expect((await staff.open('?q=jürgen beck')).text).toMatch('B-1009');
	expect((await staff.open('?q=jürgen müller')).text).not.toMatch('B-1009');
});

describe('an order that got no answer', () => {
	test('to a later event is asked about that, since its sale is there anyway', async () => {
		await receive('B-1009');
		await site.inbox.query(
			sql`UPDATE events SET role = 'follows', happening = 'refund 3' WHERE key = 'B-1009'`,
		);
		site.answer = () => ({ status: 504 });
		await site.attempt();
		expect((await page()).text).toMatch('Is this change to order B-1009 in the ERP: Refund?');
	});

	test('is asked for its id if only a later event reads that', async () => {
		site.publish(
			[
				site.post('Order', '/order', `{ number: ${ORDER}.number }`),
				site.post('Pay', '/pay', "{ sale: $json.erpIds['Order'][0] }"),
			],
			['T > Order'],
		);
		await receive('B-1009');
		site.answer = () => ({ status: 504, books: true });
		await site.attempt();
		const asked = await page();
		expect(asked.text).not.toMatch('not sent yet');
		expect((await staff.follow(asked, 'Yes')).text).toMatch("The order's id in the ERP");
	});

	async function answerYes(books, id) {
		await receive('B-1009');
		site.answer = () => ({ status: 504, books });
		await site.attempt();
		site.answer = strictErp;
		const asked = await page();
		expect(asked.text).toMatch(/Is order B-1009 in the ERP\?.*Look-Up.*would spare/);
		const form = await staff.follow(asked, 'Yes');
		expect(form.text).toMatch("The order's id in the ERP For an earlier one, this was 1001.");
		expect((await staff.submit(form, { 'field.id': 'SO-5' })).text).toMatch(
			'same form as its example',
		);
		for (const [wrong, fault] of [
			[{ 'field.id': '0' }, '0 cannot be an id'],
			[{ 'field.id': '-1' }, '-1 cannot be an id'],
			[{ 'field.id': '1001', shared: '1' }, 'The id 1001 belongs to order B-1008'],
			[{ output: '{"id":1001}' }, 'The id 1001 belongs to order B-1008'],
		])
			expect((await staff.submit(form, wrong)).text).toMatch(fault);
		await staff.submit(form, { 'field.id': id });
		expect((await site.attempt()).fault).toBe('404');
	}

	test('goes on when an id that was entered wrongly is corrected', async () => {
		await answerYes(true, '1050');
		await staff.submit(await staff.follow(await page(), 'Correct the ERP id'), {
			'field.id': '1005',
		});
		expect([(await site.attempt()).status, lines()]).toEqual([
			'done',
			['1005 MUG', '1005 CUP', '1005 POT'],
		]);
		expect((await page()).text).toMatch(/in the ERP id : 1050.*what was entered id : 1050 → 1005/);
	});

	test('is sent again when it is not in the ERP after all', async () => {
		await answerYes(false, '1050');
		await staff.submit(await staff.follow(await page(), 'after all'));
		expect([(await site.attempt()).status, lines()]).toEqual([
			'done',
			['1005 MUG', '1005 CUP', '1005 POT'],
		]);
	});
});

test('an answer that was too large to keep is named as that, and as why a line is not sent', async () => {
	await receive('B-1009');
	const reply = { id: 7, catalogue: 'x'.repeat(2 ** 20) };
	site.answer = ({ body }) => (body.sku === 'POT' ? { books: true, reply } : undefined);
	const { calls } = await site.attempt();
	expect((await page()).text).toMatch(/POT is booked, with the id 7.*start of the answer/);
	const form = await staff.follow(await page(), 'after all');
	const { text } = await staff.submit(form, { call: callIdOf(calls[1]) });
	expect(text).toMatch('too large to keep. Book what is missing by hand');
	expect([(await site.attempt()).status, lines().length]).toEqual(['done', 3]);
});

test('the question about a line names the order and the line', async () => {
	await receive('B-1009');
	site.answer = ({ body }) => (body.sku === 'CUP' ? { status: 502 } : undefined);
	await site.attempt();
	expect((await page()).text).toMatch('Does order B-1009 have “Line 2: 2 × CUP” in the ERP?');
	expect((await staff.open('?status=failed')).text).not.toMatch('Resume all');
});

test('orders that differ after an edit are accepted together', async () => {
	site.answer = ({ body }) => (body.sku === 'POT' && !body.unit ? { status: 422 } : undefined);
	for (const number of ['B-1009', 'B-1010']) await receive(number);
	await site.drain();
	site.flow.nodes[3].parameters = line(", unit: 'piece'").parameters;
	await site.drain();
	const form = await staff.follow(await staff.open('?status=failed'), 'Accept the changes for all');
	expect(form.text).toMatch(/2 messages go on.*B-1010.*unit : booked “–”, now “piece”.*B-1009/);
	await staff.submit(form);
	await site.drain();
	expect([lines().length, new Set(lines()).size]).toEqual([6, 6]);
});

test('an alert begins with the order, links to it, and leaves the customer out', async () => {
	await receive('B-1009');
	site.answer = () => ({
		status: 422,
		reply: { message: 'Ann Müller <ann@example.com> is blocked' },
	});
	const event = await site.attempt();
	const { body } = await site.inbox.get('B-1009');
	const alert = eventAnnouncement({
		event,
		body,
		path: 'shop',
		dashboardUrl: 'http://n8n.example/board/',
	});
	expect(alert).toMatch(
		/^\[shop-webhook:warning\] Order B-1009 is stuck, because it was refused: "422 .* is blocked"\. Open it: \S+\?event=3 For whoever/,
	);
	expect(alert + JSON.stringify(site.run.data.resultData.error)).not.toMatch(/ann@|Müller/);
});

test.each([
	['Ann\nMüller', 'Ann\nMüller'],
	['Ann\r\nMüller', 'Ann Müller'],
	['Ann\nMüller', JSON.stringify('Ann\nMüller')],
	['Ann "Müller" \\ Co', 'Ann "Müller" \\ Co'],
])('an alert hides the name %j, if the ERP repeats it as %j', async (name, repeated) => {
	await receive('B-1009', ['MUG'], { name });
	site.answer = () => ({ status: 422, reply: { message: `${repeated} is blocked` } });
	const event = await site.attempt();
	const alert = eventAnnouncement({
		event,
		body: (await site.inbox.get('B-1009')).body,
		path: 'shop',
	});
	expect([/\[customer\]\S* is blocked/.test(alert), /Ann|Müller/.test(alert)]).toEqual([
		true,
		false,
	]);
});

test.each([
	['en', ',', '12.5'],
	['de', ';', '12,5'],
])(
	"a list downloads for an Excel in %s, and a sender's text is no formula",
	async (language, sign, total) => {
		await receive('B-1009', ['CPU'], { name: '=1+1;@A1,"x"' });
		await site.attempt();
		const download = (filter) =>
			staff.download(`?view=csv${filter}`, { 'Accept-Language': language });
		const [head, stuck, done] = (await download('')).split('\r\n');
		expect([head[0], head.split(sign).length]).toEqual(['\ufeff', 11]);
		const cells = done.replace(/"?Order: 1001 \| Line: 1002, 1003, 1004"?/, 'ids').split(sign);
		expect(cells.toSpliced(1, 2)).toEqual([
			'B-1008',
			'Ann Müller',
			total,
			'EUR',
			'ids',
			'',
			'',
			'',
			expect.stringMatching(/^(New order|Neue Bestellung)$/),
		]);
		expect(stuck).toMatch(/"'=1\+1;'@A1,""x""".*1005.*422 unknown SKU CPU/);
		expect((await download('&status=stuck')).split('\r\n').slice(1)).toEqual([stuck, '']);
	},
);
