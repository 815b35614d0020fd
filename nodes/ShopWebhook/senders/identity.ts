// Which event a delivery carries, for each sender.
import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

import { clip } from '../basics/text';
import { textAt, valueAt, type Json } from '../verify/body';
import { placesIn, type Credential, type SchemeName } from '../verify/credential';
import { headerIn, holds, readField } from '../verify/fields';
import { header, sha256, type RawRequest } from '../verify/request';
import { SCHEMES, standardHeader } from '../verify/schemes';
import { SENDERS } from '.';

export interface Identity {
	/** '' when the delivery names no event. */
	name: string;
	key: string;
	test: boolean;
	/** The key that it would have without Event ID From, where that is sure to be the same event. */
	formerKey?: string;
	/** The key is only the body's hash, and nobody has said that equal bodies are one event. */
	keyIsAGuess?: boolean;
	/** The object that it is about, for a sender whose events have no id. */
	subject?: {
		id: string;
		state: string;
		/** The same state is another event once a different one has come between. */
		recurs: boolean;
	};
}

/** The name of what WooCommerce sends when it could not read the order itself. */
export const SENDER_ERROR = 'woocommerce.error';

type Identify = (request: RawRequest, body: Json, credential: Credential) => Identity;

const hashKey = (...parts: Array<string | Buffer>): string => sha256(...parts).toString('hex');

const identifyWooCommerce: Identify = ({ headers, raw }, body) => {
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
		recurs: !name.endsWith('.created'),
	};
	return {
		name,
		key: hashKey(`${name}\n${occasion}\n`, raw),
		test: false,
		subject: id ? subject : undefined,
	};
};

/** For a way of signing that many senders have. `usual` holds unless the credential says otherwise. */
function asTold(
	{ headers, raw }: RawRequest,
	body: Json,
	credential: Credential,
	usual: Identity,
): Identity {
	const { eventFrom, keyFrom, testFrom, equalBodies } = credential;
	const name = eventFrom ? readField(eventFrom, headers, body) : usual.name;
	const test = testFrom ? holds(testFrom, headers, body) : usual.test;
	const key = readField(keyFrom, headers, body);
	// With an id in a header, an equal body can be another event.
	if (key)
		return {
			name,
			test,
			key,
			formerKey: usual.key || (headerIn(keyFrom) ? undefined : hashKey(raw)),
		};
	if (usual.key) return { name, test, key: usual.key };
	if (equalBodies === 'separate') return { name, test, key: randomUUID() };
	return { name, test, key: hashKey(raw), keyIsAGuess: equalBodies !== 'duplicate' };
}

const IDENTIFY: Record<SchemeName, Identify> = {
	shop: ({ headers, raw }, body) => ({
		name: textAt(body, 'event'),
		key: header(headers, 'X-Idempotency-Key') || hashKey(raw),
		test: valueAt(body, '_test') === true,
	}),
	stripe: ({ raw }, body) => ({
		name: textAt(body, 'type'),
		key: textAt(body, 'id') || hashKey(raw),
		test: valueAt(body, 'livemode') === false,
	}),
	shopify({ headers, raw }, body) {
		const name = header(headers, 'X-Shopify-Topic');
		return {
			name,
			key: header(headers, 'X-Shopify-Webhook-Id') || hashKey(`${name}\n`, raw),
			test: header(headers, 'X-Shopify-Test') === 'true' || valueAt(body, 'test') === true,
		};
	},
	woocommerce: identifyWooCommerce,
	hmac: (request, body, credential) =>
		asTold(request, body, credential, {
			name: textAt(body, 'event') || textAt(body, 'type'),
			key: header(request.headers, 'X-Idempotency-Key'),
			test: valueAt(body, '_test') === true,
		}),
	standardWebhooks: (request, body, credential) =>
		asTold(request, body, credential, {
			name: textAt(body, 'type'),
			key: standardHeader(request.headers, 'id'),
			test: false,
		}),
};

export const identify: Identify = (request, body, credential) =>
	IDENTIFY[credential.scheme](request, body, credential);

/** These prove who sent a request, and must reach no item, log or key. */
export function secretHeaders(credential: Credential): string[] {
	const { headers } = SCHEMES[credential.scheme].format(credential);
	const apiKey = credential.authentication === 'header' ? [credential.headerName] : [];
	return [...headers, ...apiKey, 'Authorization', 'Proxy-Authorization', 'Cookie'].map((name) =>
		name.toLowerCase(),
	);
}

/** The item's `headers`. */
export function describingHeaders(
	headers: IncomingHttpHeaders,
	credential: Credential,
): Record<string, string> {
	const named = placesIn(credential).flatMap((place) => headerIn(place) ?? []);
	const secret = secretHeaders(credential);
	const present = [...SENDERS[credential.scheme].headers, ...named].filter(
		(name) => header(headers, name) && !secret.includes(name),
	);
	return Object.fromEntries(present.map((name) => [name, clip(header(headers, name))]));
}
