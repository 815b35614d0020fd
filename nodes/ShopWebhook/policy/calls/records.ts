// What the recorded calls of an event say.
import { WHOLE_RUN, type CallIdentity, type CallRecord } from '../../model/call';
import type { LookUpResult } from '../../model/lookUp';
import type { StepRef } from '../../model/step';
import { dealsWith, sentIn } from './dealing';

export const isBooked = ({ state }: CallRecord): boolean =>
	state === 'accepted' || state === 'vouched' || state === 'waiting';

/** It took effect, or may have. */
export const isFinished = (call: CallRecord): boolean =>
	isBooked(call) || call.state === 'sent' || call.state === 'inDoubt';

/** Once its attempt is over, a person has to say what became of it. */
export const isInDoubt = ({ state, optional }: CallRecord): boolean =>
	(state === 'sent' || state === 'inDoubt') && !optional;

/** The refused calls that a wired branch has dealt with. */
export function dealtWith(calls: CallRecord[]): Set<number> {
	const byPosition = new Map(calls.map((call) => [call.position, call]));
	const positions = calls.filter(isBooked).flatMap((call) =>
		(call.after ?? []).flatMap(({ position, branched }) => {
			const refused = branched && byPosition.get(position);
			return refused && dealsWith(sentIn(call), sentIn(refused), refused.failure?.code)
				? position
				: [];
		}),
	);
	return new Set(positions);
}

/** For a call that was cut off: the next attempt asks its step's look-up. */
export const toLookUp = (call: CallRecord | undefined): LookUpResult | undefined =>
	call?.hasLookUp ? { is: 'open' } : undefined;

export const stepOfCall = ({ stepId: id, stepName: name }: CallRecord): StepRef => ({ id, name });

export const identityOf = ({
	request,
	fingerprint,
	stepId,
	place,
	nth,
	basis,
}: CallIdentity): CallIdentity => ({ request, fingerprint, stepId, place, nth, basis });

/** The one entry of a run whose steps cannot be followed. */
export const wholeRunCall = (position: number): CallRecord => ({
	position,
	kind: 'changing',
	state: 'sent',
	request: { target: 'the whole run', fields: {} },
	fingerprint: '',
	stepId: WHOLE_RUN.id,
	stepName: WHOLE_RUN.name,
	place: '',
	nth: 0,
	basis: '',
});
