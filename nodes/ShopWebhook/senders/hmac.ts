import { textAt, valueAt } from '../verify/body';
import { header } from '../verify/request';
import { digestsIn, fromBase64, fromHex } from '../verify/schemes';
import { underscoreTest, type Sender } from './sender';
import { identifyAsTold, UNKNOWN_ORDERS, UNKNOWN_RULES } from './unknown';

export const hmac: Sender = {
	label: 'Other (HMAC-SHA256 of the Body)',
	signing: {
		format: ({ signatureHeader, signatureEncoding }) => ({
			headers: [signatureHeader],
			encoding: signatureEncoding,
		}),
		read: (value, _headers, { signaturePrefix }) => ({
			candidates: digestsIn(value, signaturePrefix),
			prefix: '',
		}),
		write: ({ name, credential, digest }) => ({ [name]: credential.signaturePrefix + digest() }),
		// As Base64, a short text would make a key that is easier to guess than the text itself.
		otherKeys: (secret) => [fromHex(secret), secret.length >= 22 ? fromBase64(secret) : undefined],
		isAdjustable: true,
	},
	identify: (request, body, credential) =>
		identifyAsTold(request, body, credential, {
			name: textAt(body, 'event') || textAt(body, 'type'),
			key: header(request.headers, 'X-Idempotency-Key'),
			test: valueAt(body, '_test') === true,
		}),
	headers: ['user-agent', 'x-idempotency-key', 'x-request-id'],
	retries: { rules: UNKNOWN_RULES, waitsMinutes: [1, 5, 15, 60] },
	orders: UNKNOWN_ORDERS,
	samples: {
		body: () => undefined,
		headers: ({ key }) => ({ 'x-idempotency-key': key }),
		testMark: underscoreTest,
	},
};
