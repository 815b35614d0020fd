import type { IExecuteFunctions, IRunExecutionData } from 'n8n-workflow';

import { MINUTE_MS } from '../../basics/time';

// For an n8n that does not show it. Too early a time only leaves more orders for the next comparison.
const PRESUMED_MS = 10 * MINUTE_MS;

/** When the execution's first node ran. Nothing that it has read is older. */
export function executionStart(context: IExecuteFunctions): number {
	const { runExecutionData } = context as { runExecutionData?: IRunExecutionData };
	const starts = Object.values(runExecutionData?.resultData?.runData ?? {})
		.map((runs) => runs[0]?.startTime)
		.filter((time) => time > 0);
	return starts.length > 0 ? Math.min(...starts) : Date.now() - PRESUMED_MS;
}
