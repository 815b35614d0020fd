import type { Money } from '../../model/orderSummary';
import { textAt, valueAt, type Json } from '../../verify/body';

// Stripe counts in cents, except in these.
const WHOLE_UNITS = /^(bif|clp|djf|gnf|jpy|kmf|krw|mga|pyg|rwf|vnd|vuv|xaf|xof|xpf)$/;
const THOUSANDTHS = /^(bhd|jod|kwd|omr|tnd)$/;

/** The first of these fields that the event's object has. */
export function moneyIn(event: Json, fields: string[]): Money | undefined {
	const currency = textAt(event, 'data.object.currency');
	const units = fields
		.map((name) => valueAt(event, `data.object.${name}`))
		.find((value) => typeof value === 'number');
	if (units === undefined) return undefined;
	const perWhole = WHOLE_UNITS.test(currency) ? 1 : THOUSANDTHS.test(currency) ? 1000 : 100;
	return { amount: units / perWhole, currency: currency.toUpperCase() };
}

/** Nothing for a body that is not Stripe's. */
export const stripeTotal = (body: Json): Money | undefined =>
	textAt(body, 'object') === 'event'
		? moneyIn(body, ['amount_total', 'total', 'amount'])
		: undefined;
