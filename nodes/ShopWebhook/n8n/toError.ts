import { NodeOperationError, type INode } from 'n8n-workflow';

/** n8n copies an error's enumerable properties only, and rewrites messages that it recognises. */
export function toError(node: INode, message: string): NodeOperationError {
	const error = new NodeOperationError(node, message);
	return Object.defineProperty(error, 'message', { value: message, enumerable: true });
}
