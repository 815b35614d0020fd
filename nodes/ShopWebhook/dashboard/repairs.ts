// The repairs of one event.
import { digest } from '../basics/text';
import type { Story } from '../inbox/queries/lookup';
import type { CallRecord } from '../model/call';
import { barOf, causeOf, failureOf, LOOKING_UP } from '../model/outcome';
import type { Bar } from '../model/order';
import type { Wish } from '../model/repair';
import type { EventRow, RepairRow } from '../model/rows';
import { mayBeGoodAnswer } from '../policy/calls/outcomes';
import { callIdOf, mayBeTakenBack } from '../policy/calls/records';
import { storedBody } from '../policy/item';
import { bookingsOf, type About } from '../policy/orders/bookings';
import { summarize } from '../policy/orders/summary';
import { isForeign } from '../policy/owner';
import { enteredCall, isUnclear, lacksAnswer, planRepair, stoppedCall } from '../policy/repairs';
import { repairEvent } from '../worker/repair';
import { correctedBody } from './corrections';
import { entryFields, idFault, outputIn } from './entries';
import type { FormFault } from './formFault';
import { stateOf } from './state';
import { toId, type Visit } from './visit';

export type Action = RepairRow['action'];

const RESUME = { operation: 'resume', stoppedStep: 'ifSafe', output: '' } as const;
// The form asks for the real one.
const SOME_OUTPUT = '[{}]';

export const WISHES: Record<Action, Wish> = {
	correct: RESUME,
	correctEntry: { ...RESUME, output: SOME_OUTPUT },
	resume: RESUME,
	skip: { ...RESUME, stoppedStep: 'skip', output: SOME_OUTPUT },
	repeat: { ...RESUME, stoppedStep: 'repeat' },
	retract: RESUME,
	acceptChanges: { ...RESUME, acceptChanges: true },
	takeNewer: { operation: 'takeNewer' },
	callOff: { operation: 'callOff' },
	markDone: { operation: 'markDone' },
	replay: { operation: 'replay', allowRepeat: true, allowSecond: false },
	erase: { operation: 'erase' },
};

export const isAction = (text: string | null): text is Action => Object.hasOwn(WISHES, text ?? '');

/**
 * A form is about the event as it was shown. A colleague may have answered meanwhile. That a stuck
 * event was merely tried again is no reason to throw away what someone has typed.
 */
export const stamp = ({ status, attempt, stepId, fault, replays, queuedAt }: EventRow): string =>
	[
		status,
		status === 'pending' && fault ? digest(`${stepId} ${fault}`) : attempt,
		replays,
		queuedAt,
	].join('.');

export const bodyStamp = ({ body }: Story): string => digest(body ?? '');

/** The call that this repair's form asks the answer of. */
export const callToEnter = ({ event, calls }: Story, action: Action): CallRecord | undefined =>
	action === 'skip'
		? stoppedCall(event, calls)
		: action === 'correctEntry'
			? enteredCall(calls)
			: undefined;

/** Another event has said the same, or something newer. Starting this one over could only do harm. */
const SAID_BY_ANOTHER: Array<Bar | undefined> = ['again', 'unchanged', 'outdated', 'replaced'];

/** The repairs that would do something for this event. */
export async function offeredRepairs(visit: Visit, story: Story): Promise<Action[]> {
	const { event, calls, body } = story;
	if (visit.readOnly || event.erasedAt !== null) return [];
	const subject = {
		event,
		calls,
		isSecond: await visit.inbox.orders.isSecond(event),
		news: await visit.inbox.orders.newsOf(event),
		endpoint: await visit.inbox.endpoints.endpoint(event.endpointId),
	};
	if (isForeign(subject.endpoint, visit.me)) return [];
	const inDoubt = event.status === 'failed' && event.doubt !== null;
	const isStopped = ['failed', 'stuck'].includes(stateOf(event)) && event.fault !== LOOKING_UP;
	const entered = enteredCall(calls);
	const booked = calls.filter(mayBeTakenBack).map(callIdOf);
	const fits: Partial<Record<Action, boolean>> = {
		correct: isStopped && body !== undefined,
		correctEntry: entered !== undefined && (await entryFields(visit, story, entered)).length > 0,
		resume:
			(isStopped && event.reason !== 'differs') ||
			['step', 'loop', 'opening'].includes(event.waitsFor ?? ''),
		skip: inDoubt || isUnclear(event) || mayBeGoodAnswer(failureOf(causeOf(event))),
		repeat: inDoubt || isUnclear(event),
		retract: booked.length > 0,
		acceptChanges: event.reason === 'differs',
		replay: !SAID_BY_ANOTHER.includes(barOf(event)),
	};
	return (Object.keys(WISHES) as Action[]).filter((action) => {
		const wish = action === 'retract' ? { ...RESUME, takeBack: booked } : WISHES[action];
		const planned = planRepair(wish, subject, Date.now()).action;
		// For an event that has done nothing yet, starting over is resuming.
		const useless =
			action === 'replay' ? planned !== 'startOver' : ['deny', 'nothing'].includes(planned);
		return (fits[action] ?? true) && !useless;
	});
}

