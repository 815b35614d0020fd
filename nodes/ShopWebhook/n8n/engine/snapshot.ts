// The published workflow as a whole: its version, its wires, and what its steps read of each other.
import type { ExecuteContext } from 'n8n-core';
import type { FunctionsBase, INode, Workflow } from 'n8n-workflow';

import { digest } from '../../basics/text';
import type { Outline } from '../../model/outline';
import { toSettings } from '../../policy/settings';
import { fieldsRead } from '../../policy/steps/fieldsRead';
import { wiringOf } from '../../policy/wiring';
import type { WorkflowSnapshot } from '../../worker/chores/snapshot';
import { booksBehindLookUp } from './lookUps/misplaced';
import { branchNodes } from './lookUps/wiring';
import { parametersHashOf, toStepNode } from './workflow';

const nodesOf = (workflow: Workflow): INode[] =>
	Object.values(workflow.nodes).filter(({ type }) => type !== 'n8n-nodes-base.stickyNote');

function outlineOf(workflow: Workflow): Outline {
	const nodes = nodesOf(workflow).map((node) => {
		const { id, name, type } = toStepNode(workflow, node);
		return { id, name, type, print: parametersHashOf(workflow, node), disabled: node.disabled };
	});
	const wires = Object.entries(workflow.connectionsBySourceNode).flatMap(([from, { main = [] }]) =>
		main.flatMap((targets, output) =>
			(targets ?? []).map(({ node, index }) => ({ from, output, to: node, input: index })),
		),
	);
	return { nodes, wires };
}

/** A look-up's branch reads the step's input, and so needs nothing of its answer. */
export function fieldsReadIn(workflow: Workflow): Record<string, string[]> {
	const branches = branchNodes(workflow);
	const nodes = nodesOf(workflow).filter(({ name }) => !branches.has(name));
	return fieldsRead(
		nodes.map((node) => toStepNode(workflow, node)),
		outlineOf(workflow).wires,
	);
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
	const lists = toSettings({}, (trigger.parameters.settings ?? {}) as Record<string, unknown>);
	return {
		version: digest(JSON.stringify(outline ?? nodes)),
		errorWorkflow: chosen || (ownErrorTrigger ? 'itself' : ''),
		stepIds: outline?.nodes.map(({ id }) => id) ?? [],
		stepNames: nodes.map(({ name }) => name),
		hasSubWorkflows: nodes.some(({ type }) => type === 'n8n-nodes-base.executeWorkflow'),
		booksBehindLookUp: outline ? booksBehindLookUp(workflow, lists) : [],
		wiring:
			outline &&
			wiringOf(trigger, outline, workflow.connectionsBySourceNode[trigger.name]?.main?.length ?? 0),
		graph:
			outline &&
			(() => ({
				trigger: trigger.name,
				nodes: nodesOf(workflow).map((node) => toStepNode(workflow, node)),
				wires: outline.wires,
			})),
		fieldsRead: outline && (() => fieldsReadIn(workflow)),
	};
}
