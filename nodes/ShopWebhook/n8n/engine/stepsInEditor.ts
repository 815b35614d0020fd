// A test run is not followed. Its steps are only watched, so that each can say how it would be taken.
import type { ExecuteContext } from 'n8n-core';
import type { IExecuteFunctions, INodeType } from 'n8n-workflow';

import { describeTaken, type Taken } from '../../messages/steps';
import type { CallKind } from '../../model/call';
import {
	kindOfCall,
	natureOf,
	type Nature,
	type StepLists,
	type StepNode,
} from '../../policy/steps';
import { Engine } from '.';
import { isDeclarative } from './declarative';
import { branchNodes, isLookUp, wiredTo } from './lookUpWiring';
import { standAround } from './nodeTypes';
import { HELPERS, optionsIn, toHttpRequest, type HelperName } from './requestOptions';
import { isSubNode, toStepNode } from './workflow';

type Helpers = Record<HelperName, (...given: unknown[]) => unknown>;

/** The same context, but for noting the kind of each request. */
function watched(
	context: ExecuteContext,
	node: StepNode,
	nature: Nature,
	kinds: CallKind[],
): ExecuteContext {
	const plain = context.helpers as unknown as Helpers;
	const helpers = { ...plain };
	for (const name of (Object.keys(HELPERS) as HelperName[]).filter((one) => one in plain)) {
		helpers[name] = function (...given) {
			kinds.push(kindOfCall(node, nature, toHttpRequest(optionsIn(name, given))));
			return plain[name].apply(this, given);
		};
	}
	return Object.assign(Object.create(context) as ExecuteContext, { helpers });
}

function takenAs(
	nature: Nature,
	type: INodeType,
	seen: CallKind[],
): Pick<Taken, 'following' | 'kinds'> {
	const byOperation: CallKind[] = [nature.reads ? 'read' : 'changing'];
	const { following } = nature;
	if (following === 'eachItem' || following === 'whole') return { following, kinds: byOperation };
	if (following !== 'app') return { following, kinds: seen };
	if (seen.length > 0) return { following: 'requests', kinds: seen };
	return { following: isDeclarative(type) ? 'requests' : 'whole', kinds: byOperation };
}

/** False if this n8n does not let steps be watched. */
export function hintAtSteps(trigger: IExecuteFunctions, lists: StepLists): boolean {
	if (!Engine.of(trigger)) return false;
	const { workflow } = trigger as unknown as ExecuteContext;
	const inBranch = branchNodes(workflow);
	standAround(workflow, async (context, execute, type) => {
		const { name } = context.node;
		if (inBranch.has(name) || isSubNode(workflow, name)) return await execute(context);
		const node = toStepNode(workflow, context.node);
		const [nature, seen] = [natureOf(node, lists), [] as CallKind[]];
		const output = await execute(watched(context, node, nature, seen));
		const hasLookUp = wiredTo(workflow, name)
			.flat()
			.some((next) => isLookUp(workflow.nodes[next]));
		const message = describeTaken({ nature, hasLookUp, ...takenAs(nature, type, seen) });
		context.addExecutionHints({ message, location: 'outputPane' });
		return output;
	});
	return true;
}
