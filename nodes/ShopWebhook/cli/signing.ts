// Signs as each sender does.
import { createHmac } from 'node:crypto';

import { SENDERS } from '../senders';
import { withoutEntities } from '../senders/woocommerce';
import { toCredential, type Credential } from '../verify/credential';

export type Body = string | Uint8Array<ArrayBuffer>;

/** As in the credential; the shop by default. */
export type Signer = Pick<Credential, 'secret'> &
	Partial<Pick<Credential, 'scheme' | 'signatureHeader' | 'signatureEncoding' | 'signaturePrefix'>>;

const now = (): number => Math.floor(Date.now() / 1000);

/** The shop's way, and Stripe's. */
export function sign(secret: string, body: Body, time = now()): string {
	return `t=${time},v1=${createHmac('sha256', secret).update(`${time}.`).update(body).digest('hex')}`;
}

export function signatureHeaders(signer: Signer, key: string, body: Body): Record<string, string> {
	const { secret } = signer;
	const credential = toCredential({ ...signer });
	const scheme = SENDERS[credential.scheme].signing;
	const {
		headers: [name],
		encoding,
	} = scheme.format(credential);
	const digest = (hmacKey: string | Buffer, prefix = ''): string =>
		createHmac('sha256', hmacKey).update(prefix).update(body).digest(encoding);
	switch (credential.scheme) {
		case 'shop':
		case 'stripe':
			return { [name]: sign(secret, body) };
		case 'standardWebhooks': {
			const time = String(now());
			const hmacKey = (secret.startsWith('whsec_') && scheme.otherKey?.(secret)) || secret;
			return { 'webhook-timestamp': time, [name]: `v1,${digest(hmacKey, `${key}.${time}.`)}` };
		}
		case 'woocommerce':
			return { [name]: digest(withoutEntities(secret)) };
		default:
			return { [name]: credential.signaturePrefix + digest(secret) };
	}
}
