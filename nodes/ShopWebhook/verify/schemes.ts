import type { IncomingHttpHeaders } from 'node:http';

import { textAt, valueAt, type Json } from './body';
import type { Credential, SchemeName } from './credential';
import { header, sha256, type RawRequest } from './request';

export interface Signatures {
	candidates: string[];
	/** What the sender signs in front of the body. */
	prefix: string;
	/** Unix seconds as sent. Only schemes with a signed time have it. */
	time?: string;
}

export interface Identity {
	/** '' when the delivery names no event. */
	name: string;
	key: string;
	test: boolean;
}

export interface Scheme {
	format(credential: Credential): { header: string; encoding: 'hex' | 'base64' };
	read(value: string, headers: IncomingHttpHeaders, credential: Credential): Signatures;
	identify(request: RawRequest, body: Json): Identity;
	hmacKey?(secret: string): Buffer;
	/** The time is signed but the key is not, so a captured request could get a new key. */
	guardsReplays?: true;
	isPing?(request: RawRequest): boolean;
}

function withPrefix(parts: string[], prefix: string): string[] {
	return parts.filter((part) => part.startsWith(prefix)).map((part) => part.slice(prefix.length));
}

function readTimeAndV1(value: string): Signatures {
	const parts = value.split(',').map((part) => part.trim());
	const [time = ''] = withPrefix(parts, 't=');
	return { candidates: withPrefix(parts, 'v1='), prefix: `${time}.`, time };
}

const readDigest = (value: string): Signatures => ({ candidates: [value], prefix: '' });

const hashKey = (...parts: Array<string | Buffer>): string => sha256(...parts).toString('hex');

const identifyByBody = (name: string, { headers, raw }: RawRequest, body: Json): Identity => ({
	name,
	key: header(headers, 'X-Idempotency-Key') || hashKey(raw),
	test: valueAt(body, '_test') === true,
});

export const SCHEMES: Record<SchemeName, Scheme> = {
	shop: {
		format: () => ({ header: 'X-Shop-Signature', encoding: 'hex' }),
		read: readTimeAndV1,
		identify: (request, body) => identifyByBody(textAt(body, 'event'), request, body),
		guardsReplays: true,
	},
	hmac: {
		format: (credential) => ({
			header: credential.signatureHeader,
			encoding: credential.signatureEncoding,
		}),
		read: (value, _headers, { signaturePrefix }) => ({
			candidates: withPrefix([value], signaturePrefix).map((digest) => digest.trim()),
			prefix: '',
		}),
		// Many such senders name no event at all, and theirs must still reach an output.
		identify: (request, body) =>
			identifyByBody(textAt(body, 'event') || textAt(body, 'type') || 'unnamed', request, body),
	},
	stripe: {
		format: () => ({ header: 'Stripe-Signature', encoding: 'hex' }),
		read: readTimeAndV1,
		identify: ({ raw }, body) => ({
			name: textAt(body, 'type'),
			key: textAt(body, 'id') || hashKey(raw),
			test: valueAt(body, 'livemode') === false,
		}),
	},
	shopify: {
		format: () => ({ header: 'X-Shopify-Hmac-Sha256', encoding: 'base64' }),
		read: readDigest,
		identify({ headers, raw }, body) {
			const name = header(headers, 'X-Shopify-Topic');
			return {
				name,
				key: header(headers, 'X-Shopify-Webhook-Id') || hashKey(`${name}\n`, raw),
				test: header(headers, 'X-Shopify-Test') === 'true' || valueAt(body, 'test') === true,
			};
		},
	},
	woocommerce: {
		format: () => ({ header: 'X-WC-Webhook-Signature', encoding: 'base64' }),
		read: readDigest,
		identify({ headers, raw }) {
			const name = header(headers, 'X-WC-Webhook-Topic');
			// The delivery id is a hash of the current second, so two orders can share it. It only
			// helps for deletions and actions, whose bodies are the same each time they happen.
			const repeats = name.endsWith('.deleted') || name.startsWith('action.');
			const occasion = repeats ? header(headers, 'X-WC-Webhook-Delivery-ID') : '';
			return { name, key: hashKey(`${name}\n${occasion}\n`, raw), test: false };
		},
		isPing: ({ raw }) => raw.length < 40 && /^webhook_id=\d+$/.test(raw.toString()),
	},
	standardWebhooks: {
		format: () => ({ header: 'webhook-signature', encoding: 'base64' }),
		read(value, headers) {
			const time = header(headers, 'webhook-timestamp');
			const id = header(headers, 'webhook-id');
			const candidates = id ? withPrefix(value.split(' '), 'v1,') : [];
			return { candidates, prefix: `${id}.${time}.`, time };
		},
		identify: ({ headers }, body) => ({
			name: textAt(body, 'type'),
			key: header(headers, 'webhook-id'),
			test: false,
		}),
		hmacKey: (secret) => Buffer.from(secret.replace(/^whsec_/, ''), 'base64'),
	},
};
