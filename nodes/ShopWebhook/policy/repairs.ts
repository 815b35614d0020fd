// What a person may do with an event. Asking twice never does anything twice.
import { MINUTE_MS } from '../basics/time';
import type { CallRecord } from '../model/call';
import { barOf, causeOf, failureOf } from '../model/outcome';
import type { Edit, Repair, RepairDenial, RepairSubject, RetryDenial, Wish } from '../model/repair';
import type { EndpointRow, EventRow, RepairRow } from '../model/rows';
import { parseBody, type Json } from '../verify/body';
import { answerContent, valueInAnswer, wasEntered, withAnswer } from './calls/answers';
import { acceptChanges, allowNewCalls } from './calls/pairing';
import { callIdOf, isBooked, isInDoubt, madeUpFor, mayBeTakenBack } from './calls/records';
import { Secrets } from './calls/secrets';
import { editsBetween } from './corrections';
import { namesARecord } from './steps/fieldsRead';
import { storedBody } from './item';
import { route, type Routing } from './outputs';
import { readIntake } from './settings';

/** What a person gave as a skipped step's output. Nothing if that cannot be one. */
export function toOutput(given: unknown): string | undefined {
	if (typeof given === 'string' && given.trim() === '') return '';
	const parsed =
		typeof given === 'string' ? parseBody(Buffer.from(given)) : { ok: true, body: given };
	const output = 'body' in parsed ? parsed.body : null;
	const items = [output].flat();
	const usable =
		items.length > 0 &&
		items.every((item) => item && typeof item === 'object' && !Array.isArray(item));
	// `{}` stands for one empty item for each that the step had.
	return usable ? JSON.stringify(output).replace(/^\{\}$/, '') : undefined;
}

// A second replay so soon is a button pressed twice, not a second decision.
const REPLAY_AGAIN_AFTER_MS = 2 * MINUTE_MS;
const NOTHING: Repair = { action: 'nothing' };

const deny = (why: RepairDenial): Repair => ({ action: 'deny', why });

export function nameOf(wish: Wish): RepairRow['action'] {
	if (wish.operation !== 'resume') return wish.operation;
	if (wish.stoppedStep !== 'ifSafe') return wish.stoppedStep;
	if (wish.takeBack?.length) return 'retract';
	if (wish.body !== undefined) return 'correct';
	if (wish.output) return 'correctEntry';
	return wish.acceptChanges ? 'acceptChanges' : 'resume';
}

/** What the published workflow's later steps read of this step's output. */
export function fieldsReadOf({ fieldsRead }: EndpointRow, stepId: string | null): string[] {
	const byStep = JSON.parse(fieldsRead ?? '{}') as Record<string, string[]>;
	return Object.entries(byStep).find(([id]) => id === stepId)?.[1] ?? [];
}

/** The call that a person's answer is about: the one in doubt, or else the one that did not get through. */
export function stoppedCall(event: EventRow, calls: CallRecord[]): CallRecord | undefined {
	const position = failureOf(causeOf(event))?.call;
	return (
		calls.find(isInDoubt) ??
		calls.find(({ state }) => state === 'confirmedByUser') ??
		calls.find((call) => call.position === position && !isBooked(call))
	);
}

/** The last call for which a person has answered. */
export const enteredCall = (calls: CallRecord[]): CallRecord | undefined =>
	calls.findLast((call) => isBooked(call) && wasEntered(call));

/** A person has said that it is not in the other system. */
const release = (call: CallRecord): CallRecord => ({
	...withAnswer(call, undefined),
	state: 'unsent',
	spentKey: isBooked(call) ? call.usersKey : undefined,
	failure: undefined,
	found: undefined,
	madeUpFor: undefined,
	mayBeAbsent: undefined,
});

/** A person's wish to go on lets refused calls go out again as they are. */
export function releaseRefused(calls: CallRecord[]): CallRecord[] {
	const madeUp = madeUpFor(calls);
	return calls
		.filter(
			({ state, position, optional }) => state === 'refused' && !optional && !madeUp.has(position),
		)
		.map((call) => ({ ...call, state: 'unsent' }));
}

type Resume = Extract<Wish, { operation: 'resume' }>;
type Word = { call: CallRecord; edits?: Edit[] };

