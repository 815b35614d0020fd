import type { Settlement } from '../inbox/attempts';
import type { EventRow } from '../inbox/rows';
import { decide, type RetrySettings } from './decide';
import { endingOfReport, type Ending, type Report } from './ending';
import { describeEnding, explainFailure } from './explain';
import type { Steps } from './steps';

const NO_STEPS: Steps = { trigger: '', repeatable: [], nesting: [] };

export const stepsOf = (event: EventRow): Steps =>
	event.steps ? (JSON.parse(event.steps) as Steps) : NO_STEPS;

export const UNLEASED = { ticket: null, leaseUntil: null, silences: 0, emitId: null, steps: null };

/** Turns the decision about an ending into a change of the event. */
export function conclude(
	event: EventRow,
	ending: Ending,
	settings: RetrySettings,
	now: number,
): Settlement {
	const decision = decide({
		ending,
		steps: stepsOf(event),
		settings,
		tries: event.tries,
		misses: event.misses,
		sinceFirstTryMs: now - (event.firstTryAt ?? now),
		random: Math.random(),
	});
	const attempt = { outcome: ending.kind, error: describeEnding(ending), endedAt: now };
	switch (decision.action) {
		case 'run': {
			const dueAt = now + decision.delayMs;
			return { change: { ...UNLEASED, status: 'pending', dueAt, misses: event.misses + 1 } };
		}
		case 'done':
			return { attempt, change: { ...UNLEASED, status: 'done', endedAt: now } };
		case 'retry':
			return { attempt, change: { ...UNLEASED, status: 'pending', dueAt: now + decision.delayMs } };
		case 'fail': {
			const note = explainFailure(ending, decision, event.executionId ?? '');
			const { risk } = decision;
			return { attempt, change: { ...UNLEASED, status: 'failed', risk, note, announceAt: now } };
		}
	}
}

/** What follows from n8n's report on the execution that the trigger started as `emitId`. */
export function concludeReport(
	event: EventRow,
	{ emitId, report }: { emitId: string; report: Report },
	settings: RetrySettings,
	now: number,
): Settlement | undefined {
	if (event.executionId === null) return conclude(event, { kind: 'notAdmitted' }, settings, now);
	// An execution that was turned away also ends as a success.
	if (event.emitId !== emitId) return undefined;
	const ending = endingOfReport(report, stepsOf(event).trigger);
	if (ending) return conclude(event, ending, settings, now);
	// Only the record can tell, and n8n may have failed to save it: the lease must now run out.
	// If the attempt is silent already, there is no more to wait for.
	return { change: { emitId: null, leaseUntil: event.silences > 0 ? now : event.leaseUntil } };
}
