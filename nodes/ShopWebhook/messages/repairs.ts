// Why a repair, or n8n's Retry, does nothing.
import { quote } from '../basics/text';
import type { RepairDenial, RetryDenial } from '../model/repair';
import type { EventRow } from '../model/rows';
import { ALLOW_REPEAT, IT_DID, IT_DID_NOT } from './explain';

function describeDoubt({ doubt, stepName }: EventRow): string {
	if (doubt === 'call')
		return `stopped at a call of the step ${quote(stepName)}, which may have taken effect. Look in the other system, then use Resume in the Shop Webhook node with ${IT_DID} or ${IT_DID_NOT}.`;
	if (doubt === 'restored')
		return `comes from a backup, or from a time that the inbox has forgotten, and may have run. Look in your other systems, then use Mark Done, or Resume with ${IT_DID_NOT}.`;
	return `has no record of its calls, and any of its steps may have taken effect. Check your other systems, then use Mark Done, or Replay with ${ALLOW_REPEAT}.`;
}

const DENIALS: Record<RepairDenial | Exclude<RetryDenial, 'gone'>, (event: EventRow) => string> = {
	foreign: () =>
		'belongs to another n8n that uses the same inbox, so this one may only look at it. Change it there, or use Endpoint: Hand Over.',
	neverStarted: () => 'was ignored, and never started. Use Replay.',
	inDoubt: describeDoubt,
	noCall: () => 'did not stop at a call that changes anything, so there is none to skip.',
	needsOutput: ({ stepName }) =>
		`cannot go on without the answer to that call: later steps read its id from the step ${quote(stepName)}. Enter it under "Output of That Step", such as {"id": 1001}.`,
	nothingEntered: () =>
		`has no answer that a person entered, so there is none to correct. Leave the output empty, or choose ${IT_DID}.`,
	notBooked: () =>
		'has no booked call with one of these IDs. It may have been taken back already. Get shows the ID of each call.',
	answerGone: () =>
		'got an answer that was too large to keep once it was done, so it cannot go on from there. Book the missing part by hand.',
	cannotAccept: () =>
		`would make a call that may be a booked one with other data, or another one altogether. Look in the other system, then use Resume with ${IT_DID} if it is the booked one, or else with ${IT_DID_NOT}.`,
	noBody: () => 'has no body any more: it was erased, or older than "Keep Bodies For".',
	repeats: ({ status }) =>
		`${status === 'done' ? 'is done' : 'was partly done, or may have been (Resume goes on from where it stopped)'}, so a replay could do something twice. Check your other systems, then switch on ${ALLOW_REPEAT}.`,
	justReplayed: () => 'was replayed a moment ago. To repeat it yet again, wait two minutes.',
	noOutput: ({ name, test }) =>
		`is ${quote(name)}${test ? ', a test dispatch' : ''}, for which the trigger has no output. Add one, publish, and replay it then.`,
	draft: () => 'shows a draft, which is no order. The order runs when it is placed.',
	unpaid: () =>
		'came before its order was opened, and did not bring it whole and paid, as "Order Opens When" demands.',
	second: () =>
		`announces an order that another event has announced already, so a replay would book it twice. If you mean that, switch on ${ALLOW_REPEAT}.`,
	running: () => 'is running. Wait until its execution ends, or stop it.',
	status: ({ status }) => `is ${status}.`,
	movedOn: () => 'has moved on since that execution. Look it up with the Shop Webhook node.',
	paused: () => 'must wait. Processing is paused.',
	mayBeCopy: () => 'must wait until it is clear that this n8n is no copy. Get Health says more.',
	waitsForOrder: () => 'must wait for another event of the same order.',
};

export const describeDenial = (why: RepairDenial | RetryDenial, event?: EventRow): string =>
	why === 'gone' || !event
		? 'The inbox no longer has this event.'
		: `The event ${quote(event.key)} ${DENIALS[why](event)}`;
