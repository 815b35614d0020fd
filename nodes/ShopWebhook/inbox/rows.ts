export type EventStatus = 'pending' | 'running' | 'done' | 'failed' | 'ignored';

/** Why running an event again could repeat something. */
export type Risk = 'partlyDone' | 'unknown';

export interface EndpointRow {
	id: number;
	credentialId: string;
	path: string;
	workflowId: string;
	nodeId: string;
	routing: string | null;
	paused: number;
	problem: string | null;
	boundAt: number;
	dispatcherSeenAt: number | null;
	refusalsInRow: number;
	previousSecretAt: number | null;
}

export type EventRow = {
	id: number;
	endpointId: number;
	credentialId: string;
	key: string;
	keyHash: string;
	name: string;
	test: number;
	status: EventStatus;
	receivedAt: number;
	/** When it was received or last replayed. */
	queuedAt: number;
	/** 0 once it is due, so that one index gives due events oldest first. */
	dueAt: number;
	waitsFor: 'turn' | 'order' | null;
	orderValue: string | null;
	orderHash: string | null;
	sequence: string | null;
	attempt: number;
	/** Attempts since it was received or last replayed. */
	tries: number;
	firstTryAt: number | null;
	/** Executions in a row that ended without being admitted. */
	misses: number;
	replays: number;
	ticket: string | null;
	leaseUntil: number | null;
	/** How often in a row the lease has run out. */
	silences: number;
	/** Names the admitted execution to the trigger, until n8n has reported its end. */
	emitId: string | null;
	/** Set from the admission on. */
	executionId: string | null;
	steps: string | null;
	risk: Risk | null;
	note: string | null;
	announceAt: number | null;
	/** Set while done or ignored; retention counts from here. */
	endedAt: number | null;
	/** Null once the body is gone. */
	bodySize: number | null;
	erasedAt: number | null;
};

export type AttemptRow = {
	id: number;
	eventId: number;
	/** Null for a run in the editor. */
	attempt: number | null;
	workflowId: string;
	executionId: string;
	startedAt: number;
	endedAt: number | null;
	outcome: string | null;
	error: string | null;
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

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Shortens a sender's text that is kept for display only. */
export const clip = (text: string): string => text.slice(0, 255);
