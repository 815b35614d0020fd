// An alert about one event: first what the office needs, and last what the workflow's builder does.
import { clip, quote } from '../basics/text';
import { causeOf, failureOf } from '../model/outcome';
import type { EventRow } from '../model/rows';
import { personHider, withoutAddresses } from '../policy/personal';
import { describeAnswer, explain } from './explain';
import { FAILED, WARNING } from './warnings';

export interface Announced {
	event: EventRow;
	path: string;
	/** For keeping the customer out of the other side's words. */
	body?: Uint8Array;
	dashboardUrl?: string;
	executionUrl?: string;
}

function inPlainWords(event: EventRow): string {
	const failure = failureOf(causeOf(event));
	const answer = failure ? `: ${quote(describeAnswer(failure))}` : '';
	if (event.status !== 'failed')
		return failure?.verdict === 'refused'
			? `is stuck, because it was refused${answer}`
			: `is stuck at an error${answer}`;
	if (event.doubt)
		return `needs a person, because it is not known whether ${event.changed ? 'a part of it' : 'it'} was booked`;
	return event.reason === 'differs'
		? 'needs a person, because what is booked of it no longer fits the rest'
		: 'needs a person, because it has stopped before it was fully booked';
}

export function eventAnnouncement({
	event,
	path,
	body,
	dashboardUrl,
	executionUrl,
}: Announced): string {
	const hide = personHider(body);
	const isFailed = event.status === 'failed';
	const subject =
		event.orderNumber === null ? `The event ${quote(event.name)}` : `Order ${event.orderNumber}`;
	const which = `The event ${quote(event.name)} (key ${quote(clip(event.key))}) at the endpoint ${quote(path)}`;
	const state = isFailed
		? 'has failed. It is kept, but will not go on by itself.'
		: 'is stuck. It is kept, and still being tried.';
	return [
		`${isFailed ? FAILED : WARNING} ${subject} ${hide(inPlainWords(event))}.`,
		dashboardUrl && `Open it: ${dashboardUrl}?event=${event.id}`,
		`For whoever looks after n8n: ${withoutAddresses(which)} ${state}`,
		hide(explain(event) ?? ''),
		executionUrl && `The execution: ${executionUrl}`,
	]
		.filter(Boolean)
		.join(' ');
}
