import { textAt, valueAt } from '../verify/body';
import { header } from '../verify/request';
import { digestsIn, fromBase64 } from '../verify/schemes';
import type { Sender } from './sender';
import { identifyAsTold, UNKNOWN_SENDER } from './unknown';

export const hmac: Sender = {
	...UNKNOWN_SENDER,
	signing: {
		format: ({ signatureHeader, signatureEncoding }) => ({
			headers: [signatureHeader],
			encoding: signatureEncoding,
		}),
		read: (value, _headers, { signaturePrefix }) => ({
			candidates: digestsIn(value, signaturePrefix),
			prefix: '',
		}),
		// A short text would make a key that is easier to guess than the text itself.
		otherKey: (secret) => (secret.length >= 22 ? fromBase64(secret) : undefined),
	},
	identify: (request, body, credential) =>
		identifyAsTold(request, body, credential, {
			name: textAt(body, 'event') || textAt(body, 'type'),
			key: header(request.headers, 'X-Idempotency-Key'),
			test: valueAt(body, '_test') === true,
		}),
	headers: ['user-agent', 'x-idempotency-key', 'x-request-id'],
	samples: {
		mainEvent: 'order.created',
		body: () => undefined,
		headers: ({ key }) => ({ 'x-idempotency-key': key }),
	},
};
