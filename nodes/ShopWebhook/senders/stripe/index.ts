import type { Money } from '../../model/orderSummary';
import { textAt, valueAt, type Json } from '../../verify/body';
import { TIME_AND_V1 } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { stripeConnection } from './connection';
import { stripeOrders } from './orders';
import { stripeBody } from './samples';

// Stripe counts in cents, except in these.
const WHOLE_UNITS = /^(bif|clp|djf|gnf|jpy|kmf|krw|mga|pyg|rwf|vnd|vuv|xaf|xof|xpf)$/;
const THOUSANDTHS = /^(bhd|jod|kwd|omr|tnd)$/;

/** Nothing for a body that is not Stripe's. */
export function stripeTotal(body: Json): Money | undefined {
	const currency = textAt(body, 'data.object.currency');
	const units = ['amount_total', 'total', 'amount']
		.map((name) => valueAt(body, `data.object.${name}`))
		.find((value) => typeof value === 'number');
	if (textAt(body, 'object') !== 'event' || units === undefined) return undefined;
	const perWhole = WHOLE_UNITS.test(currency) ? 1 : THOUSANDTHS.test(currency) ? 1000 : 100;
	return { amount: units / perWhole, currency: currency.toUpperCase() };
}

export const stripe: Sender = {
	label: 'Stripe',
	outputs: [
		['Checkout', 'checkout.session.completed'],
		['Payment', 'payment_intent.succeeded'],
		['Refund', 'charge.refunded'],
	],
	signing: {
		format: () => ({ headers: ['Stripe-Signature'], encoding: 'hex' }),
		...TIME_AND_V1,
	},
	identify: ({ raw }, body) => ({
		name: textAt(body, 'type'),
		key: textAt(body, 'id') || hashKey(raw),
		test: valueAt(body, 'livemode') === false,
	}),
	headers: [],
	retries: {
		rules: 'Stripe retries each event for three days, and in a sandbox for a few hours.',
		// It publishes only how long it goes on.
		waitsMinutes: [5, 30, 120, 300, 600, 1440, 1800],
	},
	orders: stripeOrders,
	connection: stripeConnection,
	samples: { body: stripeBody, headers: () => ({}), testMark: (test) => ({ livemode: !test }) },
};

export const isDelayedPayment = (name: string): boolean =>
	name.startsWith('checkout.session.async_payment_');
