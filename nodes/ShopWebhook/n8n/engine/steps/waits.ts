// A Wait that n8n does not sit out ends the attempt.
import type { ExecuteContext } from 'n8n-core';

import { isTimedWait } from '../../../policy/steps';
import { isOnBranchOf } from '../../../worker/attempt/refusals/makingUp';
import type { Step } from '../../../worker/attempt/step';

// n8n looks for stored executions once a minute, and so keeps shorter waits in the process.
const SHORT_WAIT_MS = 65_000;

/** Nobody would hear of an open refusal until a long Wait is over, or ever in a sub-workflow. */
export function guardWait(step: Step, context: ExecuteContext, prefix: string): void {
	const { run, start } = step;
	const putToWait = context.putExecutionToWait.bind(context);
	context.putExecutionToWait = async (...given) => {
		// Newer versions of n8n send short waits this way too.
		const isShort = isTimedWait(start.node) && given[0].getTime() - Date.now() < SHORT_WAIT_MS;
		if (isShort) return await putToWait(...given);
		// n8n would go on with a sub-workflow unfollowed, and its changes would then not be held back.
		if (run.options.mode === 'lookUp' || start.heldBecause) return;
		const open = run
			.openRefusals()
			.find(
				(refusal) =>
					refusal.stepPath.startsWith(prefix) && (start.parent || !isOnBranchOf(step, refusal)),
			);
		if (open)
			throw run.halt({ kind: 'failed', step: open.step, failure: open.failure, passedOver: true });
		return await putToWait(...given);
	};
}
