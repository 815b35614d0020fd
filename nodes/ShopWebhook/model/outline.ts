export interface OutlineNode {
	id: string;
	name: string;
	type: string;
	/** Changes when the node is edited, but not when it or another is renamed. */
	print: string;
	kind: StepKind;
	callsOut: boolean;
}

export interface Wire {
	from: string;
	output: number;
	to: string;
	input: number;
}

export interface Outline {
	nodes: OutlineNode[];
	wires: Wire[];
}

/** What it means to run a step again. When in doubt, it is changing. */
export type StepKind = 'harmless' | 'listed' | 'changing';
