import type { VNode } from 'preact';

import { DAY_MS } from '../../basics/time';
import type { Tally } from '../../inbox/health/tallies';
import { rejectionIn, type Verdict } from '../../intake/verdict';
import type { EventRow } from '../../model/rows';
import type { Statistics } from '../../model/statistics';
import { needsPerson } from '../../policy/attention';
import { isForeign } from '../../policy/owner';
import { formatNumber, formatTime, link, statisticsOf, type Visit } from '../visit';
import { Chart, labelOf, SERIES, sum } from './chart';
import { Comparisons } from './comparison';
import { connectionSection } from './connection';
import { Layout } from './layout';
import { unheardSections } from './life';
import { ChangeForm, Notice, Section } from './parts';
import { OrderLines } from './rows';
import { ForAdministrator, OneVerdict } from './verdict';

const SHOWN = 10;
const LOOKED_AT = { limit: 100, forMs: 2000 };

function Tile({
	visit,
	label,
	count,
	href,
	tone = '',
}: {
	visit: Visit;
	label: string;
	count: number;
	href: string;
	tone?: string;
}): VNode {
	return (
		<a class={`tile ${count > 0 ? tone : ''}`} href={href}>
			<strong>{formatNumber(visit, count)}</strong> {label}
		</a>
	);
}

/** Each tile counts just what it opens. What is open counts whichever day it came. */
async function openTiles(visit: Visit, all: Statistics[]): Promise<VNode> {
	const { words, inbox } = visit;
	const counts = { failed: 0, stuck: 0, underWay: 0 };
	for (const {
		endpoint,
		counts: { failed, pending, running, waiting },
	} of all) {
		const stuck = await inbox.health.countStuck(endpoint.id);
		counts.failed += failed;
		counts.stuck += stuck;
		counts.underWay += Math.max(0, pending - stuck) + running + waiting;
	}
	return (
		<Section title={words.overview.now}>
			<div class="tiles">
				{(['failed', 'stuck', 'underWay'] as const).map((status) => (
					<Tile
						visit={visit}
						label={words.states[status]}
						count={counts[status]}
						href={link({ status })}
						tone={status.replace('underWay', 'pending')}
					/>
				))}
			</div>
		</Section>
	);
}

function Today({ visit, tallies }: { visit: Visit; tallies: Tally[] }): VNode {
	const { words, now } = visit;
	const midnight = now.startOf('day').toMillis();
	const today = tallies.filter(({ at }) => at >= midnight);
	const from = now.toISODate() ?? '';
	const ofEvents = SERIES.filter((series) => series !== 'refused');
	const events = ofEvents.reduce((all, series) => all + sum(today, series), 0);
	return (
		<Section title={words.overview.today}>
			<div class="tiles">
				{/* Of an unknown sender's events, it is not known which are orders. */}
				{sum(tallies, 'orders') > 0 && (
					<Tile
						visit={visit}
						label={words.overview.orders}
						count={sum(today, 'orders')}
						href={link({ from, only: 'orders' })}
					/>
				)}
				<Tile visit={visit} label={words.overview.events} count={events} href={link({ from })} />
				{(['done', 'ignored'] as const).map((status) => (
					<Tile
						visit={visit}
						label={words.states[status]}
						count={sum(today, status)}
						href={link({ from, status })}
						tone={status}
					/>
				))}
				<Tile
					visit={visit}
					label={words.overview.refused}
					count={sum(today, 'refused')}
					href="#refusals"
				/>
			</div>
			<div class="charts">
				<Chart visit={visit} title={words.overview.day} tallies={tallies} unit="hour" count={24} />
				<Chart visit={visit} title={words.overview.week} tallies={tallies} unit="day" count={7} />
			</div>
			<p class="legend">
				{ofEvents.map((series) => (
					<span class={series}>{labelOf(visit, series)}</span>
				))}
			</p>
		</Section>
	);
}

