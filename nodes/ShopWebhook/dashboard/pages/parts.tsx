// The pieces that several pages have.
import type { ComponentChildren, VNode } from 'preact';

import { iso } from '../../basics/time';
import type { Execution } from '../../inbox/queue/admission';
import { executionUrl } from '../../messages/warnings';
import { causeOf, type Difference } from '../../model/outcome';
import type { EventRow } from '../../model/rows';
import { stateOf, type State } from '../state';
import { formatTime, link, type Query, type Visit } from '../visit';

type OfEvent = { visit: Visit; event: EventRow };

export const Time = ({ visit, ms }: { visit: Visit; ms: number }): VNode => (
	<time dateTime={iso(ms)}>{formatTime(visit, ms)}</time>
);

export const titleOf = ({ words }: Visit, { orderNumber, name }: EventRow): string =>
	orderNumber === null ? name || words.unnamed : words.order.title(orderNumber);

export function Badges({
	visit: { words },
	event,
	state = stateOf(event),
}: OfEvent & { state?: State }): VNode {
	return (
		<span class="badges">
			<span class={`badge ${state}`}>{words.states[state]}</span>
			{event.test > 0 && state !== 'tested' && <span class="badge tested">{words.test}</span>}
		</span>
	);
}

export const Section = ({
	title,
	children,
}: {
	title: string;
	children: ComponentChildren;
}): VNode => (
	<section>
		<h2>{title}</h2>
		{children}
	</section>
);

/** What exists only in English, and is meant for whoever looks after n8n. */
export const Technical = ({
	visit,
	children,
}: {
	visit: Visit;
	children: ComponentChildren;
}): VNode => (
	<details class="technical">
		<summary>{visit.words.event.technical}</summary>
		<div lang="en">{children}</div>
	</details>
);

export const Notice = ({ children }: { children: ComponentChildren }): VNode => (
	<p class="notice" role="status">
		{children}
	</p>
);

interface FormProps {
	visit: Visit;
	/** What the change is about. */
	at?: Query;
	fields: Query;
	children: ComponentChildren;
}

export const ChangeForm = ({ visit, at, fields, children }: FormProps): VNode => (
	<form method="post" action={link(at)}>
		{Object.entries({ ...fields, token: visit.token }).map(
			([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />,
		)}
		{children}
	</form>
);

interface ChoiceProps {
	visit: Visit;
	/** Where Cancel leads. */
	back: Query;
	isDangerous?: boolean;
	/** The button's label. Without one, there is nothing to confirm. */
	children: ComponentChildren;
}

export const Choice = ({ visit, back, isDangerous, children }: ChoiceProps): VNode => (
	<div class="row">
		{children && <button class={isDangerous ? 'danger' : 'primary'}>{children}</button>}
		<a class="button" href={link(back)}>
			{visit.words.repair.cancel}
		</a>
	</div>
);

export type Fact = [name: string, value: VNode | string | false | null | undefined];

export const Facts = ({ facts }: { facts: Fact[] }): VNode => (
	<dl>
		{facts.map(
			([name, value]) =>
				value && (
					<>
						<dt>{name}</dt>
						<dd>{value}</dd>
					</>
				),
		)}
	</dl>
);

export const ExecutionLink = ({
	visit,
	workflowId,
	executionId,
}: { visit: Visit } & Execution): VNode => (
	<a href={executionUrl(visit.baseUrl, workflowId, executionId)}>
		{visit.words.event.execution(executionId)}
	</a>
);

/** The executions that Erase does not reach. */
export const Copies = ({ visit, copies }: { visit: Visit; copies: Execution[] }): VNode | null =>
	copies.length === 0 ? null : (
		<>
			<p>{visit.words.event.copies}</p>
			<ul>
				{[...new Map(copies.map((copy) => [copy.executionId, copy])).values()].map((copy) => (
					<li>
						<ExecutionLink visit={visit} {...copy} />
					</li>
				))}
			</ul>
		</>
	);

/** Before an event is erased. */
export function HalfBooked({ visit, event }: OfEvent): VNode | null {
	const words = visit.words.repair;
	if (event.endedAt !== null) return null;
	return <p class="bad">{event.changed || event.doubt ? words.halfBooked : words.notBooked}</p>;
}

/** In what a booked call differs from what the workflow would send now. */
export function Differences({ visit, event }: OfEvent): VNode | null {
	const cause = causeOf(event);
	if (cause?.kind !== 'misfit' || (cause.why !== 'differs' && cause.why !== 'newCall')) return null;
	const words = visit.words.repair;
	const values: Difference[] =
		cause.values ?? (cause.why === 'differs' ? cause.fields.map((field) => ({ field })) : []);
	return (
		<>
			<p>{words[cause.why === 'differs' ? 'differsIn' : 'newCall'](cause.step.name)}</p>
			<ul>
				{values.map(({ field, booked, now }) => (
					<li>
						<code>{field}</code>
						{cause.values && `: ${words.bookedAndNow(booked ?? '–', now ?? '–')}`}
					</li>
				))}
			</ul>
		</>
	);
}
