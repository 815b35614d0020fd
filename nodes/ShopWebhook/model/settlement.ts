import type { AttemptRow, BudgetRow, Doubt, EventRow, OutageRow, Reason } from './rows';
import type { Warning } from './warning';

/** Where an event goes when its attempt has ended. */
export type Next =
	| { to: 'done' | 'ignored' }
	| { to: 'waiting'; checkAt: number }
	| { to: 'failed'; stop: Stop; doubt: Doubt | null; reason: Reason }
	| { to: 'later'; stop: Stop; dueAt: number; announce: boolean }
	/** It stopped before a step: one that is down, or until `dueAt`. */
	| { to: 'held'; stop: Stop; dueAt?: number }
	| { to: 'unstarted'; dueAt: number; note?: string };

export interface Settlement {
	next: Next;
	attempt?: Partial<AttemptRow>;
	/** A changing step has finished, or may have, and no checkpoint has said so. */
	changed?: boolean;
	/** What the failed step has shown of the other side. */
	finding?: { stepId: string } & (
		| { outage(before: OutageRow | undefined): OutageRow; tellDown: Tell }
		| { tellUp: Tell; slowDown?: (budget: BudgetRow) => BudgetRow }
	);
}

/** Names an execution that went into a long Wait. */
export interface Waiter {
	eventId: number;
	executionId: string;
}

export type Stop = Pick<EventRow, 'stepId' | 'stepName' | 'fault' | 'note'>;

/** The words for a step that is down, or up again, given how many events wait for it. */
export type Tell = (outage: OutageRow, waiting: number) => Warning;
