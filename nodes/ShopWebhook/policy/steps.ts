import type { StepKind } from '../model/outline';

/** A node of the workflow, as far as its steps are concerned. */
export interface StepNode {
	id: string;
	name: string;
	type: string;
	disabled?: boolean;
	parameters: Record<string, unknown>;
	/** It has an AI model, a tool or the like attached. */
	hasSubNodes?: boolean;
}

export interface Nature {
	kind: StepKind;
	callsOut: boolean;
	/** It may do any number of things, so a failure says nothing of those before it. */
	compound: boolean;
}

const base = (...names: string[]): Set<string> =>
	new Set(names.map((name) => `n8n-nodes-base.${name}`));

const ONLY_RESHAPE_OR_BRANCH = base(
	...['aggregate', 'compareDatasets', 'compression', 'convertToFile', 'crypto', 'dateTime'],
	...['executionData', 'extractFromFile', 'filter', 'html', 'if', 'itemLists', 'limit', 'markdown'],
	...['merge', 'noOp', 'renameKeys', 'set', 'sort', 'splitInBatches', 'splitOut', 'stopAndError'],
	...['summarize', 'switch', 'wait', 'xml'],
);
const STAY_IN_N8N = base('dataTable', 'readWriteFile', 'removeDuplicates', 'respondToWebhook');
const COMPOUND = base(
	'code',
	'executeCommand',
	'executeWorkflow',
	'function',
	'functionItem',
	'ssh',
);
const READS = new Set([
	...['download', 'find', 'get', 'getAll', 'getHealth', 'getMany', 'list', 'lookup', 'read'],
	...['removeDuplicateInputItems', 'rowExists', 'rowNotExists', 'search', 'select'],
]);

const CALLS_OUT =
	/\b(helpers|require|import|fetch|eval|globalThis|XMLHttpRequest|WebSocket)\b|\bFunction\s*\(|\.constructor\b|\bprocess\.\w|\b(this|global)\s*\[|[^'"`]\\u\w{4}\w*\s*[.(]/;
const KEEPS_STATE = /getWorkflowStaticData/;

export const HTTP_REQUEST = 'n8n-nodes-base.httpRequest';

function byItself({ type, disabled, parameters, hasSubNodes }: StepNode): Omit<Nature, 'compound'> {
	const nature = (harmless: boolean, callsOut: boolean): Omit<Nature, 'compound'> => ({
		kind: harmless ? 'harmless' : 'changing',
		callsOut,
	});
	if (disabled || ONLY_RESHAPE_OR_BRANCH.has(type)) return nature(true, false);
	if (type === 'n8n-nodes-base.code') {
		if ((parameters.language ?? 'javaScript') !== 'javaScript') return nature(false, true);
		const text = String(parameters.jsCode ?? '');
		return nature(!CALLS_OUT.test(text) && !KEEPS_STATE.test(text), CALLS_OUT.test(text));
	}
	// A method or an operation given as an expression equals none of these.
	if (type === HTTP_REQUEST) {
		const method = String(parameters.method ?? parameters.requestMethod ?? 'GET');
		return nature(['GET', 'HEAD'].includes(method), true);
	}
	const local = STAY_IN_N8N.has(type) || type.startsWith('n8n-nodes-shop-webhook.');
	return nature(READS.has(String(parameters.operation)) && !hasSubNodes, !local);
}

export function natureOf(node: StepNode, safeSteps: string[]): Nature {
	const { kind, callsOut } = byItself(node);
	const compound = COMPOUND.has(node.type);
	return { kind: safeSteps.includes(node.name) ? 'listed' : kind, callsOut, compound };
}

/** The names under Steps Safe to Repeat that no node has. */
export const unknownSafeSteps = (names: string[], safeSteps: string[]): string[] =>
	safeSteps.filter((name) => !names.includes(name));
