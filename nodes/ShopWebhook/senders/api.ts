// What a sender provides so that the trigger can look after the shop's side.
import type { IncomingHttpHeaders } from 'node:http';

import type { ShopFault, ShopTrouble, Webhook } from '../model/connection';
import { textAt, type Json } from '../verify/body';

export interface ShopRequest {
	method: 'GET' | 'POST' | 'PUT' | 'DELETE';
	url: string;
	headers?: Record<string, string>;
	body?: string;
}

export interface ShopAnswer {
	status: number;
	headers: IncomingHttpHeaders;
	body: Json;
}

/** The way to one shop. It follows no redirect, and throws for all but a 2xx with JSON and a 4xx. */
export interface ShopClient {
	/** The credential's address, without a slash at its end. */
	baseUrl: string;
	/** `make` is called again if the shop asks us to wait a moment. */
	send(make: () => ShopRequest): Promise<ShopAnswer>;
	/** The shop's clock, as its last answer showed it. */
	now(): number;
}

export interface ShopPage {
	/** Orders, or events. */
	found: Json[];
	/** All that had changed before this time of the shop's has now been given. */
	reached?: number;
	/** The shop has left some out. */
	isPartial?: boolean;
}

export interface WebhookTarget {
	address: string;
	secret: string;
}

/** A place at the shop for a short text. */
export interface ShopCounter {
	/** There may be several, if someone has copied a webhook. */
	found: string[];
	write(text: string): Promise<void>;
}

export interface ShopApi {
	/** `mayCreate`: the webhooks have been seen to, so none is still to come that could carry it. */
	openCounter(label: string, place: { address: string; mayCreate: boolean }): Promise<ShopCounter>;
	/** The labels of the counters that triggers under other addresses have left. */
	countersElsewhere(address: string): Promise<string[]>;
	listWebhooks(): Promise<Webhook[]>;
	/** Gives its id. Left out where only a person can make one. */
	createWebhook?(topic: string, target: WebhookTarget): Promise<string>;
	/** Also switches it on. Left out where nothing shows whether a person has switched it off. */
	updateWebhook?(webhook: Webhook, target: WebhookTarget): Promise<void>;
	deleteWebhook?(webhook: Webhook): Promise<void>;
	/** All that has changed at this time or later. Some may come more than once. */
	changedSince(time: number, topics: string[]): AsyncGenerator<ShopPage>;
	/** The orders that may have this number. */
	search(number: string): Promise<Json[]>;
	/** With its lines and its date, where an event has neither. Nothing if the shop has it no more. */
	readRefund?(order: Json, id: string): Promise<{ refund: Json; at?: number } | undefined>;
	/** For the credential's test: throws if the key may not change webhooks, and changes nothing. */
	checkWriting?(): Promise<void>;
}

export interface KeyField {
	name: string;
	label: string;
	hint?: string;
	isSecret?: boolean;
}

export interface Connection {
	/** The credential's fields besides the address. */
	keys: KeyField[];
	exampleUrl: string;
	/** The same for every shop, so it need not be entered. */
	isUrlFixed?: true;
	/** The shop's address, given that of a page elsewhere from which it is run. */
	fromAdminUrl?(url: URL): string | undefined;
	/** It can prove a key without sending it. */
	worksWithoutTls?: true;
	fetches: 'orders' | 'events';
	minFetchSeconds?: number;
	/** What a pattern with `*` can stand for, and what tells that an order is paid. */
	usualTopics: string[];
	paidTopic: string;
	/** If its API has other names for topics than its deliveries. */
	listsTopicAs?(topic: string): string;
	/** Beyond being public. */
	deliversTo(address: URL): boolean;
	/** We tell it the secret. Otherwise it has its own, which may be one of the keys. */
	takesSecret?: true;
	signsWithKey?: string;
	open(client: ShopClient, keys: Record<string, string>): ShopApi;
}

export class ShopError extends Error {
	readonly trouble: ShopTrouble;

	constructor(fault: ShopFault, detail?: string, retryAfterMs?: number) {
		super(fault);
		this.trouble = { fault, detail, retryAfterMs };
	}
}

const WORDS = ['message', 'error.message', 'error_description', 'errors', 'error'];

/** Throws for a 4xx. `right` names what a 403 lacks. */
export function accepted(answer: ShopAnswer, right?: string): ShopAnswer {
	const { status, body } = answer;
	if (status < 400) return answer;
	if (status === 401) throw new ShopError('wrongKey');
	// A firewall's page is no word of the shop's on our rights.
	if (status === 403 && right && body !== null) throw new ShopError('forbidden', right);
	if (status === 403 && body === null) throw new ShopError('blocked');
	const words = WORDS.map((path) => textAt(body, path)).find(Boolean) ?? '';
	throw new ShopError('refused', `${status} ${words}`.trim());
}

/** An answer of another shape must not pass for an empty list. */
export function listIn(value: Json | undefined): Json[] {
	if (!Array.isArray(value)) throw new ShopError('notJson');
	return value;
}

export const withQuery = (url: string, query: Record<string, string> | string[][]): string =>
	`${url}?${new URLSearchParams(query)}`;

export const sameAddress = (a: string, b: string): boolean =>
	decodeURI(a).replace(/\/$/, '') === decodeURI(b).replace(/\/$/, '');
