import type { NodeTypeAndVersion } from 'n8n-workflow';

/** What a retry decision needs to know about the workflow, as it was when the attempt ran. */
export interface Steps {
	trigger: string;
	repeatable: string[];
	/** Steps that run other workflows, part of which may have finished when they fail. */
	nesting: string[];
}

const ONLY_RESHAPE_OR_BRANCH = new Set(
	[
		'aggregate',
		'compareDatasets',
		'convertToFile',
		'dateTime',
		'executionData',
		'extractFromFile',
		'filter',
		'html',
		'if',
		'itemLists',
		'limit',
		'markdown',
		'merge',
		'noOp',
		'renameKeys',
		'set',
		'sort',
		'splitInBatches',
		'splitOut',
		'summarize',
		'switch',
		'wait',
		'xml',
	].map((name) => `n8n-nodes-base.${name}`),
);

function isRepeatable({ type, disabled, parameters }: NodeTypeAndVersion): boolean {
	if (disabled || ONLY_RESHAPE_OR_BRANCH.has(type)) return true;
	// A method given as an expression does not equal 'GET', and so counts as a change.
	const method = parameters?.method ?? parameters?.requestMethod ?? 'GET';
	return type === 'n8n-nodes-base.httpRequest' && method === 'GET';
}

export function classifySteps(trigger: string, nodes: NodeTypeAndVersion[]): Steps {
	const names = (chosen: NodeTypeAndVersion[]): string[] => chosen.map(({ name }) => name);
	return {
		trigger,
		repeatable: names(nodes.filter(isRepeatable)),
		nesting: names(nodes.filter(({ type }) => type === 'n8n-nodes-base.executeWorkflow')),
	};
}
