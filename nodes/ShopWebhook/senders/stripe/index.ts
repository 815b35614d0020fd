import { textAt, valueAt } from '../../verify/body';
import { TIME_AND_V1 } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { stripeConnection } from './connection';
import { stripeOrders } from './orders';
import { stripeBody } from './samples';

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

/** Such as `v1.checkout.session.completed`. It names its object, and carries none of its data. */
export const isThinEvent = (name: string): boolean =>
	/^v1\.(checkout|payment_intent|charge|invoice|refund)\./.test(name);
