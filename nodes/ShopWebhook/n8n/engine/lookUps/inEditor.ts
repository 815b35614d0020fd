// A test run of a workflow without our trigger, such as a sub-workflow, is not followed. There the
// Look-Up itself keeps changes out of its branch.
import type { ExecuteContext } from 'n8n-core';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { toSettings } from '../../../policy/settings';
import { LookUpRun } from '../../../worker/attempt/lookUps/lookUpRun';
import { newTestRun } from '../../../worker/attempt/testRun';
import { Engine } from '..';
import { FollowedWorkflow } from '../steps/followedWorkflow';
import { KnownNodes } from '../steps/knownNodes';
import { itemBehind } from './branches';
import { branchNodes, isLookUp, wiredTo } from './wiring';
import { standAround } from '../steps/nodeTypes';

const guarded = new WeakSet<object>();

function guardBranches(context: ExecuteContext): void {
	const { workflow } = context;
	if (guarded.has(workflow)) return;
	guarded.add(workflow);
	const { fence, options } = newTestRun();
	const { run } = new LookUpRun(fence, options);
	const nodes = new KnownNodes(workflow, toSettings({}, {}));
	const steps = new FollowedWorkflow(run, nodes, context, { prefix: '' });
	const branch = branchNodes(workflow);
	for (const name of branch) workflow.nodes[name] = { ...workflow.nodes[name] };
	standAround(workflow, async (inner, execute, type) => {
		const { name } = inner.node;
		if (!branch.has(name) || isLookUp(inner.node)) return await execute(inner);
		const output = await steps.around(inner, execute, type);
		const staysInside = (index: number): boolean =>
			(wiredTo(workflow, name)[index] ?? []).every((next) => branch.has(next));
		return Array.isArray(output)
			? output.map((items, index) => (staysInside(index) ? items : []))
			: output;
	});
}

/** For each item, the one that the step before made its call for. */
export function letOutInEditor(given: IExecuteFunctions): INodeExecutionData[] {
	if (!Engine.of(given)) return given.getInputData();
	const context = given as unknown as ExecuteContext;
	guardBranches(context);
	return given.getInputData().map((_, index) => itemBehind(context, index) as INodeExecutionData);
}
