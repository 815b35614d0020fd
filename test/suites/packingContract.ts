import { range } from '../../harness/wait';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { exchangeOf } from '../../nodes/ShopWebhook/policy/calls/exchange';
import { callIdOf } from '../../nodes/ShopWebhook/policy/calls/records';
import { callRecord, settings, T0 } from '../support/inbox';

const accepted = (position, reply = { id: 1000 + position }) =>
	callRecord({
		position,
		state: 'accepted',
		request: { target: 'POST erp.example/lines', fields: { sku: `sku-${position}` } },
		answer: JSON.stringify({ status: 201, text: JSON.stringify(reply) }),
	});

/** What a finished event keeps of its calls. */
export function packingContract(current) {
	let inbox;
	beforeEach(() => void (inbox = current()));

	async function finish(calls, check = async () => {}) {
		const [lease] = await inbox.take(T0);
		const { journal } = await inbox.claim(lease);
		await inbox.real.journal.noteProgress(lease, { journal: { calls } });
		await check();
		await inbox.real.queue.settle(lease, { outcome: { kind: 'succeeded' } }, settings, T0);
		return journal;
	}
	const callsOf = async (key) => (await inbox.get(key)).calls;

	describe('a finished event', () => {
		beforeEach(() => inbox.put('a'));

		test('gives back each of its calls as it was, also to another event', async () => {
			const calls = range(150).map((n) => accepted(n));
			await finish(calls);
			expect(await callsOf('a')).toEqual(calls);
			await inbox.put('b');
			const { event } = await inbox.get('b');
			const others = await inbox.real.journal.callsOfOthers(event, 'erp', 500);
			expect(others.sort((a, b) => a.position - b.position)).toEqual(calls);
		});

		test('goes on from them after one was taken back, and keeps the new one', async () => {
			const calls = range(70).map((n) => accepted(n));
			await finish(calls);
			await inbox.repair('a', 'resume', { takeBack: [callIdOf(calls[65])] });
			const again = accepted(65, { id: 7 });
			const journal = await finish([again]);
			const answers = (list) => list.map(({ answer }) => answer);
			expect(answers(journal.calls)).toEqual(answers(calls).with(65, undefined));
			expect(answers(await callsOf('a'))).toEqual(answers(calls).with(65, again.answer));
		});

		test('keeps only the start and the id of a large answer, and builds nothing on that', async () => {
			const large = accepted(0, { catalogue: 'Größe '.repeat(200_000), id: 42 });
			await finish([large, accepted(1)], async () =>
				expect((await callsOf('a'))[0]).toEqual(large),
			);
			const calls = await callsOf('a');
			expect(JSON.stringify(calls).length).toBeLessThan(5000);
			expect([calls[0].erpId, exchangeOf(calls[0]).response]).toMatchObject([
				'42',
				{ status: 201, body: expect.stringMatching(/^{"catalogue":"Größe .*…$/) },
			]);
			const takeBack = (call) => inbox.repair('a', 'resume', { takeBack: [callIdOf(call)] });
			expect(await takeBack(calls[1])).toMatch('too large to keep');
			expect(await takeBack(calls[0])).toBe('resume');
		});

		test.each(['erase', 'replay'])('keeps none after %s', async (operation) => {
			await finish([accepted(0)]);
			expect(await inbox.count(sql`call_packs`)).toBe(1);
			await inbox.repair('a', operation, { allowRepeat: true });
			expect([await callsOf('a'), await inbox.count(sql`call_packs`)]).toEqual([[], 0]);
		});
	});
}
