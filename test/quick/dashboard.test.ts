// The pages over a real inbox. In n8n and in a browser, they have tests of their own.
import { STAFF, Visitor } from '../../harness/dashboard';
import { inParallel, range } from '../../harness/wait';
import { LoginCheck } from '../../nodes/ShopWebhook/dashboard/login';
import { languageOf } from '../../nodes/ShopWebhook/dashboard/words';
import { vanishedWarning } from '../../nodes/ShopWebhook/messages/warnings';
import { fieldsRead } from '../../nodes/ShopWebhook/policy/steps/fieldsRead';
import { serveBoard } from '../support/board';
import { callRecord, driver, failed, NO_ANSWER, REF, sqliteInboxes } from '../support/inbox';

const openDb = sqliteInboxes();
let inbox, host, staff, close;
beforeEach(async () => {
	inbox = driver(openDb());
	await inbox.bind();
	({ host, staff, close } = await serveBoard(inbox));
});
afterEach(() => close());

const put = (key, body = {}, more = {}) =>
	inbox.put(key, { body: Buffer.from(JSON.stringify(body)), receivedAt: Date.now(), ...more });
const search = async (q, more = '') =>
	(await staff.open(`?q=${encodeURIComponent(q)}${more}`)).text;
const pageOf = async (key, more = '') =>
	staff.open(`?event=${(await inbox.get(key)).event.id}${more}`);

/** Runs the next event as far as the step "ERP", and ends it there. */
async function run(ending, now = Date.now()) {
	const [lease] = await inbox.take(now, { concurrency: 1 });
	await inbox.claim(lease, now);
	await inbox.start(lease, { heedsOutages: false }, now);
	const calls = [callRecord({ state: ending ? ending.failure.verdict : 'accepted' })];
	await inbox.end(lease, ending, now, { journal: { calls } });
}

describe('the search', () => {
	test('does not take a postcode for an order, unless asked to, and says where it matched', async () => {
		await put('a', { number: 4712, address: { zip: '10115' } });
		expect(await search('1011')).toMatch(/Nothing matches.*does not prove/);
		expect(await search('1011', '&match=loose')).toMatch('Matched in address.zip : 10115');
		expect(await search('#4712')).toMatch('Matched in number : 4712');
	});

	test('has one row for a failed order and its line items, also if only one of those matches', async () => {
		await put('order', {}, { orderNumber: '4711' });
		await run(NO_ANSWER);
		for (const n of range(60)) {
			await put(
				`line${n}`,
				{ sku: `sku${n}` },
				{ name: 'order.line_item.created', orderNumber: '4711' },
			);
			await run();
		}
		for (const q of ['4711', '#4711', 'sku7'])
			expect((await search(q)).match(/Order 4711 \w+/g)).toEqual(['Order 4711 Failed']);
	});

	test('tells a test dispatch and an erased order from a processed one', async () => {
		await put('test', {}, { orderNumber: '1', test: true });
		await put('erased', {}, { orderNumber: '2' });
		await run();
		await inbox.repair('erased', 'erase');
		expect(await search('1')).toMatch('Test only');
		expect((await pageOf('test')).text).toMatch('no real order');
		expect(await search('2')).toMatch('Order 2 Erased');
	});

	test('does not call an order "Not run" because the event that booked it is cleared out', async () => {
		const ofOrder = { order: { shop: '', ids: ['id 1'] }, orderNumber: '1' };
		await put('opening', {}, { ...ofOrder, receivedAt: 1000 });
		await run(undefined, 2000);
		await put('update', {}, { ...ofOrder, name: 'order.updated', hasOutput: false });
		const retention = { keepBodiesDays: 1, keepKeysDays: 1 };
		while (await inbox.real.upkeep.pruneStep(1, retention, Date.now()));
		expect(await search('1')).toMatch('Order 1 Came earlier');
	});

	test('pages through every match, those that need attention first', async () => {
		for (const n of range(120))
			await put(`k${n}`, { n: 'same' }, { name: `e${n}.`, hasOutput: n % 2 === 0 });
		await run(NO_ANSWER);
		let names = [];
		for (let page = await staff.open('?q=same'); ; page = await staff.follow(page, 'Next page')) {
			names = [...names, ...page.text.match(/e\d+\./g)];
			if (!page.text.includes('Next page')) break;
		}
		expect([names.length, new Set(names).size, names[0], names[1], names.at(-1)]).toEqual([
			120,
			120,
			'e0.',
			'e118.',
			'e1.',
		]);
	});

	test("takes and shows days in the workflow's time zone, and refuses a filter that makes no sense", async () => {
		await put('late', {}, { name: 'late', receivedAt: Date.parse('2026-03-01T23:59:00+05:45') });
		await put('early', {}, { name: 'early', receivedAt: Date.parse('2026-03-02T00:01:00+05:45') });
		expect((await staff.open('?to=2026-03-01')).text).toMatch(
			/Apply late Pending Mar 1, 2026, 11:59:00 PM Download/,
		);
		expect((await staff.open('?from=2026-03-02', { 'Accept-Language': 'de' })).text).toMatch(
			/Anwenden early Ausstehend 2. März 2026, 00:01:00 Für Excel/,
		);
		for (const query of ['?from=soon', '?status=any&confirm=resumeAll'])
			expect((await staff.open(query)).status).toBe(400);
	});
});

