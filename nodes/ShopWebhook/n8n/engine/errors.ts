// The fields that n8n's errors have.
import type { ExecutionError, IDataObject } from 'n8n-workflow';

import { HANDLED } from '../../messages/warnings';
import type { StepError } from '../../policy/faults';

interface ErrorFields {
	name?: string;
	message?: string;
	stack?: string;
	description?: unknown;
	httpCode?: string | null;
	code?: unknown;
	messages?: unknown[];
	context?: { itemIndex?: number };
	failure?: { retryAfterMs?: number; resetsAtEpochMs?: number };
	errorResponse?: { headers?: IDataObject; response?: { headers?: IDataObject } };
}

function retryAfterMs({ failure, errorResponse }: ErrorFields): number | undefined {
	const header = String((errorResponse?.response ?? errorResponse)?.headers?.['retry-after'] ?? '');
	const until =
		failure?.resetsAtEpochMs ??
		(/^\d+$/.test(header) ? Date.now() + 1000 * Number(header) : Date.parse(header));
	return failure?.retryAfterMs ?? (until ? until - Date.now() : undefined);
}

export function toStepError(error: ExecutionError): StepError {
	const fields = error as ErrorFields;
	return {
		name: fields.name,
		message: fields.message ?? '',
		code: String(fields.httpCode ?? (typeof fields.code === 'string' ? fields.code : '')),
		description: typeof fields.description === 'string' ? fields.description : undefined,
		originals: fields.messages?.map(String),
		itemIndex: fields.context?.itemIndex,
		retryAfterMs: retryAfterMs(fields),
	};
}

/**
 * The error as the error workflow gets it. Erase cannot name that workflow's executions, so the
 * request and the raw answer stay out; the failed step keeps them.
 */
export function forErrorWorkflow(error: ExecutionError, handled: boolean): ExecutionError {
	const { message = '', stack = '', context } = error as ErrorFields;
	const marked = handled && !message.endsWith(HANDLED) ? `${message} ${HANDLED}` : message;
	const frames = stack.split('\n').filter((line) => /^\s+at /.test(line));
	const slim = {
		context: { itemIndex: context?.itemIndex },
		stack: [marked, ...frames].join('\n'),
	};
	const dropped = { messages: [], errorResponse: undefined, cause: undefined };
	return Object.assign({}, error, slim, dropped, { message: marked });
}