/** An order that was refused is only stuck, but goes nowhere without a person either. */
async function stoppedOrders(visit: Visit): Promise<VNode> {
	const { credentialId, inbox, words } = visit;
	const [failed, stuck] = await Promise.all(
		['failed', 'stuck'].map(async (status) => {
			const { hits } = await inbox.queries.searchEvents({ credentialId, status }, LOOKED_AT);
			return hits.map(({ event }) => event);
		}),
	);
	const refused = stuck.filter(needsPerson);
	const section = async (
		title: string,
		byStatus: Array<['failed' | 'stuck', EventRow[]]>,
	): Promise<VNode | false> => {
		const some = byStatus.filter(([, events]) => events.length > 0);
		const ids = some.flatMap(([, events]) => events.slice(0, SHOWN).map(({ id }) => id));
		return (
			ids.length > 0 && (
				<Section title={title}>
					<OrderLines visit={visit} orders={await inbox.queries.readOrders(ids)} />
					<div class="row">
						{some.map(([status]) => (
							<a href={link({ status })}>{words.overview.showAllThatAre[status]}</a>
						))}
					</div>
				</Section>
			)
		);
	};
	return (
		<>
			{await section(words.overview.needsPerson, [
				['failed', failed],
				['stuck', refused],
			])}
			{await section(words.overview.stuck, [
				['stuck', stuck.filter((event) => !needsPerson(event))],
			])}
		</>
	);
}

function Refusals({ visit, tallies }: { visit: Visit; tallies: Tally[] }): VNode | null {
	const totals = new Map<Verdict, number>();
	for (const { at, kind, total } of tallies) {
		const verdict = at >= visit.now.toMillis() - DAY_MS && rejectionIn(kind);
		if (verdict) totals.set(verdict, total + (totals.get(verdict) ?? 0));
	}
	if (totals.size === 0) return null;
	return (
		<Section title={visit.words.overview.refusals}>
			<ul class="lines" id="refusals">
				{[...totals]
					.sort(([, a], [, b]) => b - a)
					.map(([verdict, total]) => (
						<li class="line">
							<span>{visit.words.verdicts[verdict][0]}</span>
							<strong>{formatNumber(visit, total)} ×</strong>
							<small>{visit.words.verdicts[verdict][1]}</small>
						</li>
					))}
			</ul>
		</Section>
	);
}

function EndpointLine({ visit, statistics }: { visit: Visit; statistics: Statistics }): VNode {
	const { overview } = visit.words;
	const { endpoint, lastAcceptedAt } = statistics;
	const { id, path, paused, pausedBy, pausedAt, pauseOption } = endpoint;
	const mayChange = !visit.readOnly && !isForeign(endpoint, visit.me);
	return (
		<li class="line">
			<span>{path}</span>
			{paused > 0 && pauseOption > 0 && <small>{overview.pausedInWorkflow}</small>}
			{mayChange && paused > 0 && !pauseOption && (
				<ChangeForm visit={visit} fields={{ action: 'unpause', endpoint: id }}>
					<button class="primary" aria-label={`${overview.unpause}: ${path}`}>
						{overview.unpause}
					</button>
				</ChangeForm>
			)}
			{mayChange && !paused && (
				<a
					class="button"
					href={link({ confirm: 'pause', pause: id })}
					aria-label={`${overview.pause}: ${path}`}
				>
					{overview.pause}
				</a>
			)}
			<small>
				{overview.lastDelivery(
					lastAcceptedAt === undefined ? undefined : formatTime(visit, lastAcceptedAt),
				)}
			</small>
			{pausedBy !== null && (
				<small>{overview.pausedBy(paused > 0, pausedBy, formatTime(visit, pausedAt ?? 0))}</small>
			)}
		</li>
	);
}

export async function overviewPage(visit: Visit): Promise<VNode> {
	const { inbox, endpoints, now } = visit;
	const { overview } = visit.words;
	if (endpoints.length === 0)
		return (
			<Layout visit={visit} title={overview.title}>
				<Notice>{overview.noEndpoint}</Notice>
			</Layout>
		);
	const [all, tallies, stopped] = await Promise.all([
		statisticsOf(visit),
		inbox.health.tallies(
			endpoints.map(({ id }) => id),
			now.startOf('day').minus({ days: 6 }).toMillis(),
		),
		stoppedOrders(visit),
	]);
	return (
		<Layout visit={visit} title={overview.title}>
			<OneVerdict visit={visit} all={all} />
			{stopped}
			<Comparisons visit={visit} all={all} />
			{await unheardSections(visit)}
			{await openTiles(visit, all)}
			<Today visit={visit} tallies={tallies} />
			<Refusals visit={visit} tallies={tallies} />
			{await connectionSection(visit)}
			<Section title={overview.endpoints}>
				<ul class="lines">
					{all.map((statistics) => (
						<EndpointLine visit={visit} statistics={statistics} />
					))}
				</ul>
			</Section>
			<ForAdministrator visit={visit} all={all} />
		</Layout>
	);
}
