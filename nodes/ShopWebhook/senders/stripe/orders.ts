// Stripe knows no orders. One payment stands for one, and is known by its payment intent.
import { textAt, valueAt } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { firstTime } from '../times';

const CHECKOUT = 'checkout.session.completed';
const PAYMENT = 'payment_intent.succeeded';
const PAYMENT_EVENT = /^(checkout\.session|payment_intent|charge|invoice)\./;

const inObject = (...names: string[]): string[] => names.map((name) => `data.object.${name}`);

// Shops pass their number along in one of the first three.
const NUMBER_FIELDS = inObject(
	'metadata.order_number',
	'metadata.order_id',
	'client_reference_id',
	'number',
	'payment_intent',
	'id',
);
// A checkout for a subscription, or for nothing to pay, has no payment intent.
const ID_FIELDS = inObject('payment_intent', 'payment_intent.id', 'id');

export const stripeOrders: Orders = {
	openingEvent: CHECKOUT,
	opens: /^checkout\.session\.completed$/,
	follows: /^(checkout\.session\.async_payment_\w+|payment_intent\.succeeded|charge\.refunded)$/,
	numberFields: (name) => (PAYMENT_EVENT.test(name) ? NUMBER_FIELDS : []),
	read(name, body) {
		if (!PAYMENT_EVENT.test(name)) return undefined;
		const isSession = [CHECKOUT, 'checkout.session.async_payment_succeeded'].includes(name);
		const isOther = isSession && !/^(checkout\.session)?$/.test(textAt(body, 'data.object.object'));
		return {
			id: isOther ? undefined : firstValue(body, ID_FIELDS),
			// All that a subscription's checkout has in common with its first payment.
			token: firstValue(body, inObject('invoice', 'invoice.id')),
			createdAt: firstTime(body, ['data.object.created', 'created']),
			// Only the API lists a checkout that was never completed.
			isDraft: name === CHECKOUT && /^(open|expired)$/.test(textAt(body, 'data.object.status')),
			isWhole: isSession,
			isPaid:
				name.endsWith('succeeded') ||
				/^(paid|no_payment_required)$/.test(textAt(body, 'data.object.payment_status')),
		};
	},
	announcedTwiceBy: [CHECKOUT, PAYMENT],
	toEventBody: (object) =>
		valueAt(object, 'data.object')
			? object
			: {
					object: 'event',
					type: CHECKOUT,
					livemode: valueAt(object, 'livemode') ?? true,
					data: { object },
				},
};
