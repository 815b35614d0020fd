import { textAt, valueAt } from '../../verify/body';
import { readTimeAndV1 } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { stripeBody } from './samples';

export const stripe: Sender = {
	label: 'Stripe',
	signing: {
		format: () => ({ headers: ['Stripe-Signature'], encoding: 'hex' }),
		read: readTimeAndV1,
	},
	identify: ({ raw }, body) => ({
		name: textAt(body, 'type'),
		key: textAt(body, 'id') || hashKey(raw),
		test: valueAt(body, 'livemode') === false,
	}),
	rules: 'Stripe retries each event for three days, and in a sandbox for a few hours.',
	headers: [],
	opens: /^checkout\.session\.completed$/,
	follows: /^(checkout\.session\.async_payment_\w+|payment_intent\.succeeded|charge\.refunded)$/,
	samples: { mainEvent: 'checkout.session.completed', body: stripeBody, headers: () => ({}) },
};

export const isDelayedPayment = (name: string): boolean =>
	name.startsWith('checkout.session.async_payment_');
