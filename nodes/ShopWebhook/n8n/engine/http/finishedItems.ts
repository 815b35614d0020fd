// HTTP Request works out every item's request anew, which is most of the time that it takes to go on
// at the last of many lines. For an item whose call is finished, nothing but the answer is needed.
import type { ExecuteContext } from 'n8n-core';

import { HTTP_REQUEST } from '../../../policy/steps';
import type { StepScope } from '../steps/scope';

const REQUEST_PARTS =
	/^(send(Query|Body|Headers)|json(Query|Body|Headers)|(query|body|header)Parameters\.parameters|body)$/;

export function spareFinishedItems({ step, calls }: StepScope, context: ExecuteContext): void {
	const { node, traits } = step.start;
	// With pagination, an item has several calls.
	const options = node.parameters.options as { pagination?: unknown } | undefined;
	if (node.type !== HTTP_REQUEST || traits.safe || step.holdsBack || options?.pagination) return;
	const finished = calls.takeFinishedItems();
	if (finished.size === 0) return;

	const evaluate = context.getNodeParameter.bind(context) as (...given: unknown[]) => unknown;
	const getNodeParameter = (name: string, item: number, ...rest: unknown[]): unknown => {
		const [fallback] = rest;
		const isSpared = finished.has(item) && fallback !== undefined && REQUEST_PARTS.test(name);
		return isSpared ? fallback : evaluate(name, item, ...rest);
	};
	Object.assign(context, { getNodeParameter });
}
