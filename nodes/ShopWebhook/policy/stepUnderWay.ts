import type { OpenStep } from './ending';
import { HTTP_REQUEST, natureOf, type StepNode } from './steps';

const HTTP_TIMEOUT_MS = 300_000;

export interface StepUnderWay extends Omit<OpenStep, 'mayHaveTimedOut'> {
	/** The node's own batching leaves time between its items. */
	spacesItems: boolean;
	/** With Retry On Fail: from this duration on, one of its tries may have timed out. */
	suspectMs: number;
}

interface HttpOptions {
	timeout?: unknown;
	batching?: { batch?: { batchInterval?: unknown } };
}

export function openStep(
	{ node, items, retryPausesMs }: { node: StepNode; items: number; retryPausesMs?: number },
	safeSteps: string[],
): StepUnderWay {
	const http = node.type === HTTP_REQUEST;
	const options = (http ? (node.parameters.options ?? {}) : {}) as HttpOptions;
	const spacesItems = Boolean(options.batching?.batch?.batchInterval);
	return {
		...natureOf(node, safeSteps),
		id: node.id,
		name: node.name,
		items,
		calls: 0,
		startedAt: 0,
		spacesItems,
		allAtOnce: http && !spacesItems,
		suspectMs: (retryPausesMs ?? Infinity) + (Number(options.timeout) || HTTP_TIMEOUT_MS),
	};
}

/** n8n keeps only the last try's error, so an earlier timeout shows in the duration alone. */
export const closeStep = (step: StepUnderWay, now: number): OpenStep => ({
	...step,
	mayHaveTimedOut: now - step.startedAt >= step.suspectMs,
});
