// Says what a repair of one event would do, and asks for what it needs.
import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import { causeOf, failureOf } from '../../model/outcome';
import { bookingsOf } from '../../policy/orders/bookings';
import { isFinished } from '../../policy/calls/records';
import { storedBody } from '../../policy/item';
import { ranAfter } from '../../policy/orders/ledger';
import { summarize } from '../../policy/orders/summary';
import { enteredCall, stoppedCall } from '../../policy/repairs';
import { correctionFields } from '../corrections';
import { entryFields } from '../entries';
import { answerInWords } from '../faults';
import type { FormFault } from '../formFault';
import { aboutOf, bodyStamp, callToEnter, stamp, type Action } from '../repairs';
import { link, type Visit } from '../visit';
import { CorrectionFields, describeFault, EntryFields } from './forms';
import { Layout } from './layout';
import { BookedToTick, nameOfPart } from './order';
import { ChangeForm, Choice, Copies, Differences, HalfBooked, Notice, titleOf } from './parts';

const DANGEROUS: Action[] = ['repeat', 'retract', 'callOff', 'markDone', 'replay', 'erase'];

function RunAgain({ visit, story }: { visit: Visit; story: Story }): VNode | null {
	const { event } = story;
	const words = visit.words.repair;
	if (!event.changed && !event.doubt) return null;
	const steps = new Set([
		...story.calls
			.filter(isFinished)
			.map(({ stepName }) => stepName)
			.filter(Boolean),
		...(event.doubt && event.stepName ? [event.stepName] : []),
	]);
	if (steps.size === 0 || event.doubt === 'run') return <p class="bad">{words.anyAgain}</p>;
	return (
		<>
			<p class="bad">{words.runAgain}</p>
			<ul>
				{[...steps].map((name) => (
					<li>{name}</li>
				))}
			</ul>
		</>
	);
}

export interface Refill {
	fault: FormFault;
	typed: URLSearchParams;
}

export async function confirmPage(
	visit: Visit,
	story: Story,
	action: Action,
	refill?: Refill,
): Promise<VNode> {
	const { event, calls, body } = story;
	const words = visit.words.repair;
	const at = { event: event.id };
	const form = { visit, event, typed: refill?.typed, fault: refill?.fault };

	const call = action === 'correctEntry' ? enteredCall(calls) : stoppedCall(event, calls);
	const { made } = bookingsOf(calls, summarize(body ? storedBody(body) : null), event.orderNumber);
	const about = aboutOf(story, call);
	const part = about
		? nameOfPart(form, about, call?.stepName)
		: (event.stepName ?? titleOf(visit, event));
	const toEnter = callToEnter(story, action);
	const failure = action === 'correct' && failureOf(causeOf(event));
	const stamps = {
		stamp: stamp(event),
		bodyStamp: action === 'correct' ? bodyStamp(story) : undefined,
	};
	const fields = action === 'correct' ? correctionFields(story) : [];
	const [order] = await visit.inbox.queries.readOrders([event.id]);
	const hasOthers = order?.events.some(({ id, erasedAt }) => id !== event.id && erasedAt === null);
	const booksAnew = event.status === 'done' && (action === 'retract' || action === 'replay');
	const later = booksAnew && order?.ledger ? ranAfter(order.ledger, event.id) : [];
	return (
		<Layout
			visit={visit}
			title={`${titleOf(visit, { ...event, orderNumber: order?.number ?? null })}: ${words.actions[action]}`}
		>
			{refill && <Notice>{describeFault(form, refill.fault, fields)}</Notice>}
			<section>
				<ChangeForm visit={visit} at={at} fields={{ action, ...stamps }}>
					<p class="lead">{words.effects[action](part)}</p>
					{failure && (
						<p>
							{visit.words.event.answer}: <samp>{answerInWords(visit, failure)}</samp>
						</p>
					)}
					{action === 'correct' && <CorrectionFields {...form} fields={fields} />}
					{toEnter && (
						<EntryFields
							{...form}
							about={about}
							fields={await entryFields(visit, story, toEnter)}
						/>
					)}
					{['acceptChanges', 'skip', 'repeat'].includes(action) && (
						<Differences visit={visit} event={event} />
					)}
					{later.length > 0 && (
						<p class="bad">
							{words.asItFirstCame(later.map((kind) => visit.words.life.happened[kind]).join(', '))}
						</p>
					)}
					{action === 'retract' && <BookedToTick {...form} made={made} />}
					{action === 'replay' && <RunAgain visit={visit} story={story} />}
					{action === 'erase' && <HalfBooked visit={visit} event={event} />}
					{action === 'erase' && hasOthers && (
						<p>
							{words.othersStay}{' '}
							<a href={link({ q: event.key, confirm: 'eraseAll' })}>{words.eraseWhole}</a>
						</p>
					)}
					{action === 'erase' && (
						<Copies visit={visit} copies={await visit.inbox.queue.executionsOf(event.id)} />
					)}
					<Choice visit={visit} back={at} isDangerous={DANGEROUS.includes(action)}>
						{words.submit[action] ?? words.actions[action]}
					</Choice>
				</ChangeForm>
			</section>
		</Layout>
	);
}
