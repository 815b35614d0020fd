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
	/** The answer's status was that of a success. */
	inside?: boolean;
	/** The call was turned into a GET, so the answer is that of another request. */
	redirected?: boolean;
	/** Its system's file, and not the cautious rule, says that it was not carried out. */
	isCertain?: boolean;
	/** Its system undoes a refused request as a whole. */
	booksNothing?: boolean;
	/** The call stands for several requests, of which some may have taken effect. */
	several?: boolean;
}

/** What the other side gave back, in a form that can be stored. */
export interface Answer {
	status?: number;
	headers?: Record<string, unknown>;
	text?: string;
	base64?: string;
	/** What n8n takes a file's name and type from. */
	file?: Record<string, unknown>;
	/** For a call that stands for a whole step, or for one of its items. */
	output?: StepOutput;
	/** What a person entered in place of the answer. Empty if they entered nothing. */
	given?: object[];
}

/** What a call is within its step. `nth` counts from 0. */
export type Slot =
	/** The step's nth change, or its nth read. */
	| { kind: 'request'; nth: number }
	/** It stands for the step itself, whose requests cannot be seen. */
	| { kind: 'wholeStep' }
	/** What the step's nth sub-workflow does after a long Wait, which n8n runs by itself. */
	| { kind: 'restOfSubWorkflow'; nth: number };

/** How a call is known again in another attempt: by its request, or by its place and inputs. */
export interface CallIdentity {
	request: CallRequest;
	requestHash: string;
	stepId: string;
	stepPath: string;
	slot: Slot;
	/** A hash of its step's parameters and inputs. */
	inputHash: string;
}

interface Entry extends CallIdentity {
	/** Its number in the event's journal. */
	position: number;
	stepName: string;
	/** The step's input item that it was made for. */
	item?: number;
	failure?: Failure;
	/** Its `Answer`, as `Secrets.hide` gives it. */
	answer?: string;
}

/** A read is made anew in every attempt. Its record is for when a finished call needs the old answer. */
export type ReadRecord = Entry & { readAt?: number };

export type CallState =
	/** It is known not to have taken effect, and may be sent. */
	| 'unsent'
	/** It is about to leave, or has left, and no answer is recorded. */
	| 'sent'
	/** It stands for an execution that n8n continues by itself after a long Wait. */
	| 'waiting'
	| 'accepted'
	/** A person has said that it took effect, and no attempt has built on that yet. */
	| 'confirmedByUser'
	| Failure['verdict'];

/** The search for the fewest reads that must give their old answers for a finished call to come up. */
export interface ReadSearch {
	/** The groups of reads on the way to the call that were seen to have changed. */
	suspects: string[];
	/** The sets of groups that were kept so far. The last is the one that is being tried. */
	tried: string[][];
}

export interface SentKey {
	/** Nothing if the key is the user's own. */
	value?: string;
	sentAt: number;
	/** Until then, the system is sure to know the call again. */
	resendUntil?: number;
}

/** A changing call. */
export interface CallRecord extends Entry {
	state: CallState;
	/** How many items its step had, and how many reads it had made by then. */
	itemCount?: number;
	readsBefore?: number;
	host?: string;
	/** The path of the sub-workflow that it belongs to, if nothing waits for that. */
	lane?: string;
	/** Its step is under Steps That May Fail. */
	optional?: boolean;
	/** The execution that sent it. */
	sentBy?: string;
	sentAt?: number;
	/** For a call that is waiting. */
	executionId?: string;
	/** Its answer with the tokens in it, if it has any. Later steps can read them; they go when the event ends. */
	answerWithTokens?: string;
	/** What is left of a large answer once its event is finished. It is only for showing. */
	answerStart?: Pick<Answer, 'status' | 'text'>;
	/** The id of what it has booked, where its system's file knows that. */
	erpId?: string;
	/** The idempotency key that it went out under, if its system honours one. */
	key?: SentKey;
	/** A hash of a key that the user has set, and of the address. */
	usersKey?: string;
	/** That hash, if it was booked under it and then taken back. The other side still knows the key. */
	spentKey?: string;

	/** The kind of record that it creates, where that can be told. */
	creates?: string;
	/** The refused calls that it has made up for. */
	madeUpFor?: number[];
	/** It only tells another system of these refused calls, and is not made once they are mended. */
	reportsRefusals?: number[];

	/** Its step had a look-up when it was sent. */
	hasLookUp?: boolean;
	/** In doubt: when its look-up was first asked, and first found nothing. */
	askedAt?: number;
	absentSince?: number;
	/** How often it was sent again after a doubt: by its look-up, or under its key. */
	resends?: number;
	/** Its answer is what its look-up has found. */
	found?: boolean;

	/** The reads that give their old answers for as long as this call is finished. */
	keptReads?: number[];
	readSearch?: ReadSearch;

	/** What it would carry now, until a person has answered. `gone` if it is no longer made. */
	change?: CallIdentity | 'gone';
	/** The workflow wants to make it, and a person has yet to say that it is none of the finished ones. */
	isInQuestion?: boolean;
	/** What a person has accepted: other requests that are this call, fields that do not count, or its absence. */
	aliases?: CallIdentity[];
	mayDifferIn?: string[];
	retired?: boolean;
	/** Its event was done, and only later calls were taken back. A fresh read may now lead past it. */
	mayBeAbsent?: boolean;
}

/** Stands in for a step where the whole run counts as one call. */
export const WHOLE_RUN = { id: '*', name: '' };
