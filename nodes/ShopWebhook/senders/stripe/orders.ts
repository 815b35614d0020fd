// Stripe knows no orders. One payment stands for one, and is known by its payment intent.
import { textAt, valueAt, type Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { firstTime } from '../times';
import { amountAt } from '../versions';
import { moneyIn, stripeTotal } from './money';

const CHECKOUT = 'checkout.session.completed';
const PAYMENT = 'payment_intent.succeeded';
const REFUND = 'charge.refunded';
const PAYMENT_EVENT = /^(checkout\.session|payment_intent|charge|invoice|invoice_payment)\./;
const SALES = [
	CHECKOUT,
	'checkout.session.async_payment_succeeded',
	PAYMENT,
	'charge.succeeded',
	'invoice.paid',
	'invoice.payment_succeeded',
];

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
const ID_FIELDS = inObject('payment_intent', 'payment_intent.id', 'payment.payment_intent', 'id');

/** The event carries the charge, which lists its refunds only in old versions of the API. */
function refundIn(event: Json): Json | undefined {
	const [now, before] = ['object', 'previous_attributes'].map((part) =>
		amountAt(event, `data.${part}.amount_refunded`),
	);
	const currency = textAt(event, 'data.object.currency');
	return (
		valueAt(event, 'data.object.refunds.data.0') ??
		(now === undefined ? undefined : { amount: now - (before ?? 0), currency })
	);
}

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
			// A checkout names its invoice. A payment does so only in versions from before April 2025.
			token: firstValue(
				body,
				name.startsWith('invoice.') ? inObject('id') : inObject('invoice', 'invoice.id'),
			),
			changedAt: firstTime(body, ['created']),
			total: SALES.includes(name) ? stripeTotal(body) : undefined,
			refunded: name === REFUND ? moneyIn(body, ['amount_refunded'])?.amount : undefined,
			announces:
				name === REFUND
					? { kind: 'refund', id: textAt(body, 'id'), at: firstTime(body, ['created']) }
					: undefined,
			createdAt: firstTime(body, ['data.object.created', 'created']),
			// Only the API lists a checkout that was never completed.
			isDraft: name === CHECKOUT && /^(open|expired)$/.test(textAt(body, 'data.object.status')),
			isWhole: isSession,
			isPaid:
				/(succeeded|\.paid)$/.test(name) ||
				/^(paid|no_payment_required)$/.test(textAt(body, 'data.object.payment_status')),
		};
	},
	life: { refund: { name: REFUND } },
	refundIn,
	saleEvents: SALES,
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
