// A call is one request of a step to another system.
import type { StepOutput } from './step';

/** A login is a read whose answer is secret. When in doubt, a call is changing. */
export type CallKind = 'read' | 'login' | 'changing';

/** What a call asks for, without headers and secrets. */
export interface CallRequest {
	/** The same for all calls that do the same thing, such as `POST erp.example/orders/:/lines`. */
	target: string;
	/** By path, such as `lines[0].sku`. */
	fields: Record<string, string>;
}

/** Why a call was not accepted. */
export interface Failure {
	verdict: 'notTaken' | 'refused' | 'inDoubt';
	/** One word that is free of customer data, such as 503 or ECONNREFUSED. */
	code: string;
	/** The other side's own words. */
	words?: string;
	retryAfterMs?: number;
	/** Nothing came back from the other side itself; at most from a proxy in front of it. */
	unanswered?: boolean;
	/** The refusal stood inside an answer that looked like a success. */
	inside?: boolean;
	/** It is the failure of the request that the call was redirected to. */
	redirected?: boolean;
	/** The call stands for several requests, of which some may have taken effect. */
	several?: boolean;
}

/** What the other side gave back, in a form that can be stored. */
export interface Answer {
	status?: number;
	headers?: Record<string, unknown>;
	text?: string;
	base64?: string;
	/** For a call that stands for a whole step, or for one of its items. */
	output?: StepOutput;
	/** What a person entered in place of the answer. Empty if they entered nothing. */
	given?: object[];
}

/** How a call is known again in another attempt. */
export interface CallIdentity {
	request: CallRequest;
	/** A hash of the request. */
	fingerprint: string;
	stepId: string;
	/** The place of its step, and how many calls of its kind that step had made before. */
	place: string;
	nth: number;
	/** A hash of that step's parameters and inputs. */
	basis: string;
}

export type CallState =
	/** It is known not to have taken effect, and may be sent. */
	| 'unsent'
	/** It is about to leave, or has left, and no answer is recorded. */
	| 'sent'
	/** It stands for an execution that n8n continues by itself after a long Wait. */
	| 'waiting'
	| 'accepted'
	/** A person has said that it took effect, and no attempt has built on that yet. */
	| 'vouched'
	| Failure['verdict'];

export interface CallRecord extends CallIdentity {
	/** Its number in the event's journal. */
	position: number;
	/** A read is recorded only where a changing call of the same step follows it. */
	kind: 'read' | 'changing';
	state: CallState;
	stepName: string;
	/** The step's input item that it was made for. */
	item?: number;
	/** How many items its step had. */
	itemCount?: number;
	host?: string;
	/** The place of the sub-workflow that it belongs to, if nothing waits for that. */
	lane?: string;
	/** Its step is under Steps That May Fail. */
	optional?: boolean;
	failure?: Failure;
	/** The JSON of its `Answer`, with placeholders for secrets. */
	answer?: string;
	/** The refused calls whose items led to it. `branched` says that a wired branch took them. */
	after?: Array<{ position: number; branched: boolean }>;
	/** Its step had a look-up when it was sent. */
	hasLookUp?: boolean;
	/** In doubt: when its look-up was first asked, and first found nothing. */
	askedAt?: number;
	absentSince?: number;
	/** How often its look-up has had it sent again. */
	resends?: number;
	/** Its answer is what its look-up has found. */
	found?: boolean;
	/** The execution that sent it. */
	sentBy?: string;
	/** For a call that is waiting. */
	executionId?: string;
	/** What it would carry now, until a person accepts that. `gone` if it is no longer made. */
	change?: CallIdentity | 'gone';
	/** That change comes of an edit, and not only of a read. */
	wasEdited?: boolean;
	/** The changes that a person has accepted. */
	aliases?: CallIdentity[];
	retired?: boolean;
}

/** Stands in for a step where the whole run counts as one call. */
export const WHOLE_RUN = { id: '*', name: '' };
