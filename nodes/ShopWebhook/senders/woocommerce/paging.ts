// WooCommerce pages by offset, so an order that changes moves to the end, and shifts those behind it
// onto a page that was already read. So each request asks anew, from the last second that was seen.
import { wholeSecond } from '../../basics/time';
import { textAt, type Json } from '../../verify/body';
import { ShopError, type ShopPage } from '../api';
import { toTime } from '../times';

export const PAGE_SIZE = 100;

/** The orders that changed in the second `from` or later, oldest first. */
export type ReadPage = (from: number, page: number) => Promise<ShopPage & { hasMore: boolean }>;

function changedAt(order: Json): number {
	const time = toTime(`${textAt(order, 'date_modified_gmt')}Z`);
	if (time === undefined) throw new ShopError('partial');
	return time;
}

/** More orders than a page holds share this second. */
async function* crowdedSecond(
	read: ReadPage,
	second: number,
): AsyncGenerator<ShopPage, void, void> {
	let last = 1;
	for (let isWithin = true; isWithin; ) {
		const page = await read(second, ++last);
		yield page;
		isWithin =
			page.hasMore &&
			page.found.length > 0 &&
			page.found.every((order) => changedAt(order) <= second);
	}
	// Orders shift only towards the first page, so none can slip past a walk in that direction.
	for (let page = last - 1; page >= 1; page--) yield await read(second, page);
}

export async function* changedSince(
	read: ReadPage,
	time: number,
): AsyncGenerator<ShopPage, void, void> {
	for (let from = wholeSecond(time); ; ) {
		const page = await read(from, 1);
		if (page.found.length === 0) return yield page;
		const last = Math.max(...page.found.map(changedAt));
		yield { ...page, reached: last };
		if (!page.hasMore) return;
		// A shop that ignores the filter would be read for ever.
		if (last < from) throw new ShopError('partial');
		if (last === from) yield* crowdedSecond(read, from);
		from = Math.max(last, from + 1000);
	}
}