test("the overview counts the workflow's today, and names each rejection's fix", async () => {
	const midnight = Date.parse(
		`${new Date().toLocaleDateString('sv', { timeZone: host.timeZone })}T00:00+05:45`,
	);
	await put('yesterday', {}, { receivedAt: midnight - 1 });
	await put('today', {}, { receivedAt: midnight });
	await put('line', {}, { name: 'order.line_item.created' });
	await put('test', {}, { test: true, hasOutput: false });
	for (const ending of [undefined, NO_ANSWER, failed('503', {}, { id: 'line' })]) await run(ending);
	const totals = new Map([['signatureWrong', 1234]]);
	await inbox.real.deliveries.recordRejections(
		REF,
		{ records: [], totals, inRow: () => 0, warn: () => undefined },
		Date.now(),
	);
	const { text } = await staff.open();
	expect(text).toMatch(
		'1 Failed 1 Stuck 0 Under way Today 1 Orders 3 Messages 0 Done 1 Not run 1,234 Rejected',
	);
	expect((await staff.open('?status=underWay')).text).toMatch('Nothing matches');
	expect((await staff.follow(await staff.open('?status=failed'), 'Resume all')).text).toMatch(
		'1 message goes on',
	);
	expect(text).toMatch(
		/1 message from the shop has failed.*Needs a person order.created Failed.*Stuck order.line_item.created/,
	);
	expect(text).toMatch("Wrong signature 1,234 × If it is the shop: Copy the shop's secret");
});

