// The long waits that a test in a real n8n may shorten. Leases and timeouts are not among them:
// a short one would run out on a busy machine.
import { MINUTE_MS } from './time';

export const CLOCKS_VARIABLE = 'SHOP_WEBHOOK_TEST_CLOCKS';

const USUAL = {
	/** Until an event that n8n has not begun is offered again. */
	offerAgainMs: 45_000,
	/** Until an alert without a receipt is first sent again. */
	alertAgainMs: MINUTE_MS,
	/** Between the signs of life of a trigger or a receiver. */
	signOfLifeMs: 10_000,
	/** Three missed signs of life. */
	silentAfterMs: 35_000,
};

export type Clocks = typeof USUAL;

/** `given` is a list such as `offerAgainMs=20000,alertAgainMs=5000`. */
export function readClocks(given = ''): Clocks {
	const clocks = { ...USUAL };
	for (const entry of given === '' ? [] : given.split(',')) {
		const [, name = '', ms] = /^(\w+)=([1-9]\d{0,8})$/.exec(entry) ?? [];
		if (!Object.hasOwn(USUAL, name))
			throw new Error(
				`${CLOCKS_VARIABLE} has "${entry}". Write name=milliseconds, with a whole number above 0 and one of these names: ${Object.keys(USUAL).join(', ')}.`,
			);
		clocks[name as keyof Clocks] = Number(ms);
	}
	return clocks;
}

export const CLOCKS = readClocks(process.env[CLOCKS_VARIABLE]);
