// A step is one run of one node.
import type { CallRecord } from './call';

export interface StepRef {
	id: string;
	name: string;
}

/** As much of n8n's item as the journal needs to know. */
export interface Item {
	json: Record<string, unknown>;
	binary?: Record<string, { id?: string }>;
	error?: unknown;
	pairedItem?: ItemLink | ItemLink[] | number;
}

export interface ItemLink {
	item: number;
	input?: number;
}

/** The items on each of a step's outputs. */
export type StepOutput = Item[][];

export interface StepRecord {
	/** Its number in the event's journal. */
	position: number;
	/** The node's id and run, behind the place of the step that started its sub-workflow. */
	place: string;
	/** A hash of the node's parameters. */
	print: string;
	/** A hash of its parameters and inputs. Null for a step that ran before calls were followed. */
	basis: string | null;
	/** The places and outputs that its items came from. */
	from: Array<[place: string, output: number]>;
	itemCount: number;
	/** Once it has finished: for each output, a hash of its items and their number. */
	digests?: string[];
	counts?: number[];
	/** The JSON of its output, with placeholders for secrets. Nothing where it has to run again. */
	output?: string;
	/** The changing calls that this output stands for. */
	calls?: number[];
	/** Its refused changes. It has to run and meet just these again before its output holds. */
	refused?: number[];
	/** Its output depends on the world outside the run. */
	reads?: boolean;
	/** It went into a long Wait; `passed` if its items then came out as they went in. */
	wait?: 'begun' | 'ended' | 'passed';
	/** For the first step of a workflow: the ids of all its nodes. */
	nodeIds?: string[];
}

export interface JournalEntries {
	steps: StepRecord[];
	calls: CallRecord[];
}

export interface JournalChanges extends JournalEntries {
	droppedCalls: number[];
}

export type StepOutcome =
	| 'started'
	| 'finished'
	| 'failed'
	/** It failed, and its On Error setting let the run go on. */
	| 'continued'
	| 'refreshed'
	| 'skipped';