describe('a repair', () => {
	beforeEach(async () => {
		await put('k', { name: 'Ann' }, { orderNumber: '4711' });
		await run(NO_ANSWER);
	});
	const state = async () => (await inbox.get('k')).event;

	test('asks for what later steps need, is recorded, and counts once', async () => {
		const seen = {
			version: '1',
			errorWorkflow: '',
			stepIds: [],
			fieldsRead: () => ({ erp: ['data', 'data.id', 'no'] }),
		};
		await inbox.real.endpoints.noteWorkflow((await state()).endpointId, seen);
		const page = await pageOf('k');
		expect(page.text).toMatch(/504 no Müller.*Is order 4711 in the ERP\?/);
		const form = await staff.follow(page, 'Yes');
		expect((await staff.submit(form, { 'field.no': '007' })).text).toMatch('Fill in every field');
		const filled = { 'field.data.id': '1001', 'field.no': '007' };
		expect((await staff.submit(form, filled)).text).toMatch('office said that it is in the ERP');
		expect((await staff.submit(form, filled)).text).toMatch('That is recorded');
		const other = { ...filled, 'field.no': '008' };
		expect((await staff.submit(form, other)).text).toMatch('Nothing was changed');
		expect(await state()).toMatchObject({ status: 'pending', doubt: null });
		expect((await inbox.get('k')).calls).toMatchObject([
			{ answer: '{"given":[{"data":{"id":1001},"no":"007"}]}' },
		]);
		expect((await inbox.get('k')).repairs).toMatchObject([{ action: 'skip', madeBy: 'office' }]);
	});

	test('from an old page does not answer a new question', async () => {
		const [mine, colleague] = [
			await pageOf('k', '&confirm=skip'),
			await pageOf('k', '&confirm=repeat'),
		];
		expect(colleague.text).toMatch('is sent again');
		await staff.submit(colleague);
		await run(NO_ANSWER);
		expect((await staff.submit(mine)).text).toMatch('Nothing was changed');
		expect((await state()).status).toBe('failed');
	});

	test.each([
		['Start over', /would run again.*ERP/, { status: 'pending', replays: 1 }],
		['Mark as done', /No further step/, { status: 'done' }],
		['Erase', /for good/, { bodySize: null }],
	])('"%s" says first what it does', async (label, warning, after) => {
		const form = await staff.follow(await pageOf('k'), label);
		expect([form.text, (await state()).status]).toEqual([expect.stringMatching(warning), 'failed']);
		expect((await staff.submit(form)).text).toMatch(/by office/);
		expect(await state()).toMatchObject(after);
	});

	test('of all that match takes those on later pages too, and leaves the doubtful and the others', async () => {
		await inParallel(range(71), 1, (n) =>
			put(`r${n}`, {}, { name: n < 70 ? 'wanted' : 'other' }).then(() =>
				run(failed('422'), Date.now() + 1e6),
			),
		);
		expect((await staff.open('?view=events&confirm=resumeAll')).text).toMatch(
			/71 messages go on.*1 message stays/,
		);
		const form = await staff.follow(await staff.open('?name=wanted'), 'Resume all');
		expect((await staff.submit(form)).text).toMatch('70 messages go on');
		expect((await staff.submit(form)).text).toMatch('Nothing more was waiting');
		expect(await inbox.take(Date.now(), { concurrency: 99 })).toHaveLength(70);
	});

	test('cannot come from another site, a link, another credential or a read-only page', async () => {
		const form = await pageOf('k', '&confirm=markDone');
		const statuses = [
			await staff.submit(form, { token: 'guessed' }),
			await staff.submit(form, {}, { 'Sec-Fetch-Site': 'same-site' }),
			await pageOf('k', '&action=markDone'),
		];
		host.credentialId = 'c2';
		statuses.push(await staff.submit(form), await pageOf('k'));
		Object.assign(host, { credentialId: 'c1', readOnly: true });
		statuses.push(await staff.submit(form));
		expect(statuses.map(({ status }) => status)).toEqual([403, 403, 200, 404, 404, 403]);
		for (const { html } of [
			await staff.open(),
			await staff.open('?q=4711'),
			await pageOf('k', '&confirm=erase'),
		])
			expect(html).not.toMatch(/method="post"|confirm=/);
		expect((await state()).status).toBe('failed');
	});
});

test('the overview begins with its verdict, and keeps what only n8n can mend apart', async () => {
	host.mayNotLoad = true;
	await inbox.real.endpoints.noteDispatcher(1, Date.now());
	await put('k');
	await run();
	expect((await staff.open()).text).toMatch(
		/^Overview All is well. Orders are arriving.*For whoever looks after n8n The next major/,
	);
});

test('a lost inbox is the verdict until someone has compared the orders', async () => {
	await inbox.real.endpoints.noteDispatcher(1, Date.now());
	await inbox.real.health.raiseWarning(1, vanishedWarning('old', 'here'), Date.now());
	const overview = await staff.open();
	expect(overview.text).toMatch(
		/^Overview Orders may have been lost.*stored here before .* is gone/,
	);
	expect((await staff.submit(overview)).text).toMatch('All is well');
});

