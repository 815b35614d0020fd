// The last comparison with the ERP: in short on the overview, and in full on a page of its own.
import type { VNode } from 'preact';

import { groupBy } from '../../basics/maps';
import type { Order } from '../../inbox/queries/orders';
import type { BookDifference, Comparison } from '../../model/comparison';
import type { Statistics } from '../../model/statistics';
import { isForeign } from '../../policy/owner';
import { formatMoney, formatNumber, formatTime, link, statisticsOf, type Visit } from '../visit';
import { Layout } from './layout';
import { ChangeForm, Notice, Section } from './parts';

function Summary({ visit, comparison }: { visit: Visit; comparison: Comparison }): VNode {
	const words = visit.words.comparison;
	const { comparedAt, since, until, knownSince, orders, differences } = comparison;
	const { underWay, withoutNumber, isAcknowledged } = comparison;
	const time = (ms: number): string => formatTime(visit, ms);
	return (
		<>
			<p class={differences > 0 && !isAcknowledged ? 'lead bad' : 'lead'}>
				{words.found(differences, orders)} {differences > 0 && isAcknowledged && words.seenTo}
			</p>
			<small>
				{words.period(time(comparedAt), time(since), time(until))}{' '}
				{underWay > 0 && words.underWay(underWay)}{' '}
				{withoutNumber > 0 && words.withoutNumber(withoutNumber)}
			</small>
			{knownSince !== undefined && <p>{words.beforeLedger(time(knownSince))}</p>}
		</>
	);
}

const titleFor = ({ words, endpoints }: Visit, { endpoint }: Statistics): string =>
	`${words.comparison.title}${endpoints.length > 1 ? `: ${endpoint.path}` : ''}`;

export function Comparisons({ visit, all }: { visit: Visit; all: Statistics[] }): VNode {
	const sections = all.map(
		(statistics) =>
			statistics.comparison && (
				<Section title={titleFor(visit, statistics)}>
					<Summary visit={visit} comparison={statistics.comparison} />
					{statistics.comparison.differences > 0 && (
						<a href={link({ view: 'comparison' })}>{visit.words.comparison.show}</a>
					)}
				</Section>
			),
	);
	return <>{sections}</>;
}

function Row({ visit, difference }: { visit: Visit; difference: BookDifference }): VNode {
	const { comparison: words, order } = visit.words;
	const { number, shop, sales } = difference;
	const money = (amount?: number | null): string | false =>
		typeof amount === 'number' &&
		formatMoney(visit, { amount, currency: shop?.currency ?? undefined });
	const list = (parts: Array<string | false | null | undefined>): string =>
		parts.filter(Boolean).join(', ');
	const inShop = shop && list([shop.status && order.inShopAs[shop.status], money(shop.total)]);
	const inErp = sales.map(
		({ total, isCancelled }) =>
			list([isCancelled && order.inShopAs.cancelled, money(total)]) || words.aSale,
	);
	return (
		<li class="line">
			{shop ? (
				<a href={link({ q: number })}>{order.title(number)}</a>
			) : (
				<span>{number || words.otherReference}</span>
			)}
			{inShop && (
				<span class="glance">
					{order.inShop}: {inShop}
				</span>
			)}
			<span class="glance">
				{words.inErp}: {inErp.join(' + ') || words.nothing}
			</span>
		</li>
	);
}

/** The rest of an order's page says only what the ERP answered at the time. */
export async function differenceOf(visit: Visit, { main, ledger }: Order): Promise<VNode | null> {
	const words = visit.words.comparison;
	const listed = ledger ? await visit.inbox.books.listed(main.endpointId) : [];
	const found = listed.find(({ shop, number }) => shop && number === ledger?.number);
	if (!found) return null;
	return (
		<Notice>
			{words.foundHere} <a href={link({ view: 'comparison' })}>{words.kinds[found.kind][0]}</a>
		</Notice>
	);
}

export async function comparisonPage(visit: Visit): Promise<VNode> {
	const words = visit.words.comparison;
	const parts: VNode[] = [];
	for (const { endpoint, comparison } of await statisticsOf(visit)) {
		if (!comparison) continue;
		const { differences, byKind, isAcknowledged, comparedAt } = comparison;
		const listed = await visit.inbox.books.listed(endpoint.id);
		const mayAcknowledge =
			differences > 0 && !isAcknowledged && !visit.readOnly && !isForeign(endpoint, visit.me);
		parts.push(
			<>
				<section>
					{visit.endpoints.length > 1 && <h2>{endpoint.path}</h2>}
					<Summary visit={visit} comparison={comparison} />
				</section>
				{[...groupBy(listed, ({ kind }) => kind)].map(([kind, own]) => (
					<Section title={`${words.kinds[kind][0]} (${formatNumber(visit, byKind[kind] ?? 0)})`}>
						<small>{words.kinds[kind][1]}</small>
						<ul class="lines">
							{own.map((difference) => (
								<Row visit={visit} difference={difference} />
							))}
						</ul>
					</Section>
				))}
				{differences > listed.length && <Notice>{words.more(differences - listed.length)}</Notice>}
				{mayAcknowledge && (
					<ChangeForm
						visit={visit}
						fields={{ action: 'seenDifferences', endpoint: endpoint.id, seenAt: comparedAt }}
					>
						<button>{words.acknowledge}</button>
					</ChangeForm>
				)}
			</>,
		);
	}
	return (
		<Layout visit={visit} title={words.title}>
			{parts.length > 0 ? parts : <Notice>{words.never}</Notice>}
		</Layout>
	);
}
