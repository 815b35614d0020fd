// Finding events.
import { inParallel, range } from '../../harness/wait';
import { driver, keys, NO_ANSWER, REF, T0, UNREADABLE } from '../support/inbox';
import { comparingContract } from './comparingContract';
import { listingContract } from './listingContract';

export function searchingContract(current) {
	listingContract(current);
	comparingContract(current);

	let inbox;
	beforeEach(() => void (inbox = current()));

	describe('lookups', () => {
		test('text is found however the sender escaped it, and in any case', async () => {
			await inbox.put('php', {
				body: Buffer.from('{"n":"M\\u00fcller \\ud83d\\ude00","u":"a\\/b"}'),
			});
			await inbox.put('plain', { body: Buffer.from('{"n":"Müller 😀","u":"a/b"}') });
			await inbox.put('other');
			for (const text of ['MÜLLER 😀', 'a/b'])
				expect(keys(await inbox.find({ text }))).toEqual(['plain', 'php']);
			expect(await inbox.find({ text: '%' })).toEqual([]);
		});

		test.each([
			[
				'4711',
				[4711, '4711', '#4711', 'Order 4711, urgent'],
				[47115, 14711, '4711.50', 'A4711', { 4711: 1 }],
			],
			['#4712', [4712, '#4712'], ['#47120']],
			[
				'ann@example.com',
				['Ann@Example.com', 'Ann <ann@example.com>.'],
				['joann@example.com', 'jo.ann@example.com', 'ann@example.com.au'],
			],
			['ann@', ['ann@example.com'], ['joann@example.com']],
			['müller (b)', ['Ann Müller (B)'], ['Obermüller (b)']],
		])('the value %s matches as a whole', async (value, matches, others) => {
			for (const [n, v] of [...matches, ...others].entries())
				await inbox.put(`k${n}`, { body: Buffer.from(JSON.stringify({ list: [v] })) });
			expect((await inbox.find({ value })).reverse().map(({ places }) => places)).toEqual(
				matches.map((v) => [{ path: 'list[0]', value: String(v) }]),
			);
		});

		test('a search that runs out of time says how far it got, and goes on from there', async () => {
			await Promise.all(
				range(3).map((lane) =>
					inParallel(range(1500), 1, (n) =>
						inbox.put(`k${lane}-${n}`, { name: `e${n}`, hasOutput: n % 2 === 0 }),
					),
				),
			);
			for (const [name, status] of [['e0'], ['e1', 'ignored'], ['e1498', 'pending']]) {
				const found = [];
				let [from, pages] = [undefined, 0];
				do {
					const page = await inbox.real.queries.searchEvents(
						{ credentialId: 'c1', name, status },
						{ limit: 2, forMs: 0, from },
					);
					found.push(...keys(page.hits));
					[from, pages] = [page.next, pages + 1];
				} while (from);
				expect([found.sort(), pages > 1]).toEqual([
					range(3).map((lane) => `k${lane}-${name.slice(1)}`),
					true,
				]);
			}
		});

		test.each([{}, { reference: '4711' }, { value: 'ann' }])(
			'an event that fails at any moment of a search is found, and comes first: %j',
			async (filter) => {
				for (const moment of range(9)) {
					const more = { name: `e${moment}`, orderValue: '4711', body: Buffer.from('["ann"]') };
					await inbox.put(`done${moment}`, more);
					await inbox.end((await inbox.take())[0]);
					await inbox.put(`fails${moment}`, more);
					const [lease] = await inbox.take();
					let [asked, failing] = [0, undefined];
					const transaction = async (work, options) => {
						if (asked++ === moment) await (failing = inbox.end(lease, NO_ANSWER));
						return inbox.db.transaction(work, options);
					};
					const { hits } = await driver({ transaction }).real.queries.searchEvents(
						{ credentialId: 'c1', name: more.name, ...filter },
						{ limit: 50, forMs: Infinity },
					);
					expect(keys(hits)).toEqual([`fails${moment}`, `done${moment}`]);
					await (failing ?? inbox.end(lease));
					await inbox.repair(`fails${moment}`, 'markDone');
				}
			},
		);

		test('an order that fills several pages has its failed event on the first', async () => {
			await inbox.put('failed', { orderNumber: '4711' });
			await inbox.end((await inbox.take())[0], NO_ANSWER);
			for (const n of range(4)) await inbox.put(`k${n}`, { orderNumber: '4711', hasOutput: n < 2 });
			const pages = [];
			let from;
			do {
				const page = await inbox.real.queries.searchEvents(
					{ credentialId: 'c1', reference: '4711' },
					{ limit: 2, forMs: Infinity, from },
				);
				pages.push(keys(page.hits));
				from = page.next;
			} while (from);
			expect(pages).toEqual([['failed', 'k1'], ['k0', 'k3'], ['k2']]);
		});

		test('filters and limits hold across slices, newest first', async () => {
			await inParallel(range(2500), 1, (n) =>
				inbox.put(`k${n}`, { receivedAt: T0 + n, name: `e${n % 1000}` }),
			);
			expect(keys(await inbox.find({ name: 'e499' }))).toEqual(['k2499', 'k1499', 'k499']);
			expect(keys(await inbox.find({ name: 'e498' }))).toEqual(['k2498', 'k1498', 'k498']);
			expect(keys(await inbox.find({ receivedAfter: T0 + 7, receivedBefore: T0 + 9 }))).toEqual([
				'k8',
				'k7',
			]);
			expect(keys(await inbox.find({ endpoint: 'shop' }, 2))).toEqual(['k2499', 'k2498']);
			expect(
				await inbox.real.queries.findDeliveries({ credentialId: 'c1' }, Infinity),
			).toHaveLength(2500);
		});

		test('a body that could not be read is found in whichever encoding', async () => {
			const bodies = {
				latin: Buffer.from('{"n":"Müller@x"}', 'latin1'),
				wide: Buffer.from('{"n":"Müller@x"}', 'utf16le'),
				cut: Buffer.from('{"n":"M\\u00fcller@x'),
				form: Buffer.from('n=M%C3%BCller%40x'),
				other: Buffer.from('{"n":'),
			};
			for (const [key, body] of Object.entries(bodies))
				await inbox.real.deliveries.keepUnreadable(REF, { ...UNREADABLE, key }, body);
			const found = await inbox.real.queries.findDeliveries(
				{ credentialId: 'c1', text: 'müller@x' },
				9,
			);
			expect(keys(found)).toEqual(['form', 'cut', 'wide', 'latin']);
			const whole = (value) => inbox.real.queries.findDeliveries({ credentialId: 'c1', value }, 9);
			expect([await whole('müller@x'), await whole('ller@x')]).toEqual([found, []]);
		});

		test('another credential sees nothing', async () => {
			await inbox.put('k');
			const stranger = { idempotencyKey: 'k', credentialId: 'c2' };
			const { real } = inbox;
			const found = [
				real.queries.findEvents(stranger, 9),
				real.queries.findDeliveries(stranger, 9),
				real.queries.findEventsByKey(stranger),
				real.endpoints.endpointsOf('c2'),
			];
			expect(await Promise.all(found)).toEqual([[], [], [], []]);
		});
	});
}
