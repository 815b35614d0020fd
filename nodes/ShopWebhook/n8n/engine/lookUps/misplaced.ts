// A look-up's branch only reads, and seldom runs. A booking that is wired into it is never made.
import type { Workflow } from 'n8n-workflow';

import {
	CODE,
	meansToChange,
	traitsOf,
	type StepLists,
	type StepNode,
} from '../../../policy/steps';
import { kindByAddress } from '../../../policy/steps/address';
import { toStepNode } from '../workflow';
import { branchNodes, isLookUp, reachedFrom, wiredTo } from './wiring';

/**
 * The names of such steps. Many searches are a POST that shows what it is only when it is sent, so
 * the branch's first request is taken for its search. Any later one has to show that it reads.
 */
export function booksBehindLookUp(workflow: Workflow, lists: StepLists): string[] {
	const steps = [...branchNodes(workflow)]
		.map((name) => workflow.nodes[name])
		.filter((node) => !node.disabled && !isLookUp(node))
		.map((node) => toStepNode(workflow, node));
	const mayBook = (node: StepNode): boolean => {
		const traits = traitsOf(node, lists);
		const isHarmless = traits.safe || (!traits.changing && kindByAddress(node) !== 'changing');
		return meansToChange(node, traits) && !isHarmless;
	};
	const maySearch = (node: StepNode): boolean => {
		const traits = traitsOf(node, lists);
		if (traits.changing || kindByAddress(node) === 'login') return false;
		const calls = ['requests', 'subWorkflow'].includes(traits.tracking);
		const isOnlyCode = node.type === CODE && !meansToChange(node, traits);
		return traits.reads || traits.safe || (calls && !isOnlyCode);
	};
	const searches = steps.filter(maySearch);
	const behindSearch = reachedFrom(
		workflow,
		searches.flatMap(({ name }) => wiredTo(workflow, name).flat()),
	);
	return steps
		.filter((node) => mayBook(node) && (behindSearch.has(node.name) || !searches.includes(node)))
		.map(({ name }) => name);
}
