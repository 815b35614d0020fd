import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import { answerOf, explain } from '../../messages/explain';
import type { EventRow } from '../../model/rows';
import { bookingsOf, erpIdIn } from '../../policy/orders/bookings';
import { storedBody } from '../../policy/item';
import { shopIn } from '../../policy/orders/shops';
import { summarize } from '../../policy/orders/summary';
import type { Refreshed } from '../fetching';
import type { Action, Result } from '../repairs';
import { isPaused, standingOf } from '../standing';
import { stateOf } from '../state';
import { link, toId, type Visit } from '../visit';
import { Layout } from './layout';
import { inTheShop } from './life';
import { Booked, Ordered } from './order';
import {
	Badges,
	Copies,
	Differences,
	EventLine,
	Facts,
	Notice,
	Section,
	Time,
	titleOf,
	type Fact,
} from './parts';
import { Repairs } from './question';
import { Timeline } from './timeline';

const BODY_SHOWN = 200_000;
const OTHERS_SHOWN = 20;

type OfStory = { visit: Visit; story: Story };

function shopOf({ endpoints }: Visit, { endpointId, headers }: EventRow): string {
	const sender = endpoints.find(({ id }) => id === endpointId)?.sender;
	return shopIn(sender, JSON.parse(headers ?? '{}') as Record<string, string>);
}

function Standing({ visit, story }: OfStory): VNode {
	const { event, attempts, calls, down } = story;
	const words = visit.words.event;
	const troubled = ['failed', 'stuck'].includes(stateOf(event));
	const last = attempts.at(-1);
	const answer = troubled && last && answerOf(last);
	const nextTry =
		down?.probeAt ?? (stateOf(event) === 'stuck' && Math.max(event.dueAt, Date.now()));
	const facts: Fact[] = [
		[words.answer, answer && <samp>{answer}</samp>],
		[words.nextTry, !!nextTry && <Time visit={visit} ms={nextTry} />],
		[visit.words.order.erpId, event.status === 'done' && erpIdIn(calls, event.orderNumber)],
		[words.received, <Time visit={visit} ms={event.receivedAt} />],
		[words.shop, shopOf(visit, event)],
	];
	return (
		<section>
			<p class="lead">{standingOf(visit, event)}</p>
			<Facts facts={facts} />
			<Differences visit={visit} event={event} />
		</section>
	);
}

function ForBuilder({ visit, story: { event } }: OfStory): VNode {
	const words = visit.words.event;
	const detail = ['failed', 'stuck'].includes(stateOf(event)) && explain(event);
	const facts: Fact[] = [
		[words.name, event.name],
		[words.sentAs, event.sentAs ?? undefined],
		[words.key, <code>{event.key}</code>],
		[words.endpoint, event.path],
	];
	return (
		<Section title={words.detail}>
			<Facts facts={facts} />
			{detail && <p lang="en">{detail}</p>}
		</Section>
	);
}

function Body({ visit, title, body }: { visit: Visit; title: string; body: Uint8Array }): VNode {
	const isLong = body.length > BODY_SHOWN;
	const shown = isLong
		? new TextDecoder().decode(body.subarray(0, BODY_SHOWN))
		: JSON.stringify(storedBody(body), null, 2);
	return (
		<details class="filters">
			<summary>{title}</summary>
			{isLong && <p>{visit.words.event.bodyCut}</p>}
			<pre>{shown}</pre>
		</details>
	);
}

/** What a repair has just done. Once a new attempt has ended, how the event stands says more. */
function noticeOf({ query, words }: Visit, event: EventRow, isMoving: boolean): string | undefined {
	const result = query.get('result') ?? '';
	const refreshed = query.get('refreshed') ?? '';
	if (Object.hasOwn(words.life.refreshed, refreshed))
		return words.life.refreshed[refreshed as Refreshed];
	if (!Object.hasOwn(words.repair.results, result)) return undefined;
	if (result !== 'changed') return words.repair.results[result as Result];
	if (isMoving) return words.repair.goingOn;
	const hasFailedAgain =
		['failed', 'stuck'].includes(stateOf(event)) && event.attempt > toId(query.get('after'));
	return hasFailedAgain ? undefined : words.repair.results.changed;
}

export async function eventPage(visit: Visit, story: Story, offered: Action[]): Promise<VNode> {
	const { inbox, words, query } = visit;
	const { event, body, original, calls } = story;
	const group = event.orderNumber === null ? [] : await inbox.queries.group(event, OTHERS_SHOWN);
	const others = group.filter(({ id }) => id !== event.id);
	const copies = event.erasedAt === null ? [] : await inbox.queue.executionsOf(event.id);
	const summary = summarize(body ? storedBody(body) : null);
	const bookings = bookingsOf(calls, summary, event.orderNumber);
	const customer = summary.email ?? summary.customer;

	const isDue = event.status === 'pending' && event.waitsFor === null && event.fault === null;
	const isMoving =
		query.has('result') && (event.status === 'running' || (isDue && !isPaused(visit, event)));
	const notice = noticeOf(visit, event, isMoving);
	return (
		<Layout
			visit={visit}
			title={titleOf(visit, event)}
			badges={<Badges visit={visit} event={event} />}
			reloads={isMoving}
		>
			{notice && <Notice>{notice}</Notice>}
			<Standing visit={visit} story={story} />
			{!isMoving && <Repairs visit={visit} story={story} bookings={bookings} offered={offered} />}
			{await inTheShop(visit, event)}
			{copies.length > 0 && (
				<section>
					<Copies visit={visit} copies={copies} />
				</section>
			)}
			<Booked visit={visit} event={event} bookings={bookings} />
			<Ordered visit={visit} summary={summary} />
			<Timeline visit={visit} story={story} />
			{others.length > 0 && (
				<Section title={words.event.sameOrder}>
					<ul class="lines">
						{others.map((other) => (
							<EventLine visit={visit} event={other} inGroup />
						))}
					</ul>
					{group.length === OTHERS_SHOWN && (
						<a href={link({ q: event.orderNumber ?? '' })}>{words.search.wholeOrder}</a>
					)}
				</Section>
			)}
			<ForBuilder visit={visit} story={story} />
			{body ? (
				<Body
					visit={visit}
					title={original ? words.event.corrected : words.event.body}
					body={body}
				/>
			) : (
				<p>{words.event.noBody}</p>
			)}
			{original && <Body visit={visit} title={words.event.body} body={original} />}
			{customer && !visit.readOnly && (
				<a class="button" href={link({ q: customer, match: 'whole', confirm: 'eraseAll' })}>
					{words.many.eraseCustomer}
				</a>
			)}
		</Layout>
	);
}
