// What only a person can tell apart: a move from a copy of n8n, of a workflow, or of the shop.
import type { ShopTrouble } from './connection';

export type Question =
	/** The trigger has started under another address. */
	| { kind: 'newAddress'; from: string; to: string }
	/** Another workflow is connected to the same shop. */
	| { kind: 'sameShop'; path: string }
	/** An n8n with another inbox has taken the same shop's orders. */
	| { kind: 'otherN8n' }
	/** Orders come from a shop that is not known. */
	| { kind: 'secondShop'; shop: string; known: string };

export const ANSWERS = {
	newAddress: ['handOver'],
	sameShop: ['secondJob', 'replaces'],
	otherN8n: ['handOver', 'secondJob'],
	secondShop: ['shopMoved', 'anotherShop', 'discardShop'],
} as const satisfies Record<Question['kind'], string[]>;

export type Answer = (typeof ANSWERS)[Question['kind']][number];

/** Where the trigger last ran with the user's consent. */
export interface Home {
	/** n8n's own address for webhooks. */
	address: string;
	publicUrl: string;
	/** Where it has started since. The events up to this id were open then. */
	away?: { address: string; heldUpTo: number };
}

/** A shop that is none of the endpoint's own. Without `answer`, its orders wait. */
export interface OtherShop {
	shop: string;
	answer?: 'shopMoved' | 'discardShop';
}

/** The counter that the trigger leaves at the shop, where no copy or snapshot of n8n takes it along. */
export interface Counter {
	shop: string;
	number: number;
	/** Two copies can raise it to the same number. */
	token: string;
	/** The shop has been seen to have it. */
	isWritten: boolean;
	/** The endpoint's last activity that it counts. */
	raisedFor: number;
	/** When it was last compared with the shop's. */
	comparedAt: number;
	trouble?: ShopTrouble;
}
