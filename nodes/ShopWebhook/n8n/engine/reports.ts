// How n8n's record of an execution tells what became of it.
import type { IRun, IRunExecutionData } from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import type { Report } from '../../policy/ending';
import { toStepError } from './errors';

/** Only a Wait for a set time cannot be ended early. */
export function waitsUntil({ waitTill, executionData }: IRunExecutionData): number | undefined {
	const node = executionData?.nodeExecutionStack[0]?.node;
	const timed =
		node?.type === 'n8n-nodes-base.wait' &&
		!['webhook', 'form'].includes(String(node.parameters.resume));
	return timed && waitTill ? new Date(waitTill).getTime() : undefined;
}

/** What became of an execution that went into a long Wait. Success is not read here, but heard. */
export function readRecord(record: IRunExecutionData | undefined): Report {
	if (!record) return { kind: 'unknown', afterWait: true };
	const { error, lastNodeExecuted: stepName } = record.resultData;
	if (error) return { kind: 'unknown', afterWait: true, stepName, error: toStepError(error) };
	const rest = record.executionData?.nodeExecutionStack.length;
	return rest === 0 && !record.waitTill
		? { kind: 'succeeded' }
		: { kind: 'waiting', until: waitsUntil(record) };
}

/** What n8n tells the trigger of an execution that it started. */
export function readReport(report: PromiseSettledResult<IRun | undefined>): Report {
	const unknown = { kind: 'unknown', afterWait: false } as const;
	if (report.status === 'rejected')
		return { ...unknown, error: { message: describeError(report.reason) } };
	const run = report.value;
	// Without the hooks, nothing would tell of the end after a long Wait.
	if (run?.status === 'success' || run?.status === 'waiting') return { kind: 'succeeded' };
	const { error, lastNodeExecuted: stepName } = run?.data?.resultData ?? {};
	return {
		...unknown,
		stepName,
		error: error ? toStepError(error) : { message: 'no reason given' },
	};
}
