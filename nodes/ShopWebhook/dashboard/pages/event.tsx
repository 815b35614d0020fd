import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import { answerOf, explain } from '../../messages/explain';
import type { EventRow } from '../../model/rows';
import { isBooked } from '../../policy/calls/records';
import { storedBody } from '../../policy/item';
import { SENDER_ERROR } from '../../senders/woocommerce';
import { stamp, type Action, type Result } from '../repairs';
import { stateOf } from '../state';
import { link, type Visit } from '../visit';
import { Layout } from './layout';
import {
	Badges,
	ChangeForm,
	EventLine,
	Notice,
	orderNumberOf,
	Section,
	Time,
	titleOf,
} from './parts';
import { ExecutionLink, Timeline } from './timeline';

const BODY_SHOWN = 200_000;
const OTHERS_SHOWN = 20;

type OfStory = { visit: Visit; story: Story };

function standingOf({ words, endpoints }: Visit, event: EventRow): string {
	const { says } = words.event;
	const step = words.step(event.stepName);
	const state = stateOf(event);
	const isPaused = endpoints.some(({ id, paused }) => id === event.endpointId && paused);
	if (event.status === 'pending' && isPaused) return says.paused;
	switch (state) {
		case 'failed':
			if (event.doubt === 'restored') return says.restored;
			// An event that failed under an older version has no reason.
			if (event.reason) return words.reasons[event.reason](step);
			return words.reasons[
				event.doubt === 'run' ? 'unknown' : event.doubt ? 'unanswered' : 'gaveUp'
			](step);
		case 'stuck':
			return event.fault === 'rewired' ? says.rewired : says.stuck(step);
		case 'ignored':
			return event.name === SENDER_ERROR ? says.senderError : says.ignored;
		case 'pending':
			return event.waitsFor === 'step' ? says.step(step) : says[event.waitsFor ?? 'pending'];
		default:
			return state === 'done' && (event.cause ?? event.note) ? says.byHand : says[state];
	}
}

function shopOf({ headers }: EventRow): string | undefined {
	const sent = JSON.parse(headers ?? '{}') as Record<string, string | undefined>;
	return sent['x-shopify-shop-domain'] ?? sent['x-wc-webhook-source'];
}

function Standing({ visit, story }: OfStory): VNode {
	const { event, attempts, down } = story;
	const words = visit.words.event;
	const troubled = ['failed', 'stuck'].includes(stateOf(event));
	const last = attempts.at(-1);
	const answer = troubled && last && answerOf(last);
	const detail = troubled && explain(event);
	const nextTry =
		down?.probeAt ?? (stateOf(event) === 'stuck' && Math.max(event.dueAt, Date.now()));
	const facts: Array<[string, VNode | string | false | null | undefined]> = [
		[words.answer, answer && <samp>{answer}</samp>],
		[words.nextTry, !!nextTry && <Time visit={visit} ms={nextTry} />],
		[words.name, event.name],
		[words.received, <Time visit={visit} ms={event.receivedAt} />],
		[words.key, <code>{event.key}</code>],
		[words.endpoint, event.path],
		[words.shop, shopOf(event)],
	];
	return (
		<section>
			<p class="lead">{standingOf(visit, event)}</p>
			<dl>
				{facts.map(
					([name, value]) =>
						value && (
							<>
								<dt>{name}</dt>
								<dd>{value}</dd>
							</>
						),
				)}
			</dl>
			{detail && (
				<details>
					<summary>{words.detail}</summary>
					<p lang="en">{detail}</p>
				</details>
			)}
		</section>
	);
}

function Repairs({ visit, story, offered }: OfStory & { offered: Action[] }): VNode {
	const { event } = story;
	const words = visit.words.repair;
	const inDoubt = event.status === 'failed' && event.doubt !== null;
	// Without a call on record, the answer can only be about the whole event.
	const answers = {
		yes: offered.includes('skip') ? 'skip' : 'markDone',
		no: offered.includes('repeat') ? 'repeat' : 'replay',
	} as const;
	const asked: Action[] = inDoubt
		? Object.values(answers).filter((action) => offered.includes(action))
		: [];
	const button = (action: Action, label = words.actions[action]): VNode =>
		action === 'resume' ? (
			<ChangeForm visit={visit} at={{ event: event.id }} fields={{ action, stamp: stamp(event) }}>
				<button class="primary">{label}</button>
			</ChangeForm>
		) : (
			<a class="button" href={link({ event: event.id, confirm: action })}>
				{label}
			</a>
		);
	// After the first change, the order is there in any case, and the question is about the step.
	const step = event.doubt === 'call' && event.changed ? (event.stepName ?? undefined) : undefined;
	const before =
		step && story.calls.filter((call) => call.stepId === event.stepId && isBooked(call)).length;
	return (
		<>
			{asked.length > 0 && (
				<section class="question">
					<h2>{words.question(orderNumberOf(event), step)}</h2>
					<p>
						{words.lookFirst} {!!before && words.finishedBefore(before)}{' '}
						{(event.reason === 'partlyDone' || event.doubt !== 'call') && words.addRest}
					</p>
					<div class="row">
						{asked.map((action) => button(action, action === answers.yes ? words.yes : words.no))}
					</div>
				</section>
			)}
			<div class="row">
				{offered.filter((action) => !asked.includes(action)).map((action) => button(action))}
			</div>
		</>
	);
}

function Body({ visit, story: { body } }: OfStory): VNode {
	const words = visit.words.event;
	const isLong = !!body && body.length > BODY_SHOWN;
	const shown =
		body &&
		(isLong
			? new TextDecoder().decode(body.subarray(0, BODY_SHOWN))
			: JSON.stringify(storedBody(body), null, 2));
	return (
		<Section title={words.body}>
			{isLong && <p>{words.bodyCut}</p>}
			{shown ? <pre>{shown}</pre> : <p>{words.noBody}</p>}
		</Section>
	);
}

export async function eventPage(visit: Visit, story: Story, offered: Action[]): Promise<VNode> {
	const { inbox, words, query } = visit;
	const { event } = story;
	const result = query.get('result');
	const group = event.orderValue === null ? [] : await inbox.group(event, OTHERS_SHOWN);
	const others = group.filter(({ id }) => id !== event.id);
	const copies = event.erasedAt === null ? [] : await inbox.executionsOf(event.id);
	return (
		<Layout
			visit={visit}
			title={titleOf(visit, event)}
			badges={<Badges visit={visit} event={event} />}
		>
			{Object.hasOwn(words.repair.results, result ?? '') && (
				<Notice>{words.repair.results[result as Result]}</Notice>
			)}
			<Standing visit={visit} story={story} />
			<Repairs visit={visit} story={story} offered={offered} />
			{copies.length > 0 && (
				<section>
					<p>{words.event.copies}</p>
					<ul>
						{copies.map((copy) => (
							<li>
								<ExecutionLink visit={visit} {...copy} />
							</li>
						))}
					</ul>
				</section>
			)}
			<Timeline visit={visit} story={story} />
			{others.length > 0 && (
				<Section title={words.event.sameOrder}>
					<ul class="lines">
						{others.map((other) => (
							<EventLine visit={visit} event={other} inGroup />
						))}
					</ul>
					{group.length === OTHERS_SHOWN && (
						<a href={link({ q: event.orderValue ?? '' })}>{words.search.wholeOrder}</a>
					)}
				</Section>
			)}
			<Body visit={visit} story={story} />
		</Layout>
	);
}