const DONE = ['changed', 'tooLate'] as const;
export type Result = (typeof DONE)[number] | 'unchanged';

export function aboutOf({ event, calls, body }: Story, call?: CallRecord): About | undefined {
	const { made } = bookingsOf(calls, summarize(body ? storedBody(body) : null), event.orderNumber);
	return made.find((booking) => booking.call === call)?.about;
}

async function wishIn(
	visit: Visit,
	story: Story,
	action: Action,
	form: URLSearchParams,
): Promise<{ wish: Wish; isTooLate?: boolean } | FormFault> {
	const call = callToEnter(story, action);
	if (call) {
		const output = outputIn(form, await entryFields(visit, story, call));
		if (output === undefined) return { kind: 'outputMissing' };
		// An order or a line is one order's alone. Another record, such as a customer, can be shared.
		const mayBeShared = form.has('shared') && aboutOf(story, call)?.kind === 'other';
		const fault = await idFault(visit, story, call, output, { mayBeShared });
		return (
			fault ?? { wish: { ...RESUME, stoppedStep: action === 'skip' ? 'skip' : 'ifSafe', output } }
		);
	}
	if (action === 'retract') {
		const takeBack = form.getAll('call');
		if (takeBack.length === 0) return { kind: 'noneTicked' };
		return lacksAnswer(story.calls, takeBack)
			? { kind: 'answerGone' }
			: { wish: { ...RESUME, takeBack } };
	}
	if (action !== 'correct') return { wish: WISHES[action] };
	const corrected = correctedBody(story, form);
	if ('kind' in corrected) return corrected;
	return { wish: { ...RESUME, body: corrected.body }, isTooLate: corrected.isTooLate };
}

/** The second press of a double click finds the first one's receipt, and gets the same answer. */
export async function repairOne(
	visit: Visit,
	story: Story,
	action: Action,
	form: URLSearchParams,
): Promise<Result | FormFault> {
	const { inbox, credentialId, user: by, me } = visit;
	const { id } = story.event;
	// The form's token is in it, so nobody can guess from it what was typed.
	const receiptFor = (result: Result): string => digest(`${result} ${form}`);
	const knows = (current: EventRow): boolean => stamp(current) === form.get('stamp');
	const isOfOldBody = action === 'correct' && form.get('bodyStamp') !== bodyStamp(story);
	const asked = isOfOldBody ? undefined : await wishIn(visit, story, action, form);

	if (asked && 'wish' in asked) {
		const result = asked.isTooLate ? 'tooLate' : 'changed';
		const receipt = receiptFor(result);
		const repaired = await repairEvent(inbox, id, asked.wish, { by, me, knows, receipt });
		if (action === 'erase') await inbox.scrub();
		if (repaired?.changed) return result;
	}
	const [{ repairs } = story] = await inbox.queries.findEvents({ credentialId, id }, 1);
	const earlier = DONE.find((done) => repairs.some(({ receipt }) => receipt === receiptFor(done)));
	return earlier ?? (asked && 'kind' in asked ? asked : 'unchanged');
}

export async function setPaused(
	visit: Visit,
	form: URLSearchParams,
	paused: boolean,
): Promise<void> {
	const endpoint = visit.endpoints.find(({ id }) => id === toId(form.get('endpoint')));
	if (endpoint && !isForeign(endpoint, visit.me))
		await visit.inbox.endpoints.setPaused(endpoint.id, paused, visit.user, Date.now());
}
