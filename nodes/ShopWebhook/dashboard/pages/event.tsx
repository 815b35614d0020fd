import type { VNode } from 'preact';

import { clip } from '../../basics/text';
import type { Story } from '../../inbox/queries/lookup';
import type { Order } from '../../inbox/queries/orders';
import { explain } from '../../messages/explain';
import type { EventRow } from '../../model/rows';
import { needsPerson } from '../../policy/attention';
import { bookingsOf } from '../../policy/orders/bookings';
import { storedBody } from '../../policy/item';
import { shopIn } from '../../policy/orders/shops';
import { summarize } from '../../policy/orders/summary';
import type { Refreshed } from '../fetching';
import { describeIds, glanceAt, nameOfEvent } from '../glance';
import type { Action, Result } from '../repairs';
import { isPaused, standingOf } from '../standing';
import { stateOf, stateOfOrder } from '../state';
import { formatMoney, link, toId, type Visit } from '../visit';
import { differenceOf } from './comparison';
import { Layout } from './layout';
import { inTheShop } from './life';
import { Booked, Ordered } from './order';
import { Badges, Copies, Differences, Facts, Notice, Section, Time, type Fact } from './parts';
import { Repairs } from './question';
import { EventLine, titleOfOrder } from './rows';
import { answerTo, Timeline } from './timeline';

const BODY_SHOWN = 200_000;
const EVENTS_SHOWN = 50;
const IDS_SHOWN = 50;

type OfStory = { visit: Visit; story: Story };

function shopOf({ endpoints }: Visit, { endpointId, headers }: EventRow): string {
	const sender = endpoints.find(({ id }) => id === endpointId)?.sender;
	return shopIn(sender, JSON.parse(headers ?? '{}') as Record<string, string>);
}

/** What holds for the order, whichever of its events is shown below. */
function OrderFacts({
	visit,
	order,
	shown,
}: {
	visit: Visit;
	order: Order;
	shown: EventRow;
}): VNode {
	const { order: words, event: ofEvent } = visit.words;
	const { main, lead, erpIds } = order;
	const { customer, total, refunded, inShop } = glanceAt(visit, order);
	const facts: Fact[] = [
		[words.customer, customer && clip(customer)],
		[words.total, total && formatMoney(visit, total)],
		[words.refunded, refunded && formatMoney(visit, refunded)],
		[words.inShop, inShop],
		[
			words.erpIds,
			erpIds.length > 0 && (
				<>
					{erpIds.map((step) => (
						<div>{describeIds(step, IDS_SHOWN)}</div>
					))}
				</>
			),
		],
		[ofEvent.received, <Time visit={visit} ms={main.receivedAt} />],
		[ofEvent.shop, shopOf(visit, main)],
	];
	return (
		<section>
			<Facts facts={facts} />
			{lead.id !== shown.id && lead.endedAt === null && (
				<a href={link({ event: lead.id })}>{ofEvent.stillOpen(nameOfEvent(visit, lead))}</a>
			)}
		</section>
	);
}

function Standing({ visit, story, isNamed }: OfStory & { isNamed: boolean }): VNode {
	const { event, attempts, down } = story;
	const words = visit.words.event;
	const troubled = ['failed', 'stuck'].includes(stateOf(event));
	const last = attempts.at(-1);
	const answer = troubled && last && answerTo(visit, last);
	const isRetried = stateOf(event) === 'stuck' && !needsPerson(event);
	const nextTry = down?.probeAt ?? (isRetried && Math.max(event.dueAt, Date.now()));
	const facts: Fact[] = [
		[words.answer, answer && <samp>{answer}</samp>],
		[words.nextTry, !!nextTry && <Time visit={visit} ms={nextTry} />],
	];
	return (
		<section>
			{isNamed && (
				<div class="row">
					<h2>{nameOfEvent(visit, event)}</h2>
					<Badges visit={visit} event={event} />
				</div>
			)}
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
		<details class="filters">
			<summary>{words.detail}</summary>
			<Facts facts={facts} />
			{detail && <p lang="en">{detail}</p>}
		</details>
	);
}

/** The newest, and always the two that speak for the order and the one that is shown. */
function Events({ visit, order, shown }: { visit: Visit; order: Order; shown: EventRow }): VNode {
	const { events, lead, main } = order;
	const listed = events.filter(
		({ id }, at) => at >= events.length - EVENTS_SHOWN || [lead.id, main.id, shown.id].includes(id),
	);
	return (
		<Section title={visit.words.event.sameOrder}>
			<ul class="lines">
				{listed.map((event) => (
					<EventLine visit={visit} event={event} isShown={event.id === shown.id} />
				))}
			</ul>
			{events.length > listed.length && (
				<p>{visit.words.many.andMore(events.length - listed.length)}</p>
			)}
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

/** The order's page. Every link to one of its events leads here, and has that one shown in full. */
export async function eventPage(
	visit: Visit,
	story: Story,
	order: Order,
	offered: Action[],
): Promise<VNode> {
	const { inbox, words, query } = visit;
	const { event, body, original, calls } = story;
	const hasSeveral = order.events.length > 1;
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
			title={titleOfOrder(visit, order)}
			badges={<Badges visit={visit} event={order.lead} state={stateOfOrder(order)} />}
			reloads={isMoving}
		>
			{notice && <Notice>{notice}</Notice>}
			{await differenceOf(visit, order)}
			<OrderFacts visit={visit} order={order} shown={event} />
			<Standing visit={visit} story={story} isNamed={hasSeveral} />
			{!isMoving && <Repairs visit={visit} story={story} bookings={bookings} offered={offered} />}
			{await inTheShop(visit, event)}
			{copies.length > 0 && (
				<section>
					<Copies visit={visit} copies={copies} />
				</section>
			)}
			<Booked visit={visit} event={event} calls={calls} summary={summary} />
			<Ordered
				visit={visit}
				summary={summary}
				isCorrected={original !== undefined}
				isOutdated={(order.ledger?.course.changes ?? 0) > event.changesSeen}
			/>
			{hasSeveral && <Events visit={visit} order={order} shown={event} />}
			<Timeline visit={visit} story={story} />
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
