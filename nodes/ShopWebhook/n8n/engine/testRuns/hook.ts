// Execute step, a partial run and pinned data run no code of the trigger. So it is the process that
// looks out for the editor's runs, at the one method by which n8n-core begins any execution.
import type { ExecuteContext, WorkflowExecute } from 'n8n-core';
import type {
	IExecuteFunctions,
	IRunExecutionData,
	IWorkflowExecuteAdditionalData,
	Workflow,
	WorkflowExecuteMode,
} from 'n8n-workflow';

import { loadCore } from '../core';
import { isShopTrigger } from '../workflow';

/** An execution that is about to run its first node. */
export interface EditorRun {
	workflow: Workflow;
	additionalData: IWorkflowExecuteAdditionalData;
	runExecutionData: IRunExecutionData;
	mode: WorkflowExecuteMode;
}

type Begin = (this: Omit<EditorRun, 'workflow'>, ...given: [Workflow]) => unknown;
type Listener = (run: EditorRun) => void;

// An update of the package loads this file again, and must take the old listener's place.
const LISTENER = Symbol.for('n8n-nodes-shop-webhook.editorRuns');
// n8n saves this with the execution, so its Retry, which has a mode of its own, is known too.
const MARK = 'shopWebhookTestRun';

const guarded = new WeakSet<Workflow>();

function isOurs({ mode, runExecutionData, workflow }: EditorRun): boolean {
	const isRetry = mode === 'retry' && runExecutionData.executionData?.contextData?.[MARK];
	return (mode === 'manual' || !!isRetry) && Object.values(workflow.nodes).some(isShopTrigger);
}

/** `guard` hears of each manual run of a workflow that has our trigger, and of no other execution. */
export function watchEditorRuns(guard: Listener): void {
	const prototype = loadCore().WorkflowExecute?.prototype as
		| (Partial<Record<keyof WorkflowExecute, Begin>> & { [LISTENER]?: Listener })
		| undefined;
	const begin = prototype?.processRunExecutionData;
	if (!prototype || typeof begin !== 'function') return;
	const isHooked = LISTENER in prototype;
	prototype[LISTENER] = (run) => {
		if (!isOurs(run)) return;
		// If n8n lacks what this needs, it throws, and the run does not begin.
		guard(run);
		Object.assign(run.runExecutionData.executionData?.contextData ?? {}, { [MARK]: {} });
		guarded.add(run.workflow);
	};
	if (isHooked) return;
	prototype.processRunExecutionData = function (...given) {
		const { additionalData, runExecutionData, mode } = this;
		prototype[LISTENER]?.({ workflow: given[0], additionalData, runExecutionData, mode });
		return begin.apply(this, given);
	};
}

/** False in an n8n that begins its executions in another way. */
export const isGuarded = (context: IExecuteFunctions): boolean =>
	guarded.has((context as unknown as ExecuteContext).workflow);
