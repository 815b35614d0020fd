// The rows of a list: one for each order.
import type { ComponentChildren, VNode } from 'preact';

import { clip } from '../../basics/text';
import type { Order } from '../../inbox/queries/orders';
import type { EventRow } from '../../model/rows';
import { describeIds, glanceAt, nameOfEvent } from '../glance';
import { stateOfOrder } from '../state';
import { formatMoney, link, type Visit } from '../visit';
import { Badges, Time, titleOf } from './parts';

const IDS_SHOWN = 3;

export const titleOfOrder = (visit: Visit, { lead, number }: Order): string =>
	titleOf(visit, { ...lead, orderNumber: number });

interface Props {
	visit: Visit;
	order: Order;
	children?: ComponentChildren;
}

export function OrderLine({ visit, order, children }: Props): VNode {
	const { words, endpoints } = visit;
	const { lead, main, erpIds } = order;
	const { customer, total, inShop } = glanceAt(visit, order);
	const glance = [
		customer && clip(customer),
		total && formatMoney(visit, total),
		inShop && `${words.order.inShop}: ${inShop}`,
	].filter(Boolean);
	const facts = [
		endpoints.length > 1 && lead.path,
		// Or a refund that has failed would read as an order that is not booked.
		lead !== main && nameOfEvent(visit, lead),
		lead.status !== 'running' && lead.stepName,
	];
	return (
		<li class="line">
			<a href={link({ event: lead.id })}>{titleOfOrder(visit, order)}</a>
			<Badges visit={visit} event={lead} state={stateOfOrder(order)} />
			{glance.length > 0 && <span class="glance">{glance.join(' · ')}</span>}
			{erpIds.length > 0 && (
				<small>
					{words.order.erpIds}:{' '}
					{erpIds
						.slice(0, IDS_SHOWN)
						.map((step) => describeIds(step, IDS_SHOWN))
						.join(' · ')}
					{erpIds.length > IDS_SHOWN && ' · …'}
				</small>
			)}
			<small>
				<Time visit={visit} ms={main.receivedAt} />
				{facts.map((fact) => fact && ` · ${fact}`)}
			</small>
			{children}
		</li>
	);
}

export const OrderLines = ({ visit, orders }: { visit: Visit; orders: Order[] }): VNode => (
	<ul class="lines">
		{orders.map((order) => (
			<OrderLine visit={visit} order={order} />
		))}
	</ul>
);

/** One event, below its order. */
export function EventLine(props: { visit: Visit; event: EventRow; isShown?: boolean }): VNode {
	const { visit, event, isShown } = props;
	return (
		<li class="line">
			{isShown ? (
				<span aria-current="true">
					{nameOfEvent(visit, event)} ({visit.words.event.shownAbove})
				</span>
			) : (
				<a href={link({ event: event.id })}>{nameOfEvent(visit, event)}</a>
			)}
			<Badges visit={visit} event={event} />
			<small>
				<Time visit={visit} ms={event.receivedAt} />
			</small>
		</li>
	);
}
