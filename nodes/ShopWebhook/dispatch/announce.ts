import { NodeOperationError, type INode, type ITriggerFunctions } from 'n8n-workflow';

/** n8n copies an error's enumerable properties only, and rewrites messages that it recognises. */
export function toError(node: INode, message: string): NodeOperationError {
	const error = new NodeOperationError(node, message);
	return Object.defineProperty(error, 'message', { value: message, enumerable: true });
}

/** Sends a message to the error workflow. */
export function announce(context: ITriggerFunctions, message: string, mayEmit: boolean): void {
	if (context.saveFailedExecution) context.saveFailedExecution(toError(context.getNode(), message));
	// n8n 1 has no such call, so there an execution of its own throws the message.
	else if (mayEmit) context.emit([[{ json: { announcement: message } }]]);
}
