import { clip } from '../../basics/text';
import type { AttemptRow } from '../../model/rows';
import type { StepOutcome } from '../../model/step';

export interface StepEntry {
	name: string;
	outcome: StepOutcome;
	runs: number;
	durationMs: number;
}

/** An attempt's steps. The runs of a loop share an entry, so it is as long as the workflow at most. */
export class StepHistory {
	private readonly entries: StepEntry[] = [];
	private open?: string;
	private written?: string;

	add(nodeName: string, outcome: StepOutcome, durationMs: number): void {
		const name = clip(nodeName);
		let entry = this.entries.find((other) => other.name === name && other.outcome === outcome);
		if (!entry) this.entries.push((entry = { name, outcome, runs: 0, durationMs: 0 }));
		entry.runs++;
		entry.durationMs += Math.max(0, durationMs);
	}

	/** That step stays the last word if the process dies. */
	noteOpen(nodeName: string): void {
		this.open = clip(nodeName);
	}

	toJson(): string {
		return JSON.stringify(this.entries);
	}

	/** For writing in the middle of a run. Another round of a loop is not worth that. */
	toJsonIfGrown(): string | undefined {
		const { entries, open } = this;
		const shape = `${entries.length} ${open}`;
		if (open === undefined || shape === this.written) return undefined;
		this.written = shape;
		return JSON.stringify([...entries, { name: open, outcome: 'started', runs: 1, durationMs: 0 }]);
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
