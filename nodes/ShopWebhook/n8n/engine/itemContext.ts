// A context in which a node sees one of its items as the only one. Whatever it asks for item 0 is
// passed on to the real context with that item's index, so expressions find their earlier nodes.
import type { ExecuteContext } from 'n8n-core';

export function contextForItem(whole: ExecuteContext, item: number): ExecuteContext {
	const { helpers } = whole;
	const own: Partial<Record<keyof ExecuteContext, unknown>> = {
		getInputData: (input = 0) =>
			input === 0 ? [whole.getInputData()[item]] : whole.getInputData(input),
		getNodeParameter: (name: string, _item: number, ...rest: []) =>
			whole.getNodeParameter(name, item, ...rest),
		evaluateExpression: (expression: string) => whole.evaluateExpression(expression, item),
		getWorkflowDataProxy: () => whole.getWorkflowDataProxy(item),
		getCredentials: async (type: string) => await whole.getCredentials(type, item),
		helpers: {
			...helpers,
			assertBinaryData: (_item: number, name: string) => helpers.assertBinaryData(item, name),
			getBinaryDataBuffer: async (_item: number, name: string) =>
				await helpers.getBinaryDataBuffer(item, name),
		},
	};
	return Object.assign(Object.create(whole) as ExecuteContext, own);
}
