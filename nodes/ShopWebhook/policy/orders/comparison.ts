// Sets the ERP's sales against the ledger's orders, number by number.
import { wholeSecond } from '../../basics/time';
import type {
	BookDifference,
	DifferenceKind,
	LedgerOrder,
	Period,
	Sale,
} from '../../model/comparison';
import type { EndpointRow } from '../../model/rows';
import { isCalledOff } from './ledger';

export interface ComparisonRules extends Period {
	tolerance: number;
	knownSince: number;
	/** The sender's events say how an order stands. */
	tellsStatus: boolean;
}

/** Since when the ledger has every order that has come. Shops write whole seconds. */
export function knownSinceOf({ trackedSince, ledgerSince, forgottenBefore }: EndpointRow): number {
	return wholeSecond(Math.max(trackedSince, ledgerSince, forgottenBefore));
}

/** Stricter than a search: `10-01` and `1001` may well be two orders. */
export const comparedAs = (number: string): string => number.replace(/\s/g, '').replace(/^#/, '');

const placedAt = ({ createdAt, firstSeenAt }: LedgerOrder): number => createdAt ?? firstSeenAt;

/** Of an order that has only sent updates, the day is known only if the shop's own version gives it. */
export function isInPeriod(order: LedgerOrder, { since, until }: Period): boolean {
	const isDated = order.stage !== null || (order.createdAt !== null && order.changedAt !== null);
	return isDated && placedAt(order) >= since && placedAt(order) < until;
}

/** It was let in, or should have been: it is recent, and only its opening has never come. */
const belongsInErp = (order: LedgerOrder, { knownSince }: ComparisonRules): boolean =>
	order.stage === 'placed' || (order.stage === null && placedAt(order) >= knownSince);

// 25.02 - 25 is a little more than 0.02 in binary.
const isWithin = (a: number, b: number, tolerance: number): boolean =>
	Math.abs(a - b) <= tolerance + 1e-6;

/** A refund is booked either as a credit note, or by making the sale smaller. */
function hasItsTotal({ total, refunded }: LedgerOrder, sale: Sale, tolerance: number): boolean {
	const booked = sale.total;
	if (total === null || booked === undefined) return true;
	return [total, total - refunded].some((amount) => isWithin(amount, booked, tolerance));
}

function kindOf(
	order: LedgerOrder,
	sales: Sale[],
	rules: ComparisonRules,
): DifferenceKind | undefined {
	const standing = sales.filter(({ isCancelled }) => !isCancelled);
	if (isCalledOff(order)) return standing.length > 0 ? 'cancelledInShop' : undefined;
	if (standing.length > 1) return 'twice';
	if (standing.length === 1)
		return hasItsTotal(order, standing[0], rules.tolerance) ? undefined : 'total';
	if (!belongsInErp(order, rules)) return undefined;
	if (sales.length === 0) return 'missing';
	const { total, refunded } = order;
	const isRefunded = total !== null && refunded > 0 && refunded >= total - rules.tolerance;
	return isRefunded ? undefined : 'cancelledInErp';
}

/** Two shops can use one number. Each sale goes to the order that it fits best, and that has none yet. */
function share(orders: LedgerOrder[], sales: Sale[], rules: ComparisonRules): Sale[][] {
	if (orders.length === 1) return [sales];
	const shares = orders.map((): Sale[] => []);
	const fit = (sale: Sale, at: number): number =>
		8 * Number(shares[at].every(({ isCancelled }) => isCancelled)) +
		4 * Number(hasItsTotal(orders[at], sale, rules.tolerance)) +
		2 * Number(isCalledOff(orders[at]) === sale.isCancelled) +
		Number(isInPeriod(orders[at], rules));
	const fitsAny = (sale: Sale): number =>
		Number(orders.some((order) => hasItsTotal(order, sale, rules.tolerance)));
	for (const sale of [...sales].sort((a, b) => fitsAny(b) - fitsAny(a))) {
		const best = [...orders.keys()].reduce((a, b) => (fit(sale, b) > fit(sale, a) ? b : a));
		shares[best].push(sale);
	}
	return shares;
}

/** `orders` and `sales` are all that have one number. An order outside the period only accounts for its sale. */
export function differencesOf(
	orders: LedgerOrder[],
	sales: Sale[],
	rules: ComparisonRules,
): BookDifference[] {
	if (orders.length === 0) {
		const standing = sales.find(({ isCancelled }) => !isCancelled);
		return standing ? [{ kind: 'unknown', number: standing.number, sales }] : [];
	}
	return share(orders, sales, rules).flatMap((own, at) => {
		const order = orders[at];
		const kind = isInPeriod(order, rules) && kindOf(order, own, rules);
		if (!kind) return [];
		const { number, total, currency, refunded } = order;
		const status = rules.tellsStatus ? order.status : null;
		const shop = { total, currency, refunded, status, placedAt: placedAt(order) };
		return { kind, number: number ?? '', shop, sales: own };
	});
}
