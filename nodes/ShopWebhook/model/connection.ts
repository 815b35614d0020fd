// The shop connection: what is known of the shop's side, and what people ask of it.
import type { EventStatus } from './rows';

export type ShopFault =
	| 'notConnected'
	| 'noTrigger'
	| 'noCredential'
	| 'incomplete'
	| 'otherSender'
	| 'notEncrypted'
	| 'unreachable'
	| 'down'
	| 'throttled'
	| 'redirected'
	| 'notJson'
	| 'plainPermalinks'
	| 'wrongKey'
	| 'readOnly'
	| 'forbidden'
	| 'blocked'
	| 'refused'
	| 'partial'
	| 'overloaded'
	| 'heldAsCopy'
	| 'secondShop'
	| 'noWebhook'
	| 'noSecret'
	| 'otherSecret'
	| 'extraAuthentication';

export interface ShopTrouble {
	fault: ShopFault;
	/** Such as a status, an address, a missing right, or the shop's own words. Never a key. */
	detail?: string;
	retryAfterMs?: number;
}

export interface Webhook {
	id: string;
	address: string;
	/** `*` for all. */
	topics: string[];
	/** A person has `paused` it, or the shop has `disabled` it. */
	state: 'active' | 'paused' | 'disabled';
	/** It has the name that we give ours. */
	hasOurName?: boolean;
}

/** A webhook as we last left it. */
export interface KeptWebhook {
	address: string;
	/** Tells whether it has today's secret, without giving that away. */
	secretMark?: string;
	/** The code of the n8n that registered it. Left out if a person did. */
	madeBy?: string;
	/** The endpoint was handed over since, so whichever n8n has it now may move the webhook. */
	isHandedOver?: boolean;
}

/** How far the shop's orders have been read. The times are the shop's, except `reachedAt`. */
export interface Cursor {
	/** Orders from before this are not taken. */
	since: number;
	/** Orders from before this are taken, but may be in the ERP already. */
	doubtedBefore?: number;
	changedAt: number;
	reachedAt: number;
	/** The time just before `changedAt` has been read again, late enough for nothing more to come. */
	isSettled: boolean;
}

export interface ConnectionState {
	/** A person has been asked about another n8n that takes the shop's orders. */
	hasMetOtherN8n?: boolean;
	/** The shop that the credential names, and when it was first asked. */
	tried: { shop: string; at: number };
	/** The shop that last answered, which a slip in the credential must not make us forget. */
	known?: { shop: string; cursor: Cursor; kept: Record<string, KeptWebhook> };
	/** When the last whole reading of its orders began. */
	readAt?: number;
	askedAt?: number;
	/** Rounds in a row in which its orders could not be read. */
	failures: number;
	fetchTrouble?: ShopTrouble;
	webhookTrouble?: ShopTrouble;
	/** Where the shop is to deliver. With `isFetchOnly` it cannot, and nothing is registered. */
	address?: string;
	isFetchOnly?: boolean;
	webhooks: Array<{ topic: string; state: Webhook['state'] | 'missing' }>;
	/** The last event that was announced as having been fetched. */
	toldUpTo: number;
}

/** A time in which nobody took deliveries. */
export interface Gap {
	from: number;
	to: number;
}

/** With `onlyChanges`, an order that is not known does not open. */
export type FetchWish =
	| { since: number; dryRun: boolean }
	/** Brings the ledger up to date from then on, and runs nothing that a round would not have run. */
	| { catchUpFrom: number }
	| { number: string; onlyChanges?: boolean };

export type ImportResult =
	| 'imported'
	| 'wouldImport'
	| 'updated'
	| 'wouldUpdate'
	| 'needsPerson'
	| 'known'
	/** It is from before the time that was asked for, and nothing of it runs. */
	| 'older'
	| 'cancelled'
	| 'draft'
	| 'unpaid'
	| 'test';

/** What has become of one order that was fetched or imported. */
export interface Found {
	result: ImportResult;
	orderNumber?: string;
	name: string;
	createdAt?: number;
	/** The event that opens the order, if there is one. */
	event?: { id: number; key: string; status: EventStatus };
}
