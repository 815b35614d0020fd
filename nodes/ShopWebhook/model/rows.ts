// The tables' rows. Times are Unix milliseconds, and flags are 0 or 1.
import type { Happening } from './ledger';
import type { Role, Source } from './order';

export type EventStatus = 'pending' | 'running' | 'waiting' | 'done' | 'failed' | 'ignored';

export type LeasePhase =
	/** Handed to n8n; no execution has claimed it yet. */
	| 'offered'
	/** An execution has claimed it, and renews the lease. */
	| 'admitted'
	/** Such a lease has run out once, and is in its grace. */
	| 'late';

/** What may have taken effect without the inbox knowing. */
export type Doubt =
	/** One call of the step that the event names. */
	| 'call'
	/** Anything: the whole run counts as one call. */
	| 'run'
	/** Whatever ran in a time that the inbox has forgotten, such as after its backup was made. */
	| 'restored';

/** Why an event has failed. */
export type Reason =
	/** The step got no answer, or was cut off. */
	| 'unanswered'
	| 'partlyDone'
	| 'stopped'
	| 'unknown'
	| 'misfit'
	| 'differs'
	| 'gaveUp'
	| 'never'
	/** Its order has not opened in time; or has changed while the event rested in a Wait. */
	| 'unopened'
	| 'overtaken';

export type EndpointRow = {
	id: number;
	credentialId: string;
	path: string;
	workflowId: string;
	nodeId: string;
	/** The code of the n8n that processes it. Null in the built-in inbox, which has one n8n. */
	owner: string | null;
	/** JSON: the codes of the owner's workers that have run its events. Null outside queue mode. */
	workers: string | null;
	/** JSON, as is `retention`: what the published trigger last said of itself. */
	routing: string | null;
	retention: string | null;
	/** JSON, for receivers. Null if the trigger has moved on to another endpoint. */
	intake: string | null;
	/** The credential, while a receiver is in use. */
	sealed: string | null;
	/** A receiver wants the trigger to read the credential again. */
	sealAskedAt: number | null;
	sender: string | null;
	paused: number;
	/** Who last paused or unpaused it, and when. Null if that was the option. */
	pausedBy: string | null;
	pausedAt: number | null;
	/** The published option, which sets `paused` only when it changes. */
	pauseOption: number;
	problem: string | null;
	boundAt: number;
	dispatcherSeenAt: number | null;
	/** When its trigger was last unpublished. */
	leftAt: number | null;
	refusalsInRow: number;
	previousSecretAt: number | null;
	/** The name of its row in `budgets`. */
	budget: string;
	callsPerSecond: number | null;
	/** A hash of the published workflow, as last seen. */
	version: string | null;
	/** JSON, by step: the fields of its output that this version reads. */
	fieldsRead: string | null;
	/** JSON, as is `wiringSeen`: which event goes to which node, as last accepted and as last seen. */
	wiring: string | null;
	wiringSeen: string | null;
	/** Empty if there is none, and null until that has been seen. */
	errorWorkflow: string | null;
	/** Get Health asks the trigger to look at those two again. */
	lookWanted: number;
	/** The JSON of the `OrderNaming` that its events were read by, from this event's id upwards. */
	learnedBy: string | null;
	unlearnedBelow: number;
	/** It has heard of every order since then, but may have forgotten those before the other two. */
	trackedSince: number;
	forgottenBefore: number;
	restoredAt: number | null;
	/** When the inbox began to keep what happens to an order, if that was after the endpoint's start. */
	ledgerSince: number;
	/** The endpoint whose orders it shares, since it replaces that one. */
	ledgerOf: number | null;
	/** JSON, by an output's pattern: since when it has been there, or last got a wire. */
	outputsSince: string | null;
	/** JSON: the ids of the steps that two events of one sale may both book at. */
	confirmedSteps: string | null;
	/** The JSON of the shops that it has heard from, as they name themselves. */
	shops: string | null;
	/** The JSON of the `OtherShop`s that have sent to it. */
	otherShops: string | null;
	/** The JSON of its `Home`. */
	home: string | null;
	/** What tells its connection's shop from others; and the JSON of its `Counter` there. */
	connectedTo: string | null;
	counter: string | null;
	/** JSON: id and path of another workflow's endpoint for the same shop, until a person has answered. */
	copyOf: string | null;
	/** Its trigger has a connection to the shop; and the JSON of that one's `ConnectionState`. */
	connects: number;
	connection: string | null;
	/** When its trigger, or a receiver that has just started, last took deliveries. */
	attendedAt: number | null;
	/** The JSON of the `Gap`s that nobody has acknowledged. */
	gaps: string | null;
	/** JSON, by Look-Up node: its `Verification`. */
	lookUps: string | null;
};

