// Tells someone who is no programmer what happened, and the one thing that is safe to do.
import { STATUS_CODES } from 'node:http';

import { clip, quote } from '../basics/text';
import type { Failure } from '../model/call';
import {
	causeOf,
	failureOf,
	lookUpOf,
	stepOf,
	type Cause,
	type Difference,
	type Mismatch,
	type Outcome,
} from '../model/outcome';
import type { AttemptRow, EventRow, Reason } from '../model/rows';
import { mayBeGoodAnswer, mayPassLater } from '../policy/calls/outcomes';
import { SENDER_ERROR } from '../senders/woocommerce';
import { describeShopTrouble } from './connection';
import { SAME_ID } from './copies';
import { describeBooksBehind, describeLookUp, LOOK_UP_ADVICE } from './lookUps';
import { BARS, FORGOTTEN, HAPPENED, SAME_SALE_ADVICE } from './orders';
import { SENDER_ERROR_ADVICE } from './senderWarnings';
import { IF_GOOD_ANSWER } from './steps';
import { describeShifts } from './wiring';

export const ALLOW_REPEAT = '"Allow Repeating Steps"';
export const ACCEPT_CHANGES = '"Accept Changes"';
export const IT_DID = '"It Took Effect"';
export const IT_DID_NOT = '"It Did Not Take Effect"';

/** For texts that are kept apart from the event, and so cannot be erased with it. */
export const describeCode = (code: string): string => `${code} ${STATUS_CODES[code] ?? ''}`.trim();

/** Such as "422 unknown SKU". */
export function describeAnswer({ code, words }: Pick<Failure, 'code' | 'words'>): string {
	// Our own codes are in lower case, and say nothing that the other side's words do not.
	const prefix = /^[a-z]+$/.test(code) || words?.includes(code.replace('SMTP ', '')) ? '' : code;
	return clip(words ? `${prefix} ${words}`.trim() : describeCode(code));
}

const MAX_FIELDS_NAMED = 8;

const VALUES_NAMED = 3;

const shown = (value: string | undefined): string =>
	value === undefined ? 'nothing' : quote(value.slice(0, 80));

function describeValues(values: Difference[] = []): string {
	const each = values
		.slice(0, VALUES_NAMED)
		.map(
			({ field, booked, now }) =>
				`${quote(field)} was booked as ${shown(booked)}, and would be ${shown(now)}`,
		);
	return each.length > 0 ? ` (${each.join('; ')})` : '';
}

function describeMismatch(mismatch: Mismatch): string {
	switch (mismatch.why) {
		case 'differs': {
			const fields = mismatch.fields.slice(0, MAX_FIELDS_NAMED).map(quote).join(', ');
			const more = mismatch.fields.length > MAX_FIELDS_NAMED ? ' and more' : '';
			return `a call that the step ${quote(mismatch.step.name)} has made would now carry other data, in ${fields || 'its address'}${more}${describeValues(mismatch.values)}`;
		}
		case 'newCall':
			return `the step ${quote(mismatch.step.name)} would make a new call before one that is booked has come up again${describeValues(mismatch.values)}`;
		case 'gone':
			return `the workflow would no longer make a call that the step ${quote(mismatch.step.name)} has made`;
		case 'sameKey':
			return `the step ${quote(mismatch.step.name)} would send a second change to the same address under the same idempotency key, and the other system would drop it in silence`;
		case 'outputRemoved':
			return "the trigger's output for it was removed";
		case 'cannotFollow':
			return 'this n8n does not let the trigger follow a run';
	}
}

function describeHold(held: Extract<Outcome, { kind: 'held' }>): string {
	const step = quote(held.step.name);
	switch (held.why) {
		case 'down':
			return `Stopped before the step ${step}, which is down. The event goes on from there when the step works again.`;
		case 'shutdown':
			return `Stopped before the step ${step}, because n8n was shutting down. The event goes on from there by itself.`;
		case 'turn':
			return `Stopped before the step ${step}, because another order has its turn. The event goes on by itself after that one.`;
		case 'readChanged':
			return `A read has changed since the step ${step} booked. The event goes on at once in another execution, with what that read gave before.`;
		case 'sameSale':
			return `Stopped before the step ${step}, where the event ${quote(held.other)} has booked the same sale. ${SAME_SALE_ADVICE}`;
		case 'overtaken':
			return `Stopped before the step ${step}, because the order was ${HAPPENED[held.by]} while this event waited.`;
	}
}

