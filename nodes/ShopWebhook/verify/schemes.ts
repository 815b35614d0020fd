// The parts from which each sender's way of signing is made.
import type { IncomingHttpHeaders } from 'node:http';

import type { Credential } from './credential';
import type { RawRequest } from './request';

export interface Signatures {
	candidates: string[];
	/** What the sender signs in front of the body. */
	prefix: string;
	/** Unix seconds as sent. Only schemes with a signed time have it. */
	time?: string;
}

export interface Scheme {
	/** The first of `headers` that a request has counts. */
	format(credential: Credential): { headers: string[]; encoding: 'hex' | 'base64' };
	read(value: string, headers: IncomingHttpHeaders, credential: Credential): Signatures;
	/** What the sender may make of the secret that it shows, besides taking it as text. */
	otherKey?(secret: string): Buffer | undefined;
	/** The time is signed but the key is not, so a captured request could get a new key. */
	guardsReplays?(credential: Credential): boolean;
	isPing?(request: RawRequest): boolean;
}

/** While a secret changes, senders list several. Node joins a repeated header with commas. */
export function digestsIn(value: string, prefix = ''): string[] {
	const item = new RegExp(`(?:^|[\\s,;])${prefix.replace(/\W/g, '\\$&')} ?([^\\s,;]+)`, 'g');
	return [...value.matchAll(item)].map(([, digest]) => digest);
}

export function readTimeAndV1(value: string): Signatures {
	const [time = ''] = digestsIn(value, 't=');
	return { candidates: digestsIn(value, 'v1='), prefix: `${time}.`, time };
}

export const readDigests = (value: string): Signatures => ({
	candidates: digestsIn(value),
	prefix: '',
});

export function fromBase64(secret: string): Buffer | undefined {
	const [, digits] = /^(?:whsec_)?([A-Za-z0-9+/]{2,})={0,2}$/.exec(secret) ?? [];
	return digits ? Buffer.from(digits, 'base64') : undefined;
}
