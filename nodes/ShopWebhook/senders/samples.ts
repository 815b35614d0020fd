// Invented events, in the shape that each sender documents. Real ones have more fields.
import type { Json } from '../verify/body';
import type { SchemeName } from '../verify/credential';
import { shopBody } from './shop/samples';
import { shopifyBody, shopifyHeaders } from './shopify/samples';
import { stripeBody } from './stripe/samples';
import { wooCommerceBody, wooCommerceHeaders } from './woocommerce/samples';

export interface Occasion {
	event: string;
	key: string;
	order: string;
	test: boolean;
}

export type Fields = { [name: string]: Json };

interface Samples {
	mainEvent: string;
	/** Nothing for an event whose shape is not known. */
	body(occasion: Occasion): Fields | undefined;
	/** All but the signature. */
	headers(occasion: Omit<Occasion, 'order'>): Record<string, string>;
}

export const SAMPLES: Record<SchemeName, Samples> = {
	shop: {
		mainEvent: 'order.created',
		body: shopBody,
		headers: ({ event, key }) => ({ 'x-shop-event': event, 'x-idempotency-key': key }),
	},
	shopify: { mainEvent: 'orders/create', body: shopifyBody, headers: shopifyHeaders },
	woocommerce: { mainEvent: 'order.created', body: wooCommerceBody, headers: wooCommerceHeaders },
	stripe: { mainEvent: 'checkout.session.completed', body: stripeBody, headers: () => ({}) },
	standardWebhooks: {
		mainEvent: 'order.created',
		body: () => undefined,
		headers: ({ key }) => ({ 'webhook-id': key }),
	},
	hmac: {
		mainEvent: 'order.created',
		body: () => undefined,
		headers: ({ key }) => ({ 'x-idempotency-key': key }),
	},
};

/** A stand-in has no field but those that name the event, since one that is mapped would be empty. */
export function sampleBody(
	sender: SchemeName,
	occasion: Occasion,
): { body: Fields; isStandIn: boolean } {
	const { event, key, test } = occasion;
	const body = SAMPLES[sender].body(occasion);
	const naming: Fields = sender === 'stripe' ? { livemode: !test } : test ? { _test: true } : {};
	return { body: body ?? { id: key, type: event, ...naming }, isStandIn: !body };
}
