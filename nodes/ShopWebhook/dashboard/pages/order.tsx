// What was ordered, and what of it is in the ERP.
import type { VNode } from 'preact';

import { clip } from '../../basics/text';
import type { CallRecord } from '../../model/call';
import { causeOf, failureOf } from '../../model/outcome';
import type { OrderSummary } from '../../model/orderSummary';
import type { EventRow } from '../../model/rows';
import { bookingsOf, describeLine, type About, type Booking } from '../../policy/orders/bookings';
import { idOfCall, wasEntered } from '../../policy/calls/answers';
import { exchangeOf } from '../../policy/calls/exchange';
import { mayBeGoodAnswer } from '../../policy/calls/outcomes';
import { callIdOf, isBooked, mayBeTakenBack } from '../../policy/calls/records';
import { goesToShop } from '../../policy/orders/waiting';
import { answerInWords } from '../faults';
import { formatMoney, type Visit } from '../visit';
import { Facts, Section, titleOf } from './parts';

type OfEvent = { visit: Visit; event: EventRow };

const LINES_SHOWN = 1000;
const ANSWER_SHOWN = 5000;

export function nameOfPart({ visit, event }: OfEvent, about: About, stepName = ''): string {
	const words = visit.words.order;
	if (about.kind === 'order') return titleOf(visit, event);
	if (about.kind === 'line')
		return `${words.line(about.number)}: ${clip(describeLine(about.line))}`;
	return `${stepName || words.wholeRun}${about.item ? ` (${words.nth(...about.item)})` : ''}`;
}

function outcomeOf(
	{ visit, event }: OfEvent,
	{ call, about }: Booking,
): [tone: string, text: string] {
	const words = visit.words.order;
	// Of a step such as Confirm, it is known only that the other side took it.
	const says = about.kind === 'other' ? words.ofStep : words.ofRecord;
	if (isBooked(call)) {
		const source = call.found ? words.foundByLookUp : wasEntered(call) ? words.saidByPerson : '';
		return ['done', `${says.booked(idOfCall(call))} ${source}`];
	}
	if (call.state === 'refused') return ['failed', words.refused];
	if (call.state === 'notTaken') return ['pending', says.notTaken];
	return call.state === 'sent' && event.status === 'running'
		? ['pending', words.underWay]
		: ['stuck', says.inDoubt];
}

function Exchange({ visit, call }: { visit: Visit; call: CallRecord }): VNode {
	const words = visit.words.order.exchange;
	const { request, response } = exchangeOf(call);
	const fields = Object.entries(request.fields).map(([path, value]) => `${path}: ${value}`);
	const { status, body = null } = response ?? {};
	const text = typeof body === 'string' ? body : body !== null && JSON.stringify(body, null, 2);
	const answer = [status, text].filter(Boolean).join('\n');
	const wholeAnswer = response?.enteredByPerson ? words.entered : words.response;
	return (
		<details class="technical">
			<summary>{words.title}</summary>
			<strong>{words.request}</strong>
			<pre>{[request.target, ...fields].join('\n')}</pre>
			<strong>{call.answerStart ? words.start : wholeAnswer}</strong>
			<pre>
				{answer.length > ANSWER_SHOWN ? `${answer.slice(0, ANSWER_SHOWN)} …` : answer || words.none}
			</pre>
		</details>
	);
}

function Call({ booking, ...of }: OfEvent & { booking: Booking }): VNode {
	const { visit } = of;
	const { call, about } = booking;
	const [tone, text] = outcomeOf(of, booking);
	const name = nameOfPart(of, about, call.stepName);
	return (
		<li class={tone}>
			<strong>{about.kind === 'other' && call.stepName ? visit.words.step(name) : name}</strong>{' '}
			<span>{text}</span>{' '}
			{call.failure && !isBooked(call) && <samp>{answerInWords(visit, call.failure)}</samp>}
			<small>{about.kind === 'other' ? about.values : call.stepName}</small>
			<Exchange visit={visit} call={call} />
		</li>
	);
}

/** Writes to the shop stand apart, and say nothing of the order's lines. */
export function Booked({
	calls,
	summary,
	...of
}: OfEvent & { calls: CallRecord[]; summary: OrderSummary }): VNode {
	const { visit, event } = of;
	const words = visit.words.order;
	const endpoint = visit.endpoints.find(({ id }) => id === event.endpointId);
	const toShop = calls.filter((call) => endpoint && goesToShop(endpoint, call));
	const toErp = calls.filter((call) => !toShop.includes(call));
	const { made, unsentLines, unsentItems } = bookingsOf(toErp, summary, event.orderNumber);
	const writtenBack = bookingsOf(toShop, { lines: [] }, null).made;
	const isOpen = event.endedAt === null || event.cause !== null;
	const rows = (bookings: Booking[]): VNode[] =>
		bookings.slice(0, LINES_SHOWN).map((booking) => <Call {...of} booking={booking} />);
	return (
		<>
			{made.length > 0 && (
				<Section title={words.inErp}>
					<ul class="lines bookings">
						{rows(made)}
						{isOpen &&
							unsentLines.slice(0, LINES_SHOWN).map((about) => (
								<li class="ignored">
									<strong>{nameOfPart(of, about)}</strong> <span>{words.notSent}</span>
								</li>
							))}
						{isOpen && unsentItems > 0 && <li class="ignored">{words.moreNotSent(unsentItems)}</li>}
					</ul>
					{mayBeGoodAnswer(failureOf(causeOf(event))) && (
						<small class="aside">{words.ifGoodAnswer}</small>
					)}
				</Section>
			)}
			{writtenBack.length > 0 && (
				<Section title={words.toShop}>
					<ul class="lines bookings">{rows(writtenBack)}</ul>
				</Section>
			)}
		</>
	);
}

export function BookedToTick({ made, ...of }: OfEvent & { made: Booking[] }): VNode {
	const booked = made.filter(({ call }) => mayBeTakenBack(call)).slice(0, LINES_SHOWN);
	return (
		<ul class="lines">
			{booked.map((booking) => (
				<li>
					<label class="tick">
						<input
							type="checkbox"
							name="call"
							value={callIdOf(booking.call)}
							checked={booked.length === 1}
						/>
						<span>
							<strong>{nameOfPart(of, booking.about, booking.call.stepName)}</strong>{' '}
							{outcomeOf(of, booking)[1]}
						</span>
					</label>
				</li>
			))}
		</ul>
	);
}

export function Ordered({
	visit,
	summary,
	isCorrected,
	isOutdated,
}: {
	visit: Visit;
	summary: OrderSummary;
	isCorrected: boolean;
	isOutdated: boolean;
}): VNode | null {
	const words = visit.words.order;
	const { customer, email, total, lines } = summary;
	if (!customer && !email && !total && lines.length === 0) return null;
	return (
		<Section title={isCorrected ? words.orderedAsCorrected : words.ordered}>
			{isOutdated && <p>{words.changedSince}</p>}
			<Facts
				facts={[
					[words.customer, [customer, email].filter(Boolean).join(', ')],
					[words.total, total && formatMoney(visit, total)],
				]}
			/>
			<ul class="lines">
				{lines.slice(0, LINES_SHOWN).map((line) => (
					<li>
						{clip(describeLine(line))}
						{line.price !== undefined &&
							` ${words.each(formatMoney(visit, { ...total, amount: line.price }))}`}
					</li>
				))}
			</ul>
		</Section>
	);
}
