// What a test run has booked, and what it has held back.
import { counted, quote } from '../basics/text';
import type { CallRecord, CallRequest } from '../model/call';
import type { HeldCall, HoldReason } from '../model/testRun';
import { differingFields } from '../policy/calls/compare';
import { isBooked } from '../policy/calls/records';
import type { Note } from './notes';

const CALLS_SHOWN = 20;
const URL_FIELD = '(url)';

const WHY: Record<HoldReason, string> = {
	realOrder: 'this is a real order, which the inbox knows',
	inboxAway: 'the inbox cannot be reached, so nothing tells whether this is a real order',
	noItem: 'the data has not come from the Shop Webhook Trigger, and may be that of a real order',
	foreignData:
		'this step gets data that is pinned or left from an earlier run, and may be that of a real order. To book a sample, unpin it and run the whole workflow',
};

export const UNGUARDED =
	'In this version of n8n, a test run cannot be kept from booking a real order. Choose "A Sample Event" under "Test With".';

export const REALLY_BOOKED = "This test run has really sent this step's changes.";

/** On the trigger. */
export const describeTestRun = (why: HoldReason | undefined): Note => ({
	text: why
		? `This test run books nothing, because ${WHY[why]}. Open a step that books to see what it would send.`
		: 'The inbox does not know this order, so the steps really book it. Open a step to read what it would do after a fault.',
	isWarning: !why,
});

const shown = (value: string | undefined): string =>
	value === undefined ? 'nothing' : quote(value);

const nameOf = (field: string): string => field.replace(/^\?\./, '?');

function fateOf(sent: CallRecord): string {
	if (isBooked(sent)) return 'was booked';
	if (sent.state === 'refused') return 'was refused';
	return sent.state === 'notTaken' ? 'did not get through' : 'got no clear answer';
}

function comparedWith(sent: CallRecord | undefined, now: CallRequest): string[] {
	if (!sent) return ['No such call is on record for this order.'];
	const before = sent.request;
	const differences = differingFields(before, now).map(
		(field) =>
			`${nameOf(field)}: was ${shown(before.fields[field])}, is now ${shown(now.fields[field])}`,
	);
	if (before.target !== now.target) differences.unshift(`It was ${before.target}`);
	return differences.length === 0
		? [`It is the same as the call that ${fateOf(sent)}.`]
		: [`It differs from the call that ${fateOf(sent)}:`, ...differences];
}

/** `stepName` is the step that gets the note. Other calls are those of its sub-workflows. */
export function describeHeldCalls(why: HoldReason, calls: HeldCall[], stepName: string): Note {
	const next = calls.every(({ isAnswered }) => isAnswered)
		? 'The next steps run with the answer on record.'
		: 'No answer is on record, so the test ends here.';
	const more =
		calls.length > CALLS_SHOWN
			? ` Of ${counted(calls.length, 'call')}, these are the first ${CALLS_SHOWN}.`
			: '';
	const parts = calls.slice(0, CALLS_SHOWN).map(({ request, sent, stepName: name }) => {
		const { [URL_FIELD]: address, ...fields } = request.fields;
		const what = address ? request.target.replace(/ \S+/, () => ` ${address}`) : request.target;
		const content = Object.entries(fields).map(([field, value]) => `${nameOf(field)}: ${value}`);
		return {
			heading: name === stepName ? what : `${name}: ${what}`,
			lines: [
				...(why === 'realOrder' ? comparedWith(sent, request) : []),
				...(content.length > 0 ? [`The request: ${content.join(', ')}`] : []),
			],
		};
	});
	return { text: `Not sent, because ${WHY[why]}. ${next}${more}`, isWarning: true, parts };
}
