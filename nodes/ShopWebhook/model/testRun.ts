// A test run is a run in the editor. It books samples, and holds back the changes of anything else.
import type { CallRecord, CallRequest } from './call';

export type HoldReason =
	/** The inbox knows the order. */
	| 'realOrder'
	| 'inboxAway'
	/** The trigger has given no item in this run. */
	| 'noItem'
	/** The step gets data that is pinned on a later node, or left from a run that was held back. */
	| 'foreignData';

/** A change that a test run has not sent. */
export interface HeldCall {
	stepName: string;
	request: CallRequest;
	/** The call that production has sent in its place. */
	sent?: CallRecord;
	/** The step has got that call's answer. */
	isAnswered: boolean;
}
