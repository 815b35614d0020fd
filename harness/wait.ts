import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

type Falsy = false | 0 | '' | null | undefined;

/** Waits until `check` gives something truthy, and returns that. */
export async function until<T>(
	check: () => T | Falsy | Promise<T | Falsy>,
	timeoutMs = 120_000,
	everyMs: number | ((waitedMs: number) => number) = 250,
): Promise<T> {
	const startedAt = Date.now();
	const origin = new Error(`Gave up waiting for ${check}`);
	for (;;) {
		try {
			const result = await check();
			if (result) return result;
		} catch (error) {
			origin.cause = error;
		}
		const waitedMs = Date.now() - startedAt;
		if (waitedMs > timeoutMs) throw origin;
		await sleep(typeof everyMs === 'number' ? everyMs : everyMs(waitedMs));
	}
}

/** Maps with at most `width` calls under way. */
export async function inParallel<Item, Result>(
	items: Item[],
	width: number,
	work: (item: Item, index: number) => Result | Promise<Result>,
): Promise<Result[]> {
	const results: Result[] = [];
	let next = 0;
	const lane = async (): Promise<void> => {
		while (next < items.length) {
			const index = next++;
			results[index] = await work(items[index], index);
		}
	};
	await Promise.all(Array.from({ length: width }, lane));
	return results;
}

export const range = (count: number): number[] =>
	Array.from({ length: count }, (_, index) => index);

/** k0, k1 and so on, sorted as text. */
export const keysUpTo = (count: number): string[] =>
	range(count)
		.map((n) => `k${n}`)
		.sort();

/** For what must not happen within one of the product's own times. It fails as soon as `check` throws. */
export async function throughout(ms: number, check: () => unknown): Promise<void> {
	const end = Date.now() + ms;
	do await sleep(Math.min(1000, ms)).then(check);
	while (Date.now() < end);
}
