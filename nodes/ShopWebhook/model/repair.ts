import type { EndpointRow, EventRow } from './rows';

export type Repair =
	| { action: 'resume'; skipWith: string | null }
	| { action: 'startOver' | 'erase' | 'nothing' }
	| { action: 'markDone'; note: string }
	| { action: 'refuse'; message: string };

export interface RepairSubject {
	event: EventRow;
	endpoint: EndpointRow;
	/** Its last checkpoint was taken as a changing step started, so that step can be skipped. */
	stoppedInAStep: boolean;
}
