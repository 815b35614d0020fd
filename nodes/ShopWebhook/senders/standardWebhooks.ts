import type { IncomingHttpHeaders } from 'node:http';

import { textAt } from '../verify/body';
import { header } from '../verify/request';
import { digestsIn, fromBase64 } from '../verify/schemes';
import type { Sender } from './sender';
import { identifyAsTold, UNKNOWN_ORDERS, UNKNOWN_RULES } from './unknown';

/** Svix uses the standard's names only for customers who pay for that. */
const standardHeader = (headers: IncomingHttpHeaders, name: string): string =>
	header(headers, `${header(headers, 'webhook-signature') ? 'webhook' : 'svix'}-${name}`);

export const standardWebhooks: Sender = {
	label: 'Standard Webhooks',
	description: 'Also Svix and BigCommerce',
	signing: {
		format: () => ({ headers: ['webhook-signature', 'svix-signature'], encoding: 'base64' }),
		read(value, headers) {
			const [id, time] = [standardHeader(headers, 'id'), standardHeader(headers, 'timestamp')];
			return { candidates: id ? digestsIn(value, 'v1,') : [], prefix: `${id}.${time}.`, time };
		},
		write({ name, key, time, credential: { secret }, digest }) {
			const hmacKey = secret.startsWith('whsec_') ? fromBase64(secret) : undefined;
			return { 'webhook-timestamp': `${time}`, [name]: `v1,${digest(`${key}.${time}.`, hmacKey)}` };
		},
		otherKeys: (secret) => [fromBase64(secret)],
		signsTime: true,
		guardsReplays: ({ keyFrom }) => /^header:/i.test(keyFrom),
	},
	identify: (request, body, credential) =>
		identifyAsTold(request, body, credential, {
			name: textAt(body, 'type'),
			key: standardHeader(request.headers, 'id'),
			test: false,
		}),
	headers: ['user-agent', 'webhook-id', 'webhook-timestamp', 'svix-id', 'svix-timestamp'],
	retries: { rules: UNKNOWN_RULES, waitsMinutes: [0.1, 5, 30, 120, 300, 600, 600] },
	orders: UNKNOWN_ORDERS,
	samples: {
		body: () => undefined,
		headers: ({ key }) => ({ 'webhook-id': key }),
	},
};
