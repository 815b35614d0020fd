import { clip } from '../../basics/text';
import type { AttemptRow } from '../../model/rows';
import type { StepOutcome } from '../../model/step';

export interface StepEntry {
	name: string;
	outcome: StepOutcome;
	runs: number;
	durationMs: number;
}

/** Every attempt keeps these, so they go without their names. Format 4 has whole entries. */
type StoredEntry = [name: string, outcome: StepOutcome, runs: number, durationMs: number];

const toJson = (entries: StepEntry[]): string =>
	JSON.stringify(
		entries.map((one): StoredEntry => [one.name, one.outcome, one.runs, one.durationMs]),
	);

function fromStored(stored: StoredEntry | StepEntry): StepEntry {
	if (!Array.isArray(stored)) return stored;
	const [name, outcome, runs, durationMs] = stored;
	return { name, outcome, runs, durationMs };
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
		return toJson(this.entries);
	}

	/** For writing in the middle of a run. Another round of a loop is not worth that. */
	toJsonIfGrown(): string | undefined {
		const { entries, open } = this;
		const shape = `${entries.length} ${open}`;
		if (open === undefined || shape === this.written) return undefined;
		this.written = shape;
		return toJson([...entries, { name: open, outcome: 'started', runs: 1, durationMs: 0 }]);
	}
}

export type ShownStep = Omit<StepEntry, 'outcome'> & {
	outcome: Exclude<StepOutcome, 'started'> | 'running' | 'cutOff';
};

export function stepsOf({ steps, outcome }: AttemptRow): ShownStep[] {
	const open = outcome === null ? 'running' : 'cutOff';
	return (JSON.parse(steps ?? '[]') as Array<StoredEntry | StepEntry>)
		.map(fromStored)
		.map((step) => ({
			...step,
			outcome: step.outcome === 'started' ? open : step.outcome,
		}));
}