/** What happened, in one sentence. */
export function describeCause(cause: Cause): string {
	const step = stepOf(cause);
	const name = step && quote(step.name);
	const where = name ? ` in the step ${name}` : '';
	switch (cause.kind) {
		case 'succeeded':
		case 'waiting':
			return '';
		case 'ignored':
			return cause.wire
				? 'Not run, because nothing is wired to its output. Once something is, it can be replayed.'
				: '';
		case 'sameId':
			return SAME_ID;
		case 'forgotten':
			return FORGOTTEN;
		case 'failed': {
			const failed = `${name ? `The step ${name}` : 'The execution'} failed with ${quote(describeAnswer(cause.failure))}.`;
			return cause.passedOver
				? `${failed} The workflow went on, but the event is not done without that step.`
				: failed;
		}
		case 'held':
			return describeHold(cause);
		case 'shopAway':
			return `The shop could not be asked for the lines of this refund. ${describeShopTrouble(cause.trouble)}`;
		case 'unopened':
			return 'It belongs to an order that has not opened, since no payment of it has come.';
		case 'crashed':
			return `n8n crashed or froze${where}.`;
		case 'timedOut':
			return `The execution timed out${where}.`;
		case 'stopped':
			return `Someone stopped the execution${where}.`;
		case 'waitLost':
			return `Its execution was stopped or deleted while it waited${where}.`;
		case 'misfit':
			return `It cannot go on from where it stopped: ${describeMismatch(cause)}.`;
		case 'unknown': {
			const what = cause.stepName ? `the step ${quote(cause.stepName)}` : 'the execution';
			const how = cause.error ? `failed with ${quote(cause.error)}` : 'did not end well';
			return `${cause.afterWait ? 'After a long wait,' : 'Its steps could not be followed, and'} ${what} ${how}.`;
		}
		case 'rewired':
			return describeShifts(cause.shifts);
		case 'behindLookUp':
			return `It waits. ${describeBooksBehind([cause.step.name])}`;
		case 'notStarted':
			return `n8n could not start the workflow: ${quote(cause.error)}. It will be tried again.`;
		case 'restored':
			return 'It was open when the backup or copy was made, and may have run since.';
		case 'markedDone':
			return 'Marked done by hand.';
		case 'erased':
			return `Erased while it was ${cause.was}.`;
		default:
			return BARS[cause.kind];
	}
}

/** The way out for a system whose good answers look like trouble. */
function ifGoodAnswer(cause: Cause | undefined): string {
	const failure = failureOf(cause);
	if (!failure || !mayBeGoodAnswer(failure)) return '';
	const thisOne =
		failure.verdict === 'refused' && failure.call !== undefined
			? ` For this event, then use Resume with ${IT_DID}.`
			: '';
	return ` ${IF_GOOD_ANSWER}${thisOne}`;
}

function adviceWhilePending(cause: Cause): string {
	if (['held', 'rewired', 'behindLookUp', 'notStarted'].includes(cause.kind)) return '';
	const failure = failureOf(cause);
	if (failure?.verdict !== 'refused' && failure?.verdict !== 'error')
		return 'It will go on from there by itself.';

	const mend = ['401', '403', 'login'].includes(failure.code)
		? 'Check the credential. If an earlier step logs in and does not run again, list it under "Steps Safe to Repeat" and publish'
		: 'Mend the cause, and publish if that changed the workflow';
	const isHeldBack = failure.changing && failure.verdict === 'refused' && !mayPassLater(failure);
	const lookFirst = failure.booksNothing
		? 'Nothing of it was booked.'
		: 'If it held several records, first look whether some were booked.';
	const goesOn = isHeldBack
		? `The call goes out again once it carries other data, or when you use Resume in the Shop Webhook node. ${lookFirst}`
		: 'The event then goes on from this step; Resume in the Shop Webhook node makes it do so now. An earlier call that counts as booked is sent again only if you take it back.';
	const mayFail =
		cause.kind === 'failed' && cause.passedOver
			? ' If this step does not matter, list it under "Steps That May Fail".'
			: '';
	const outlook = mayPassLater(failure)
		? 'It will be tried again, but that may not be enough.'
		: 'Waiting seldom helps with that.';
	return `${outlook} What to do: ${mend}. ${goesOn}${mayFail}${ifGoodAnswer(cause)}`;
}

const REASONS: Record<Reason, string> = {
	unanswered: 'It may have taken effect, so the outcome is unknown.',
	partlyDone: 'All of it may have been done, or a part, or nothing.',
	stopped: '',
	unknown: 'Any step may have taken effect, so the outcome is unknown.',
	misfit: '',
	differs: 'That call was not sent again.',
	gaveUp: 'The time under "Keep Trying For" is up.',
	never: 'Retries are switched off.',
	unopened: '',
	overtaken: 'What it would send may no longer be true.',
};

function waysPastMismatch(cause: Cause | undefined): string {
	const undo = 'If an edit is the cause, you can also undo it, publish, and use Resume.';
	const mismatch = cause?.kind === 'misfit' ? cause : undefined;
	if (mismatch?.why === 'newCall')
		return `If the other system does not have this call yet, use Resume in the Shop Webhook node with ${ACCEPT_CHANGES}. It is then sent. ${undo}`;
	if (mismatch?.why === 'differs' && mismatch.isUnclear)
		return `If these are the same call, use Resume in the Shop Webhook node with ${IT_DID}. If the new one is another, such as another line, use it with ${IT_DID_NOT}. ${undo}`;
	return `To leave what is booked as it is, use Resume in the Shop Webhook node with ${ACCEPT_CHANGES}. The rest is then sent as the workflow makes it now, so first check that it still belongs to what is booked. ${undo}`;
}

