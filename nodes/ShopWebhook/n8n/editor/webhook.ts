// What the two nodes with a URL have in common.
import type { INodeProperties, IWebhookDescription } from 'n8n-workflow';

/** Without the spaces and slashes around it that come with pasting. */
const PATH_EXPRESSION = String.raw`$parameter.path.trim().replace(/^\/+|\/+$/g, '')`;

export const webhookAtPath = (
	name: IWebhookDescription['name'],
	httpMethod: 'GET' | 'POST',
): IWebhookDescription => ({
	name,
	httpMethod,
	responseMode: 'onReceived',
	isFullPath: true,
	path: `={{ ${PATH_EXPRESSION} }}`,
});

// With this default, n8n leaves the body of a version-1 node unparsed.
export const rawBodyFlag: INodeProperties = {
	displayName: 'Raw Body',
	name: 'options',
	type: 'hidden',
	default: { binaryData: true },
};
