// How the shop's side stands, and the times in which nobody took its deliveries.
import type { VNode } from 'preact';

import type { EndpointRow } from '../../model/rows';
import type { Statistics } from '../../model/statistics';
import { connectionOf, gapsOf } from '../../policy/connection/state';
import { isForeign } from '../../policy/owner';
import { connectedEndpoints } from '../fetching';
import { formatTime, link, type Visit } from '../visit';
import { ChangeForm, Facts, Section, Time, type Fact } from './parts';
import { OrderLines } from './rows';

const SHOWN = { limit: 5, forMs: 1000 };

/** With a number it is one button, and else it asks for one. */
export function FetchForm({ visit, number }: { visit: Visit; number?: string }): VNode | null {
	if (visit.readOnly || connectedEndpoints(visit).length === 0) return null;
	const words = visit.words.shop;
	return (
		<ChangeForm visit={visit} fields={{ action: 'fetch', number }}>
			{number === undefined && (
				<label>
					{words.number} <input name="number" required autocomplete="off" />
				</label>
			)}
			<button>{number === undefined ? words.fetch : words.fetchThis(number)}</button>
		</ChangeForm>
	);
}

function factsOf(visit: Visit, endpoint: EndpointRow): Fact[] {
	const words = visit.words.shop;
	const state = connectionOf(endpoint);
	if (!state?.askedAt) return [[words.lastAsked, words.notYet]];
	return [
		[visit.words.event.shop, state.tried.shop],
		[
			words.lastAsked,
			<>
				<Time visit={visit} ms={state.askedAt} />
				{state.fetchTrouble && ` (${words.inVain})`}
			</>,
		],
		[words.webhooks, state.isFetchOnly && words.fetchOnly],
		...state.webhooks.map(
			({ topic, state: standing }): Fact => [words.webhook(topic), words.states[standing]],
		),
	];
}

export async function connectionSection(visit: Visit): Promise<VNode | null> {
	const endpoints = connectedEndpoints(visit);
	if (endpoints.length === 0) return null;
	const words = visit.words.shop;
	const { found } = await visit.inbox.books.searchOrders(
		{ credentialId: visit.credentialId, fetched: true },
		SHOWN,
	);
	return (
		<Section title={words.title}>
			{endpoints.map((endpoint) => (
				<Facts facts={factsOf(visit, endpoint)} />
			))}
			<FetchForm visit={visit} />
			{found.length > 0 && (
				<>
					<h3>{words.fetched}</h3>
					<OrderLines visit={visit} orders={found.map(({ order }) => order)} />
					<a href={link({ only: 'fetched' })}>{visit.words.overview.showAll}</a>
				</>
			)}
		</Section>
	);
}

/** A lost inbox is a gap that reaches up to the new one's beginning. */
export function AcknowledgeGaps({ visit, all }: { visit: Visit; all: Statistics[] }): VNode | null {
	const own = all.filter(({ endpoint }) => !isForeign(endpoint, visit.me));
	const lost = own.filter(({ hasLostInbox }) => hasLostInbox);
	const ends = [
		...own.flatMap(({ endpoint }) => gapsOf(endpoint)).map(({ to }) => to),
		...lost.map(({ endpoint }) => endpoint.trackedSince),
	];
	if (visit.readOnly || ends.length === 0) return null;
	const seenAt = Math.max(...ends);
	return (
		<ChangeForm
			visit={visit}
			fields={{ action: 'acknowledge', seenAt, lostInbox: lost.length || undefined }}
		>
			<button>{visit.words.shop.acknowledge(formatTime(visit, seenAt))}</button>
		</ChangeForm>
	);
}
