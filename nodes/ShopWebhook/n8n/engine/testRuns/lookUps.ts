// Shows in the editor what a test run has made of each Look-Up.
import type { IRun, Workflow } from 'n8n-workflow';

import {
	describeBooksBehind,
	describeEmptyLookUp,
	describeTestedLookUp,
} from '../../../messages/lookUps';
import type { StepLists } from '../../../policy/steps';
import type { LookUpVerdict } from '../../../worker/attempt/lookUps/testLookUps';
import { toError } from '../../toError';
import { addHint } from '../hints';
import { booksBehindLookUp } from '../lookUps/misplaced';
import { emptyLookUps, reachedFrom } from '../lookUps/wiring';

interface Finding {
	nodeName: string;
	message: string;
	isFault: boolean;
}

/** A fault ends a whole run in red. Execute step only gets the note, since the branch is being built. */
export function judgeLookUps(
	workflow: Workflow,
	end: IRun,
	verdicts: LookUpVerdict[],
	lists: StepLists,
): void {
	const { resultData, startData } = end.data;
	if (end.status !== 'success') return;
	const empty = emptyLookUps(workflow);
	const isCutShort = (name: string): boolean =>
		name in workflow.nodes &&
		[...reachedFrom(workflow, [name])].some(
			(other) => startData?.runNodeFilter?.includes(other) === false,
		);
	const fault = (nodeName: string, message: string): Finding => ({
		nodeName,
		message,
		isFault: true,
	});
	const findings = [
		...empty.map((name) => fault(name, describeEmptyLookUp(name))),
		...booksBehindLookUp(workflow, lists).map((name) => fault(name, describeBooksBehind([name]))),
		...verdicts
			.filter(({ lookUp }) => !empty.includes(lookUp.name) && !isCutShort(lookUp.name))
			.map((verdict) => ({
				nodeName: verdict.lookUp.name,
				message: describeTestedLookUp(verdict),
				isFault: verdict.miss !== undefined,
			})),
	];
	for (const { nodeName, message, isFault } of findings) {
		const task = resultData.runData[nodeName]?.at(-1);
		if (task) addHint(task, { text: message, isWarning: isFault });
		if (!isFault || startData?.destinationNode || resultData.error) continue;
		// One in a sub-workflow has no node here.
		const node = workflow.getNode(nodeName) ?? Object.values(workflow.nodes)[0];
		resultData.error = toError(node, message);
		Object.assign(end, { status: 'error', finished: false });
		if (!task) continue;
		Object.assign(task, { executionStatus: 'error', error: resultData.error });
		resultData.lastNodeExecuted = nodeName;
	}
}
