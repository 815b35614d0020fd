import { splitCondition } from './fields';

export interface Credential {
	/** The sender's name in `senders/list.ts`. */
	scheme: string;
	secret: string;
	previousSecret: string;
	signatureHeader: string;
	signatureEncoding: 'hex' | 'base64';
	signaturePrefix: string;
	eventFrom: string;
	keyFrom: string;
	testFrom: string;
	equalBodies: 'byId' | 'duplicate' | 'separate';
	authentication: 'none' | 'basic' | 'bearer' | 'header';
	user: string;
	password: string;
	token: string;
	headerName: string;
	headerValue: string;
}

const DEFAULTS: Credential = {
	scheme: 'shop',
	secret: '',
	previousSecret: '',
	signatureHeader: 'X-Signature',
	signatureEncoding: 'hex',
	signaturePrefix: '',
	eventFrom: '',
	keyFrom: '',
	testFrom: '',
	equalBodies: 'byId',
	authentication: 'none',
	user: '',
	password: '',
	token: '',
	headerName: '',
	headerValue: '',
};

/** Trims every field, since pasted secrets often bring a newline along. */
export function toCredential(data: Record<string, unknown>): Credential {
	const fields = Object.entries(DEFAULTS).map(([name, fallback]) => [
		name,
		String(data[name] ?? fallback).trim(),
	]);
	return Object.fromEntries(fields) as Credential;
}

/** Where the credential says that an event's name, id and test flag are. */
export const placesIn = ({ eventFrom, keyFrom, testFrom }: Credential): string[] =>
	[eventFrom, keyFrom, splitCondition(testFrom)[0]].filter(Boolean);
