import type { VNode } from 'preact';

import { DAY_MS } from '../../basics/time';
import type { Tally } from '../../inbox/queue/tallies';
import { refusalIn, type Verdict } from '../../intake/verdict';
import type { Statistics } from '../../model/statistics';
import { inWords, isForeign, problemsOf } from '../../policy/health';
import { formatNumber, formatTime, link, statisticsOf, type Visit } from '../visit';
import { Chart, labelOf, SERIES, sum } from './chart';
import { Layout } from './layout';
import { ChangeForm, EventLine, Notice, Section } from './parts';

const SHOWN = { limit: 10, forMs: 2000 };

function Problems({ visit, all }: { visit: Visit; all: Statistics[] }): VNode {
	const { words, now } = visit;
	const lines = all.flatMap((statistics) =>
		problemsOf(statistics, visit, now.toMillis()).map((problem) => (
			<li>
				{all.length > 1 && <strong>{statistics.endpoint.path}: </strong>}
				{inWords(words.problems, problem, (ms) => formatTime(visit, ms))}
				{'advice' in problem && <small lang="en">{problem.advice}</small>}
			</li>
		)),
	);
	if (lines.length === 0) return <p class="well">{words.overview.allWell}</p>;
	return (
		<section class="problems">
			<h2>{words.overview.problems}</h2>
			<ul>{lines}</ul>
		</section>
	);
}

function Today({ visit, tallies }: { visit: Visit; tallies: Tally[] }): VNode {
	const { words, now } = visit;
	const midnight = now.startOf('day').toMillis();
	const today = tallies.filter(({ at }) => at >= midnight);
	const from = now.toISODate() ?? '';
	const ofEvents = SERIES.filter((series) => series !== 'refused');
	const tile = (label: string, count: number, href: string, kind = ''): VNode => (
		<a class={`tile ${count > 0 ? kind : ''}`} href={href}>
			<strong>{formatNumber(visit, count)}</strong> {label}
		</a>
	);
	return (
		<Section title={words.overview.today}>
			<div class="tiles">
				{/* Of an unknown sender's events, it is not known which are orders. */}
				{sum(tallies, 'orders') > 0 &&
					tile(words.overview.orders, sum(today, 'orders'), link({ from }))}
				{tile(
					words.overview.events,
					ofEvents.reduce((all, series) => all + sum(today, series), 0),
					link({ from }),
				)}
				{ofEvents.map((status) =>
					tile(
						labelOf(visit, status),
						sum(today, status),
						link({ from, status: status === 'pending' ? undefined : status }),
						status,
					),
				)}
				{tile(words.overview.refused, sum(today, 'refused'), '#refusals')}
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

async function eventsThatAre(visit: Visit, status: string, title: string): Promise<VNode | false> {
	const { hits, next } = await visit.inbox.searchEvents(
		{ credentialId: visit.credentialId, status },
		SHOWN,
	);
	return (
		(hits.length > 0 || next !== undefined) && (
			<Section title={title}>
				<ul class="lines">
					{hits.map(({ event }) => (
						<EventLine visit={visit} event={event} />
					))}
				</ul>
				<a href={link({ status })}>{visit.words.overview.showAll}</a>
			</Section>
		)
	);
}

function Refusals({ visit, tallies }: { visit: Visit; tallies: Tally[] }): VNode | null {
	const totals = new Map<Verdict, number>();
	for (const { at, kind, total } of tallies) {
		const verdict = at >= visit.now.toMillis() - DAY_MS && refusalIn(kind);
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
	const { id, path, paused, pausedBy, pausedAt } = endpoint;
	const action = paused ? 'unpause' : 'pause';
	return (
		<li class="line">
			<span>{path}</span>
			{!visit.readOnly && !isForeign(endpoint, visit.me) && (
				<ChangeForm visit={visit} fields={{ action, endpoint: id }}>
					<button class={paused ? 'primary' : ''} aria-label={`${overview[action]}: ${path}`}>
						{overview[action]}
					</button>
				</ChangeForm>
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
	const [all, tallies, failed, stuck] = await Promise.all([
		statisticsOf(visit),
		inbox.tallies(
			endpoints.map(({ id }) => id),
			now.startOf('day').minus({ days: 6 }).toMillis(),
		),
		eventsThatAre(visit, 'failed', overview.needsPerson),
		eventsThatAre(visit, 'stuck', overview.stuck),
	]);
	return (
		<Layout visit={visit} title={overview.title}>
			<Problems visit={visit} all={all} />
			{failed}
			{stuck}
			<Today visit={visit} tallies={tallies} />
			<Refusals visit={visit} tallies={tallies} />
			<Section title={overview.endpoints}>
				<ul class="lines">
					{all.map((statistics) => (
						<EndpointLine visit={visit} statistics={statistics} />
					))}
				</ul>
			</Section>
		</Layout>
	);
}
