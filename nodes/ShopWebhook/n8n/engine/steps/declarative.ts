// A declarative node has no code of its own: n8n's RoutingNode builds its requests, each in a new
// context with helpers of its own. One more `preSend` is the only place where those can be reached.
import type { ExecuteContext, RoutingNode } from 'n8n-core';
import type { IExecuteSingleFunctions, INodeProperties, INodeType } from 'n8n-workflow';

import type { StepOutput } from '../../../model/step';
import { loadCore } from '../core';

/** n8n gives such a node an `execute` that does nothing but start its RoutingNode. */
export function isDeclarative(type: INodeType): boolean {
	const hasNoCode = !type.execute && type.description.requestDefaults !== undefined;
	if (!hasNoCode && !String(type.execute).includes('RoutingNode(')) return false;
	// Without it, such a node counts as one call, as any node does that has a client of its own.
	return loadCore().RoutingNode !== undefined;
}

export async function runDeclarative(
	context: ExecuteContext,
	type: INodeType,
	beforeRequest?: (single: IExecuteSingleFunctions) => void,
): Promise<StepOutput> {
	async function preSend<Options>(
		this: IExecuteSingleFunctions,
		options: Options,
	): Promise<Options> {
		beforeRequest?.(this);
		return options;
	}
	// Without a name, n8n looks for no value.
	const hook = { name: '', routing: { send: { preSend: [preSend] } } } as INodeProperties;
	const description = { ...type.description, properties: [...type.description.properties, hook] };
	const hooked = Object.assign(Object.create(type) as INodeType, { description });
	const Routing = loadCore().RoutingNode as typeof RoutingNode;
	return (await new Routing(context, hooked).runNode()) ?? [];
}