function confirm(call: CallRecord, output: string): Word {
	const given = output ? [JSON.parse(output) as Json].flat() : [];
	const answer = new Secrets(() => true).hide({ given });
	const before = wasEntered(call) ? answerContent(call) : {};
	return {
		call: { ...withAnswer(call, answer), state: 'confirmedByUser' },
		edits: editsBetween(before, given[0] ?? {}),
	};
}

/** The other side has answered the call itself with a 2xx, and that answer has these fields. */
function hasOwnAnswer(call: CallRecord, paths: string[]): boolean {
	const { inside, redirected, code } = call.failure ?? {};
	const content = answerContent(call);
	const isThere = (path: string): boolean => valueInAnswer(content, path) !== undefined;
	return (
		Boolean(inside) &&
		!redirected &&
		code !== 'page' &&
		call.answer !== undefined &&
		paths.every(isThere)
	);
}

/** What the person says of one call, if anything. */
function wordOn(
	{ event, endpoint, calls }: RepairSubject,
	wish: Resume,
): Word | Repair | undefined {
	const { stoppedStep, output } = wish;
	if (stoppedStep === 'ifSafe') {
		if (!output) return undefined;
		const entered = enteredCall(calls);
		if (!entered) return deny('nothingEntered');
		const word = confirm(entered, output);
		return word.call.answer === entered.answer ? undefined : word;
	}
	const stopped = stoppedCall(event, calls);
	if (stoppedStep === 'repeat') return stopped && { call: release(stopped) };
	if (!stopped)
		return event.status === 'pending' && event.fault === null ? NOTHING : deny('noCall');
	const ids = fieldsReadOf(endpoint, stopped.stepId).filter(namesARecord);
	// An answer that only looked like trouble is the best that later steps can get.
	const keepsAnswer = !output && hasOwnAnswer(stopped, ids);
	if (!output && !keepsAnswer && ids.length > 0) return deny('needsOutput');
	const word: Word = keepsAnswer
		? { call: { ...stopped, state: 'confirmedByUser' } }
		: confirm(stopped, output);
	// The button was pressed twice.
	return stopped.state === 'confirmedByUser' && stopped.answer === word.call.answer
		? NOTHING
		: word;
}

/** The workflow wants to make a call that may or may not be a finished one. */
export function isUnclear(event: EventRow): boolean {
	const cause = causeOf(event);
	return cause?.kind === 'misfit' && cause.why === 'differs' && cause.isUnclear === true;
}

/** After an edit, the question is whether the ERP has what the workflow would now send. */
function answerToMismatch({ event, calls }: RepairSubject, wish: Resume): CallRecord[] | Repair {
	if (wish.stoppedStep === 'repeat') return allowNewCalls(calls);
	// Saying that it took effect must never be what sends it.
	const isPaired = calls.some(({ change }) => typeof change === 'object');
	if (wish.stoppedStep === 'skip') return isPaired ? acceptChanges(calls) : deny('noCall');
	if (!wish.acceptChanges) return [];
	return isUnclear(event) ? deny('cannotAccept') : acceptChanges(calls);
}

/** A done event has no reads left that could bring up, say, the creation of a customer who now exists. */
function excuseEarlier({ event, calls }: RepairSubject, takenBack: CallRecord[]): CallRecord[] {
	if (takenBack.length === 0) return [];
	return calls.flatMap((call) => {
		const wasDone = event.status === 'done' || call.mayBeAbsent;
		const mayBeAbsent = (wasDone && call.position < takenBack[0].position) || undefined;
		return mayBeAbsent === call.mayBeAbsent ? [] : { ...call, mayBeAbsent };
	});
}

/** Later steps would build on an answer that is no longer there. */
export const lacksAnswer = (calls: CallRecord[], takeBack: string[]): boolean =>
	calls.some((call) => call.answerStart && !takeBack.includes(callIdOf(call)));

