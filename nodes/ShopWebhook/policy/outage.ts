import { MINUTE_MS } from '../basics/time';
import type { OutageRow } from '../model/rows';
import type { OpenStep } from './ending';
import type { Fault } from './faults';

const EVENTS_IN_A_ROW = 3;
const PROBE_EVERY_MS = 15_000;
// Each of these tries may leave one more event to a person.
const RISKY_PROBE_MS = { afterReset: 45_000, first: 5 * MINUTE_MS, last: 60 * MINUTE_MS };

export interface Failure extends Pick<Fault, 'way' | 'code'> {
	endpointId: number;
	eventId: number;
	step: OpenStep;
	mayHaveTakenEffect: boolean;
	/** This event was given the same answer last time. */
	again: boolean;
}

/** The other side is away, as opposed to refusing this one event. */
export const isPassing = ({ way }: Pick<Fault, 'way'>): boolean =>
	way === 'unreached' || way === 'busy' || way === 'unanswered';

/** A step is down once it has failed in the same passing way for three events in a row. */
export function afterFailure(
	before: OutageRow | undefined,
	{ endpointId, eventId, step, way, code, mayHaveTakenEffect, again }: Failure,
	now: number,
): OutageRow {
	const wasDown = before !== undefined && before.probeAt !== null;
	const row = wasDown || before?.way === way ? before : undefined;
	const eventIds = JSON.parse(row?.eventIds ?? '[]') as number[];
	// Or three orders that it chokes on would bring the step down anew after each good one.
	if (!eventIds.includes(eventId) && !(again && way === 'busy')) eventIds.push(eventId);
	const wasProbe = row?.probeEventId === eventId;
	const grown = Math.min((row?.probeEveryMs ?? 0) * (wasProbe ? 2 : 1), RISKY_PROBE_MS.last);
	// A server that resets its connections is most likely restarting, not hanging.
	const least = code === 'ECONNRESET' ? RISKY_PROBE_MS.afterReset : RISKY_PROBE_MS.first;
	const probeEveryMs = mayHaveTakenEffect ? Math.max(grown, least) : PROBE_EVERY_MS;
	return {
		endpointId,
		stepId: step.id,
		stepName: step.name,
		way,
		fault: code,
		since: row?.since ?? now,
		eventIds: JSON.stringify(eventIds.slice(0, EVENTS_IN_A_ROW)),
		probeAt: eventIds.length >= EVENTS_IN_A_ROW ? now + probeEveryMs : null,
		probeEveryMs,
		probeEventId: wasProbe ? null : (row?.probeEventId ?? null),
		announced: row?.announced ?? 0,
	};
}
