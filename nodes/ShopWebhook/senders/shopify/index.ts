import type { IncomingHttpHeaders } from 'node:http';

import { valueAt } from '../../verify/body';
import { header } from '../../verify/request';
import { BARE_DIGEST } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { shopifyConnection } from './connection';
import { shopifyOrders } from './orders';
import { shopifyBody, shopifyHeaders } from './samples';

/** Its newer Events deliveries spell the same headers without `X-`. */
const shopifyHeader = (headers: IncomingHttpHeaders, name: string): string =>
	header(headers, `X-Shopify-${name}`) || header(headers, `Shopify-${name}`);

export const shopify: Sender = {
	label: 'Shopify',
	outputs: [
		['Created', 'orders/create'],
		['Paid', 'orders/paid'],
		['Cancelled', 'orders/cancelled'],
	],
	signing: {
		format: () => ({
			headers: ['X-Shopify-Hmac-Sha256', 'Shopify-Hmac-Sha256'],
			encoding: 'base64',
		}),
		...BARE_DIGEST,
	},
	identify({ headers, raw }, body) {
		const name = shopifyHeader(headers, 'Topic');
		// One event can come under several topics, so its id alone is no key.
		const eventId = shopifyHeader(headers, 'Event-Id');
		const occasion = hashKey(`${name}\n${eventId}`, raw);
		return {
			name,
			key: shopifyHeader(headers, 'Webhook-Id') || occasion,
			occasion: eventId ? occasion : undefined,
			test: shopifyHeader(headers, 'Test') === 'true' || valueAt(body, 'test') === true,
		};
	},
	headers: [
		'topic',
		'shop-domain',
		'triggered-at',
		'webhook-id',
		'event-id',
		'api-version',
		'name',
		'test',
		'action',
		'handle',
		'resource-id',
	].flatMap((name) => [`x-shopify-${name}`, `shopify-${name}`]),
	namesEventInHeader: true,
	retries: {
		rules:
			'Shopify retries 8 times in 4 hours, and then deletes a subscription that was made through its Admin API.',
		// It publishes only how long it goes on.
		waitsMinutes: [1, 2, 4, 8, 15, 30, 60, 120],
		failureLimit: 8,
	},
	orders: shopifyOrders,
	connection: shopifyConnection,
	samples: {
		body: shopifyBody,
		headers: shopifyHeaders,
		testMark: (test) => ({ test }),
	},
};
