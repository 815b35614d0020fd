// One execution, of the trigger's workflow or of a sub-workflow, whose steps are followed.
import type { ExecuteContext, ExecutionLifecycleHooks } from 'n8n-core';
import type { INodeType, IRun, ISourceData, ITaskData } from 'n8n-workflow';

import { once } from '../../../basics/maps';
import type { Item } from '../../../model/step';
import { stepPathOf, triggerOutput } from '../../../policy/calls/stepOutput';
import { fieldsSentAsCredentials, secretsWrittenIn } from '../../../policy/steps/credentials';
import type { LookUpHost } from '../../../worker/attempt/lookUps';
import { notesInProduction, notesInTest } from '../../../worker/attempt/notes';
import type { Run } from '../../../worker/attempt/run';
import { StaticData } from '../../../worker/attempt/staticData';
import { Step, type StepStart } from '../../../worker/attempt/step';
import { addHint } from '../hints';
import { Agents } from './agents';
import { KnownNodes } from './knownNodes';
import { LookUpBranches } from '../lookUps/branches';
import { standAround, type Execute, type NodeResult } from './nodeTypes';
import { outputOf, taskAt } from './outputs';
import type { FollowSubWorkflow, Origin } from './scope';
import { sharedDataOf } from './sharedData';
import { StepRunner } from './stepRunner';
import { isSubNode, sideKinds, toStepNode } from '../workflow';

export class FollowedWorkflow {
	waitingStep?: Step;
	readonly staticData: StaticData;
	private readonly branches: LookUpBranches;
	private readonly first: string;
	/** By node, and then by run. */
	private readonly steps = new Map<string, Step[]>();
	private readonly agents = new Agents();
	private toolStarts = 0;
	private open?: Step;
	private lastWithSideEffects?: Step;

	/** `context` is that of its first step. */
	constructor(
		private readonly run: Run,
		private readonly nodes: KnownNodes,
		private readonly context: ExecuteContext,
		private readonly origin: Origin,
		private readonly lookUps?: LookUpHost,
	) {
		this.first = context.getNode().name;
		this.staticData = new StaticData(sharedDataOf(context));
		this.branches = new LookUpBranches(context.workflow, {
			run,
			lookUps,
			isTest: origin.test !== undefined,
			idOf: (name) => nodes.idOf(name),
			stepAt: (source) => this.stepAt(source),
			followBranch: (branchRun, lookUp) =>
				new FollowedWorkflow(branchRun, nodes, lookUp, { prefix: '' }),
		});
	}

	/** From here on, it stands around each step of the execution. */
	follow(): this {
		const { branches, nodes } = this;
		const { workflow, additionalData, runExecutionData } = this.context;
		const ids = new Set(Object.keys(nodes.originals).map((name) => nodes.idOf(name)));
		this.run.earlierCalls.noteNodes(this.origin.prefix, (id) => ids.has(id));
		this.learnWrittenSecrets();
		// n8n saves the nodes themselves with the execution, so the changes go into copies. Retry On
		// Fail would repeat calls that may have taken effect; the trigger goes on from there itself.
		for (const [name, node] of Object.entries(workflow.nodes))
			if (!isSubNode(workflow, name)) workflow.nodes[name] = { ...node, retryOnFail: false };
		standAround(
			workflow,
			async (inner, execute, type) =>
				await (branches.has(inner.node.name) ? branches : this).around(inner, execute, type),
		);

		const hooks = additionalData.hooks as ExecutionLifecycleHooks;
		hooks.addHandler('nodeExecuteBefore', (name) => {
			if (sideKinds(workflow.connectionsBySourceNode[name]).includes('ai_tool')) this.toolStarts++;
		});
		let lastStep = this.first;
		hooks.handlers.nodeExecuteAfter.unshift(async (name, task) => {
			if (!branches.has(name)) {
				if (!isSubNode(workflow, name)) lastStep = name;
				return await this.after(name, task);
			}
			// A sub-workflow gives back the output of its last node, which must not be a look-up's.
			runExecutionData.resultData.lastNodeExecuted = lastStep;
			await branches.after(name, task);
		});
		if (this.origin.parent)
			hooks.handlers.workflowExecuteAfter.unshift((end) => this.endSubWorkflow(end));
		return this;
	}

	latest(name: string): Step | undefined {
		return this.steps.get(name)?.at(-1);
	}

	async around(context: ExecuteContext, execute: Execute, type: INodeType): Promise<NodeResult> {
		const { node, workflow, runIndex } = context;
		// A sub-node is part of the step that uses it.
		if (isSubNode(workflow, node.name)) return await execute(context);
		return await this.agents.asOneStep(context, execute, async (toTheEnd) => {
			const { onError, continueOnFail } = this.nodes.originals[node.name];
			Object.assign(node, { onError, continueOnFail });
			const step = (this.open = this.begin(
				node.name,
				runIndex,
				context.getExecuteData().source?.main ?? [],
			));
			const runner = new StepRunner(
				{ step, context, type, execute: toTheEnd },
				{
					prefix: this.origin.prefix,
					staticData: this.staticData,
					hasErrorBranch:
						onError === 'continueErrorOutput' && this.nodes.after(node.name, 1).length > 0,
					toolStarts: () => this.toolStarts,
					followSubWorkflow: this.followSubWorkflow,
					askLookUp: () => this.branches.ask(step, context.getInputData()),
				},
			);
			return await runner.run();
		});
	}

