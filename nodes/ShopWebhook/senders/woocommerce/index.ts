import { randomUUID } from 'node:crypto';

import { textAt } from '../../verify/body';
import { readField } from '../../verify/fields';
import { header } from '../../verify/request';
import { BARE_DIGEST } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { wooCommerceConnection } from './connection';
import { wooCommerceOrders } from './orders';
import { wooCommerceBody, wooCommerceHeaders, wooCommerceRefund } from './samples';

const ENTITIES = {
	'&': 'amp|#0*38|#x0*26',
	'<': 'lt|#0*60',
	'>': 'gt|#0*62',
	'"': 'quot|#0*34|#x0*22',
	"'": '#0*39|#x0*27',
};

/** WordPress decodes just these, and once. */
const withoutEntities = (secret: string): string =>
	secret.replace(
		/&([#\w]+);/g,
		(all, name: string) =>
			Object.entries(ENTITIES).find(([, names]) => new RegExp(`^(${names})$`).test(name))?.[0] ??
			all,
	);

const keyOf = (secret: string): Buffer => Buffer.from(withoutEntities(secret));

/** The name of what WooCommerce sends when it could not read the order itself. */
export const SENDER_ERROR = 'woocommerce.error';

const identify: Sender['identify'] = ({ headers, raw }, body) => {
	const name = header(headers, 'X-WC-Webhook-Topic');
	const id = readField('id', headers, body);
	// Each of these stands for another order.
	if (!id && textAt(body, 'code') && textAt(body, 'message'))
		return { name: SENDER_ERROR, key: randomUUID(), test: false };
	// The delivery id is a hash of the current second, so two orders can share it. It only helps for
	// deletions and actions, whose bodies are the same each time they happen.
	const repeats = name.endsWith('.deleted') || name.startsWith('action.');
	const occasion = repeats ? header(headers, 'X-WC-Webhook-Delivery-ID') : '';
	const subject = {
		id: [header(headers, 'X-WC-Webhook-Source'), name.split('.')[0], id].join('\n'),
		state: hashKey(raw),
		// An order's states carry the time of their change, so the same bytes are the same change.
		recurs:
			!name.endsWith('.created') &&
			!(name.startsWith('order.') && textAt(body, 'date_modified_gmt')),
	};
	return {
		name,
		key: hashKey(`${name}\n${occasion}\n`, raw),
		test: false,
		subject: id ? subject : undefined,
	};
};

export const woocommerce: Sender = {
	label: 'WooCommerce',
	outputs: [
		['Created', 'order.created'],
		['Updated', 'order.updated'],
		['Deleted', 'order.deleted'],
	],
	signing: {
		format: () => ({ headers: ['X-WC-Webhook-Signature'], encoding: 'base64' }),
		...BARE_DIGEST,
		write: ({ name, credential, digest }) => ({ [name]: digest('', keyOf(credential.secret)) }),
		otherKeys: (secret) => [keyOf(secret)],
		isPing: ({ raw }) => raw.length < 40 && /^webhook_id=\d+$/.test(raw.toString()),
	},
	identify,
	headers: ['source', 'topic', 'resource', 'event', 'id', 'delivery-id'].map(
		(name) => `x-wc-webhook-${name}`,
	),
	namesEventInHeader: true,
	retries: {
		rules:
			'WooCommerce never sends an event again, and switches the webhook off at the seventh failure in a row. With "Manage Webhooks and Fetch Orders", the trigger fetches missed orders. The receiver (shop-webhook receive) stays open while n8n restarts.',
		waitsMinutes: [],
		failureLimit: 7,
	},
	orders: wooCommerceOrders,
	connection: wooCommerceConnection,
	samples: { body: wooCommerceBody, headers: wooCommerceHeaders, refund: wooCommerceRefund },
};
