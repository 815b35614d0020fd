// What a person may do with an event. Asking twice never does anything twice.
import { MINUTE_MS } from '../basics/time';
import type { CallRecord } from '../model/call';
import { causeOf, failureOf } from '../model/outcome';
import type { Repair, RepairRefusal, RepairSubject, RetryRefusal, Wish } from '../model/repair';
import type { EndpointRow, EventRow, RepairRow } from '../model/rows';
import { parseBody } from '../verify/body';
import { isFromCheckpoint } from './calls/compare';
import { dealtWith, isBooked, isInDoubt } from './calls/records';
import { Secrets } from './calls/secrets';
import { namesARecord } from './fieldsRead';
import { route, type Routing } from './outputs';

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

const refuse = (why: RepairRefusal): Repair => ({ action: 'refuse', why });

export function nameOf(wish: Wish): RepairRow['action'] {
	if (wish.operation !== 'resume') return wish.operation;
	if (wish.stoppedStep !== 'ifSafe') return wish.stoppedStep;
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
		calls.find(({ state }) => state === 'vouched') ??
		calls.find((call) => call.position === position && !isBooked(call))
	);
}

const release = (call: CallRecord): CallRecord => ({ ...call, state: 'unsent', answer: undefined });

/** A person's wish to go on lets refused calls go out again as they are. */
export function releaseRefused(calls: CallRecord[]): CallRecord[] {
	const dealt = dealtWith(calls);
	return calls
		.filter(
			({ state, position, optional }) => state === 'refused' && !optional && !dealt.has(position),
		)
		.map(release);
}

function acceptChange({ change, aliases = [], ...call }: CallRecord): CallRecord {
	if (change === 'gone') return { ...call, aliases, retired: true };
	return { ...call, aliases: change ? [...aliases, change] : aliases };
}

function planResume(
	{ event, endpoint, calls }: RepairSubject,
	wish: Extract<Wish, { operation: 'resume' }>,
): Repair {
	const { stoppedStep } = wish;
	if (event.status === 'ignored') return refuse('neverStarted');
	if (event.status !== 'failed' && event.status !== 'pending') return NOTHING;
	const answered = event.doubt === 'call' || (event.doubt === 'restored' && stoppedStep !== 'skip');
	if (event.doubt && (stoppedStep === 'ifSafe' || !answered)) return refuse('inDoubt');

	const changed = wish.acceptChanges ? calls.filter(({ change }) => change) : [];
	// Nothing could keep the new calls from repeating what such a step has booked.
	if (changed.some((call) => call.change === 'gone' && isFromCheckpoint(call)))
		return refuse('cannotAccept');

	const stopped = stoppedCall(event, calls);
	const answers = [...releaseRefused(calls), ...changed.map(acceptChange)];
	if (stoppedStep === 'repeat' && stopped) answers.push(release(stopped));
	if (stoppedStep === 'skip') {
		if (!stopped)
			return event.status === 'pending' && event.fault === null ? NOTHING : refuse('noCall');
		if (!wish.output && fieldsReadOf(endpoint, stopped.stepId).some(namesARecord))
			return refuse('needsOutput');
		const given = wish.output ? [JSON.parse(wish.output) as object].flat() : [];
		const answer = new Secrets(() => true).hide({ given });
		// The button was pressed twice.
		if (stopped.state === 'vouched' && stopped.answer === answer) return NOTHING;
		answers.push({ ...stopped, state: 'vouched', answer });
	}
	// Of two words on one call, the later counts.
	return {
		action: 'resume',
		calls: [...new Map(answers.map((call) => [call.position, call])).values()],
	};
}

function planReplay(subject: RepairSubject, allowRepeat: boolean, now: number): Repair {
	const { event, endpoint, calls } = subject;
	const repeats = event.status === 'done' || event.changed > 0 || event.doubt !== null;
	if (event.status === 'pending' && !repeats)
		return { action: 'resume', calls: releaseRefused(calls) };
	if (event.bodySize === null) return refuse('noBody');
	if (repeats && !allowRepeat) return refuse('repeats');
	if (repeats && event.replays > 0 && now - event.queuedAt < REPLAY_AGAIN_AFTER_MS)
		return refuse('justReplayed');
	if (endpoint.routing && route(JSON.parse(endpoint.routing) as Routing, event) === undefined)
		return refuse('noOutput');
	return { action: 'startOver' };
}

export function planRepair(wish: Wish, subject: RepairSubject, now: number): Repair {
	const { event } = subject;
	if (wish.operation === 'resume') return planResume(subject, wish);
	if (event.status === 'running') return refuse('running');
	if (wish.operation === 'replay') return planReplay(subject, wish.allowRepeat, now);
	if (wish.operation === 'erase') return event.erasedAt ? NOTHING : { action: 'erase' };
	return event.status === 'done' ? NOTHING : { action: 'markDone' };
}

/** Why n8n's Retry on this execution must do nothing, if that is so. */
export function retryRefusal(emitId: string, event: EventRow): RetryRefusal | undefined {
	if (event.status !== 'pending' && event.status !== 'failed') return 'status';
	if (event.emitId !== emitId) return 'movedOn';
	return event.doubt ? 'inDoubt' : undefined;
}
