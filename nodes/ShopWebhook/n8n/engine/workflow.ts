// Reads single nodes from the workflow object that every context carries.
import type { INode, Workflow } from 'n8n-workflow';

import { digest } from '../../basics/text';
import type { StepNode } from '../../policy/steps';

export const isShopTrigger = ({ type }: INode): boolean => type.endsWith('.shopWebhookTrigger');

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
export function parametersHashOf(workflow: Workflow, node: INode): string {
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
