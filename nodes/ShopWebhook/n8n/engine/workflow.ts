// Reads the nodes and wires from the workflow object that every context carries.
import type { ExecuteContext } from 'n8n-core';
import type { FunctionsBase, INode, Workflow } from 'n8n-workflow';

import { digest } from '../../basics/text';
import type { Outline } from '../../model/outline';
import { fieldsRead } from '../../policy/fieldsRead';
import type { StepNode } from '../../policy/steps';
import { wiringOf } from '../../policy/wiring';
import type { WorkflowSnapshot } from '../../worker/chores/snapshot';

const nodesOf = (workflow: Workflow): INode[] =>
	Object.values(workflow.nodes).filter(({ type }) => type !== 'n8n-nodes-base.stickyNote');

/** The kinds of connection other than the main one, such as `ai_tool`. */
export const sideKinds = (connections?: Workflow['connectionsBySourceNode'][string]): string[] =>
	Object.keys(connections ?? {}).filter(
		(kind) => kind !== 'main' && connections?.[kind].flat().some(Boolean),
	);

export function toStepNode(workflow: Workflow, node: INode): StepNode {
	const hasSubNodes = sideKinds(workflow.connectionsByDestinationNode[node.name]).length > 0;
	// Workflow JSON that was written by hand may have no ids.
	return { ...node, id: node.id ?? node.name, hasSubNodes };
}

/** Such as an agent's model or tool. */
export const isSubNode = (workflow: Workflow, name: string): boolean =>
	sideKinds(workflow.connectionsBySourceNode[name]).length > 0;

/** Changes when the node is edited. */
export function printOf(workflow: Workflow, node: INode): string {
	const content = [
		node.typeVersion,
		node.parameters,
		node.credentials,
		!node.disabled,
		node.onError,
	];
	// Renaming a node rewrites the expressions that name it, which is no edit.
	const byId = JSON.stringify(content).replace(
		/\$\((?:'|\\")(.{1,200}?)(?:'|\\")\)/g,
		(all, name: string) => workflow.nodes[name]?.id ?? all,
	);
	return digest(byId);
}

/** The nodes that its expressions or code read by name. */
export function namesReadBy({ parameters }: INode): string[] {
	const byName =
		/(?:\$\(|\$node\[|\$items\(|\b_\()\s*\\?['"`](.{1,200}?)\\?['"`]\s*[,)\]]|\$node\.(\w+)/g;
	return [
		...new Set(
			[...JSON.stringify(parameters).matchAll(byName)].map(([, quoted, bare]) => quoted ?? bare),
		),
	];
}

function outlineOf(workflow: Workflow): Outline {
	const nodes = nodesOf(workflow).map((node) => {
		const { id, name, type } = toStepNode(workflow, node);
		return { id, name, type, print: printOf(workflow, node) };
	});
	const wires = Object.entries(workflow.connectionsBySourceNode).flatMap(([from, { main = [] }]) =>
		main.flatMap((targets, output) =>
			(targets ?? []).map(({ node, index }) => ({ from, output, to: node, input: index })),
		),
	);
	return { nodes, wires };
}

/** The workflow as this context has it. Only an execution's or a request's is up to date. */
export function snapshotOf(context: FunctionsBase): WorkflowSnapshot {
	const { workflow } = context as ExecuteContext;
	const outline =
		workflow?.nodes && workflow.connectionsBySourceNode ? outlineOf(workflow) : undefined;
	const trigger = context.getNode();
	const nodes = outline?.nodes ?? context.getChildNodes(trigger.name);
	const chosen = context.getWorkflowSettings().errorWorkflow?.replace(/^DEFAULT$/, '');
	const ownErrorTrigger = nodes.some(({ type }) => type === 'n8n-nodes-base.errorTrigger');
	return {
		version: digest(JSON.stringify(outline ?? nodes)),
		errorWorkflow: chosen || (ownErrorTrigger ? 'itself' : ''),
		stepIds: outline?.nodes.map(({ id }) => id) ?? [],
		stepNames: nodes.map(({ name }) => name),
		hasSubWorkflows: nodes.some(({ type }) => type === 'n8n-nodes-base.executeWorkflow'),
		wiring:
			outline &&
			wiringOf(trigger, outline, workflow.connectionsBySourceNode[trigger.name]?.main?.length ?? 0),
		fieldsRead:
			outline &&
			(() =>
				fieldsRead(
					nodesOf(workflow).map((node) => toStepNode(workflow, node)),
					outline.wires,
				)),
	};
}