function waysOn(event: EventRow): string {
	const { reason, doubt } = event;
	if (causeOf(event)?.kind === 'sameId')
		return `Look in the ERP by its customer and total, not by its number. If it is not there, use Resume in the Shop Webhook node with ${IT_DID_NOT}. Otherwise use Mark Done.`;
	if (doubt === 'restored')
		return `Look in your other systems. If it is complete there, use Mark Done in the Shop Webhook node; if nothing more was done than its history shows, use Resume with ${IT_DID_NOT}.`;
	if (reason === 'partlyDone')
		return `Look in the other system. Add by hand what this step left out, then use Resume in the Shop Webhook node with ${IT_DID}. If nothing of it is there, use Resume with ${IT_DID_NOT}.`;
	if (doubt === 'call')
		return `Look in the other system whether this call took effect, then use Resume in the Shop Webhook node with ${IT_DID_NOT}, or with ${IT_DID} and whatever later steps need of its answer. If the step only reads, list it under "Steps Safe to Repeat".`;
	if (doubt === 'run')
		return 'Check in your other systems what it got done, do the rest by hand, then use Mark Done in the Shop Webhook node.';
	if (reason === 'unopened')
		return 'If the order was paid, bring it in with Endpoint: Fetch or Event: Import, and this event follows by itself. If the ERP has it already, use Resume in the Shop Webhook node. Otherwise use Mark Done.';
	if (reason === 'overtaken')
		return 'If the rest should still be sent, use Resume in the Shop Webhook node. Otherwise use Mark Done.';
	const cause = causeOf(event);
	if (reason === 'differs') return waysPastMismatch(cause);
	if (cause?.kind === 'misfit' && cause.why === 'sameKey')
		return "Give each call a key of its own, such as the event's key with {{ $itemIndex }} behind it, or remove the key. A call that was taken back needs a new key. Then publish, and use Resume in the Shop Webhook node. Nothing will run twice.";
	if (reason === 'misfit')
		return 'If you can undo that, publish and use Resume in the Shop Webhook node. Otherwise do the rest by hand, then use Mark Done.';
	return `${reason === 'stopped' ? 'When it should go on,' : 'Mend the cause, then'} use Resume in the Shop Webhook node. Nothing will run twice.`;
}

export const couldHaveLookedUp = (event: EventRow): boolean =>
	event.doubt === 'call' && event.reason === 'unanswered' && !lookUpOf(causeOf(event));

/** Why the event stands as it does, and what to do. Nothing if there is nothing to say. */
export function explain(event: EventRow): string | undefined {
	const cause = causeOf(event);
	if (!cause) return event.note ?? (event.name === SENDER_ERROR ? SENDER_ERROR_ADVICE : undefined);
	const sentences = [describeCause(cause)];
	const lookUp = lookUpOf(cause);
	if (event.status === 'pending' || event.status === 'running')
		sentences.push(lookUp ? describeLookUp(lookUp) : adviceWhilePending(cause));
	if (event.status === 'failed') {
		const reason = event.reason === 'stopped' && event.doubt ? 'unanswered' : event.reason;
		sentences.push(
			reason ? REASONS[reason] : '',
			lookUp?.is === 'unclear' ? describeLookUp(lookUp) : '',
			`What to do: ${waysOn(event)}${ifGoodAnswer(cause)}`,
			couldHaveLookedUp(event) ? LOOK_UP_ADVICE : '',
		);
	}
	return sentences.filter(Boolean).join(' ') || undefined;
}

export const GOES_ON =
	'This execution goes on where an earlier one stopped. What was finished is shown, but was not sent again.';

/** For the hint at the trigger, which is HTML, and so quotes nobody. */
export function describeIdleRun(outcome: Outcome): string {
	const { kind } = outcome;
	if (kind === 'ignored' && outcome.bar) return BARS[outcome.bar];
	if (kind === 'shopAway')
		return 'Nothing ran: the shop could not be asked for the lines of this refund. It will be tried again.';
	if (kind === 'ignored')
		return 'Nothing ran: this event has no output, or nothing is wired to it. It is kept as ignored.';
	if (kind === 'behindLookUp')
		return "Nothing ran: a step that books is wired into a look-up's branch. Get Health names it.";
	if (kind === 'rewired')
		return "Nothing ran: the trigger's outputs have moved under their wires. Get Health says what to do.";
	return 'Nothing ran: this event cannot go on by itself. Look it up with the Shop Webhook node.';
}

export function errorOf(attempt: AttemptRow): string | null {
	const cause = causeOf(attempt);
	return cause && cause.kind !== 'held' ? describeCause(cause) : attempt.error;
}

/** The failed step's status and message, as the other side gave them. */
export function answerOf(attempt: AttemptRow): string | null {
	const failure = failureOf(causeOf(attempt));
	return failure ? describeAnswer(failure) : attempt.answer;
}
