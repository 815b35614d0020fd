// Compares a list of the ERP's sales with an endpoint's ledger, and keeps the result.
import { groupBy } from '../basics/maps';
import { pacer } from '../basics/pacer';
import { digest } from '../basics/text';
import { DAY_MS } from '../basics/time';
import type { Inbox } from '../inbox';
import type { Announced, Compared } from '../inbox/books/comparisons';
import { differencesWarning } from '../messages/comparison';
import {
	DIFFERENCES,
	type BookDifference,
	type LedgerOrder,
	type Period,
	type Sale,
} from '../model/comparison';
import { LEDGER_DAYS } from '../model/ledger';
import type { EndpointRow } from '../model/rows';
import {
	comparedAs,
	differencesOf,
	isInPeriod,
	knownSinceOf,
	type ComparisonRules,
} from '../policy/orders/comparison';
import { isOrderNumber } from '../policy/orders/number';
import { senderOf } from '../senders';

const MAX_LISTED = 500;
const SALES_LISTED = 10;

export interface Asked extends Period {
	sales: Sale[];
	tolerance: number;
	/** The ERP was asked for its sales at this time, or later. */
	readAt: number;
}

export interface Result {
	summary: Compared['summary'];
	/** By kind, and within that by number. */
	differences: BookDifference[];
}

/** Nothing if the period is over before the ledger began, so that there is nothing to compare with. */
export async function compare(
	inbox: Inbox,
	endpoint: EndpointRow,
	{ sales, readAt, since, until, tolerance }: Asked,
): Promise<Result | undefined> {
	const knownSince = knownSinceOf(endpoint);
	const tellsStatus = senderOf(endpoint.sender).orders.read !== undefined;
	const rules: ComparisonRules = { since, until, tolerance, knownSince, tellsStatus };
	const salesByNumber = groupBy(sales, ({ number }) => comparedAs(number));
	const counts = { orders: 0, underWay: 0, withoutNumber: 0 };

	const byNumber = new Map<string, LedgerOrder[]>();
	for await (const slice of inbox.books.ledger(endpoint.id))
		for (const order of slice) {
			const [number, isAsked] = [comparedAs(order.number ?? ''), isInPeriod(order, rules)];
			if (number === '') counts.withoutNumber += Number(isAsked && order.stage === 'placed');
			else if ((isAsked || salesByNumber.has(number)) && !byNumber.get(number)?.push(order))
				byNumber.set(number, [order]);
		}
	for (const number of salesByNumber.keys()) if (!byNumber.has(number)) byNumber.set(number, []);

	// Read after the ledger, so that an order that has moved meanwhile is among these.
	const underWay = await inbox.books.underWay(endpoint.id, readAt);
	const differences: BookDifference[] = [];
	const letOthersIn = pacer();
	for (const [number, orders] of byNumber) {
		const isMoving = orders.some(({ orderKey }) => underWay.has(orderKey));
		const asked = orders.filter((order) => isInPeriod(order, rules) && order.stage !== 'draft');
		counts[isMoving ? 'underWay' : 'orders'] += asked.length;
		if (!isMoving)
			differences.push(...differencesOf(orders, salesByNumber.get(number) ?? [], rules));
		await letOthersIn();
	}
	if (until <= knownSince && counts.orders + counts.underWay === 0) return undefined;

	const byKind = groupBy(differences.sort(inListOrder), ({ kind }) => kind);
	const summary = {
		...{ since, until, ...counts },
		...(since < knownSince && { knownSince }),
		comparedAt: Date.now(),
		sales: sales.length,
		differences: differences.length,
		byKind: Object.fromEntries([...byKind].map(([kind, { length }]) => [kind, length])),
	};
	await keep(inbox, endpoint, { summary, differences });
	return { summary, differences };
}

// Shorter numbers first, so that 999 comes before 1000.
const inListOrder = (a: BookDifference, b: BookDifference): number =>
	DIFFERENCES.indexOf(a.kind) - DIFFERENCES.indexOf(b.kind) ||
	a.number.length - b.number.length ||
	(a.number < b.number ? -1 : 1);

/** What is kept outlasts Erase, and an ERP's reference can be a customer's name. */
const toKept = ({ number, sales, ...facts }: BookDifference): BookDifference => ({
	...facts,
	number: facts.shop || (isOrderNumber(number) && !/\p{L}{2}.*\s/u.test(number)) ? number : '',
	sales: sales.slice(0, SALES_LISTED).map((sale) => ({ ...sale, number: '' })),
});

async function keep(inbox: Inbox, endpoint: EndpointRow, result: Result): Promise<void> {
	const { summary, differences } = result;
	const { since, until, comparedAt } = summary;
	const before = await inbox.books.announced(endpoint.id);
	const announced: Announced = {};
	const fresh: BookDifference[] = [];
	const letOthersIn = pacer();
	// A comparison of another period does not show that these are gone.
	for (const [hash, at] of Object.entries(before))
		if ((at < since || at >= until) && at > comparedAt - LEDGER_DAYS * DAY_MS) announced[hash] = at;
	for (const difference of differences) {
		const hash = digest(`${difference.kind} ${comparedAs(difference.number)}`);
		announced[hash] = difference.shop?.placedAt ?? since;
		if (!Object.hasOwn(before, hash)) fresh.push(toKept(difference));
		await letOthersIn();
	}
	const url = await inbox.endpoints.dashboardUrl(
		endpoint.credentialId,
		endpoint.owner ?? undefined,
	);
	await inbox.books.save(endpoint.id, {
		summary,
		listed: differences.slice(0, MAX_LISTED).map(toKept),
		announced,
		warning: fresh.length > 0 ? differencesWarning(fresh, summary, url) : undefined,
	});
}
