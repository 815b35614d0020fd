// Which nodes of a workflow are its look-ups' branches.
import type { INode, Workflow } from 'n8n-workflow';

import { digest } from '../../../basics/text';
import { namesReadBy, parametersHashOf } from '../workflow';

export const DEFAULT_AFTER_SECONDS = 120;

export const isLookUp = ({ type, disabled }: INode): boolean =>
	type.endsWith('.shopWebhookLookUp') && !disabled;

/** By output. */
export const wiredTo = (workflow: Workflow, name: string): string[][] =>
	(workflow.connectionsBySourceNode[name]?.main ?? []).map((wires) =>
		(wires ?? []).map(({ node }) => node),
	);

/** These nodes and all behind them, without going into a look-up's branch. */
export function reachedFrom(workflow: Workflow, starts: string[]): Set<string> {
	const reached = new Set(starts);
	for (const name of reached)
		for (const next of wiredTo(workflow, name).flat())
			if (!isLookUp(workflow.nodes[next])) reached.add(next);
	return reached;
}

/** The look-ups, and the nodes that nothing but a look-up leads to. */
export function branchNodes(workflow: Workflow): Set<string> {
	const nodes = Object.values(workflow.nodes);
	const lookUps = nodes.filter(isLookUp).map(({ name }) => name);
	if (lookUps.length === 0) return new Set();
	const behind = reachedFrom(workflow, lookUps);
	const others = nodes.map(({ name }) => name).filter((name) => !behind.has(name));
	const shared = reachedFrom(workflow, others);
	return new Set([...behind].filter((name) => !shared.has(name)));
}

/** The look-ups that lead to no search. */
export const emptyLookUps = (workflow: Workflow): string[] =>
	Object.values(workflow.nodes)
		.filter(isLookUp)
		.map(({ name }) => name)
		.filter((name) => wiredTo(workflow, name).flat().length === 0);

export const hashOfBranch = (workflow: Workflow, lookUp: string, needed: string[] = []): string =>
	digest(
		[
			...[...reachedFrom(workflow, [lookUp])].map((name) =>
				parametersHashOf(workflow, workflow.nodes[name]),
			),
			...needed,
		].join(),
	);

/** Such a branch would find an accepted call, and never one in doubt. */
export function readsAnswer(workflow: Workflow, step: string, lookUp: string): boolean {
	const [branch, earlier] = [branchNodes(workflow), workflow.getParentNodes(step)];
	const later = reachedFrom(workflow, [step]);
	return [...reachedFrom(workflow, [lookUp])]
		.filter((name) => branch.has(name))
		.flatMap((name) => namesReadBy(workflow.nodes[name]))
		.some((name) => name === step || (later.has(name) && !earlier.includes(name)));
}
