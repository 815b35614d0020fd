import type { IDataObject } from 'n8n-workflow';

import { iso, isoOrNull, storedBody } from '../endpoint/item';
import type { Story, WithPath } from '../inbox/lookup';
import type { AttemptRow, DeliveryRow, EventRow } from '../inbox/rows';

function summary(event: EventRow): string {
	const erased = event.erasedAt ? ' Its body was erased.' : '';
	switch (event.status) {
		case 'pending':
			if (event.waitsFor === 'order')
				return 'Held until its order is done, or the time limit is up.';
			if (event.waitsFor === 'turn') return 'Waiting for an earlier event of the same order.';
			return event.tries > 0
				? 'The last attempt did not succeed. Another will follow.'
				: 'Waiting to run.';
		case 'running':
			return event.executionId ? 'Running now.' : 'Handed to n8n, and waiting for it to start.';
		case 'done':
			return `${event.note ?? 'Processed.'}${erased}`;
		case 'failed':
			return `${event.note ?? 'Failed.'}${erased}`;
		case 'ignored':
			return `${event.note ?? 'Not run, because the trigger has no output for it.'}${erased}`;
	}
}

export function eventView(event: WithPath<EventRow>): IDataObject {
	const scheduled = event.status === 'pending' && event.waitsFor !== 'turn';
	return {
		idempotencyKey: event.key,
		event: event.name,
		status: event.status,
		summary: summary(event),
		endpoint: event.path,
		orderValue: event.orderValue,
		test: Boolean(event.test),
		receivedAt: iso(event.receivedAt),
		nextAttemptAt: scheduled ? iso(Math.max(event.dueAt, Date.now())) : null,
		replays: event.replays,
		erasedAt: isoOrNull(event.erasedAt),
	};
}

function answerView({ receivedAt, verdict, status, durationMs, fix }: DeliveryRow): IDataObject {
	return { receivedAt: iso(receivedAt), verdict, status, durationMs, fix };
}

function attemptView(attempt: AttemptRow, baseUrl: string): IDataObject {
	const { workflowId, executionId, startedAt, endedAt } = attempt;
	return {
		attempt: attempt.attempt,
		outcome: attempt.outcome ?? 'running',
		error: attempt.error,
		startedAt: iso(startedAt),
		durationMs: endedAt && Math.max(0, endedAt - startedAt),
		executionId,
		executionUrl: `${baseUrl.replace(/\/$/, '')}/workflow/${workflowId}/executions/${executionId}`,
	};
}

export function storyView(
	{ event, body, deliveries, attempts }: Story,
	baseUrl: string,
): IDataObject {
	return {
		...eventView(event),
		deliveries: deliveries.map(answerView),
		attempts: attempts
			.filter(({ attempt }) => attempt !== null)
			.map((row) => attemptView(row, baseUrl)),
		body: body ? storedBody(body) : null,
	};
}

export function deliveryView(delivery: WithPath<DeliveryRow>): IDataObject {
	return {
		idempotencyKey: delivery.key,
		event: delivery.name,
		endpoint: delivery.path,
		...answerView(delivery),
		...(delivery.body && { bodyBase64: Buffer.from(delivery.body).toString('base64') }),
	};
}
