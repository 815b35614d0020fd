import type { Inbox } from '../../inbox';
import type { WorkflowVersion } from '../../inbox/endpoints/publication';
import { booksBehindWarning } from '../../messages/lookUps';
import { twiceWiredWarning } from '../../messages/orders';
import { loginsByNameWarning, unknownStepsWarning } from '../../messages/warnings';
import { publicUrlWarning, shiftWarning } from '../../messages/wiring';
import type { EndpointRow } from '../../model/rows';
import { twiceWired, type Graph } from '../../policy/orders/twiceWired';
import type { Settings } from '../../policy/settings';
import { unknownSteps, type StepLists } from '../../policy/steps';
import { loginsByName } from '../../policy/steps/namedLogins';
import { readWiring, rememberingLost, shiftsBetween, type Wiring } from '../../policy/wiring';

// What the migration to format 5 leaves as an endpoint's version.
const BEFORE_UPGRADE = 'format 4';

/** A running trigger is not told of edits, so it learns of them from executions and requests. */
export interface WorkflowSnapshot extends WorkflowVersion {
	stepNames: string[];
	hasSubWorkflows: boolean;
	/** The names of the steps that book, but are wired into a look-up's branch and so never would. */
	booksBehindLookUp: string[];
	/** Nothing where n8n does not show its wires. */
	wiring?: Wiring;
	graph?(): Graph;
}

/** A listed name may be that of a step in a sub-workflow, which cannot be seen from here. */
export const unknownStepsIn = (seen: WorkflowSnapshot, lists: StepLists): string[] =>
	seen.hasSubWorkflows ? [] : unknownSteps(seen.stepNames, lists);

export async function noteSnapshot(
	inbox: Inbox,
	endpoint: EndpointRow,
	seen: WorkflowSnapshot,
	settings: Settings,
	now: number,
): Promise<void> {
	const isNew = endpoint.version !== seen.version;
	if (!isNew && endpoint.errorWorkflow === seen.errorWorkflow && !endpoint.lookWanted) return;
	const unknown = isNew ? unknownStepsIn(seen, settings) : [];
	if (unknown.length > 0)
		await inbox.health.raiseWarning(endpoint.id, unknownStepsWarning(unknown), now);
	if (isNew && settings.hasBadPublicUrl)
		await inbox.health.raiseWarning(endpoint.id, publicUrlWarning, now);
	if (isNew && seen.booksBehindLookUp.length > 0) {
		const warning = booksBehindWarning(seen.booksBehindLookUp, seen.version);
		await inbox.health.raiseWarning(endpoint.id, warning, now);
	}
	if (isNew && seen.wiring) {
		const before = readWiring(endpoint.wiring);
		const shifts = shiftsBetween(before, seen.wiring);
		if (shifts.length > 0)
			await inbox.health.raiseWarning(endpoint.id, shiftWarning(shifts, seen.version), now);
		const accepted = shifts.length === 0 ? rememberingLost(before, seen.wiring) : undefined;
		await inbox.endpoints.noteWiring(endpoint.id, seen.wiring, accepted);
	}
	const twice = isNew && seen.graph && twiceWired(seen.graph(), endpoint.sender ?? '', settings);
	if (twice)
		await inbox.health.raiseWarning(endpoint.id, twiceWiredWarning(twice, seen.version), now);
	const logins =
		endpoint.version === BEFORE_UPGRADE ? loginsByName(seen.graph?.().nodes ?? [], settings) : [];
	if (logins.length > 0)
		await inbox.health.raiseWarning(endpoint.id, loginsByNameWarning(logins), now);
	await inbox.endpoints.noteWorkflow(endpoint.id, seen);
}
