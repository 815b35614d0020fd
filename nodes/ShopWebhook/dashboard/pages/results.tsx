import type { VNode } from 'preact';

import { clip } from '../../basics/text';
import type { EventFilters } from '../../inbox/queries/filters';
import type { OrderHit } from '../../inbox/queries/pages';
import type { Hit, Page } from '../../inbox/queries/search';
import { needOf, troubledEvents } from '../bulk';
import { usualDelimiter } from '../csv';
import { FETCH_RESULTS } from '../fetching';
import { findOrders, soughtIn, STATUS_FILTERS, writeCursor, type Search } from '../search';
import { formatTime, link, toId, type Visit } from '../visit';
import { FetchForm } from './connection';
import { Layout } from './layout';
import { Notice } from './parts';
import { EventLine, OrderLine } from './rows';

type OfSearch = { visit: Visit; search: Search };

/** A form of its own, so that a search from the page's head starts without them. */
function Filters({ visit, search }: OfSearch): VNode {
	const { search: words, states } = visit.words;
	const input = (name: 'name' | 'from' | 'to', type: 'text' | 'date'): VNode => (
		<label>
			{words[name]} <input type={type} name={name} value={search[name]} />
		</label>
	);
	const choice = (name: 'only' | 'match' | 'status' | 'endpoint', options: string[][]): VNode => (
		<label>
			{words[name]}
			<select name={name}>
				{options.map(([value, label]) => (
					<option value={value} selected={value === search[name]}>
						{label}
					</option>
				))}
			</select>
		</label>
	);
	const any = ['', words.any];
	const labelIn = (labels: object, value: string): unknown =>
		value && Object.entries(labels).find(([name]) => name === value)?.[1];
	const { match, status, endpoint, name, from, to } = search;
	const kinds = { orders: visit.words.overview.orders, fetched: visit.words.shop.fetched };
	const chosen = [
		labelIn(kinds, search.only),
		labelIn(words.matches, match),
		labelIn(states, status),
		endpoint,
		name,
		from && `${words.from} ${from}`,
		to && `${words.to} ${to}`,
	].filter(Boolean);
	return (
		<details class="filters">
			<summary>
				{words.filters}
				{chosen.length > 0 && <strong>: {chosen.join(', ')}</strong>}
			</summary>
			<form>
				<input type="hidden" name="q" value={search.q} />
				{choice('only', [any, ...Object.entries(kinds)])}
				{choice('match', Object.entries(words.matches))}
				{choice('status', [any, ...STATUS_FILTERS.map((status) => [status, states[status]])])}
				{visit.endpoints.length > 1 &&
					choice('endpoint', [any, ...visit.endpoints.map(({ path }) => [path, path])])}
				{input('name', 'text')}
				{input('from', 'date')}
				{input('to', 'date')}
				<button>{words.apply}</button>
			</form>
		</details>
	);
}

function Where({
	visit,
	filters,
	hits,
}: {
	visit: Visit;
	filters: EventFilters;
	hits: Hit[];
}): VNode {
	const { search: words, order } = visit.words;
	const { reference, erpId } = filters;
	const isKey = hits.some(({ event }) => event.key === reference);
	const field =
		reference === undefined ? erpId && order.erpIds : isKey ? words.inKey : words.inOrder;
	if (field)
		return (
			<small>
				{words.matchedIn}: {field}
			</small>
		);
	// An order's events mostly repeat each other.
	return (
		<>
			{hits[0].places.map(({ path, value }) => (
				<small>
					{words.matchedIn} <code>{clip(path) || words.inData}</code>: <mark>{clip(value)}</mark>
				</small>
			))}
		</>
	);
}

const EVENTS_SHOWN = 5;

function Row({
	visit,
	filters,
	order,
	hits,
}: OrderHit & { visit: Visit; filters: EventFilters }): VNode {
	// Without them, a list of what did not run would show orders that are done, and not say why.
	const matching = (filters.status ?? filters.name) === undefined ? [] : hits;
	const others = matching.filter(({ event }) => event.id !== order.lead.id);
	return (
		<OrderLine visit={visit} order={order}>
			<Where visit={visit} filters={filters} hits={hits} />
			{others.length > 0 && (
				<ul class="lines">
					{others.slice(0, EVENTS_SHOWN).map(({ event }) => (
						<EventLine visit={visit} event={event} />
					))}
				</ul>
			)}
		</OrderLine>
	);
}