function planResume(subject: RepairSubject, wish: Resume): Repair {
	const { event, calls, body } = subject;
	const { stoppedStep, takeBack = [] } = wish;
	if (event.status === 'ignored') return deny('neverStarted');
	const takenBack = calls.filter(
		(call) => mayBeTakenBack(call) && takeBack.includes(callIdOf(call)),
	);
	if (takenBack.length < new Set(takeBack).size) return deny('notBooked');
	const isOpen = event.status === 'failed' || event.status === 'pending';
	if (!isOpen && takenBack.length === 0) return NOTHING;
	if (!isOpen && event.status !== 'done') return deny('running');
	if (lacksAnswer(calls, takeBack)) return deny('answerGone');
	const answered = event.doubt === 'call' || (event.doubt === 'restored' && stoppedStep !== 'skip');
	if (event.doubt && (stoppedStep === 'ifSafe' || !answered)) return deny('inDoubt');

	const isMismatch = event.reason === 'differs';
	const accepted = isMismatch ? answerToMismatch(subject, wish) : [];
	if ('action' in accepted) return accepted;
	const word = isMismatch && stoppedStep !== 'ifSafe' ? undefined : wordOn(subject, wish);
	if (word && 'action' in word) return word;

	const answers = [
		...excuseEarlier(subject, takenBack),
		...releaseRefused(calls),
		...accepted,
		...(word ? [word.call] : []),
		...takenBack.map(release),
	];
	const corrections =
		wish.body !== undefined && body
			? editsBetween(storedBody(body), JSON.parse(wish.body) as Json)
			: [];
	return {
		action: 'resume',
		// Of two words on one call, the later counts.
		calls: [...new Map(answers.map((call) => [call.position, call])).values()],
		body: corrections.length > 0 ? wish.body : undefined,
		edits: [...(word?.edits ?? []), ...corrections],
	};
}

function planReplay(
	subject: RepairSubject,
	wish: Extract<Wish, { operation: 'replay' }>,
	now: number,
): Repair {
	const { allowRepeat, allowSecond = allowRepeat } = wish;
	const { event, endpoint, calls, isSecond } = subject;
	const bar = barOf(event);
	const waitsForPayment = readIntake(endpoint.intake ?? '{}').opensWhen === 'paid';
	if (bar === 'draft' || (bar === 'unpaid' && waitsForPayment)) return deny(bar);
	if (event.status === 'ignored' && isSecond && !allowSecond) return deny('second');
	// A newer version has run, and this one would set the ERP back.
	const setsBack = bar === 'outdated' || bar === 'replaced';
	const repeats = setsBack || event.status === 'done' || event.changed > 0 || event.doubt !== null;
	if (event.status === 'pending' && !repeats)
		return { action: 'resume', calls: releaseRefused(calls) };
	if (event.bodySize === null) return deny('noBody');
	if (repeats && !allowRepeat) return deny('repeats');
	if (repeats && event.replays > 0 && now - event.queuedAt < REPLAY_AGAIN_AFTER_MS)
		return deny('justReplayed');
	if (endpoint.routing && route(JSON.parse(endpoint.routing) as Routing, event) === undefined)
		return deny('noOutput');
	return { action: 'startOver' };
}

export function planRepair(wish: Wish, subject: RepairSubject, now: number): Repair {
	const { event } = subject;
	if (wish.operation === 'resume') return planResume(subject, wish);
	if (event.status === 'running') return deny('running');
	if (wish.operation === 'replay') return planReplay(subject, wish, now);
	if (wish.operation === 'callOff')
		return subject.news === 'cancelled' ? { action: 'callOff' } : NOTHING;
	if (wish.operation === 'takeNewer') {
		if (subject.news !== 'newer') return NOTHING;
		if (event.doubt) return deny('inDoubt');
		return { action: 'takeNewer', calls: releaseRefused(subject.calls) };
	}
	if (wish.operation === 'erase') return event.erasedAt ? NOTHING : { action: 'erase' };
	// A draft that counted as done would keep its order from opening.
	return event.status === 'done' || barOf(event) ? NOTHING : { action: 'markDone' };
}

/** Why n8n's Retry on this execution must do nothing, if that is so. */
export function retryDenial(emitId: string, event: EventRow): RetryDenial | undefined {
	if (event.status !== 'pending' && event.status !== 'failed') return 'status';
	if (event.emitId !== emitId) return 'movedOn';
	return event.doubt ? 'inDoubt' : undefined;
}
