// Drives orders into a real Tryton through faults, for the benchmark and for its short version.
import fc from 'fast-check';

import type { Endpoint } from './endpoint';
import { orderOf } from './shop';
import type { Site } from './site';
import { Tryton } from './tryton';
import { addTrytonLookUps, CREATE_LINE, CREATE_SALE, trytonSteps } from './trytonWorkflow';
import { inParallel, keysUpTo, range, sleep, until } from './wait';

const LINES = 3;
const SEED = 4711;
// Long enough for n8n's Retry On Fail to use up its tries.
const RETRY_ON_FAIL_MS = 3000;
// Killed just as it has booted, n8n starts its triggers two minutes late.
const PATIENCE_MS = 400_000;

type Fault = 'killN8n' | 'killTryton' | 'badGateway';

export interface Plan {
	orders: number;
	/** How often each happens. */
	faults: Record<Fault, number>;
	lookUps?: boolean;
	onFault?(fault: Fault): void;
}

export interface Counts {
	done: number;
	leftToPerson: number;
	/** The orders for which a promise was broken. Each list must be empty. */
	wrong: Record<
		'salesTwice' | 'linesTwice' | 'doneButIncomplete' | 'notAnnounced' | 'lost',
		string[]
	>;
}

/** Sends the orders in waves, each of which meets one fault, and then counts in Tryton. */
export async function bookThroughFaults(site: Site, plan: Plan): Promise<Counts> {
	const tryton = await Tryton.create();
	try {
		const shop = await site.endpoint(plan.lookUps ? 'tryton-look-ups' : 'tryton', {
			steps: () => trytonSteps(tryton.url),
			edit: (flow) => plan.lookUps && addTrytonLookUps(flow, tryton.url),
		});
		const keys = keysUpTo(plan.orders);
		// The first order proves the look-ups. Its wave sends it again, as a duplicate.
		await send(shop, keys[0]);
		await shop.reaches(keys[0], 'done');
		const script = scriptOf(plan.faults);
		let lostAnswers = 0;
		const cause: Record<Fault, () => Promise<unknown>> = {
			killN8n: () => site.n8n.restart('SIGKILL'),
			async killTryton() {
				await tryton.server.stop('SIGKILL');
				await sleep(RETRY_ON_FAIL_MS);
				await tryton.server.start();
			},
			async badGateway() {
				tryton.loseAnswerTo = [CREATE_LINE, CREATE_SALE][lostAnswers++ % 2];
				await until(() => !tryton.loseAnswerTo, PATIENCE_MS, 20);
				// Or the next fault could keep a repeated call from being booked, and so hide it.
				await sleep(RETRY_ON_FAIL_MS);
			},
		};

		for (const [n, { fault, percent }] of script.entries()) {
			const wave = keys.filter((_, at) => Math.floor((at * script.length) / keys.length) === n);
			const isTime = (): boolean => salesTried(tryton, wave) >= (wave.length * percent) / 100;
			await Promise.all([
				inParallel(wave, 2, (key) => send(shop, key)),
				until(isTime, PATIENCE_MS, 20).then(cause[fault]),
			]);
			plan.onFault?.(fault);
		}
		await shop.drained(PATIENCE_MS);
		return await count(shop, tryton, keys);
	} finally {
		await tryton.destroy();
	}
}

/** The faults in a seeded order, each with how far into its wave it comes. */
function scriptOf(faults: Plan['faults']): Array<{ fault: Fault; percent: number }> {
	const all = Object.entries(faults).flatMap(([fault, times]) =>
		Array<Fault>(times).fill(fault as Fault),
	);
	const length = { minLength: all.length, maxLength: all.length };
	// Not at a wave's very end, where no call might be left for the fault to meet.
	const percents = fc.array(fc.noBias(fc.integer({ min: 20, max: 70 })), length);
	const [[order, moments]] = fc.sample(fc.tuple(fc.shuffledSubarray(all, length), percents), {
		seed: SEED,
		numRuns: 1,
	});
	return order.map((fault, n) => ({ fault, percent: moments[n] }));
}

/** Like a shop, sends again what was not acknowledged. */
async function send(shop: Endpoint, key: string): Promise<void> {
	const order = orderOf(key, LINES);
	await until(async () => (await shop.send(key, 'order.created', order)).ok, PATIENCE_MS, 500);
}

/** For how many of these orders the workflow has asked Tryton to create the sale. */
function salesTried(tryton: Tryton, keys: string[]): number {
	const references = tryton.calls
		.filter(({ method }) => method === CREATE_SALE)
		.map(({ params }) => (params[0] as Array<{ reference: string }>)[0].reference);
	return keys.filter((key) => references.includes(key)).length;
}

async function count(shop: Endpoint, tryton: Tryton, keys: string[]): Promise<Counts> {
	type Line = { sale: number; 'product.': { code: string } };
	const sales = await tryton.all<{ id: number; reference: string }>('sale.sale', ['reference']);
	const lines = await tryton.all<Line>('sale.line', ['sale', 'product.code']);
	const salesOf = (key: string): number[] =>
		sales.filter(({ reference }) => reference === key).map(({ id }) => id);
	const skusOf = (key: string): string[] => {
		const ids = salesOf(key);
		return lines.filter(({ sale }) => ids.includes(sale)).map((line) => line['product.'].code);
	};
	const isComplete = (key: string): boolean =>
		range(LINES).every((n) => skusOf(key).includes(`sku-${n + 1}`));

	const events = await shop.events();
	const [done, failed] = ['done', 'failed'].map((wanted) =>
		events.filter(({ status }) => status === wanted).map(({ idempotencyKey }) => idempotencyKey),
	);
	const notAnnounced = (): string[] =>
		failed.filter((key) => shop.alerts(`(key "${key}"`).length === 0);
	// An announcement follows its failure by a moment. One that never comes is counted below.
	await until(() => notAnnounced().length === 0, 90_000).catch(() => {});

	return {
		done: done.length,
		leftToPerson: failed.length,
		wrong: {
			salesTwice: keys.filter((key) => salesOf(key).length > 1),
			linesTwice: keys.filter((key) => new Set(skusOf(key)).size < skusOf(key).length),
			doneButIncomplete: done.filter((key) => !isComplete(key)),
			notAnnounced: notAnnounced(),
			lost: keys.filter((key) => !done.includes(key) && !failed.includes(key)),
		},
	};
}
