// The pieces that several pages have.
import type { ComponentChildren, VNode } from 'preact';

import { iso } from '../../basics/time';
import type { Hit } from '../../inbox/queries/search';
import type { EventRow } from '../../model/rows';
import { isReference } from '../../policy/personal';
import { stateOf } from '../state';
import { formatTime, link, type Query, type Visit } from '../visit';

type OfEvent = { visit: Visit; event: EventRow };

export const Time = ({ visit, ms }: { visit: Visit; ms: number }): VNode => (
	<time dateTime={iso(ms)}>{formatTime(visit, ms)}</time>
);

/** Order By Field can also name a customer, whose address is no order. */
export const orderNumberOf = ({ orderValue }: EventRow): string | null =>
	orderValue !== null && isReference(orderValue) ? orderValue : null;

export function titleOf({ words }: Visit, event: EventRow): string {
	const number = orderNumberOf(event);
	return number === null
		? (event.orderValue ?? (event.name || words.unnamed))
		: words.order(number);
}

export function Badges({ visit: { words }, event }: OfEvent): VNode {
	const state = stateOf(event);
	return (
		<span class="badges">
			<span class={`badge ${state}`}>{words.states[state]}</span>
			{event.test > 0 && state !== 'tested' && <span class="badge tested">{words.test}</span>}
		</span>
	);
}

interface LineProps {
	visit: Visit;
	event: Hit['event'];
	/** Under a heading that names the order already. */
	inGroup?: boolean;
	children?: ComponentChildren;
}

export function EventLine({ visit, event, inGroup, children }: LineProps): VNode {
	const named = inGroup || event.orderValue === null;
	const facts = [
		named ? undefined : event.name,
		visit.endpoints.length > 1 ? event.path : undefined,
		event.status === 'running' ? undefined : event.stepName,
	];
	return (
		<li class="line">
			<a href={link({ event: event.id })}>
				{named ? event.name || visit.words.unnamed : titleOf(visit, event)}
			</a>
			<Badges visit={visit} event={event} />
			<small>
				<Time visit={visit} ms={event.receivedAt} />
				{facts.map((fact) => fact && ` · ${fact}`)}
			</small>
			{children}
		</li>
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
		{Object.entries({ ...fields, token: visit.token }).map(([name, value]) => (
			<input type="hidden" name={name} value={value} />
		))}
		{children}
	</form>
);
