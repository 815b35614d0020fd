import type { Inbox } from '../inbox';
import type { Sighting } from '../inbox/publication';
import type { EndpointRow } from '../inbox/rows';
import { unknownSafeSteps } from '../policy/steps';
import { unknownStepsWarning } from '../policy/warnings';

/** A running trigger is not told of edits, so it learns of them from executions and requests. */
export interface WorkflowSighting extends Sighting {
	stepNames: string[];
}

export async function noteSighting(
	inbox: Inbox,
	endpoint: EndpointRow,
	seen: WorkflowSighting,
	safeSteps: string[],
	now: number,
): Promise<void> {
	const isNew = endpoint.version !== seen.version;
	if (!isNew && endpoint.errorWorkflow === seen.errorWorkflow && !endpoint.lookWanted) return;
	const unknown = isNew ? unknownSafeSteps(seen.stepNames, safeSteps) : [];
	if (unknown.length > 0) await inbox.raiseWarning(endpoint.id, unknownStepsWarning(unknown), now);
	await inbox.noteWorkflow(endpoint.id, seen);
}
