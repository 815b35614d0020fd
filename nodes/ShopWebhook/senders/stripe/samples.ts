import type { Fields, Occasion } from '../sender';

const CREATED = 1_772_440_200;
const address = {
	line1: 'Sample Street 1',
	line2: null,
	postal_code: '10115',
	city: 'Berlin',
	state: null,
	country: 'DE',
};
const person = { name: 'Sample Customer', email: 'customer@example.com', phone: null, address };

function objectOf({ event, order, test }: Occasion): Fields | undefined {
	const paymentIntent = `pi_sample${order}`;
	const common = {
		created: CREATED,
		currency: 'eur',
		customer: 'cus_sample',
		livemode: !test,
		metadata: {},
	};
	if (/^checkout\.session\.(completed|async_payment_)/.test(event)) {
		return {
			id: `cs_sample${order}`,
			object: 'checkout.session',
			...common,
			mode: 'payment',
			status: 'complete',
			payment_status: event.endsWith('failed') ? 'unpaid' : 'paid',
			payment_intent: paymentIntent,
			client_reference_id: order,
			amount_subtotal: 2500,
			amount_total: 2500,
			customer_details: person,
			customer_email: null,
		};
	}
	if (event === 'payment_intent.succeeded')
		return {
			id: paymentIntent,
			object: 'payment_intent',
			...common,
			status: 'succeeded',
			amount: 2500,
			amount_received: 2500,
			latest_charge: `ch_sample${order}`,
			description: null,
			receipt_email: null,
		};
	if (event !== 'charge.refunded') return undefined;
	return {
		id: `ch_sample${order}`,
		object: 'charge',
		...common,
		status: 'succeeded',
		payment_intent: paymentIntent,
		amount: 2500,
		amount_captured: 2500,
		amount_refunded: 2500,
		paid: true,
		refunded: true,
		billing_details: person,
	};
}

export function stripeBody(occasion: Occasion): Fields | undefined {
	const { event, key, test } = occasion;
	const object = objectOf(occasion);
	return (
		object && {
			id: key,
			object: 'event',
			type: event,
			api_version: '2025-09-30.clover',
			created: CREATED,
			livemode: !test,
			pending_webhooks: 1,
			request: { id: null, idempotency_key: null },
			data: { object },
		}
	);
}
