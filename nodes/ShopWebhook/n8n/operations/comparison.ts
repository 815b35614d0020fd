// Event: Compare.
import type { IDataObject, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { pacer } from '../../basics/pacer';
import { counted } from '../../basics/text';
import { inZone, iso } from '../../basics/time';
import { askToFetch } from '../../connection/requests';
import { describeDifference, describeLedgerStart } from '../../messages/comparison';
import { describeShopTrouble } from '../../messages/connection';
import type { BookDifference, Period } from '../../model/comparison';
import { knownSinceOf } from '../../policy/orders/comparison';
import { orderRules, tellsOrders } from '../../policy/orders/mention';
import { compare, type Result } from '../../worker/comparison';
import { openForUser } from '../context';
import { executionStart } from '../engine/executionStart';
import { learnedTarget } from './imports';
import { fail, read, readTime, type Invocation } from './invocation';
import { readSales } from './sales';

function readPeriod(invocation: Invocation): Period {
	const [from, to] = [read(invocation, 'since'), read(invocation, 'until')];
	if (!from) fail(invocation, '"Since" is empty. Enter the beginning of the period to compare.');
	const [since, until] = [readTime(invocation, from), to ? readTime(invocation, to) : Date.now()];
	return since < until
		? { since, until }
		: fail(invocation, `"Since" must be before ${to ? '"Until"' : 'now'}.`);
}

function readTolerance(invocation: Invocation): number {
	const tolerance = Number(read(invocation, 'tolerance', 0.02));
	return Number.isFinite(tolerance) && tolerance >= 0
		? tolerance
		: fail(invocation, '"Tolerance" must be an amount of 0 or more, such as 0.02.');
}

function differenceView(difference: BookDifference, mayBeOlder: boolean): IDataObject {
	const { kind, number, shop, sales } = difference;
	const standing = sales.filter(({ isCancelled }) => !isCancelled);
	const counting = standing.length > 0 ? standing : sales;
	const sum = counting.reduce((all, { total = NaN }) => all + total, 0);
	return {
		orderNumber: number,
		difference: kind,
		summary: describeDifference(difference, mayBeOlder),
		placedAt: shop ? iso(shop.placedAt) : null,
		shopStatus: shop?.status ?? null,
		shopTotal: shop?.total ?? null,
		shopRefunded: shop?.refunded ?? null,
		currency: shop?.currency ?? null,
		erpSales: standing.length,
		erpCancelledSales: sales.length - standing.length,
		erpTotal: counting.length > 0 && !Number.isNaN(sum) ? Number(sum.toFixed(6)) : null,
	};
}

/** No item is the good result, so the editor has to say what was looked at. */
function addHints(context: IExecuteFunctions, { summary }: Result): void {
	const { orders, sales, differences, underWay, withoutNumber, knownSince } = summary;
	const leftOut = (count: number, why: string): string =>
		count > 0 ? ` Left out: ${counted(count, 'order')} ${why}.` : '';
	const message = `Compared ${counted(orders, 'order')} with ${counted(sales, 'sale')}, and found ${counted(differences, 'difference')}.${leftOut(underWay, 'still under way')}${leftOut(withoutNumber, 'without a known number')}`;
	const location = 'outputPane';
	context.addExecutionHints({ message, type: 'info', location });
	if (knownSince !== undefined) {
		const warning = describeLedgerStart(knownSince, context.getTimezone());
		context.addExecutionHints({ message: warning, type: 'warning', location });
	}
}

/** All items are one list, so an item that cannot be read fails the whole step. */
export async function compareSales(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const inbox = await openForUser(context);
	const invocation = { context, inbox, itemIndex: 0 };
	const [period, tolerance] = [readPeriod(invocation), readTolerance(invocation)];
	const sales = await readSales(invocation);
	const { endpoint, settings, credential } = await learnedTarget(invocation);
	if (!tellsOrders(orderRules(settings, credential.scheme)))
		fail(
			invocation,
			'The trigger cannot tell this sender\'s orders apart, so it keeps no ledger. Fill in its option "Order Number Field", and publish.',
		);
	if (endpoint.connects) {
		const { trouble } = await askToFetch(inbox, endpoint, { catchUpFrom: period.since });
		if (trouble)
			fail(
				invocation,
				`Nothing was compared, because the shop could not be asked for its latest changes. ${describeShopTrouble(trouble)}`,
			);
	}
	const readAt = executionStart(context);
	const result =
		(await compare(inbox, endpoint, { ...period, sales, tolerance, readAt })) ??
		fail(
			invocation,
			`This period cannot be compared, because it is from before the ledger began. Orders are known since ${inZone(knownSinceOf(endpoint), context.getTimezone())}.`,
		);
	addHints(context, result);

	const items: INodeExecutionData[] = [];
	const letOthersIn = pacer();
	for (const difference of result.differences) {
		const json = differenceView(difference, result.summary.knownSince !== undefined);
		const sale = difference.sales.find(({ isCancelled }) => !isCancelled) ?? difference.sales[0];
		items.push({ json, pairedItem: { item: sale?.item ?? 0 } });
		await letOthersIn();
	}
	return items;
}