	/** By now n8n has sorted out error items and linked the items, so this is what the next steps get. */
	async after(name: string, task: ITaskData): Promise<void> {
		const { run, open, origin } = this;
		const { workflow, runExecutionData } = this.context;
		if (isSubNode(workflow, name)) return;
		this.open = undefined;
		if (open?.ref.name === name && run.options.mode === 'workflow')
			for (const note of (origin.test ? notesInTest : notesInProduction)(open)) addHint(task, note);
		if (run.halted || !task.data) return;
		// The first step had begun before we came, and a disabled node has nothing to stand around.
		const runIndex = runExecutionData.resultData.runData[name].length - 1;
		const step = open?.ref.name === name ? open : this.begin(name, runIndex, task.source);
		if (task.executionStatus === 'waiting') {
			step.beginWait();
			this.waitingStep = step;
			if (origin.parent) await origin.onWait?.();
			else run.waitingAt = step.ref;
			return;
		}
		const output = name === this.first && !origin.parent ? triggerOutput(origin) : outputOf(task);
		const hasErrorOutput =
			this.nodes.originals[name].onError === 'continueErrorOutput' && output.length > 1;
		step.finish(output, hasErrorOutput && output[output.length - 1].length > 0);
		origin.parent?.subWorkflowEnds.set(origin.prefix, step);
		if (step.start.habits.hasSideEffects) this.lastWithSideEffects = step;
	}

	private readonly followSubWorkflow: FollowSubWorkflow = (first, origin) => {
		const nodes = new KnownNodes(first.workflow, this.nodes.lists, origin.parent);
		const test = this.origin.test && { whyHeld: () => origin.parent?.start.heldBecause };
		new FollowedWorkflow(this.run, nodes, first, { ...origin, test }, this.lookUps).follow();
		return { meansToChange: nodes.changingBehind(first.getNode().name).length > 0 };
	};

	/** One that has only gone through its journal again had got to its end before, and has left its edits then. */
	private endSubWorkflow({ status }: IRun): void {
		const isNew = [...this.steps.values()]
			.flat()
			.some(
				(step) => step.hasSentChange || step.sideEffects.length > 0 || !step.earlier?.outputHashes,
			);
		const isThrough = status === 'waiting' || (status === 'success' && !this.run.halted);
		this.staticData.end(isThrough && isNew ? 'all' : 'counters');
	}

	/** Before any step runs, since one that the journal answers for would not show them. */
	private learnWrittenSecrets(): void {
		const { secrets } = this.run.options;
		const nodes = Object.values(this.nodes.originals).map((node) =>
			toStepNode(this.context.workflow, node),
		);
		secrets.noteCredentialFields(nodes.flatMap(fieldsSentAsCredentials));
		for (const node of nodes)
			for (const [name, secret] of secretsWrittenIn(node, secrets.isSecretName))
				secrets.learnOfCaller(`${node.id} ${name}`, { secret });
	}

	private stepAt(source?: ISourceData | null): Step | undefined {
		return source ? this.steps.get(source.previousNode)?.[source.previousNodeRun ?? 0] : undefined;
	}

	private begin(name: string, runIndex: number, sources: Array<ISourceData | null>): Step {
		const { context, nodes, lastWithSideEffects: after } = this;
		const { prefix, parent, lane, test } = this.origin;
		const { names, ...known } = nodes.about(name);
		const runs = once(this.steps, name, () => []);
		const itemsFrom = (source: ISourceData | null): Item[] =>
			outputOf(taskAt(context, source))[source?.previousNodeOutput ?? 0] ?? [];
		const from = sources.map((source): StepStart['from'][number] => {
			const step = this.stepAt(source);
			// The trigger's outputs may move between two attempts.
			const output = source?.previousNode === this.first ? 0 : (source?.previousNodeOutput ?? 0);
			return step && { step, output };
		});
		const { hash } = this.staticData;
		const { runData } = context.runExecutionData.resultData;
		let text: string | undefined;
		return (runs[runIndex] = new Step(this.run, {
			...known,
			stepPath: stepPathOf(prefix, known.node.id, runIndex),
			from,
			named: names.flatMap((other) => this.latest(other) ?? []),
			sharedData: known.habits.hasSideEffects && after && hash ? { after, hash } : undefined,
			itemCount: sources.reduce((sum, source) => sum + itemsFrom(source).length, 0),
			isFirst: name === this.first,
			roundBefore: known.traits.tracking === 'loop' ? runs.at(-1) : undefined,
			parent,
			lane,
			heldBecause: test?.whyHeld(name),
			hasLookUp: this.branches.of(name) && true,
			isAnswerLookedAt: nodes.isAnswerLookedAt(name),
			inputText: () =>
				(text ??= JSON.stringify([
					sources.map(itemsFrom),
					names.map((other) => runData[other]?.map(outputOf)),
				])),
		}));
	}
}
