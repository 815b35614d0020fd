import { CLOCKS, readClocks } from '../../nodes/ShopWebhook/basics/clocks';

const USUAL = {
	offerAgainMs: 45_000,
	alertAgainMs: 60_000,
	signOfLifeMs: 10_000,
	silentAfterMs: 35_000,
};

test('without the variable, or with an empty one, the clocks are those of production', () => {
	expect([CLOCKS, readClocks(undefined), readClocks('')]).toEqual([USUAL, USUAL, USUAL]);
});

test('only the named clocks change', () => {
	expect(readClocks('offerAgainMs=20000,alertAgainMs=1')).toEqual({
		...USUAL,
		offerAgainMs: 20_000,
		alertAgainMs: 1,
	});
});

test.each([
	'leaseMs=1000',
	'toString=1000',
	'offerAgainMs',
	'offerAgainMs=0',
	'offerAgainMs=-5',
	'offerAgainMs=20s',
	'offerAgainMs=99999999999',
	'',
])('"%s" is refused, with the names that there are', (entry) => {
	expect(() => readClocks(`alertAgainMs=1,${entry}`)).toThrow(
		new RegExp(`^SHOP_WEBHOOK_TEST_CLOCKS has "${entry}".*offerAgainMs, alertAgainMs`),
	);
});