/** What `events` and `warnings` know of their alert. */
export type AlertColumns = {
	/** When it is sent next. Null once the error workflow has run with it, or after the last try. */
	announceAt: number | null;
	/** The alert that was sent last, and how often. */
	alertId: string | null;
	alertTries: number;
	/** Equal to `announceAt` while that is the time to repeat it, and not that of a new one. */
	alertRepeatAt: number | null;
};

export type EventRow = AlertColumns & {
	id: number;
	endpointId: number;
	credentialId: string;
	key: string;
	keyHash: string;
	name: string;
	/** The name that it came with, if it opens its order in place of the usual event. */
	sentAs: string | null;
	source: Source;
	/** The connection has found it by itself, so the shop should have delivered it. */
	missed: number;
	test: number;
	/** JSON. */
	headers: string | null;
	/** For a sender without event ids: the object that the event is about, and its state. */
	subjectHash: string | null;
	stateHash: string | null;
	/** Its order's row in the ledger: a hash of shop and id. */
	orderKey: string | null;
	/** What it tells of, if only one event may run for that. */
	happening: Happening | null;
	/** Its order's events run by this: 0 if it leads, 1 once it has started, or else the shop's time. */
	placeInLine: number;
	/** How many of its order's changes it knows of; and whether it has booked and rested in a Wait. */
	changesSeen: number;
	hasRested: number;
	/** It is a refund without a date, and runs only if the shop's API dates it to this time or later. */
	runsIfAfter: number | null;
	/** Its shop's name, while it waits for an answer about that. It has no order until then. */
	parkedFor: string | null;
	/** Its order was erased before it came, so it is erased too when it ends. */
	erases: number;
	role: Role | null;
	status: EventStatus;
	receivedAt: number;
	/** When it was received, or last resumed or replayed. */
	queuedAt: number;
	/**
	 * Pending: 0 once it is due, so that one index gives due events oldest first. Running: when it
	 * was leased. Waiting: when its execution is looked at next.
	 */
	dueAt: number;
	waitsFor: /** An event with the same value under Order By Field, or one of its order. */
	| 'turn'
		| 'order'
		/** An opening that has not come, or the end of a loop of updates. */
		| 'opening'
		| 'loop'
		/** A person's answer about a copy, or a look at the shop's counter. */
		| 'answer'
		| 'counter'
		/** A step that is down, or the endpoint's turn. */
		| 'step'
		| 'otherOrder'
		| null;
	orderValue: string | null;
	/** Of the order value, or else of the subject. */
	orderHash: string | null;
	/** What people call its order; the same without signs and case; and its last digits. */
	orderNumber: string | null;
	numberKey: string | null;
	numberTail: string | null;
	/** It opens an order or comes before one, and so goes ahead of the order's other events. */
	leads: number;
	sequence: string | null;
	attempt: number;
	/** Attempts since it last got a step further, or was queued. */
	tries: number;
	firstTryAt: number | null;
	/** Executions in a row that ended without being admitted. */
	failedStarts: number;
	replays: number;
	leaseId: string | null;
	leasePhase: LeasePhase | null;
	leaseUntil: number | null;
	/** What the last admitted execution was started with. Its report, and its Retry, carry it too. */
	emitId: string | null;
	/** The execution that was admitted last. */
	executionId: string | null;
	/** The step at which the last attempt stopped. */
	stepId: string | null;
	stepName: string | null;
	/** Why it stopped, in a word such as 503 or ECONNREFUSED. */
	fault: string | null;
	reason: Reason | null;
	/** Set only while it is failed. */
	doubt: Doubt | null;
	/** A changing call was accepted, or may have been, since it last started over. */
	changed: number;
	/** It stands in line for its endpoint's turn; and it is the one that has the turn. */
	wantsTurn: number;
	hasTurn: number;
	/** The JSON of a `Cause`. */
	cause: string | null;
	/** In place of that, for an event that has not moved since inbox format 3: its words. */
	note: string | null;
	/** The step and fault that were last announced as lasting. */
	announcedFault: string | null;
	/** Set while done or ignored; retention counts from here. */
	endedAt: number | null;
	/** Null once the body is gone. */
	bodySize: number | null;
	erasedAt: number | null;
};

