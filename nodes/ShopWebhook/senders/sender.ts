import type { Identity } from '../model/identity';
import type { Json } from '../verify/body';
import type { Credential } from '../verify/credential';
import { sha256, type RawRequest } from '../verify/request';
import type { Scheme } from '../verify/schemes';

/** What a sample event is made for. */
export interface Occasion {
	event: string;
	key: string;
	order: string;
	test: boolean;
}

export type Fields = { [name: string]: Json };

/** Invented events, in the shape that the sender documents. Real ones have more fields. */
export interface Samples {
	mainEvent: string;
	/** Nothing for an event whose shape is not known. */
	body(occasion: Occasion): Fields | undefined;
	/** All but the signature. */
	headers(occasion: Omit<Occasion, 'order'>): Record<string, string>;
}

export interface Sender {
	/** As under Sender in the credential. Nothing for a way of signing that many have. */
	label?: string;
	signing: Scheme;
	/** Which event a delivery carries. */
	identify(request: RawRequest, body: Json, credential: Credential): Identity;
	/** What it does when a delivery fails. */
	rules: string;
	/** It gives up on the endpoint after so many failures in a row. */
	failureLimit?: number;
	neverRetries?: true;
	/** The headers that describe an event, and so go into the item. */
	headers: string[];
	/** The event that opens an order, and those that depend on it. */
	opens: RegExp;
	follows: RegExp;
	/** Where an event of this name has the number by which people know its order. */
	orderNumberFields(name: string): string[];
	samples: Samples;
}

export const hashKey = (...parts: Array<string | Buffer>): string =>
	sha256(...parts).toString('hex');
