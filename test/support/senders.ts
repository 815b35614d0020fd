// Invented requests in each sender's form, signed without the package's own signer.
import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';

import { postRaw } from '../../harness/http';
import { SECRET } from '../../harness/shop';

export const digest = (body, encoding, key = SECRET) =>
	createHmac('sha256', key).update(body).digest(encoding);

const request = (content, headersOf) => {
	const body = typeof content === 'string' ? content : JSON.stringify(content);
	return { body, headers: headersOf(body) };
};

export const hmac = (content, headers = {}, name = 'x-signature', prefix = '') =>
	request(content, (body) => ({ [name]: prefix + digest(body, 'hex'), ...headers }));

export const shopify = (topic, id, content, headers = {}) =>
	request(content, (body) => ({
		'x-shopify-hmac-sha256': digest(body, 'base64'),
		'x-shopify-topic': topic,
		'x-shopify-webhook-id': id,
		...headers,
	}));

export const wooCommerce = (topic, content, headers = {}, secret = SECRET) =>
	request(content, (body) => ({
		'x-wc-webhook-signature': digest(body, 'base64', secret),
		'x-wc-webhook-topic': topic,
		'x-wc-webhook-source': 'https://tea.example/',
		'x-wc-webhook-delivery-id': 'same-second',
		...headers,
	}));

export const stripe = (content, secret = SECRET) =>
	request(JSON.stringify(content, null, 2), (payload) => ({
		'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret }),
	}));

export const WHSEC = `whsec_${Buffer.from('a secret of 24 bytes ...').toString('base64')}`;

export function standard(id, content, names = 'webhook', secret = WHSEC) {
	const time = new Date();
	return request(content, (body) => ({
		[`${names}-id`]: id,
		[`${names}-timestamp`]: String(Math.floor(time / 1000)),
		[`${names}-signature`]: new Webhook(secret).sign(id, time, body),
	}));
}

const bigCommerce = (id, hash) =>
	standard(
		id,
		{ scope: 'store/order/created', data: { type: 'order', id: 7 }, hash },
		'webhook',
		Buffer.from(SECRET).toString('base64'),
	);

const HEX_SECRET = '00ff7f80'.repeat(8);

/** The rows of the reference's table. `event(id, attempt)` is one delivery of the event `id`. */
export const WELL_KNOWN = [
	{
		sender: 'BigCommerce',
		credential: { scheme: 'standardWebhooks', eventFrom: 'body:scope' },
		name: 'store/order/created',
		event: (id) => bigCommerce(id, 'same'),
	},
	{
		sender: 'BigCommerce, by its hash',
		credential: { scheme: 'standardWebhooks', eventFrom: 'body:scope', keyFrom: 'body:hash' },
		name: 'store/order/created',
		event: (hash, attempt) => bigCommerce(`${hash}-${attempt}`, hash),
	},
	{
		sender: 'GitHub',
		credential: {
			scheme: 'hmac',
			signatureHeader: 'X-Hub-Signature-256',
			signaturePrefix: 'sha256=',
			eventFrom: 'header:X-GitHub-Event',
			keyFrom: 'header:X-GitHub-Delivery',
		},
		name: 'star',
		event: (id) =>
			hmac(
				{ action: 'created' },
				{ 'x-github-event': 'star', 'x-github-delivery': id },
				'x-hub-signature-256',
				'sha256=',
			),
	},
	{
		sender: 'Lemon Squeezy',
		credential: {
			scheme: 'hmac',
			eventFrom: 'body:meta.event_name',
			testFrom: 'body:meta.test_mode',
			equalBodies: 'duplicate',
		},
		name: 'order_created',
		event: (id) => hmac({ meta: { event_name: 'order_created', test_mode: false }, data: { id } }),
		trial: hmac({ meta: { event_name: 'order_created', test_mode: true }, data: { id: 't' } }),
	},
	{
		sender: 'Shopware 6',
		credential: {
			scheme: 'hmac',
			signatureHeader: 'shopware-shop-signature',
			eventFrom: 'body:data.event',
			keyFrom: 'body:source.eventId',
		},
		name: 'checkout.order.placed',
		event: (eventId, attempt) =>
			hmac(
				{ data: { event: 'checkout.order.placed' }, source: { eventId }, timestamp: attempt },
				{},
				'shopware-shop-signature',
			),
	},
	{
		sender: 'Squarespace',
		credential: {
			scheme: 'hmac',
			secret: HEX_SECRET,
			signatureHeader: 'Squarespace-Signature',
			eventFrom: 'body:topic',
			keyFrom: 'body:id',
		},
		name: 'order.create',
		event: (id) =>
			request({ id, topic: 'order.create', data: { orderId: id } }, (body) => ({
				'squarespace-signature': digest(body, 'hex', Buffer.from(HEX_SECRET, 'hex')),
			})),
	},
	{
		sender: 'Svix',
		credential: { scheme: 'standardWebhooks', secret: WHSEC },
		name: 'email.sent',
		event: (id) => standard(id, { type: 'email.sent' }, 'svix'),
	},
];

/** Gives the status that the answer names, such as `stored`. */
export const postTo = async (url, { body, headers }) =>
	JSON.parse((await postRaw(url, [body], { 'content-type': 'application/json', ...headers })).text)
		.status;
