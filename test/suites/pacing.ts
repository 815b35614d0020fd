import { Erp } from '../../harness/erp';
import { range, until } from '../../harness/wait';
import { once } from '../support/suite';

export const refusedShare = ({ requests }) =>
	requests.filter(({ status }) => status === 429).length / requests.length;

/** Two shops send to one ERP that takes 5 calls a second. Only the first sets the rate. */
export async function twoShops(site, name, settings, orders, lines) {
	const erp = await Erp.create();
	erp.limit(5);
	// The message marks an order's end, so it must not be passed over when it meets the limit.
	const own = { optionalSteps: '' };
	const shops = [
		await site.orders(`${name}-a`, { erp, settings: { ...own, ...settings } }),
		await site.orders(`${name}-b`, { erp, settings: { ...own, rateGroup: settings.rateGroup } }),
	];
	for (const n of range(orders)) await shops[n % 2].order(`o${n}`, lines);
	await until(() => erp.got('messages').length === orders, 400_000);
	for (const n of range(orders)) expect(shops[0].booked(`o${n}`)).toEqual(once(lines));
	expect(shops.flatMap((shop) => shop.alerts('[shop-webhook:'))).toEqual([]);
	return { erp, shops };
}

/** On a busy machine a call can be late, and so close to the next. The benchmark has the true share. */
export function expectPaced(erp) {
	const { requests } = erp;
	expect(requests.at(-1).at - requests[0].at).toBeGreaterThan((requests.length - 1) * 200);
	expect(refusedShare(erp)).toBeLessThan(0.04);
}
