import { clip } from '../../basics/text';
import type { AttemptRow } from '../../model/rows';

export type StepOutcome =
	| 'started'
	| 'finished'
	| 'failed'
	/** It failed, and its On Error setting let the run go on. */
	| 'continued'
	| 'refreshed'
	| 'skipped';

export interface StepEntry {
	name: string;
	outcome: StepOutcome;
	runs: number;
	durationMs: number;
}

/** An attempt's steps. The runs of a loop share an entry, so it is as long as the workflow at most. */
export class StepHistory {
	private readonly entries: StepEntry[] = [];

	add(nodeName: string, outcome: StepOutcome, durationMs: number): void {
		const name = clip(nodeName);
		let entry = this.entries.find((other) => other.name === name && other.outcome === outcome);
		if (!entry) this.entries.push((entry = { name, outcome, runs: 0, durationMs: 0 }));
		entry.runs++;
		entry.durationMs += Math.max(0, durationMs);
	}

	/** `started` stays the last word on that step if the process dies. */
	toJson(started?: string): string {
		const open = started
			? [{ name: clip(started), outcome: 'started', runs: 1, durationMs: 0 }]
			: [];
		return JSON.stringify([...this.entries, ...open]);
	}
}

export type ShownStep = Omit<StepEntry, 'outcome'> & {
	outcome: Exclude<StepOutcome, 'started'> | 'running' | 'cutOff';
};

export function stepsOf({ steps, outcome }: AttemptRow): ShownStep[] {
	const open = outcome === null ? 'running' : 'cutOff';
	return (JSON.parse(steps ?? '[]') as StepEntry[]).map((step) => ({
		...step,
		outcome: step.outcome === 'started' ? open : step.outcome,
	}));
}
