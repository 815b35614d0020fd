// Reads the ERP's sales from the node's input items.
import { pacer } from '../../basics/pacer';
import { clip, quote } from '../../basics/text';
import type { Sale } from '../../model/comparison';
import { comparedAs } from '../../policy/orders/comparison';
import { fail, read, type Invocation } from './invocation';

type Reader = (itemIndex: number) => unknown;

/** `{{ $json.a.b }}`, and `{{ $json.a === 'text' }}`. */
const PLAIN_FIELD = /^=\{\{\s*\$json((?:\.[A-Za-z_]\w*)+)(?:\s*===\s*(['"])([\w -]*)\2)?\s*\}\}$/;

/** Nothing if the parameter is left empty. A plain field is read directly, since n8n's sandbox is slow for a year's sales. */
function readerOf(invocation: Invocation, name: string): Reader | undefined {
	const { context } = invocation;
	const written = context.getNode().parameters[name];
	if (written === undefined || written === '' || written === '=') return undefined;
	const evaluate: Reader = (itemIndex) => read({ ...invocation, itemIndex }, name);
	const [, path, , equalTo] = PLAIN_FIELD.exec(String(written)) ?? [];
	if (!path) return evaluate;
	const [items, steps] = [context.getInputData(), path.slice(1).split('.')];
	return (itemIndex) => {
		const value = steps.reduce<unknown>(
			(at, step) => (at as Record<string, unknown> | null | undefined)?.[step],
			items[itemIndex].json,
		);
		return equalTo === undefined ? value : value === equalTo;
	};
}

/** A comma counts as the decimal sign only where it cannot separate thousands. */
function toTotal(value: unknown): number | undefined {
	if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
	const text = typeof value === 'string' ? value.trim() : '';
	return /^-?\d{1,15}(\.\d+|,\d{1,2})?$/.test(text) ? Number(text.replace(',', '.')) : undefined;
}

function toCancelled(value: unknown): boolean | undefined {
	const text = String(value ?? '').toLowerCase();
	if (['true', '1'].includes(text)) return true;
	return ['false', '0', ''].includes(text) ? false : undefined;
}

const shown = (value: unknown): string =>
	value === undefined || value === '' ? 'empty' : clip(quote(value));

export async function readSales(invocation: Invocation): Promise<Sale[]> {
	const [numberAt, totalAt, cancelledAt] = ['orderNumber', 'total', 'cancelled'].map((name) =>
		readerOf(invocation, name),
	);
	const sales: Sale[] = [];
	const letOthersIn = pacer();
	for (const [item, { json }] of invocation.context.getInputData().entries()) {
		// That is what Always Output Data makes of an empty list.
		if (Object.keys(json).length === 0) continue;
		const reject = (what: string): never =>
			fail({ ...invocation, itemIndex: item }, `Item ${item + 1} ${what} Nothing was compared.`);

		const given = numberAt?.(item);
		const number = ['string', 'number'].includes(typeof given) ? String(given).trim() : '';
		if (comparedAs(number) === '')
			reject(
				`has no order number: it is ${shown(given)}. Check "Order Number", and leave out the sales that are not from the shop.`,
			);
		const ofOrder = `(order ${quote(clip(number))})`;
		const [total, cancelled] = [totalAt?.(item), cancelledAt?.(item)];
		sales.push({
			item,
			number,
			total:
				totalAt &&
				(toTotal(total) ??
					reject(
						`${ofOrder} has a total that cannot be read: it is ${shown(total)}. "Total" must give a number such as 1234.50.`,
					)),
			isCancelled:
				toCancelled(cancelled) ??
				reject(
					`${ofOrder} has ${shown(cancelled)} for "Cancelled", which must give true or false, as {{ $json.state === 'cancel' }} does.`,
				),
		});
		await letOthersIn();
	}
	return sales;
}