export type BodyRow = {
	eventId: number;
	body: Uint8Array;
	/** What the sender signed, if a person has corrected the body since. */
	original: Uint8Array | null;
	/** The JSON of its refund, as the shop's API gave it. */
	refund: Uint8Array | null;
};

export type AttemptRow = {
	id: number;
	eventId: number;
	/** Null for an execution that holds the event's data without being an attempt. */
	attempt: number | null;
	workflowId: string;
	executionId: string;
	startedAt: number;
	endedAt: number | null;
	outcome: string | null;
	/** The JSON of its `Outcome`, unless it went well. Before inbox format 4, `error` and `answer` had it in words. */
	cause: string | null;
	error: string | null;
	answer: string | null;
	/** JSON: one entry per node and outcome. */
	steps: string | null;
	/** The time that it spent waiting for the inbox. */
	checkpointMs: number | null;
};

export type RepairRow = {
	id: number;
	eventId: number;
	madeAt: number;
	/** A login of the dashboard, or a workflow. Empty if the shop's own word was enough. */
	madeBy: string;
	action:
		| 'resume'
		| 'repeat'
		| 'skip'
		| 'acceptChanges'
		| 'correct'
		| 'correctEntry'
		| 'retract'
		| 'replay'
		| 'takeNewer'
		| 'callOff'
		| 'markDone'
		| 'erase';
	/** The JSON of its `Edit`s: what the person entered or changed. It goes with the body. */
	detail: string | null;
};

/** A published dashboard, so that alerts can link to it. */
export type DashboardRow = Pick<EndpointRow, 'credentialId' | 'workflowId' | 'nodeId'> & {
	/** The code of its n8n; empty in the built-in inbox. */
	owner: string;
	url: string;
};

export type DeliveryRow = {
	id: number;
	endpointId: number;
	credentialId: string;
	eventId: number | null;
	key: string;
	keyHash: string;
	name: string;
	receivedAt: number;
	verdict: string;
	status: number;
	durationMs: number;
	fix: string | null;
	/** Anyone can cause such a row, so only the newest are kept. */
	expendable: number;
	body: Uint8Array | null;
};

/** A step whose last calls failed in a passing way. */
export type OutageRow = {
	endpointId: number;
	stepId: string;
	stepName: string;
	fault: string;
	since: number;
	/** JSON: the events that failed in a row, until there are enough. */
	eventIds: string;
	/** A changing call has failed, so only such a call can show that the step is up. */
	changing: number;
	/** The host that gave no answer. It is checked before any changing call goes there. */
	silentHost: string | null;
	down: number;
	/** Set while events go one at a time: when the next may try the step. */
	probeAt: number | null;
	/** When a call, and not only a check, last failed. */
	triedAt: number;
	/** How many tries have ended in doubt. */
	costlyTries: number;
	probeEventId: number | null;
	announced: number;
};

/** The calls that an endpoint, or a rate group, may make. */
export type BudgetRow = {
	name: string;
	callsPerSecond: number | null;
	/** The time between calls that answers of 429 have taught; 0 for none. */
	learnedGapMs: number;
	slowedAt: number;
	nextAt: number;
	/** When the oldest attempt that waits for the next slot began. */
	firstInLine: number | null;
};
