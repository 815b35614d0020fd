// One execution, of the trigger's workflow or of a sub-workflow, whose steps are followed.
import type { ExecuteContext, ExecutionLifecycleHooks } from 'n8n-core';
import type {
	INode,
	INodeExecutionData,
	INodeType,
	IRunExecutionData,
	ISourceData,
	ITaskData,
	Workflow,
} from 'n8n-workflow';

import { once } from '../../basics/maps';
import type { Item, StepOutput } from '../../model/step';
import { placeOf, triggerOutput } from '../../policy/calls/stepOutput';
import { meansToChange, natureOf, type StepLists, type StepNode } from '../../policy/steps';
import { allMarks, type Mark } from '../../worker/attempt/refusals';
import type { Run } from '../../worker/attempt/run';
import { Step, type StepStart } from '../../worker/attempt/step';
import { Agents } from './agents';
import { LookUpBranches } from './lookUpBranches';
import { standAround, type Execute, type NodeResult } from './nodeTypes';
import { outputOf } from './outputs';
import { StepRunner } from './stepRunner';
import { isSubNode, namesReadBy, printOf, sideKinds, toStepNode } from './workflow';

export interface Origin {
	/** What the places of its steps begin with. */
	prefix: string;
	/** For the trigger's workflow. */
	stale?: boolean;
	correction?: string;
	/** For a sub-workflow: the step that started it, and the refusals that its items carry. */
	parent?: Step;
	marks?: Mark[];
	lane?: string;
	/** It has gone into a long Wait, and n8n will go on with it unfollowed. */
	onWait?(): Promise<void>;
}

export class FollowedWorkflow {
	waitingStep?: Step;
	/** How often an agent has started a tool. */
	toolStarts = 0;
	readonly branches: LookUpBranches;
	private readonly workflow: Workflow;
	private readonly first: string;
	private readonly known = new Map<
		string,
		Pick<StepStart, 'node' | 'nature' | 'print'> & { names: string[] }
	>();
	/** By node, and then by run. */
	private readonly steps = new Map<string, Step[]>();
	private readonly agents = new Agents();
	private open?: Step;

	constructor(
		readonly run: Run,
		readonly lists: StepLists,
		private readonly context: ExecuteContext,
		readonly origin: Origin,
		private readonly originals: Record<string, INode> = { ...context.workflow.nodes },
	) {
		this.workflow = context.workflow;
		this.first = context.getNode().name;
		this.branches = new LookUpBranches(this, this.workflow);
	}

	/** From here on, it stands around each step of the execution. */
	follow(): this {
		const { workflow, branches } = this;
		// n8n saves the nodes themselves with the execution, so the changes go into copies. Retry On
		// Fail would repeat calls that may have taken effect; the trigger goes on from there itself.
		for (const [name, node] of Object.entries(workflow.nodes))
			if (!isSubNode(workflow, name)) workflow.nodes[name] = { ...node, retryOnFail: false };
		standAround(
			workflow,
			async (inner, execute, type) =>
				await (branches.has(inner.node.name) ? branches : this).around(inner, execute, type),
		);

		const hooks = this.context.additionalData.hooks as ExecutionLifecycleHooks;
		hooks.addHandler('nodeExecuteBefore', (name) => {
			if (sideKinds(workflow.connectionsBySourceNode[name]).includes('ai_tool')) this.toolStarts++;
		});
		const { resultData } = this.context.runExecutionData;
		let lastStep = this.first;
		hooks.handlers.nodeExecuteAfter.unshift(async (name, task) => {
			if (!branches.has(name)) {
				if (!isSubNode(workflow, name)) lastStep = name;
				return await this.after(name, task);
			}
			// A sub-workflow gives back the output of its last node, which must not be a look-up's.
			resultData.lastNodeExecuted = lastStep;
			await branches.after(name, task);
		});
		return this;
	}

	/** For one pass through the branch of the Look-Up that `context` belongs to. */
	forBranch(run: Run, context: ExecuteContext): FollowedWorkflow {
		return new FollowedWorkflow(run, this.lists, context, { prefix: '' }, this.originals);
	}

	stepAt(source?: ISourceData | null): Step | undefined {
		return source ? this.steps.get(source.previousNode)?.[source.previousNodeRun ?? 0] : undefined;
	}

	latest(name: string): Step | undefined {
		return this.steps.get(name)?.at(-1);
	}

	/** Whether any of its nodes may change something. */
	get meansToChange(): boolean {
		return Object.keys(this.originals)
			.filter((name) => name !== this.first && this.workflow.connectionsByDestinationNode[name])
			.filter((name) => !this.branches.has(name))
			.map((name) => this.about(name))
			.some(({ node, nature }) => meansToChange(node, nature));
	}

