import type { CallRecord } from './call';
import type { EndpointRow, EventRow } from './rows';

export type Wish =
	| {
			operation: 'resume';
			stoppedStep: 'ifSafe' | 'repeat' | 'skip';
			/** The JSON of what stands in for the call's answer; '' for nothing. */
			output: string;
			acceptChanges?: boolean;
			/** The JSON of a corrected body. */
			body?: string;
			/** The ids of booked calls that are not in the other system after all. */
			takeBack?: string[];
	  }
	/** `allowSecond`, for an order that another event has opened, is `allowRepeat` unless given. */
	| { operation: 'replay'; allowRepeat: boolean; allowSecond?: boolean }
	/** The last two follow what the shop has said since the order's opening came. */
	| { operation: 'markDone' | 'erase' | 'takeNewer' | 'callOff' };

/** Why a person's wish is not carried out. */
export type RepairDenial =
	| 'foreign'
	| 'neverStarted'
	| 'inDoubt'
	| 'noCall'
	| 'needsOutput'
	| 'nothingEntered'
	| 'notBooked'
	| 'answerGone'
	| 'cannotAccept'
	| 'noBody'
	| 'repeats'
	| 'justReplayed'
	| 'noOutput'
	| 'draft'
	| 'unpaid'
	| 'second'
	| 'running';

/** Why n8n's Retry does nothing. */
export type RetryDenial =
	| 'gone'
	| 'foreign'
	| 'status'
	| 'movedOn'
	| 'inDoubt'
	| 'paused'
	| 'mayBeCopy'
	| 'waitsForOrder';

/** One value that a person has entered or changed. */
export interface Edit {
	path: string;
	from: string;
	to: string;
}

export type Repair =
	/** `calls` are those that the person's word has changed. */
	| { action: 'resume'; calls: CallRecord[]; body?: string; edits?: Edit[] }
	| { action: 'takeNewer'; calls: CallRecord[] }
	| { action: 'startOver' | 'markDone' | 'erase' | 'callOff' | 'nothing' }
	| { action: 'deny'; why: RepairDenial };

export interface RepairSubject {
	event: EventRow;
	endpoint: EndpointRow;
	/** Its changing calls. */
	calls: CallRecord[];
	/** Another event has done for its order what this one would do. */
	isSecond?: boolean;
	/** It is an opening that has stopped, and the shop has a newer version, or has cancelled the order. */
	news?: 'newer' | 'cancelled';
	/** Read only for a wish that corrects it. */
	body?: Uint8Array;
}
