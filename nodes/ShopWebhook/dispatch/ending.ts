import type { IRun, IRunExecutionData, ITaskData } from 'n8n-workflow';

import { clip } from '../inbox/rows';

/** How an attempt ended, as far as can be proved. */
export type Ending =
	| { kind: 'notAdmitted' }
	| { kind: 'succeeded' }
	/** It reached a Wait node, and is n8n's from then on. */
	| { kind: 'waiting' }
	| { kind: 'failed'; finished: string[]; failedStep?: string; error: string }
	/** Stopped by a person, a timeout or a shutdown. */
	| { kind: 'stopped' }
	/** It left no usable record. */
	| { kind: 'lost' };

/** After a crash n8n rebuilds the record from its event log, with stand-ins for the data. */
const isRebuilt = (task: ITaskData): boolean =>
	task.executionStatus === 'crashed' ||
	task.data?.main?.[0]?.[0]?.json.isArtificialRecoveredEventItem === true;

/**
 * Reads an execution's record. Undefined means that it proves nothing: a run that is still
 * going looks like one that crashed without a trace.
 */
export function endingOfRecord(
	record: IRunExecutionData | undefined,
	trigger: string,
): Ending | undefined {
	if (!record) return undefined;
	if (record.waitTill) return { kind: 'waiting' };
	const { error, runData = {}, lastNodeExecuted } = record.resultData;
	if (error?.name?.includes('Cancelled')) return { kind: 'stopped' };
	// A killed worker leaves an error and no steps, whatever had finished.
	if (!Object.hasOwn(runData, trigger)) return undefined;

	const steps = Object.entries(runData).filter(([name]) => name !== trigger);
	const rebuilt = Object.values(runData).flat().some(isRebuilt);
	if (!error && !rebuilt) {
		const { nodeExecutionStack, waitingExecution = {} } = record.executionData ?? {};
		const complete = nodeExecutionStack?.length === 0 && Object.keys(waitingExecution).length === 0;
		return complete ? { kind: 'succeeded' } : undefined;
	}

	// Only the run that ended the execution did not finish; a step in a loop has earlier ones.
	const broke = (name: string, task: ITaskData | undefined): boolean =>
		task?.executionStatus === 'crashed' || (name === lastNodeExecuted && task?.error !== undefined);
	const failedStep = steps.find(([name, tasks]) => broke(name, tasks.at(-1)))?.[0];
	const finished = steps
		.filter(([name, tasks]) => tasks.length > (name === failedStep ? 1 : 0))
		.map(([name]) => name);
	return {
		kind: 'failed',
		finished,
		failedStep,
		error: rebuilt ? 'n8n crashed' : (error?.message ?? ''),
	};
}

/** n8n hands an execution id out again when its database was restored or rolled back. */
export function isRecordOfAnother(
	record: IRunExecutionData,
	trigger: string,
	key: string,
): boolean {
	const output = record.resultData.runData?.[trigger]?.[0]?.data?.main;
	const queued = record.executionData?.nodeExecutionStack.find(({ node }) => node.name === trigger);
	return [...(output ?? []), ...(queued?.data.main ?? [])]
		.map((items) => items?.[0]?.json.idempotencyKey)
		.some((found) => typeof found === 'string' && clip(found) !== clip(key));
}

export type Report = PromiseSettledResult<IRun | undefined>;

/** Reads what n8n reported to the trigger. Undefined leaves the verdict to the record. */
export function endingOfReport(report: Report, trigger: string): Ending | undefined {
	if (report.status === 'rejected') {
		const reason = (report.reason as { reason?: string } | undefined)?.reason ?? '';
		return ['manual', 'timeout', 'shutdown'].includes(reason) ? { kind: 'stopped' } : undefined;
	}
	const run = report.value;
	if (run?.status === 'success') return { kind: 'succeeded' };
	if (run?.status === 'waiting') return { kind: 'waiting' };
	const ending = endingOfRecord(run?.data, trigger);
	if (ending?.kind === 'failed' || ending?.kind === 'stopped') return ending;
	return run?.status === 'canceled' ? { kind: 'stopped' } : undefined;
}
