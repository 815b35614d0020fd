// Reads the nodes and wires from the workflow object that every context carries.
import type { ExecuteContext } from 'n8n-core';
import type { FunctionsBase, INode, Workflow } from 'n8n-workflow';

import { digest } from '../../basics/text';
import type { Outline } from '../../model/outline';
import { fieldsRead } from '../../policy/fieldsRead';
import { natureOf, type StepNode } from '../../policy/steps';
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

export function outlineOf(workflow: Workflow, safeSteps: string[]): Outline {
	// Renaming a node rewrites the expressions that name it, which is no edit.
	const byId = (text: string): string =>
		text.replace(
			/\$\((?:'|\\")(.{1,200}?)(?:'|\\")\)/g,
			(all, name: string) => workflow.nodes[name]?.id ?? all,
		);
	const nodes = nodesOf(workflow).map((node) => {
		const step = toStepNode(workflow, node);
		const { id, name, type } = step;
		const { kind, callsOut } = natureOf(step, safeSteps);
		const content = [
			node.typeVersion,
			node.parameters,
			node.credentials,
			!node.disabled,
			node.onError,
		];
		return { id, name, type, kind, callsOut, print: digest(byId(JSON.stringify(content))) };
	});
	const wires = Object.entries(workflow.connectionsBySourceNode).flatMap(([from, { main = [] }]) =>
		main.flatMap((targets, output) =>
			(targets ?? []).map(({ node, index }) => ({ from, output, to: node, input: index })),
		),
	);
	return { nodes, wires };
}

/** The workflow as this context has it. Only an execution's or a request's is up to date. */
export function snapshotOf(context: FunctionsBase, safeSteps: string[]): WorkflowSnapshot {
	const { workflow } = context as Partial<ExecuteContext>;
	const outline =
		workflow?.nodes && workflow.connectionsBySourceNode && outlineOf(workflow, safeSteps);
	return toSnapshot(context, outline);
}

export function toSnapshot(context: FunctionsBase, outline: Outline | undefined): WorkflowSnapshot {
	const trigger = context.getNode();
	const nodes = outline?.nodes ?? context.getChildNodes(trigger.name);
	const chosen = context.getWorkflowSettings().errorWorkflow?.replace(/^DEFAULT$/, '');
	const { workflow } = context as ExecuteContext;
	const ownErrorTrigger = nodes.some(({ type }) => type === 'n8n-nodes-base.errorTrigger');
	return {
		version: digest(JSON.stringify(outline ?? nodes)),
		errorWorkflow: chosen || (ownErrorTrigger ? 'itself' : ''),
		stepIds: outline?.nodes.map(({ id }) => id) ?? [],
		stepNames: nodes.map(({ name }) => name),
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
