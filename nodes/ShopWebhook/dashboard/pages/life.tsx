// Orders that have changed in the shop, and bringing one up to date.
import type { VNode } from 'preact';

import type { Ledger } from '../../model/ledger';
import type { EventRow } from '../../model/rows';
import { isForeign } from '../../policy/owner';
import { connectedEndpoints } from '../fetching';
import { link, type Query, type Visit } from '../visit';
import { ChangeForm, Section, Time } from './parts';

const SHOWN = 50;

const whatHappened = ({ words }: Visit, { unheard }: Ledger): string =>
	unheard.map((kind) => words.life.happened[kind]).join(', ');

function Dismiss(props: { visit: Visit; fields: Query; label: string }): VNode | null {
	const { visit, fields, label } = props;
	return visit.readOnly ? null : (
		<ChangeForm visit={visit} fields={{ action: 'dismiss', ...fields }}>
			<button>{label}</button>
		</ChangeForm>
	);
}

export async function unheardSections(visit: Visit): Promise<VNode[]> {
	const { life, order } = visit.words;
	const sections: VNode[] = [];
	for (const { id } of visit.endpoints.filter((one) => !isForeign(one, visit.me))) {
		const { count, orders } = await visit.inbox.orders.unheard(id, SHOWN);
		if (count === 0) continue;
		const seenAt = orders[0].ledger.unheardAt ?? 0;
		sections.push(
			<Section title={life.unheardTitle}>
				<p>{life.unheardAdvice(count)}</p>
				<ul class="lines">
					{orders.map(({ ledger, eventId, orderKey }) => (
						<li class="line">
							<a href={link(eventId === null ? { q: ledger.number ?? '' } : { event: eventId })}>
								{order.title(ledger.number ?? '?')}
							</a>
							<Dismiss
								visit={visit}
								fields={{ endpoint: id, order: orderKey ?? '', seenAt }}
								label={life.dismiss}
							/>
							<small>
								{whatHappened(visit, ledger)} · <Time visit={visit} ms={ledger.unheardAt ?? 0} />
							</small>
						</li>
					))}
				</ul>
				{count > 1 && (
					<Dismiss visit={visit} fields={{ endpoint: id, seenAt }} label={life.dismissAll(count)} />
				)}
			</Section>,
		);
	}
	return sections;
}

export async function inTheShop(visit: Visit, event: EventRow): Promise<VNode | null> {
	if (event.orderKey === null) return null;
	const { life } = visit.words;
	const ledger = await visit.inbox.orders.ledger(event);
	const canAsk =
		!visit.readOnly && connectedEndpoints(visit).some(({ id }) => id === event.endpointId);
	if (!canAsk && ledger.unheard.length === 0) return null;
	return (
		<section>
			{ledger.unheard.length > 0 && (
				<p class="bad">{life.unheardHere(whatHappened(visit, ledger))}</p>
			)}
			{canAsk && (
				<ChangeForm visit={visit} at={{ event: event.id }} fields={{ action: 'refresh' }}>
					<button>{life.refresh}</button>
				</ChangeForm>
			)}
		</section>
	);
}
