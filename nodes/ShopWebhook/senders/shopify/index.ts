import { valueAt } from '../../verify/body';
import { header } from '../../verify/request';
import { readDigests } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { shopifyBody, shopifyHeaders } from './samples';

export const shopify: Sender = {
	label: 'Shopify',
	signing: {
		format: () => ({ headers: ['X-Shopify-Hmac-Sha256'], encoding: 'base64' }),
		read: readDigests,
	},
	identify({ headers, raw }, body) {
		const name = header(headers, 'X-Shopify-Topic');
		return {
			name,
			key: header(headers, 'X-Shopify-Webhook-Id') || hashKey(`${name}\n`, raw),
			test: header(headers, 'X-Shopify-Test') === 'true' || valueAt(body, 'test') === true,
		};
	},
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
	// Refunds and fulfilments name their order by its id alone.
	orderNumberFields: (name) => (/^(draft_)?orders\//.test(name) ? ['name', 'order_number'] : []),
	samples: { mainEvent: 'orders/create', body: shopifyBody, headers: shopifyHeaders },
};
