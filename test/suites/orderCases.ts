// One order is one run in a real n8n, whichever way in its announcements take.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';

import { inParallel, range } from '../../harness/wait';
import { node } from '../../harness/workflows';
import { postTo } from '../support/senders';
import { openings, STORIES, woo } from '../support/stories';

/** An endpoint with this sender's outputs, of which the first two are wired. */
export async function shopOf(site, scheme, more = {}) {
	const shop = await site.endpoint(`${scheme}-${randomUUID()}`, {
		credential: { scheme },
		parameters: { routing: scheme },
		outputs: 2,
		...more,
	});
	return Object.assign(shop, {
		post: (...requests) => inParallel(requests, 1, (request) => postTo(shop.url, request)),
		/** The ids of what has left by the first two outputs, sorted. */
		ran: async () =>
			(await shop.drained()) &&
			['0', '1'].map((output) =>
				shop
					.got(output)
					.map(({ body }) => String(body.id))
					.sort(),
			),
	});
}

/** Gives a function that imports a list of orders in one step. */
export async function importerOf(site, shop, parameters = {}, more = {}) {
	const run = await site.callable([
		node('Split', 'splitOut', 1, { fieldToSplitOut: 'body.orders' }),
		site.action('Import', { operation: 'import', ...parameters }, shop.credentials, more),
	]);
	return (orders) => run({ orders });
}

export const wooOrder = (id, status = 'processing') =>
	JSON.parse(woo(id, `created ${status}`).body);

/** `waysIn` gives the addresses that take deliveries. */
export function raceCases(current, waysIn) {
	const at = (shop, n) => `${waysIn()[n % waysIn().length]}/webhook/${shop.path}`;

	test.each(STORIES)('$name opens once if shuffled, repeated and sent at once', async (story) => {
		const shop = await shopOf(current(), story.sender, { settings: story.settings });
		const ORDERS = 4;
		const all = range(ORDERS).flatMap((n) => story.requests(n + 1));
		const twice = fc.shuffledSubarray([...all, ...all], { minLength: 2 * all.length });
		const [shuffled] = fc.sample(twice, { seed: Number(process.env.SEED ?? 21), numRuns: 1 });
		const answers = await inParallel(shuffled, 10, (request, n) => postTo(at(shop, n), request));
		expect(answers.filter((one) => !['stored', 'ignored', 'duplicate'].includes(one))).toEqual([]);
		const runs = (await shop.ran()).map(({ length }) => length);
		expect(openings(story, runs)).toBe(ORDERS * story.runs[0]);
	});

	test('an order that comes by delivery and by import runs once, also at the same moment', async () => {
		const shop = await shopOf(current(), 'woocommerce');
		const importing = await importerOf(current(), shop);
		const ids = range(12).map((n) => 101 + n);
		const deliver = (id) => postTo(at(shop, id), woo(id, 'created pending'));
		await deliver(101);
		await importing([wooOrder(102)]);
		await Promise.all([importing(ids.map((id) => wooOrder(id))), ...ids.map(deliver)]);
		expect(await shop.ran()).toEqual([ids.map(String), []]);
		const sourceOf = (id) => shop.got().find(({ orderNumber }) => orderNumber === id).source;
		expect(['101', '102'].map(sourceOf)).toEqual(['delivery', 'imported']);
	});
}
