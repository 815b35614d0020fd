import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gzipSync } from 'node:zlib';

import { postRaw, postSigned, shopHeaders } from '../../harness/http';
import { SECRET, sign } from '../../harness/shop';
import { filesWith, WARNING, withSite } from '../support/suite';
import { range, until } from '../../harness/wait';

/** The table of answers, which holds on both ways in. */
export function answerCases(throughReceiver) {
	let site, shop;
	withSite((created) => (site = created));
	beforeAll(async () => {
		if (throughReceiver) site.wayIn = await site.receiver();
		shop = await site.endpoint('shop');
	});

	const now = () => Math.floor(Date.now() / 1000);
	const order = (id) => JSON.stringify({ event: 'order.created', id });
	const answer = ({ status, text }) => `${status} ${JSON.parse(text).status}`;
	const send = async (key, body, headers?) =>
		answer(await postSigned(shop.url, key, body, headers));
	const item = (key, output = '0') =>
		until(() => shop.got(output).find((got) => got.idempotencyKey === key));
	const logged = (key) => until(() => shop.logged().findLast((line) => line.key === key));

	describe('the table of answers', () => {
		test('a new event is stored and leaves by its own output; its duplicate does not', async () => {
			const names = ['order.created', 'order.line_item.created', 'draft_order.created'];
			for (const name of names) expect(answer(await shop.send(name, name))).toBe('200 stored');
			expect(answer(await shop.send('trial', 'order.created', { _test: true }))).toBe('200 stored');
			await shop.drained();
			expect(answer(await shop.send(names[0]))).toBe('200 duplicate');
			await shop.drained();

			expect(range(4).map((output) => shop.keys(String(output)))).toEqual(
				[...names, 'trial'].map((key) => [key]),
			);
			expect(await shop.executions()).toHaveLength(4);
			expect(shop.got('3')[0]).toEqual({
				event: 'order.created',
				idempotencyKey: 'trial',
				orderNumber: 'trial',
				erpIds: {},
				source: 'delivery',
				test: true,
				attempt: 1,
				receivedAt: expect.stringMatching(/^\d{4}-.*Z$/),
				replay: false,
				stale: false,
				headers: { 'x-shop-event': 'order.created', 'x-idempotency-key': 'trial' },
				body: expect.objectContaining({ _test: true }),
			});
			expect(await logged(names[0])).toMatchObject({
				event: names[0],
				verdict: 'duplicate',
				status: 200,
				durationMs: expect.any(Number),
			});
		});

		describe('without an execution', () => {
			let before;
			// The warning about refusals in a row is listed among the executions, but is no run.
			async function runs() {
				// On n8n 1 an execution throws it, which shows only when that has ended.
				const ended = await until(async () => {
					const listed = await shop.executions();
					return listed.every(({ status }) => !['new', 'running'].includes(status)) && listed;
				});
				const all = await Promise.all(ended.map(({ id }) => site.n8n.execution(id)));
				return all.filter(({ data }) => !data.resultData.error?.message.startsWith(WARNING)).length;
			}
			beforeAll(async () => (before = await runs()));
			afterEach(async () => expect(await runs()).toBe(before));

			test('eleven unknown events, and bodies without a name, are all ignored', async () => {
				const bodies = [
					...range(11).map((n) => `{"event":"unknown.${n}"}`),
					'[]',
					'{}',
					'null',
					'{"event":7}',
				];
				for (const body of bodies) expect(await send(body, body)).toBe('200 ignored');
				expect(await shop.events({ status: 'ignored' })).toHaveLength(bodies.length);
			});

			test('bad signatures get one and the same 401, and the log has the cause', async () => {
				const body = String.raw`{"event":"order.created","forged":"never\/stored"}`;
				const cases = [
					[undefined, 'signatureMissing'],
					['v1=abc', 'signatureMalformed'],
					[`t=${now()},v1=abc`, 'signatureWrong'],
					[sign('other', body), 'signatureWrong'],
					[sign(SECRET, JSON.stringify(JSON.parse(body))), 'signatureWrong'],
					[sign(SECRET, body, now() + 400), 'outsideWindow'],
					[sign(SECRET, body, now() - 412), 'outsideWindow'],
				];
				for (const [index, [signature, verdict]] of cases.entries()) {
					const response = await postSigned(shop.url, `bad${index}`, body, {
						'X-Shop-Signature': signature,
					});
					expect(response).toMatchObject({ status: 401, text: '{"status":"unauthorized"}' });
					expect(await logged(`bad${index}`)).toMatchObject({ verdict });
				}
				expect((await logged('bad6')).fix).toMatch(/clock is 41\d s behind/);
				expect(await send('bad7', '{', { 'X-Shop-Signature': 'x' })).toBe('401 unauthorized');
				expect(filesWith(dirname(site.n8n.inboxFile), 'forged')).toEqual([]);
			});

			test.each([
				['not valid JSON', Buffer.from('{"event":')],
				['not UTF-8', Buffer.from('{"event":"order.created","name":"Müller"}', 'latin1')],
				['deeper than 100', Buffer.from('['.repeat(101) + ']'.repeat(101))],
			])('a signed body that is %s gets 400, and its bytes are kept', async (cause, body) => {
				expect(await postSigned(shop.url, cause, body)).toMatchObject({
					status: 400,
					text: expect.stringContaining(cause),
				});
				expect(
					await shop.deliveries({ idempotencyKey: cause }, { includeBody: true }),
				).toMatchObject([{ bodyBase64: body.toString('base64') }]);
			});

			test("a body over n8n's limit gets 413, packed or not", async () => {
				const body = order('x'.repeat(17 * 2 ** 20));
				expect(answer(await shop.send('huge', 'order.created', { body }))).toBe('413 tooLarge');
				const headers = { ...shopHeaders('bomb', body), 'Content-Encoding': 'gzip' };
				expect(answer(await postRaw(shop.url, [gzipSync(body)], headers))).toBe('413 tooLarge');
			});

			test('a body that cannot be unpacked gets 400', async () => {
				expect(await send('not-gzip', order(1), { 'Content-Encoding': 'gzip' })).toBe(
					'400 invalid',
				);
			});

			test('an inbox that cannot commit gives 503, while forgeries still get 401', async () => {
				const lock = new DatabaseSync(site.n8n.inboxFile, { timeout: 5000 });
				lock.exec('BEGIN IMMEDIATE');
				const answers = [
					await send('locked', '[1]'),
					await send('locked', '[1]', { 'X-Shop-Signature': 'x' }),
				];
				lock.close();
				expect([...answers, await send('locked', '[1]')]).toEqual([
					'503 unavailable',
					'401 unauthorized',
					'200 ignored',
				]);
			});
		});

		test('a captured request runs once, under whichever key it comes back', async () => {
			const body = order('captured');
			const again = async (key, time) =>
				answer(await postRaw(shop.url, [body], shopHeaders(key, body, time)));
			const time = now() - 5;
			expect([
				await again('first', time),
				await again('second', time),
				await again(undefined, time),
			]).toEqual(['200 stored', '409 replayed', '409 replayed']);
			await shop.drained();
			expect(shop.got().filter((got) => got.body.id === 'captured')).toHaveLength(1);
			expect(await again('second', time + 1)).toBe('200 stored');
		});

		test('a full endpoint gives 429 with Retry-After, and 200 for duplicates', async () => {
			const full = await site.endpoint('full', { settings: { maxPending: 2, paused: true } });
			for (const key of ['a', 'b']) await full.send(key);
			expect(await postSigned(full.url, 'c', order('c'))).toMatchObject({
				status: 429,
				headers: { 'retry-after': '60' },
			});
			expect(answer(await full.send('a'))).toBe('200 duplicate');
		});

		test('an empty secret gives 503, even for a delivery signed with it', async () => {
			const open = await site.endpoint('empty', { credential: { secret: ' ' } });
			expect(answer(await open.send('k', undefined, {}, { secret: '' }))).toBe('503 unavailable');
			expect(await open.executions()).toEqual([]);
		});
	});

	describe('hard inputs', () => {
		test("PHP's escapes, big ids and text that looks like an expression arrive as they were meant", async () => {
			const body = String.raw`{"event":"order.created","url":"https:\/\/shop.example\/o\/1","name":"M\u00fcller","total":10.0,"ids":[8202522731445525542,8202522731445525543,42],"note":"={{ 6 * 7 }}"}`;
			expect(await send('php', body)).toBe('200 stored');
			expect((await item('php')).body).toMatchObject({
				url: 'https://shop.example/o/1',
				name: 'Müller',
				ids: ['8202522731445525542', '8202522731445525543', 42],
				note: '={{ 6 * 7 }}',
			});
		});

		test('a body cut inside an emoji is intact', async () => {
			const body = Buffer.from(order('ß😀'));
			await postRaw(shop.url, [body.subarray(0, -4), body.subarray(-4)], shopHeaders('cut', body));
			expect((await item('cut')).body.id).toBe('ß😀');
		});

		test('a gzip body is verified as plain JSON', async () => {
			await postRaw(shop.url, [gzipSync(order('gzip'))], {
				...shopHeaders('gzip', order('gzip')),
				'Content-Encoding': 'gzip',
			});
			expect((await item('gzip')).body.id).toBe('gzip');
		});

		test.each([
			['a byte order mark', (body) => `\ufeff${body}`, {}],
			['CRLF', (body) => JSON.stringify(JSON.parse(body), null, 2).replaceAll('\n', '\r\n'), {}],
			['text/plain', String, { 'Content-Type': 'text/plain' }],
			['a charset', String, { 'Content-Type': 'application/json; charset=UTF-8' }],
			['no content type or user agent', String, { 'Content-Type': undefined }],
			['GuzzleHttp', String, { 'User-Agent': 'GuzzleHttp/7' }],
			['curl', String, { 'User-Agent': 'curl/8' }],
			['another event in the header', String, { 'X-Shop-Event': 'draft_order.created' }],
		])('%s changes nothing', async (key, reshape, headers) => {
			expect(await send(key, reshape(order(key)), headers)).toBe('200 stored');
			expect((await item(key)).body).toEqual({ event: 'order.created', id: key });
		});

		test("without a key, the body's SHA-256 is the key", async () => {
			const body = order('keyless');
			expect([await send(undefined, body), await send(undefined, body)]).toEqual([
				'200 stored',
				'200 duplicate',
			]);
			expect((await item(createHash('sha256').update(body).digest('hex'))).body.id).toBe('keyless');
		});

		test('age counts at arrival, and the window can be changed', async () => {
			const strict = await site.endpoint('strict', { settings: { replayWindow: 3, paused: true } });
			expect((await postRaw(strict.url, ['[]'], shopHeaders('old', '[]', now() - 10))).status).toBe(
				401,
			);
			await strict.send('k');
			await strict.publish({ paused: false, replayWindow: 1 });
			expect((await strict.reaches('k', 'done')).attempts).toHaveLength(1);
		});

		test('workflow JSON with `options: {}` still verifies the raw bytes', async () => {
			const parsed = await site.endpoint('parsed', { parameters: { options: {} } });
			await postSigned(parsed.url, 'k', '{ "event": "order.created", "id": 8202522731445525542 }');
			expect((await until(() => parsed.got()[0])).body.id).toBe('8202522731445525542');
		});

		test.each([
			[
				'bearer',
				{ token: 'MARKED-token' },
				{ kind: 'bearer', token: 'MARKED-token' },
				{ token: 'MARKED-wrong' },
			],
			[
				'header',
				{ headerName: 'X-Key', headerValue: 'MARKED-key' },
				{ kind: 'header', name: 'X-Key', value: 'MARKED-key' },
				{ value: 'MARKED-wrong' },
			],
			[
				'basic',
				{ user: 'shop', password: 'MARKED-pass' },
				{ kind: 'basic', user: 'shop', password: 'MARKED-pass' },
				{ password: 'MARKED-wrong' },
			],
		])(
			'%s authentication is checked, and found in no database, log or answer',
			async (kind, fields, right, change) => {
				const secret = 'MARKED a&b<c>;$d';
				const guarded = await site.endpoint(kind, {
					credential: { secret: `${secret}\n`, authentication: kind, ...fields },
				});
				const answers = [];
				for (const authentication of [undefined, { ...right, ...change }, right]) {
					answers.push(await guarded.send('k', undefined, {}, { secret, authentication }));
				}
				expect(answers.map(answer)).toEqual(['401 unauthorized', '401 unauthorized', '200 stored']);
				await guarded.reaches('k', 'done');
				await until(async () => (await guarded.deliveries()).length === 3);
				for (const mark of ['MARKED', Buffer.from('shop:MARKED').toString('base64').slice(0, 12)]) {
					expect(
						JSON.stringify([answers, guarded.got(), site.n8n.log, site.wayIn?.log]),
					).not.toContain(mark);
					expect(
						[join(site.n8n.folder, '.n8n'), dirname(site.n8n.inboxFile)].flatMap((folder) =>
							filesWith(folder, mark),
						),
					).toEqual([]);
				}
			},
		);
	});

	test('20 events, each sent 5 times at once, give 20 runs', async () => {
		const burst = await site.endpoint('burst');
		// As the shop does, it sends again what a busy machine has answered with 503.
		await Promise.all(
			range(100).map((n) => until(async () => (await burst.send(`k${n % 20}`)).ok)),
		);
		await burst.drained();
		expect(burst.keys().sort()).toEqual(
			range(20)
				.map((n) => `k${n}`)
				.sort(),
		);
		expect(await burst.executions()).toHaveLength(20);
	});
}
