// Signs as each sender does.
import { createHmac } from 'node:crypto';

import { SENDERS } from '../senders';
import { toCredential, type Credential } from '../verify/credential';

export type Body = string | Uint8Array<ArrayBuffer>;

/** As in the credential; the shop by default. */
export type Signer = Pick<Credential, 'secret'> &
	Partial<Pick<Credential, 'scheme' | 'signatureHeader' | 'signatureEncoding' | 'signaturePrefix'>>;

export function signatureHeaders(
	signer: Signer,
	key: string,
	body: Body,
	time = Math.floor(Date.now() / 1000),
): Record<string, string> {
	const credential = toCredential({ ...signer });
	const { signing } = SENDERS[credential.scheme];
	const { headers, encoding } = signing.format(credential);
	const digest = (prefix = '', hmacKey: string | Buffer = signer.secret): string =>
		createHmac('sha256', hmacKey).update(prefix).update(body).digest(encoding);
	return signing.write({ credential, key, time, name: headers[0], digest });
}
