// A list as a spreadsheet.
import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';

import type { EventFilters } from '../inbox/queries/filters';
import type { Order } from '../inbox/queries/orders';
import type { Money } from '../model/orderSummary';
import { causeOf, failureOf } from '../model/outcome';
import type { EventRow } from '../model/rows';
import { answerInWords } from './faults';
import { describeIds, glanceAt, nameOfEvent } from './glance';
import type { Reply } from './reply';
import { standingOf } from './standing';
import { stateOf, stateOfOrder } from './state';
import { timeOf, type Visit } from './visit';

export const DELIMITERS = { comma: ',', semicolon: ';' };
export type Delimiter = keyof typeof DELIMITERS;

/** Excel splits at a semicolon wherever a comma is the decimal sign. */
export const usualDelimiter = ({ now }: Visit): Delimiter =>
	now.locale?.startsWith('de') || (1.5).toLocaleString(now.locale ?? 'en').includes(',')
		? 'semicolon'
		: 'comma';

// Also after the other delimiter, at which an Excel in another language would begin a new cell.
const FORMULA = /(^|[;,\t\r\n])(?=[\s"]{0,20}[=+\-@＝＋－＠])/g;

const asText = (text: string | null | undefined): string =>
	(text ?? '').trim().replace(FORMULA, "$1'");

function problemOf(visit: Visit, event: EventRow): string {
	if (!['failed', 'stuck'].includes(stateOf(event)) && event.waitsFor !== 'step') return '';
	const failure = failureOf(causeOf(event));
	return [
		`${nameOfEvent(visit, event)}:`,
		standingOf(visit, event),
		failure && answerInWords(visit, failure),
	]
		.filter(Boolean)
		.join(' ');
}

function toRecord(visit: Visit, order: Order, decimalSign: string): string[] {
	const { lead, main, number, erpIds, events } = order;
	const { customer, total, refunded, inShop } = glanceAt(visit, order);
	const amount = (money?: Money): string => String(money?.amount ?? '').replace('.', decimalSign);
	return [
		asText(number),
		timeOf(visit, main.receivedAt).toFormat('yyyy-MM-dd HH:mm:ss'),
		visit.words.states[stateOfOrder(order)],
		asText(customer),
		amount(total),
		asText(total?.currency),
		asText(erpIds.map((step) => describeIds(step)).join(' | ')),
		asText(problemOf(visit, lead)),
		inShop ?? '',
		amount(refunded),
		asText([...new Set(events.map((event) => nameOfEvent(visit, event)))].join(' | ')),
	];
}

export function csvReply(visit: Visit, filters: EventFilters): Reply {
	const { inbox, query, words, now } = visit;
	const asked = query.get('delimiter') ?? '';
	const delimiter = Object.hasOwn(DELIMITERS, asked) ? (asked as Delimiter) : usualDelimiter(visit);
	const decimalSign = delimiter === 'semicolon' && now.locale !== 'de-CH' ? ',' : '.';
	const options = {
		delimiter: DELIMITERS[delimiter],
		record_delimiter: 'windows',
		quoted_match: /[\r\n]/,
	};
	async function* chunks(): AsyncGenerator<string> {
		// Without the byte order mark, Excel does not read it as UTF-8.
		yield stringify([words.csv.columns], { ...options, bom: true });
		for await (const rows of inbox.queries.allOrders(filters))
			yield stringify(
				rows.map((row) => toRecord(visit, row, decimalSign)),
				options,
			);
	}
	return {
		status: 200,
		headers: {
			'Content-Type': 'text/csv; charset=utf-8',
			'Content-Disposition': `attachment; filename="${words.csv.file}-${now.toISODate()}.csv"`,
		},
		body: Readable.from(chunks(), { highWaterMark: 1 }),
	};
}
