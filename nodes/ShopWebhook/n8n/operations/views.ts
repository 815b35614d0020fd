import type { FunctionsBase, IDataObject } from 'n8n-workflow';

import { iso, isoOrNull } from '../../basics/time';
import type { WithPath } from '../../inbox/queries/filters';
import type { Story } from '../../inbox/queries/lookup';
import { answerOf, describeAnswer, errorOf, explain } from '../../messages/explain';
import { describeOutage, executionUrl } from '../../messages/warnings';
import type { CallState } from '../../model/call';
import type { Edit } from '../../model/repair';
import type { AttemptRow, DeliveryRow, EventRow, RepairRow } from '../../model/rows';
import { bookingsOf, describeLine, type About } from '../../policy/orders/bookings';
import { idOfCall } from '../../policy/calls/answers';
import { exchangeOf } from '../../policy/calls/exchange';
import { callIdOf, isBooked } from '../../policy/calls/records';
import { storedBody } from '../../policy/item';
import { summarize } from '../../policy/orders/summary';
import { personHider } from '../../policy/personal';
import { stepsOf } from '../../worker/attempt/history';

const CALL_OUTCOMES: Partial<Record<CallState, string>> = {
	sent: 'inDoubt',
	confirmedByUser: 'accepted',
};

const WAITS: Record<Exclude<EventRow['waitsFor'], 'step' | null>, string> = {
	order: 'Held until the earlier events of its order are done, first of all the one that opens it.',
	opening: 'Held for a while, since the event that opens its order has not come.',
	turn: 'Waiting for another event of the same order.',
	otherOrder: 'Waiting until the orders before it are through.',
	loop: "Held, because its order's updates keep writing to the shop. Publish a change, or use Resume.",
	answer: 'Held until someone has answered a question about a copy. Get Health shows it.',
	counter: 'It was fetched, and waits a few seconds until it is clear that no copy of n8n has it.',
};

function summary(event: EventRow, down: Story['down'], timeZone: string): string {
	const erased = event.erasedAt ? ' Its body was erased.' : '';
	switch (event.status) {
		case 'pending':
			if (down)
				return `${describeOutage(down, down.waiting, timeZone)} This one goes on by itself when it is back.`;
			if (event.waitsFor && event.waitsFor !== 'step') return WAITS[event.waitsFor];
			return explain(event) ?? 'Waiting to run.';
		case 'running':
			return event.leasePhase === 'offered'
				? 'Handed to n8n, and waiting for it to start.'
				: 'Running now.';
		case 'waiting':
			return 'Its execution is in a long wait, and n8n will go on with it.';
		case 'done':
			return `${explain(event) ?? (event.test ? 'Processed as a test dispatch, which is no real order.' : 'Processed.')}${erased}`;
		case 'failed':
			return `${explain(event) ?? 'Failed.'}${erased}`;
		case 'ignored':
			return `${explain(event) ?? 'Not run, because the trigger has no output for it.'}${erased}`;
	}
}

export function eventView(
	{ event, down }: Pick<Story, 'event' | 'down'>,
	timeZone: string,
): IDataObject {
	const scheduled = event.status === 'pending' && (event.waitsFor ?? 'order') === 'order';
	return {
		idempotencyKey: event.key,
		event: event.name,
		status: event.status,
		summary: summary(event, down, timeZone),
		stoppedAt: event.status === 'running' ? null : event.stepName,
		mayHaveTakenEffect: event.status === 'failed' && event.doubt !== null,
		endpoint: event.path,
		orderNumber: event.orderNumber,
		orderValue: event.orderValue,
		source: event.source,
		...(event.sentAs !== null && { sentAs: event.sentAs }),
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

function stepViews(attempt: AttemptRow): IDataObject[] {
	return stepsOf(attempt).map((step) => ({
		...step,
		...(step.outcome === 'failed' && { answer: answerOf(attempt) }),
	}));
}

function attemptView(attempt: AttemptRow, baseUrl: string): IDataObject {
	const { workflowId, executionId, startedAt, endedAt } = attempt;
	return {
		attempt: attempt.attempt,
		outcome: attempt.outcome ?? 'running',
		error: errorOf(attempt),
		steps: stepViews(attempt),
		startedAt: iso(startedAt),
		durationMs: endedAt && Math.max(0, endedAt - startedAt),
		checkpointMs: attempt.checkpointMs && Math.round(attempt.checkpointMs),
		executionId,
		executionUrl: executionUrl(baseUrl, workflowId, executionId),
	};
}

function describeAbout(about: About, { orderNumber }: EventRow): string {
	if (about.kind === 'order') return `order ${orderNumber}`;
	if (about.kind === 'line') return `line ${about.number}: ${describeLine(about.line)}`;
	return [about.item && `item ${about.item.join(' of ')}`, about.values].filter(Boolean).join(': ');
}

/** Without the body, the customer stays out of them, since n8n keeps what a node returns. */
function callViews({ event, body, calls }: Story, withBody: boolean): IDataObject[] {
	if (calls.length === 0) return [];
	const { made } = bookingsOf(calls, summarize(body ? storedBody(body) : null), event.orderNumber);
	const hide = withBody ? String : personHider(body);
	return made.map(({ call, about }) => ({
		callId: callIdOf(call),
		step: call.stepName,
		about: hide(describeAbout(about, event)),
		outcome: CALL_OUTCOMES[call.state] ?? call.state,
		answer: call.failure && !isBooked(call) ? describeAnswer(call.failure) : null,
		id: (isBooked(call) && idOfCall(call)) || null,
		...(withBody && exchangeOf(call)),
	}));
}

function repairView({ action, madeBy, madeAt, detail }: RepairRow, withBody: boolean): IDataObject {
	const edits = JSON.parse(detail ?? '[]') as Edit[];
	const isOfBody = action === 'correct' && !withBody;
	const changes = edits.map((edit) => (isOfBody ? { path: edit.path } : edit));
	return { action, by: madeBy, at: iso(madeAt), ...(changes.length > 0 && { changes }) };
}

export function storyView(story: Story, context: FunctionsBase, withBody: boolean): IDataObject {
	const baseUrl = context.getInstanceBaseUrl();
	return {
		...eventView(story, context.getTimezone()),
		...(story.places.length > 0 && { matchedIn: story.places.map(({ path }) => path) }),
		deliveries: story.deliveries.map(answerView),
		attempts: story.attempts.map((row) => attemptView(row, baseUrl)),
		calls: callViews(story, withBody),
		repairs: story.repairs.map((repair) => repairView(repair, withBody)),
		...(withBody && story.original && { originalBody: storedBody(story.original) }),
		...(withBody && { body: story.body ? storedBody(story.body) : null }),
	};
}

export function deliveryView(delivery: WithPath<DeliveryRow>, withBody: boolean): IDataObject {
	return {
		idempotencyKey: delivery.key,
		event: delivery.name,
		endpoint: delivery.path,
		...answerView(delivery),
		...(withBody && delivery.body && { bodyBase64: Buffer.from(delivery.body).toString('base64') }),
	};
}

export const unreadableView = (delivery: WithPath<DeliveryRow>): IDataObject => ({
	...deliveryView(delivery, false),
	status: 'unreadable',
	summary: 'Its body was signed but could not be read, so it never ran. The bytes are kept.',
	deliveries: [answerView(delivery)],
	attempts: [],
});