function More({ visit, search, next }: OfSearch & { next: NonNullable<Page['next']> }): VNode {
	const { search: words } = visit.words;
	const isFull = next.why === 'full';
	return (
		<Notice>
			{isFull ? words.full : words.late(formatTime(visit, next.receivedAt ?? Date.now()))}{' '}
			<a rel="next" href={link({ view: 'events', ...search, after: writeCursor(next) })}>
				{isFull ? words.next : words.goOn}
			</a>
		</Notice>
	);
}

// Whether a button would do anything must not take as long as doing it.
const LOOK_AHEAD_MS = 300;

async function listActions(visit: Visit, search: Search, filters: EventFilters): Promise<VNode> {
	const { many, csv } = visit.words;
	const needs = new Set<string | undefined>();
	if (!visit.readOnly) {
		for await (const event of troubledEvents(visit, filters, LOOK_AHEAD_MS))
			needs.add(needOf(event));
	}
	const other = usualDelimiter(visit) === 'comma' ? 'semicolon' : 'comma';
	return (
		<div class="row">
			{(['resumeAll', 'acceptAll'] as const)
				.filter((action) => needs.has(action))
				.map((action) => (
					<a class="button" href={link({ view: 'events', ...search, confirm: action })}>
						{many.actions[action]}
					</a>
				))}
			<a class="button" href={link({ view: 'csv', ...search })}>
				{csv.download}
			</a>
			<small>
				<a href={link({ view: 'csv', ...search, delimiter: other })}>{csv.otherExcel[other]}</a>
			</small>
		</div>
	);
}

async function results(visit: Visit, search: Search, filters: EventFilters): Promise<VNode> {
	const { search: words } = visit.words;
	const { found, next } = await findOrders(visit, filters);
	const isLater = visit.query.has('after');
	const inBodies = (filters.value ?? filters.text) !== undefined;
	const unreadable =
		inBodies && !isLater && !filters.status
			? await visit.inbox.queries.findDeliveries(filters, 50)
			: [];
	const hasMatches = found.length + unreadable.length > 0;
	return (
		<>
			{found.length === 0 && (
				<p>
					{next ? words.noneYet : isLater ? words.noneMore : words.none}{' '}
					{search.q && !next && words.notProof}
				</p>
			)}
			{/^[^@]*\d[^@]*$/.test(search.q) && filters.reference === undefined && (
				<FetchForm visit={visit} number={soughtIn(search.q)} />
			)}
			{unreadable.map(({ receivedAt, key }) => (
				<Notice>{words.unreadable(formatTime(visit, receivedAt), key)}</Notice>
			))}
			{found.length > 0 && (
				<section>
					<ul class="lines">
						{found.map((one) => (
							<Row visit={visit} filters={filters} {...one} />
						))}
					</ul>
				</section>
			)}
			{next && <More visit={visit} search={search} next={next} />}
			{(filters.reference ?? filters.erpId) !== undefined && (
				<p class="row">
					{filters.reference !== undefined && (
						<>
							{words.byReference}{' '}
							<a href={link({ ...search, match: 'erpId' })}>{words.searchErpIds}</a>
						</>
					)}
					<a href={link({ ...search, match: 'whole' })}>{words.searchBodies}</a>
				</p>
			)}
			{filters.value !== undefined && (
				<p>
					<a href={link({ ...search, match: 'loose' })}>{words.searchLoosely}</a>
				</p>
			)}
			{hasMatches && (await listActions(visit, search, filters))}
			{hasMatches && search.q && !visit.readOnly && (
				<details class="filters">
					<summary>{visit.words.many.dataProtection}</summary>
					<a href={link({ view: 'events', ...search, confirm: 'eraseAll' })}>
						{visit.words.many.actions.eraseAll}
					</a>
				</details>
			)}
		</>
	);
}

export async function resultsPage(
	visit: Visit,
	search: Search,
	filters: EventFilters | undefined,
): Promise<VNode> {
	const { query, words } = visit;
	const fetched = FETCH_RESULTS.find((result) => result === query.get('fetched'));
	return (
		<Layout visit={visit} title={words.search.title}>
			{query.has('resumed') && <Notice>{words.search.resumed(toId(query.get('resumed')))}</Notice>}
			{query.has('erased') && (
				<Notice>{words.many.erased(toId(query.get('erased')), toId(query.get('running')))}</Notice>
			)}
			{fetched && <Notice>{words.shop.results[fetched]}</Notice>}
			<Filters visit={visit} search={search} />
			{filters ? await results(visit, search, filters) : <Notice>{words.search.invalid}</Notice>}
		</Layout>
	);
}
