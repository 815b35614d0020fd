import type { Inbox } from '../../inbox';
import type { Sighting } from '../../inbox/endpoints/publication';
import type { EndpointRow } from '../../model/rows';
import { unknownSafeSteps } from '../../policy/steps';
import { unknownStepsWarning } from '../../messages/warnings';
import { readWiring, shiftsBetween, shiftWarning, type Wiring } from '../../policy/wiring';

/** A running trigger is not told of edits, so it learns of them from executions and requests. */
export interface WorkflowSighting extends Sighting {
	stepNames: string[];
	/** Nothing where n8n does not show its wires. */
	wiring?: Wiring;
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
	if (isNew && seen.wiring) {
		const shifts = shiftsBetween(readWiring(endpoint.wiring), seen.wiring);
		if (shifts.length > 0)
			await inbox.raiseWarning(endpoint.id, shiftWarning(shifts, seen.version), now);
		await inbox.noteWiring(endpoint.id, JSON.stringify(seen.wiring), shifts.length === 0);
	}
	await inbox.noteWorkflow(endpoint.id, seen);
}
