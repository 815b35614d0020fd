// What a person can do with one event, and the question about its call in doubt.
import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import { couldHaveLookedUp } from '../../messages/explain';
import type { Bookings } from '../../policy/orders/bookings';
import { isInDoubt } from '../../policy/calls/records';
import { isUnclear } from '../../policy/repairs';
import { nameOfEvent } from '../glance';
import { stamp, type Action } from '../repairs';
import { link, type Visit } from '../visit';
import { nameOfPart } from './order';
import { ChangeForm } from './parts';

interface Props {
	visit: Visit;
	story: Story;
	bookings: Bookings;
	offered: Action[];
}

const LEADING: Action[] = ['correct', 'acceptChanges', 'takeNewer', 'callOff'];

export function questionOf({ visit, story: { event }, bookings }: Omit<Props, 'offered'>): string {
	const words = visit.words.repair;
	const booking = bookings.made.find(({ call }) => isInDoubt(call));
	// Before the first change, the question is whether the order is there at all.
	const isAboutOrder =
		!booking ||
		event.doubt !== 'call' ||
		booking.about.kind === 'order' ||
		(booking.about.kind === 'other' && !event.changed);
	// The sale is there all along, so a yes to that would close a refund that never got its credit note.
	const isLater = event.role === 'follows';
	if (isAboutOrder)
		return isLater
			? words.questionOfEvent(event.orderNumber, nameOfEvent(visit, event))
			: words.question(event.orderNumber);
	const { about, call } = booking;
	const values = about.kind === 'other' && about.values ? `: ${about.values}` : '';
	return words.questionOfPart(
		event.orderNumber,
		nameOfPart({ visit, event }, about, call.stepName) + values,
	);
}

export function Repairs(props: Props): VNode {
	const { visit, story, offered } = props;
	const { event } = story;
	const words = visit.words.repair;
	const inDoubt = event.status === 'failed' && event.doubt !== null;
	// Without a call on record, the answer can only be about the whole event.
	const answers = {
		yes: offered.includes('skip') ? 'skip' : 'markDone',
		no: offered.includes('repeat') ? 'repeat' : 'replay',
	} as const;
	const asksIfSame = isUnclear(event);
	const asked: Action[] =
		inDoubt || asksIfSame
			? Object.values(answers).filter((action) => offered.includes(action))
			: [];
	const leading = LEADING.findLast((action) => offered.includes(action)) ?? 'resume';
	const button = (action: Action, label = words.actions[action]): VNode =>
		action === 'resume' ? (
			<ChangeForm visit={visit} at={{ event: event.id }} fields={{ action, stamp: stamp(event) }}>
				<button class={leading === action ? 'primary' : ''}>{label}</button>
			</ChangeForm>
		) : (
			<a
				class={`button ${leading === action ? 'primary' : ''}`}
				href={link({ event: event.id, confirm: action })}
			>
				{label}
			</a>
		);
	return (
		<>
			{asked.length > 0 && asksIfSame && (
				<section class="question">
					<h2>{words.isItTheSame}</h2>
					<div class="row">
						{asked.map((action) =>
							button(action, action === answers.yes ? words.same : words.another),
						)}
					</div>
				</section>
			)}
			{asked.length > 0 && !asksIfSame && (
				<section class="question">
					<h2>{questionOf(props)}</h2>
					<p>
						{words.lookFirst}{' '}
						{(event.reason === 'partlyDone' || event.doubt !== 'call') && words.addRest}
					</p>
					<div class="row">
						{asked.map((action) => button(action, action === answers.yes ? words.yes : words.no))}
					</div>
					{couldHaveLookedUp(event) && <small class="aside">{words.lookUpAdvice}</small>}
				</section>
			)}
			<div class="row">
				{offered.filter((action) => !asked.includes(action)).map((action) => button(action))}
			</div>
		</>
	);
}
