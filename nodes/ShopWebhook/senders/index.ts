// What each sender does, apart from how it signs and names an event.
import type { SchemeName } from '../verify/credential';

export interface Sender {
	/** As under Sender in the credential. Nothing for a way of signing that many have. */
	label?: string;
	/** What it does when a delivery fails. */
	rules: string;
	/** It gives up on the endpoint after so many failures in a row. */
	failureLimit?: number;
	neverRetries?: true;
	/** The headers that describe an event, and so go into the item. */
	headers: string[];
	/** The event that opens an order, and those that depend on it. */
	opens: RegExp;
	follows: RegExp;
}

const UNKNOWN = {
	rules: 'How often the sender tries again, and when it gives up on the endpoint, is up to it.',
	opens: /^(?!.*draft)(.*[./_])?orders?[./_](created?|placed)$/i,
	follows: /^(?!.*draft)(.*[./_])?orders?[./_]/i,
};

export const SENDERS: Record<SchemeName, Sender> = {
	shop: {
		label: 'Shop',
		rules:
			'The shop tries each event for 81 minutes, and switches the endpoint off after 10 failures in a row.',
		failureLimit: 10,
		headers: ['x-shop-event', 'x-idempotency-key'],
		opens: /^order\.created$/,
		follows: /^order\.line_item\.created$/,
	},
	shopify: {
		label: 'Shopify',
		rules:
			'Shopify retries 8 times in 4 hours, and then deletes a subscription that was made through its Admin API.',
		failureLimit: 8,
		headers: [
			'topic',
			'shop-domain',
			'triggered-at',
			'webhook-id',
			'event-id',
			'api-version',
			'name',
			'test',
		].map((name) => `x-shopify-${name}`),
		opens: /^orders\/create$/,
		follows: /^(orders|refunds|fulfillments|order_transactions)\//,
	},
	woocommerce: {
		label: 'WooCommerce',
		rules:
			'WooCommerce never sends an event again, and switches the webhook off at the seventh failure in a row. Give it the receiver (shop-webhook receive), which stays open while n8n restarts.',
		failureLimit: 7,
		neverRetries: true,
		headers: ['source', 'topic', 'resource', 'event', 'id', 'delivery-id'].map(
			(name) => `x-wc-webhook-${name}`,
		),
		opens: /^order\.created$/,
		follows: /^order\./,
	},
	stripe: {
		label: 'Stripe',
		rules: 'Stripe retries each event for three days, and in a sandbox for a few hours.',
		headers: [],
		opens: /^checkout\.session\.completed$/,
		follows: /^(checkout\.session\.async_payment_\w+|payment_intent\.succeeded|charge\.refunded)$/,
	},
	standardWebhooks: {
		...UNKNOWN,
		headers: ['user-agent', 'webhook-id', 'webhook-timestamp', 'svix-id', 'svix-timestamp'],
	},
	hmac: { ...UNKNOWN, headers: ['user-agent', 'x-idempotency-key', 'x-request-id'] },
};

export const isSender = (name: string): name is SchemeName => Object.hasOwn(SENDERS, name);

/** An endpoint's sender is not known until its credential has been read. */
export const senderOf = (name: string | null | undefined): Sender =>
	SENDERS[name && isSender(name) ? name : 'hmac'];
