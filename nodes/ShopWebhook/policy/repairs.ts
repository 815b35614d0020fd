// What a person may do with an event. Asking twice never does anything twice.
import { quote } from '../basics/text';
import { MINUTE_MS } from '../basics/time';
import { ALLOW_REPEAT, IT_DID, IT_DID_NOT } from '../messages/explain';
import type { Wait } from '../model/order';
import type { Repair, RepairSubject } from '../model/repair';
import type { EventRow, RepairRow } from '../model/rows';
import { parseBody } from '../verify/body';
import { route, type Routing } from './outputs';

export type Wish =
	| { operation: 'resume'; stoppedStep: 'ifSafe' | 'repeat' | 'skip'; output: string }
	| { operation: 'replay'; allowRepeat: boolean }
	| { operation: 'markDone' | 'erase' };

export function nameOf(wish: Wish): RepairRow['action'] {
	return wish.operation === 'resume' && wish.stoppedStep !== 'ifSafe'
		? wish.stoppedStep
		: wish.operation;
}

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

const refuse = (event: EventRow, why: string): Repair => ({
	action: 'refuse',
	message: `The event ${quote(event.key)} ${why}`,
});

function describeDoubt({ doubt, stepName }: EventRow): string {
	if (doubt === 'step')
		return `stopped in the step ${quote(stepName)}, which may have taken effect. Look in the other system, then use Resume in the Shop Webhook node with ${IT_DID} or ${IT_DID_NOT}.`;
	if (doubt === 'restored')
		return `comes from a backup, and may have run since. Look in your other systems, then use Mark Done, or Resume with ${IT_DID_NOT}.`;
	return `has no checkpoint, and any of its steps may have taken effect. Check your other systems, then use Mark Done, or Replay with ${ALLOW_REPEAT}.`;
}

function planResume(
	{ event, stoppedInAStep }: RepairSubject,
	wish: Extract<Wish, { operation: 'resume' }>,
): Repair {
	if (event.status === 'ignored')
		return refuse(event, 'was ignored, and never started. Use Replay.');
	if (event.status === 'pending' && wish.stoppedStep !== 'skip')
		return { action: 'resume', skipWith: null };
	// It was told to skip a moment ago.
	if (event.status === 'pending' && (event.skipWith !== null || event.fault === null))
		return NOTHING;
	if (event.status !== 'failed' && event.status !== 'pending') return NOTHING;

	const answered =
		event.doubt === 'step' || (event.doubt === 'restored' && wish.stoppedStep !== 'skip');
	if (event.doubt && (wish.stoppedStep === 'ifSafe' || !answered))
		return refuse(event, describeDoubt(event));
	if (wish.stoppedStep !== 'skip') return { action: 'resume', skipWith: null };
	return stoppedInAStep
		? { action: 'resume', skipWith: wish.output }
		: refuse(event, 'did not stop in a step that changes anything, so there is none to skip.');
}

function planReplay({ event, endpoint }: RepairSubject, allowRepeat: boolean, now: number): Repair {
	const repeats = event.status === 'done' || event.changed > 0 || event.doubt !== null;
	if (event.status === 'pending' && !repeats) return { action: 'resume', skipWith: null };
	if (event.bodySize === null)
		return refuse(event, 'has no body any more: it was erased, or older than "Keep Bodies For".');
	if (repeats && !allowRepeat) {
		const why =
			event.status === 'done'
				? 'is done'
				: 'was partly done, or may have been (Resume goes on from where it stopped)';
		return refuse(
			event,
			`${why}, so a replay could do something twice. Check your other systems, then switch on ${ALLOW_REPEAT}.`,
		);
	}
	if (repeats && event.replays > 0 && now - event.queuedAt < REPLAY_AGAIN_AFTER_MS)
		return refuse(event, 'was replayed a moment ago. To repeat it yet again, wait two minutes.');
	if (endpoint.routing && route(JSON.parse(endpoint.routing) as Routing, event) === undefined) {
		return refuse(
			event,
			`is ${quote(event.name)}${event.test ? ', a test dispatch' : ''}, for which the trigger has no output. Add one, publish, and replay it then.`,
		);
	}
	return { action: 'startOver' };
}

export function planRepair(wish: Wish, subject: RepairSubject, now: number): Repair {
	const { event } = subject;
	if (wish.operation === 'resume') return planResume(subject, wish);
	if (event.status === 'running')
		return refuse(event, 'is running. Wait until its execution ends, or stop it.');
	if (wish.operation === 'replay') return planReplay(subject, wish.allowRepeat, now);
	if (wish.operation === 'erase') return event.erasedAt ? NOTHING : { action: 'erase' };
	return event.status === 'done' ? NOTHING : { action: 'markDone', note: 'Marked done by hand.' };
}

/** Why n8n's Retry on this execution must do nothing, if that is so. */
export function retryRefusal(
	emitId: string,
	situation?: { event: EventRow; paused: boolean; wait?: Wait },
): string | undefined {
	if (!situation) return 'The inbox no longer has this event.';
	const { event, paused, wait } = situation;
	const which = `The event ${quote(event.key)}`;
	if (event.status !== 'pending' && event.status !== 'failed')
		return `${which} is ${event.status}.`;
	if (event.emitId !== emitId)
		return `${which} has moved on since that execution. Look it up with the Shop Webhook node.`;
	if (event.doubt) return `${which} ${describeDoubt(event)}`;
	if (paused) return 'Processing is paused.';
	return wait && `${which} must wait for another event of the same order.`;
}
