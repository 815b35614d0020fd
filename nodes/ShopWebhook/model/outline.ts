export interface OutlineNode {
	id: string;
	name: string;
	type: string;
	/** Changes when the node is edited, but not when it or another is renamed. */
	print: string;
	disabled?: boolean;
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

/** A wire that has stayed where it was while another event moved under it. */
export interface Shift {
	output: number;
	node: string;
	/** Not known before the first publishing. */
	from?: string | null;
	to: string | null;
}
