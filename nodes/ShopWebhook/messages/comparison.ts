// The wording for a comparison with the ERP.
import { counted, quote } from '../basics/text';
import { inZone } from '../basics/time';
import type { BookDifference, Comparison } from '../model/comparison';
import type { Warning } from '../model/warning';

const EXAMPLES = 5;

const amount = (value: number | null | undefined): string =>
	value?.toLocaleString('en', { minimumFractionDigits: 2, useGrouping: false }) ?? 'no total';

/** With `mayBeOlder`, the period begins before the ledger does. */
export function describeDifference(
	{ kind, number, shop, sales }: BookDifference,
	mayBeOlder = false,
): string {
	const standing = sales.filter(({ isCancelled }) => !isCancelled);
	switch (kind) {
		case 'missing':
			return `Order ${number} is not in the ERP.`;
		case 'twice':
			return `Order ${number} is in the ERP ${standing.length} times.`;
		case 'total':
			return `Order ${number} has a total of ${amount(shop?.total)} in the shop, and ${amount(standing[0].total)} in the ERP.`;
		case 'cancelledInShop':
			return `Order ${number} is ${shop?.status} in the shop, but not cancelled in the ERP.`;
		case 'cancelledInErp':
			return `Order ${number} is cancelled in the ERP, but no cancellation is known from the shop.`;
		case 'unknown':
			return `The ERP has a sale${number && ` for ${quote(number)}`}, but no such order is known from the shop.${mayBeOlder ? ' It may be from before the ledger began.' : ''}`;
	}
}

export const describeLedgerStart = (knownSince: number, timeZone: string): string =>
	`The period begins before the ledger does, which has every order only since ${inZone(knownSince, timeZone)}. An earlier order may be missing in the ERP without showing, and its sale may show as unknown.`;

export const describeComparison = ({ comparedAt, differences }: Comparison, zone: string): string =>
	`The comparison with the ERP of ${inZone(comparedAt, zone)} found ${counted(differences, 'difference')}. The dashboard lists them. Put them right in the ERP, and compare again.`;

export function differencesWarning(
	fresh: BookDifference[],
	{ knownSince }: Pick<Comparison, 'knownSince'>,
	dashboardUrl?: string,
): Warning {
	const examples = fresh
		.slice(0, EXAMPLES)
		.map((one) => describeDifference(one, knownSince !== undefined));
	const sentences = [
		`The comparison with the ERP has found ${counted(fresh.length, 'new difference')}.`,
		...examples,
		fresh.length > EXAMPLES && `And ${fresh.length - EXAMPLES} more.`,
		dashboardUrl && `See them: ${dashboardUrl}?view=comparison`,
	];
	return { kind: 'differences', message: sentences.filter(Boolean).join(' '), quietMs: 0 };
}
