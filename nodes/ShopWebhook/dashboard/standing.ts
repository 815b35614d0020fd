// How an event stands, in one sentence for staff.
import { barOf, causeOf, failureOf, LOOKING_UP } from '../model/outcome';
import type { EventRow } from '../model/rows';
import { isRefused } from '../policy/attention';
import { SENDER_ERROR } from '../senders/woocommerce';
import { stateOf } from './state';
import type { Visit } from './visit';

export const isPaused = ({ endpoints }: Visit, event: EventRow): boolean =>
	endpoints.some(({ id, paused }) => id === event.endpointId && paused);

function whyStuck({ words }: Visit, event: EventRow): string {
	const { says } = words.event;
	const step = words.step(event.stepName);
	const { fault } = event;
	if (fault === 'rewired' || fault === 'sameSale' || fault === 'shopAway') return says[fault];
	if (fault === 'behindLookUp') return says.behindLookUp(step);
	if (event.fault === LOOKING_UP) return says.lookingUp(step);
	if (!isRefused(event)) return says.stuck(step);
	return says[failureOf(causeOf(event))?.verdict === 'refused' ? 'refused' : 'error'](step);
}

export function standingOf(visit: Visit, event: EventRow): string {
	const { words } = visit;
	const { says } = words.event;
	const step = words.step(event.stepName);
	const [state, kind] = [stateOf(event), causeOf(event)?.kind];
	if (event.status === 'pending' && isPaused(visit, event)) return says.paused;
	switch (state) {
		case 'failed':
			if (event.doubt === 'restored')
				return says[kind === 'forgotten' || kind === 'sameId' ? kind : 'restored'];
			// An event that failed under an older version has no reason.
			if (event.reason) return words.reasons[event.reason](step);
			return words.reasons[
				event.doubt === 'run' ? 'unknown' : event.doubt ? 'unanswered' : 'gaveUp'
			](step);
		case 'stuck':
			return whyStuck(visit, event);
		case 'ignored':
			return event.name === SENDER_ERROR ? says.senderError : says[barOf(event) ?? 'ignored'];
		case 'pending':
			return event.waitsFor === 'step' ? says.step(step) : says[event.waitsFor ?? 'pending'];
		default:
			return state === 'done' && (event.cause ?? event.note) ? says.byHand : says[state];
	}
}
