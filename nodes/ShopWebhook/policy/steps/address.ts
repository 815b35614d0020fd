// What an HTTP Request node does, as far as its method and address tell before it has run.
import type { CallKind } from '../../model/call';
import { systemOf } from '../../systems';
import { HTTP_REQUEST, type StepNode } from '.';

/** `changing` for any other node, and wherever only the body could tell. */
export function kindByAddress({ type, parameters }: StepNode): CallKind {
	const written = String(parameters.url)
		.replace(/^=/, '')
		.replace(/^\{\{.*?\}\}/s, 'https://host/')
		.replace(/\{\{.*?\}\}/gs, '0');
	if (type !== HTTP_REQUEST || !URL.canParse(written)) return 'changing';
	const request = {
		method: String(parameters.method ?? parameters.requestMethod ?? 'GET'),
		url: new URL(written),
		query: {},
		headers: {},
		body: undefined,
		isOrderData: () => false,
	};
	return systemOf(request).kindOf(request);
}
