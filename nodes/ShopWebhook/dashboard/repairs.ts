// The repairs of one event.
import { digest } from '../basics/text';
import type { Story } from '../inbox/queries/lookup';
import type { CallRecord } from '../model/call';
import { causeOf, failureOf, LOOKING_UP } from '../model/outcome';
import type { Wish } from '../model/repair';
import type { EventRow, RepairRow } from '../model/rows';
import { mayBeGoodAnswer } from '../policy/calls/outcomes';
import { callIdOf, mayBeTakenBack } from '../policy/calls/records';
import { isForeign } from '../policy/owner';
import { enteredCall, isUnclear, planRepair, stoppedCall } from '../policy/repairs';
import { repairEvent } from '../worker/repair';
import { correctedBody } from './corrections';
import { entryFields, outputIn } from './entries';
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
	replay: { operation: 'replay', allowRepeat: true },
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

/** The repairs that would do something for this event. */
export async function offeredRepairs(visit: Visit, story: Story): Promise<Action[]> {
	const { event, calls, body } = story;
	if (visit.readOnly || event.erasedAt !== null) return [];
	const subject = {
		event,
		calls,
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
	};
	return (Object.keys(WISHES) as Action[]).filter((action) => {
		const wish =
			action === 'retract' ? { ...RESUME, takeBack: booked.slice(0, 1) } : WISHES[action];
		const planned = planRepair(wish, subject, Date.now()).action;
		// For an event that has done nothing yet, starting over is resuming.
		const useless =
			action === 'replay' ? planned !== 'startOver' : ['deny', 'nothing'].includes(planned);
		return (fits[action] ?? true) && !useless;
	});
}

export type Result = 'changed' | 'unchanged' | 'tooLate' | FormFault;
export type FormFault = 'outputMissing' | 'wrongType' | 'noneTicked';

export async function repairOne(
	visit: Visit,
	story: Story,
	action: Action,
	form: URLSearchParams,
): Promise<Result> {
	let wish = WISHES[action];
	let done: Result = 'changed';
	const call = callToEnter(story, action);
	if (call) {
		const output = outputIn(form, await entryFields(visit, story, call));
		if (output === undefined) return 'outputMissing';
		wish = { ...RESUME, stoppedStep: action === 'skip' ? 'skip' : 'ifSafe', output };
	}
	// A colleague may have replayed another event of the order since the form was shown.
	if (wish.operation === 'replay') wish = { ...wish, allowSecond: form.has('second') };
	if (action === 'retract') {
		if (!form.has('call')) return 'noneTicked';
		wish = { ...RESUME, takeBack: form.getAll('call') };
	}
	if (action === 'correct') {
		if (form.get('bodyStamp') !== bodyStamp(story)) return 'unchanged';
		const corrected = correctedBody(story, form);
		if (!corrected) return 'wrongType';
		wish = { ...RESUME, body: corrected.body };
		if (corrected.isTooLate) done = 'tooLate';
	}
	const knows = (current: EventRow): boolean => stamp(current) === form.get('stamp');
	const repaired = await repairEvent(visit.inbox, story.event.id, wish, {
		by: visit.user,
		me: visit.me,
		knows,
	});
	if (action === 'erase') await visit.inbox.scrub();
	return repaired?.changed ? done : 'unchanged';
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