test.each([
	['en', 'No answer came in time', /\bevents?\b/i],
	['de', 'Es kam nicht rechtzeitig eine Antwort', /Ereignis|\b(the|is|of)\b/],
])('in %s, staff read no code and no word of ours', async (language, plain, ours) => {
	await put('k', {}, { orderNumber: '4711' });
	await run(failed('ECONNABORTED', { words: 'timeout of 300ms exceeded' }));
	const { id } = (await inbox.get('k')).event;
	for (const query of ['', '?view=events', `?event=${id}`, '?view=csv']) {
		const { html } = await staff.open(query, { 'Accept-Language': language });
		// What is folded away is for whoever looks after n8n.
		const read = html.replace(/<(style|details).*?<\/\1>|<[^>]*>/gs, ' ');
		expect(read).not.toMatch(ours);
		expect(read).not.toMatch(/ECONN|exceeded/);
		if (/csv|event=/.test(query)) expect(read).toMatch(plain);
	}
});

test('Pause is confirmed first, and recorded', async () => {
	expect((await staff.submit(await staff.follow(await staff.open(), 'Pause'))).text).toMatch(
		/Processing is paused.*Paused by office/,
	);
	await put('k');
	expect(await inbox.take(Date.now())).toEqual([]);
});

test("a sender's text stays text, and no page may run, load, frame or keep anything", async () => {
	const text = `"'><script>alert(1)</script>`;
	await put(text, { [text]: text }, { name: text, orderNumber: text });
	await run(failed('504', { words: text }, { name: text }));
	const q = encodeURIComponent(text);
	const pages = [
		staff.open(),
		staff.open(`?q=${q}&name=${q}`),
		staff.open(`?q=${q}&match=loose`),
		pageOf(text, `&result=${q}`),
		pageOf(text, '&confirm=replay'),
	];
	for (const { html, headers } of await Promise.all(pages)) {
		expect(html).toContain('&lt;script>');
		expect(html).not.toContain('<script');
		expect(headers.get('content-security-policy')).toMatch(
			/^default-src 'none'.*frame-ancestors 'none'/,
		);
		expect(headers.get('cache-control')).toBe('no-store');
	}
});

describe('the login', () => {
	test('is needed for everything, and must not be short', async () => {
		for (const query of ['', '?view=metrics', '?event=1'])
			expect((await staff.open(query, { Authorization: '' })).status).toBe(401);
		expect((await new Visitor(staff.url, { ...STAFF, user: 'other' }).open()).status).toBe(401);
		for (const password of ['', 'elevenchars']) {
			host.login = async () => ({ ...STAFF, password });
			expect(await new Visitor(staff.url, { ...STAFF, password }).open()).toMatchObject({
				status: 503,
				text: expect.stringContaining('at least 12'),
			});
		}
	});

	test('is guessed some 70 times in an hour at most, and others still get in', () => {
		const loginCheck = new LoginCheck();
		const ask = (password, from, now) =>
			loginCheck.admit(
				STAFF,
				{ authorization: `Basic ${Buffer.from(`office:${password}`).toString('base64')}` },
				from,
				now,
			).kind;
		const checked = range(36_000).filter((n) => ask(n, 'guesser', n * 100) === 'unknown');
		expect(checked.length).toBeLessThan(75);
		const last = checked.at(-1) * 100;
		expect([
			ask(STAFF.password, 'guesser', last),
			ask(STAFF.password, 'staff', last),
			ask(STAFF.password, 'guesser', last + 60_000),
		]).toEqual(['wait', 'in', 'in']);
	});
});

test.each([
	['de-CH,de;q=0.9,en;q=0.8', 'de', 'de-CH'],
	['fr-FR,fr;q=0.9,en-GB;q=0.8,de;q=0.7', 'en', 'en-GB'],
	['fr, de;q=0.5', 'de', 'de'],
	['de;q=0, den', 'en', 'en'],
	[undefined, 'en', 'en'],
])('the languages %s give %s', (accepted, code, locale) =>
	expect(languageOf(accepted)).toMatchObject({ words: { code }, locale }),
);

test('the fields that later steps read are found by name and by wire', () => {
	const node = (name, text) => ({ id: name, name, parameters: { text } });
	const nodes = [
		node('A', ''),
		node('B', '={{ $json.no.trim() }}'),
		node('C', `$("A").item.json.data.id + $('B').first().json.x + $json.y`),
	];
	expect(
		fieldsRead(nodes, [
			{ from: 'A', to: 'B' },
			{ from: 'B', to: 'C' },
		]),
	).toEqual({ A: ['no', 'data.id'], B: ['x', 'y'], C: [] });
});
