import type { Identity } from '../model/identity';
import type { LifeKind, OrderState } from '../model/order';
import type { Json } from '../verify/body';
import type { Credential } from '../verify/credential';
import { sha256, type RawRequest } from '../verify/request';
import type { Scheme } from '../verify/schemes';
import type { Connection } from './api';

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
	/** Nothing for an event whose shape is not known. */
	body(occasion: Occasion): Fields | undefined;
	/** All but the signature. */
	headers(occasion: Omit<Occasion, 'order'>): Record<string, string>;
	/** The sample's refund as the connection would fetch it, where the body has less. */
	refund?: Fields;
	/** The fields that say whether an event is a test. Left out if the sender has no tests. */
	testMark?(test: boolean): Fields;
}

/** What a sender does when a delivery fails. */
export interface Retries {
	/** In words, for warnings. */
	rules: string;
	/** The waits between its tries, as the command plays them. Empty if it never tries again. */
	waitsMinutes: number[];
	/** It gives up on the endpoint after so many failures in a row. */
	failureLimit?: number;
}

/** The event for something that happens to an order. */
export interface LifeEvent {
	name: string;
	/** The shop has no such event, so the trigger makes it from the order's versions. */
	isOurs?: true;
	/** If its delivery is lost, a fetched order cannot stand in for it. */
	cannotBeMade?: true;
	/** Its body is the refund, and not the order. */
	isAboutRefund?: true;
}

/** How a sender's events speak of orders. */
export interface Orders {
	/** The event that opens an order. */
	openingEvent: string;
	/** All names that open an order, and those that depend on one. */
	opens: RegExp;
	follows: RegExp;
	/** Where an event of this name has the number by which people know its order. */
	numberFields(name: string): string[];
	/** Nothing for an event that is about no order. Left out if the sender's bodies are not known. */
	read?(name: string, body: Json): (OrderState & { id: string | undefined }) | undefined;
	/** An update often comes before the opening event, with the same content. */
	updateComesFirst?: true;
	/** The event that brings the whole order after any change. */
	updateEvent?: string;
	life?: Partial<Record<LifeKind, LifeEvent>>;
	/** The refund with this id, or else the newest. */
	refundIn?(body: Json, id?: string): Json | undefined;
	/** Tells a request to the shop's own API, under whatever host name. */
	ownApi?: RegExp;
	/** The events that each stand for the whole sale, and the two that nearly always come together. */
	saleEvents?: string[];
	announcedTwiceBy?: [string, string];
	/** Where a delivery names its shop, if several can share an endpoint. And where an order does. */
	shopHeaders?: string[];
	shopInBody?(body: Json): string | undefined;
	/** What a shop's name in such a header looks like. */
	shopForm?: RegExp;
	/** For an order from the sender's API, if its events wrap it in something. */
	toEventBody?(order: Json): Json;
}

export interface Sender {
	/** As under Sender in the credential. */
	label: string;
	description?: string;
	/** The trigger's first outputs. Left out for a way of signing that many senders have. */
	outputs?: Array<[label: string, event: string]>;
	signing: Scheme;
	/** Which event a delivery carries. */
	identify(request: RawRequest, body: Json, credential: Credential): Identity;
	/** The headers that describe an event, and so go into the item. */
	headers: string[];
	/** Its bodies do not say which event they are. */
	namesEventInHeader?: true;
	retries: Retries;
	orders: Orders;
	samples: Samples;
	connection?: Connection;
}

export const neverRetries = ({ retries }: Sender): boolean => retries.waitsMinutes.length === 0;

export const hashKey = (...parts: Array<string | Buffer>): string =>
	sha256(...parts).toString('hex');

export const underscoreTest = (test: boolean): Fields => (test ? { _test: true } : {});
