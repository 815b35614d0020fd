import type { Inbox } from '../../inbox';
import type { WorkflowVersion } from '../../inbox/endpoints/publication';
import { unknownStepsWarning } from '../../messages/warnings';
import { shiftWarning } from '../../messages/wiring';
import type { EndpointRow } from '../../model/rows';
import { unknownSteps, type StepLists } from '../../policy/steps';
import { readWiring, shiftsBetween, type Wiring } from '../../policy/wiring';

/** A running trigger is not told of edits, so it learns of them from executions and requests. */
export interface WorkflowSnapshot extends WorkflowVersion {
	stepNames: string[];
	hasSubWorkflows: boolean;
	/** Nothing where n8n does not show its wires. */
	wiring?: Wiring;
}

/** A listed name may be that of a step in a sub-workflow, which cannot be seen from here. */
export const unknownStepsIn = (seen: WorkflowSnapshot, lists: StepLists): string[] =>
	seen.hasSubWorkflows ? [] : unknownSteps(seen.stepNames, lists);

export async function noteSnapshot(
	inbox: Inbox,
	endpoint: EndpointRow,
	seen: WorkflowSnapshot,
	lists: StepLists,
	now: number,
): Promise<void> {
	const isNew = endpoint.version !== seen.version;
	if (!isNew && endpoint.errorWorkflow === seen.errorWorkflow && !endpoint.lookWanted) return;
	const unknown = isNew ? unknownStepsIn(seen, lists) : [];
	if (unknown.length > 0) await inbox.raiseWarning(endpoint.id, unknownStepsWarning(unknown), now);
	if (isNew && seen.wiring) {
		const shifts = shiftsBetween(readWiring(endpoint.wiring), seen.wiring);
		if (shifts.length > 0)
			await inbox.raiseWarning(endpoint.id, shiftWarning(shifts, seen.version), now);
		await inbox.noteWiring(endpoint.id, JSON.stringify(seen.wiring), shifts.length === 0);
	}
	await inbox.noteWorkflow(endpoint.id, seen);
}
