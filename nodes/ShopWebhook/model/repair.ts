import type { CallRecord } from './call';
import type { EndpointRow, EventRow } from './rows';

export type Wish =
	| {
			operation: 'resume';
			stoppedStep: 'ifSafe' | 'repeat' | 'skip';
			/** The JSON of what stands in for the call's answer; '' for nothing. */
			output: string;
			acceptChanges?: boolean;
	  }
	| { operation: 'replay'; allowRepeat: boolean }
	| { operation: 'markDone' | 'erase' };

/** Why a person's wish is not carried out. */
export type RepairRefusal =
	| 'neverStarted'
	| 'inDoubt'
	| 'noCall'
	| 'needsOutput'
	| 'cannotAccept'
	| 'noBody'
	| 'repeats'
	| 'justReplayed'
	| 'noOutput'
	| 'running';

/** Why n8n's Retry does nothing. */
export type RetryRefusal = 'gone' | 'status' | 'movedOn' | 'inDoubt' | 'paused' | 'waitsForOrder';

export type Repair =
	/** `calls` are those that the person's word has changed. */
	| { action: 'resume'; calls: CallRecord[] }
	| { action: 'startOver' | 'markDone' | 'erase' | 'nothing' }
	| { action: 'refuse'; why: RepairRefusal };

export interface RepairSubject {
	event: EventRow;
	endpoint: EndpointRow;
	/** Its changing calls. */
	calls: CallRecord[];
}
