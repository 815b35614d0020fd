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

/** What is needed to sign as a sender does. */
export interface Signing {
	credential: Credential;
	/** The event's key, and the time in Unix seconds. */
	key: string;
	time: number;
	/** The signature's header. */
	name: string;
	/** Over `prefix` and the body, in the scheme's encoding. The key is the secret's text by default. */
	digest(prefix?: string, hmacKey?: Buffer): string;
}

export interface Scheme {
	/** The first of `headers` that a request has counts. */
	format(credential: Credential): { headers: string[]; encoding: 'hex' | 'base64' };
	read(value: string, headers: IncomingHttpHeaders, credential: Credential): Signatures;
	/** The headers that sign a body, for the command that plays the sender. */
	write(signing: Signing): Record<string, string>;
	/** What the sender may make of the secret that it shows, besides taking it as text. */
	otherKeys?(secret: string): Array<Buffer | undefined>;
	signsTime?: true;
	/** The credential chooses the header, the encoding and the prefix. */
	isAdjustable?: true;
	/** The time is signed but the key is not, so a captured request could get a new key. */
	guardsReplays?(credential: Credential): boolean;
	isPing?(request: RawRequest): boolean;
}

/** While a secret changes, senders list several. Node joins a repeated header with commas. */
export function digestsIn(value: string, prefix = ''): string[] {
	const item = new RegExp(`(?:^|[\\s,;])${prefix.replace(/\W/g, '\\$&')} ?([^\\s,;]+)`, 'g');
	return [...value.matchAll(item)].map(([, digest]) => digest);
}

type Form = Pick<Scheme, 'read' | 'write' | 'signsTime'>;

/** `t=<time>,v1=<digest>`, signed over the time, a dot and the body. */
export const TIME_AND_V1: Form = {
	read(value) {
		const [time = ''] = digestsIn(value, 't=');
		return { candidates: digestsIn(value, 'v1='), prefix: `${time}.`, time };
	},
	write: ({ name, time, digest }) => ({ [name]: `t=${time},v1=${digest(`${time}.`)}` }),
	signsTime: true,
};

/** Nothing but the body's digest. */
export const BARE_DIGEST: Form = {
	read: (value) => ({ candidates: digestsIn(value), prefix: '' }),
	write: ({ name, digest }) => ({ [name]: digest() }),
};

export function fromBase64(secret: string): Buffer | undefined {
	const [, digits] = /^(?:whsec_)?([A-Za-z0-9+/]{2,})={0,2}$/.exec(secret) ?? [];
	return digits ? Buffer.from(digits, 'base64') : undefined;
}

export const fromHex = (secret: string): Buffer | undefined =>
	/^([\da-f]{2})+$/i.test(secret) ? Buffer.from(secret, 'hex') : undefined;
