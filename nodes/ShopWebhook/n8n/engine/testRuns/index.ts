// A run in the editor is followed like an attempt, but nothing of it is stored, and its changes may be held back.
import type { ExecuteContext, ExecutionLifecycleHooks } from 'n8n-core';
import type { IDataObject, IExecuteFunctions, INode } from 'n8n-workflow';

import { UNGUARDED } from '../../../messages/testRuns';
import type { CallRecord } from '../../../model/call';
import type { HoldReason } from '../../../model/testRun';
import type { StepLists } from '../../../policy/steps';
import type { Json } from '../../../verify/body';
import { TestLookUps } from '../../../worker/attempt/lookUps/testLookUps';
import { newTestRun } from '../../../worker/attempt/testRun';
import { Engine } from '..';
import { toError } from '../../toError';
import { loadCore } from '../core';
import { FollowedWorkflow } from '../steps/followedWorkflow';
import { KnownNodes } from '../steps/knownNodes';
import { outputOf } from '../steps/outputs';
import { isShopTrigger } from '../workflow';
import type { EditorRun } from './hook';
import { judgeLookUps } from './lookUps';
import { ForeignData } from './foreignData';

/** What the trigger's items are, and what the inbox knows of them. */
export interface TestedOrder {
	/** Nothing if it may be booked. */
	heldBecause?: HoldReason;
	body: Json;
	orderNumber: string | null;
	/** The changes that production has sent for it. */
	calls: CallRecord[];
	lists: StepLists;
}

export type Examine = (trigger: IExecuteFunctions, items: IDataObject[]) => Promise<TestedOrder>;

/** Both count: n8n may go on from either, or from what an earlier run has made of it. */
function itemsOf({ runExecutionData }: EditorRun, { name }: INode): IDataObject[] {
	const { runData, pinData } = runExecutionData.resultData;
	const ran = (runData[name] ?? []).flatMap(outputOf).flat();
	return [...(pinData?.[name] ?? []), ...ran].map(({ json }) => json as IDataObject);
}

/** The context that the trigger would have, had n8n run it. */
function contextOf(run: EditorRun, trigger: INode): ExecuteContext {
	const { workflow, additionalData, mode, runExecutionData } = run;
	const Context = loadCore().ExecuteContext;
	const items = [{ json: {} }];
	const data = { main: [items] };
	const entry = { node: trigger, data, source: null };
	const context =
		Context &&
		new Context(
			workflow,
			trigger,
			additionalData,
			mode,
			runExecutionData,
			0,
			items,
			data,
			entry,
			[],
		);
	if (!context || !Engine.of(context)) throw toError(trigger, UNGUARDED);
	return context;
}

async function follow(run: EditorRun, triggers: INode[], examine: Examine): Promise<void> {
	const withItems = triggers.filter((trigger) => itemsOf(run, trigger).length > 0);
	const examined = [];
	for (const trigger of withItems.length > 0 ? withItems : triggers) {
		const context = contextOf(run, trigger);
		const order = await examine(context, itemsOf(run, trigger));
		examined.push({ context, order });
	}
	const { context, order } = examined.find((one) => one.order.heldBecause) ?? examined[0];
	const foreign = new ForeignData(run);
	const whyHeld = (name: string): HoldReason | undefined =>
		order.heldBecause ?? (foreign.reaches(name) ? 'foreignData' : undefined);

	const nodes = new KnownNodes(run.workflow, order.lists);
	const lookUps = new TestLookUps(order.orderNumber);
	const testRun = newTestRun(order.body, order.calls);
	new FollowedWorkflow(
		testRun,
		nodes,
		context,
		{ prefix: '', test: { whyHeld } },
		lookUps,
	).follow();

	// Ours go first, since n8n's own send the data to the editor.
	const { handlers } = run.additionalData.hooks as ExecutionLifecycleHooks;
	handlers.nodeExecuteAfter.unshift((name, task) => {
		if (whyHeld(name)) foreign.mark(task);
	});
	handlers.workflowExecuteAfter.unshift((end) =>
		judgeLookUps(run.workflow, end, lookUps.verdicts(testRun), order.lists),
	);
}

/** It waits for the first step behind a trigger, since only then is the order known. */
export function guardTestRun(run: EditorRun, examine: Examine): void {
	const { workflow } = run;
	const triggers = Object.values(workflow.nodes).filter(isShopTrigger);
	const behind = new Set(triggers.flatMap(({ name }) => workflow.getChildNodes(name)));
	let following: Promise<void> | undefined;
	(run.additionalData.hooks as ExecutionLifecycleHooks).addHandler(
		'nodeExecuteBefore',
		async (name) => {
			if (behind.has(name)) await (following ??= follow(run, triggers, examine));
		},
	);
}