	/** The nodes that are wired to this output of a node, or to any. */
	nodesAfter(name: string, output?: number): StepNode[] {
		const outputs = this.workflow.connectionsBySourceNode[name]?.main ?? [];
		const wires = output === undefined ? outputs.flat() : (outputs.at(output) ?? []);
		return wires.flatMap((wire) =>
			wire && !this.originals[wire.node].disabled ? this.about(wire.node).node : [],
		);
	}

	/** For giving an earlier step its output of last time back. */
	replaceOutput(step: Step, output: StepOutput): void {
		const { name } = step.ref;
		const task = this.runData[name]?.[this.steps.get(name)?.indexOf(step) ?? -1];
		if (task?.data) task.data.main = output as INodeExecutionData[][];
	}

	private get runData(): IRunExecutionData['resultData']['runData'] {
		return this.context.runExecutionData.resultData.runData;
	}

	async around(context: ExecuteContext, execute: Execute, type: INodeType): Promise<NodeResult> {
		const { node } = context;
		// A sub-node is part of the step that uses it.
		if (isSubNode(this.workflow, node.name)) return await execute(context);
		return await this.agents.asOneStep(context, execute, async (toTheEnd) => {
			const { onError, continueOnFail } = this.originals[node.name];
			Object.assign(node, { onError, continueOnFail });
			this.open = this.begin(
				node.name,
				context.runIndex,
				context.getExecuteData().source?.main ?? [],
			);
			return await new StepRunner(this, this.open, context, toTheEnd, type).run();
		});
	}

	/** By now n8n has sorted out error items and linked the items, so this is what the next steps get. */
	async after(name: string, task: ITaskData): Promise<void> {
		const { run, open, origin } = this;
		if (isSubNode(this.workflow, name)) return;
		this.open = undefined;
		if (run.halted || !task.data) return;
		// The first step had begun before we came, and a disabled node has nothing to stand around.
		const step =
			open?.ref.name === name ? open : this.begin(name, this.runData[name].length - 1, task.source);
		if (task.executionStatus === 'waiting') {
			step.beginWait();
			this.waitingStep = step;
			if (origin.parent) await origin.onWait?.();
			else run.waitingAt = step.ref;
			return;
		}
		const output = name === this.first && !origin.parent ? triggerOutput(origin) : outputOf(task);
		const hasErrorOutput =
			this.originals[name].onError === 'continueErrorOutput' && output.length > 1;
		step.finish(output, hasErrorOutput ? output.length - 1 : undefined);
	}

	private about(name: string): Pick<StepStart, 'node' | 'nature' | 'print'> & { names: string[] } {
		return once(this.known, name, () => {
			const { workflow, origin } = this;
			const original = this.originals[name];
			const node = { ...toStepNode(workflow, original), id: this.idOf(name) };
			const [nature, inherited] = [natureOf(node, this.lists), origin.parent?.start.nature];
			nature.optional ||= inherited?.optional ?? false;
			nature.safe ||= inherited?.safe ?? false;
			return { node, nature, print: printOf(workflow, original), names: namesReadBy(original) };
		});
	}

	private begin(name: string, runIndex: number, sources: Array<ISourceData | null>): Step {
		const { prefix, parent, lane } = this.origin;
		const { names, ...about } = this.about(name);
		const runs = once(this.steps, name, () => []);
		const itemsFrom = (source: ISourceData | null): Item[] =>
			(source &&
				outputOf(this.runData[source.previousNode]?.[source.previousNodeRun ?? 0])[
					source.previousNodeOutput ?? 0
				]) ??
			[];
		const from = sources.map((source) => {
			const step = this.stepAt(source);
			// The trigger's outputs may move between two attempts.
			const output = source?.previousNode === this.first ? 0 : (source?.previousNodeOutput ?? 0);
			return step ? { step, output } : undefined;
		});
		let text: string | undefined;
		const isFirst = name === this.first;
		// A loop hands out the items that it got at its start, whatever has just come back to it.
		const loopMarks =
			about.nature.following === 'loop' && runs[0] ? allMarks(runs[0].inputMarks) : undefined;
		const step = new Step(this.run, {
			...about,
			place: placeOf(prefix, about.node.id, runIndex),
			from,
			named: names.flatMap((other) => this.latest(other) ?? []),
			itemCount: sources.reduce((sum, source) => sum + itemsFrom(source).length, 0),
			parent,
			lane,
			isCorrected: this.origin.correction !== undefined,
			hasLookUp: this.branches.of(name) && true,
			marks: isFirst ? this.origin.marks : loopMarks,
			nodeIds: isFirst ? Object.keys(this.originals).map((other) => this.idOf(other)) : undefined,
			inputText: () =>
				(text ??= JSON.stringify([
					sources.map(itemsFrom),
					names.map((other) => this.runData[other]?.map(outputOf)),
				])),
		});
		return (runs[runIndex] = step);
	}

	/** A copy of a workflow has the same ids as the original, and may be its sub-workflow. */
	idOf(name: string): string {
		const id = this.originals[name].id ?? name;
		return this.origin.parent ? `${this.workflow.id}/${id}` : id;
	}
}
