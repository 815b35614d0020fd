// n8n-core's lifecycle hooks and run data are not part of the node API. So `Engine.of` checks for
// them, and docs/architecture.md lists what this folder relies on.
import type { ExecuteContext, ExecutionLifecycleHooks } from 'n8n-core';
import type {
	IDataObject,
	IExecuteData,
	IExecuteFunctions,
	IRun,
	IRunExecutionData,
	ISourceData,
} from 'n8n-workflow';

import type { Admission } from '../../inbox/queue/admission';
import type { WaitEnd } from '../../inbox/queue/waits';
import { describeCause } from '../../messages/explain';
import { describeLookUp } from '../../messages/lookUps';
import { lookUpOf, type Waiter } from '../../model/outcome';
import { wholeRunCall } from '../../policy/calls/records';
import { Secrets } from '../../policy/calls/secrets';
import { storableOutput } from '../../policy/calls/stepOutput';
import type { Settings } from '../../policy/settings';
import type { Attempt } from '../../worker/attempt';
import type { Run, RunEnd } from '../../worker/attempt/run';
import type { Step } from '../../worker/attempt/step';
import type { TurnRules } from '../../worker/attempt/fence/turn';
import { forErrorWorkflow, forLog } from './errors';
import { addHint } from './hints';
import { FollowedWorkflow } from './steps/followedWorkflow';
import { KnownNodes } from './steps/knownNodes';
import { outputOf } from './steps/outputs';
import { waitsUntil } from './reports';
import { isSubNode } from './workflow';

type Live = NonNullable<IRunExecutionData['executionData']>;

/** What the trigger is run with when n8n's Retry is pressed, and when a long Wait has ended. */
export interface Returns {
	onRetry: IDataObject;
	waiter: Waiter;
}

/** The trigger's input after a long Wait. Without `stepPath`, the rest of the run has passed unfollowed. */
export type AfterWait = Waiter & { stepPath?: string; nodeName?: string };

/** Ties an attempt to the execution that the trigger starts. */
export class Engine {
	private readonly trigger: string;

	private constructor(
		private readonly context: ExecuteContext,
		private readonly hooks: ExecutionLifecycleHooks,
		private readonly live: Live,
	) {
		this.trigger = context.getNode().name;
	}

	/** Nothing if this n8n does not have what is relied on. */
	static of(given: IExecuteFunctions): Engine | undefined {
		const context = given as unknown as ExecuteContext;
		const { additionalData, workflow, runExecutionData } = context as Partial<ExecuteContext>;
		const { hooks } = additionalData ?? {};
		const live = runExecutionData?.executionData;
		const names = ['nodeExecuteBefore', 'nodeExecuteAfter', 'workflowExecuteAfter'] as const;
		const usable =
			names.every((name) => Array.isArray(hooks?.handlers?.[name])) &&
			Array.isArray(live?.nodeExecutionStack) &&
			runExecutionData?.resultData?.runData &&
			typeof workflow?.nodeTypes?.getByNameAndVersion === 'function' &&
			workflow.nodes &&
			workflow.connectionsBySourceNode;
		return usable && hooks && live ? new Engine(context, hooks, live) : undefined;
	}

	/** Retry and the end of a Wait bring an old run's data along, but only the journal says what is done. */
	forgetOldRun(): void {
		const { live, result } = this;
		for (const name of Object.keys(result.runData)) delete result.runData[name];
		live.nodeExecutionStack.length = 0;
		Object.assign(live, {
			contextData: {},
			metadata: {},
			waitingExecution: {},
			waitingExecutionSource: {},
		});
		delete result.error;
		delete result.pinData;
		delete this.context.runExecutionData.startData?.runNodeFilter;
		// Retry can take the draft, whose settings were never checked. A refusal must end the run.
		Object.assign(this.context.node, { onError: 'stopWorkflow', continueOnFail: false });
	}

	/** What the step that waited has just given. */
	endOfWait({ nodeName = '', ...waiter }: AfterWait): WaitEnd {
		const { runData } = this.result;
		const task = runData[nodeName]?.at(-1);
		if (!task) return waiter;
		const output = storableOutput(outputOf(task));
		const [source] = task.source;
		const input = source && outputOf(runData[source.previousNode]?.[source.previousNodeRun ?? 0]);
		const texts = [output[0], input?.[source?.previousNodeOutput ?? 0]].map((items) =>
			JSON.stringify(items?.map(({ json }) => json)),
		);
		// Items that only pass through may hold a token, which nothing in this process could tell.
		const kept = texts[0] === texts[1] ? undefined : new Secrets(() => true).hide(output);
		return { ...waiter, output: kept, failed: 'resumeError' in (task.metadata ?? {}) };
	}

	/** From here on, the steps of this execution run against the journal of the attempt that `begin` makes. */
	follow(
		begin: (rules: TurnRules) => Attempt,
		settings: Settings,
		{ stale, correction }: Pick<Admission, 'stale' | 'correction'>,
		returns: Returns,
	): Attempt {
		const { hooks, context } = this;
		const stack = this.live.nodeExecutionStack;
		const nodes = new KnownNodes(context.workflow, settings);
		const attempt = begin(this.turnRules(nodes, settings));
		const origin = { prefix: '', stale, correction };
		const followed = new FollowedWorkflow(
			attempt.run,
			nodes,
			context,
			origin,
			attempt.lookUps,
		).follow();

		// Retry starts at the top of the stack that n8n has saved, so the trigger lies there whenever
		// n8n may save: around its own handlers, and at the end.
		const gate = this.triggerEntry(returns.onRetry);
		const closeGate = (): unknown => stack[0] === gate || stack.unshift(gate);
		const isStep = (name: string): boolean => !isSubNode(this.context.workflow, name);
		hooks.handlers.nodeExecuteAfter.splice(1, 0, (name) => {
			if (name === this.trigger) this.countAsFirstRun();
			if (isStep(name)) closeGate();
		});
		hooks.addHandler('nodeExecuteAfter', (name) => {
			if (isStep(name) && stack[0] === gate) stack.shift();
		});
		// Ours goes first, so the inbox knows the end before n8n saves or alerts.
		hooks.handlers.workflowExecuteAfter.unshift(async (run) => {
			const end = this.endOf(run);
			if (end.kind === 'waiting')
				this.returnAfterWait(attempt.run, followed.waitingStep, returns.waiter);
			else if (end.kind !== 'succeeded') closeGate();
			const handled = await attempt.end(end);
			const { halted, journal } = attempt.run;
			// What n8n goes on with unfollowed is never replayed.
			const isThrough =
				halted?.kind === 'succeeded' || (end.kind === 'waiting' && !followed.waitingStep);
			followed.staticData.end(isThrough ? 'all' : journal.hasCommitted ? 'counters' : 'nothing');
			this.showOutcome(attempt.run, handled);
		});
		return attempt;
	}

	private turnRules(nodes: KnownNodes, { overlap }: Settings): TurnRules {
		const changing = overlap ? [] : nodes.changingBehind(this.trigger);
		const areAllSafe = changing.every(({ traits }) => traits.safe);
		return {
			changes: changing.length === 0 ? 'nothing' : areAllSafe ? 'safely' : 'something',
			timeLeftMs: (this.context.additionalData.executionTimeoutTimestamp ?? Infinity) - Date.now(),
		};
	}

	private get result(): IRunExecutionData['resultData'] {
		return this.context.runExecutionData.resultData;
	}

	private triggerEntry(json: IDataObject): IExecuteData {
		return {
			node: this.context.getNode(),
			data: { main: [[{ json }]] },
			source: null,
			runIndex: 0,
		};
	}

	/** After a crash, n8n's Retry counts the trigger's run as a second one. */
	private countAsFirstRun(): void {
		const waiting = Object.values(this.live.waitingExecutionSource ?? {}).flatMap((runs) =>
			Object.values(runs),
		);
		const inputs = [...this.live.nodeExecutionStack.map(({ source }) => source), ...waiting];
		for (const source of inputs.flatMap((input): Array<ISourceData | null> => input?.main ?? []))
			if (source) source.previousNodeRun = 0;
	}

	/** A resumed execution has lost our hooks. So nothing but the Wait may run before the trigger does. */
	private returnAfterWait(run: Run, step: Step | undefined, waiter: Waiter): void {
		const stack = this.live.nodeExecutionStack;
		if (!step) {
			// An agent's tool waits for a person. The agent cannot be started again from there.
			const position = run.journal.newPosition();
			run.journal.putCall({
				...wholeRunCall(position),
				state: 'waiting',
				executionId: waiter.executionId,
			});
			stack.push(this.triggerEntry({ afterWait: { ...waiter } }));
			return;
		}
		const nodeName = step.ref.name;
		stack.splice(
			1,
			0,
			this.triggerEntry({ afterWait: { ...waiter, stepPath: step.start.stepPath, nodeName } }),
		);
		const data = this.context.runExecutionData;
		data.startData = { ...data.startData, runNodeFilter: [this.trigger, nodeName] };
	}

	private endOf(run: IRun): RunEnd {
		const { error } = this.result;
		// n8n also calls a run cancelled whose error has that word in it.
		if (run.status === 'canceled' && (!error || /Cancelled/.test(error.name))) {
			// n8n's timer may fire a moment before its own deadline.
			const deadline = this.context.additionalData.executionTimeoutTimestamp ?? Infinity;
			return { kind: Date.now() >= deadline - 500 ? 'timedOut' : 'stopped' };
		}
		if (error) return { kind: 'failed', message: error.message };
		return run.status === 'waiting'
			? { kind: 'waiting', until: waitsUntil(run.data) }
			: { kind: 'succeeded' };
	}

	/** An execution that n8n lists as a success says so if its event is not done. */
	private showOutcome({ halted: outcome, options }: Run, handled: boolean): void {
		const { result } = this;
		if (result.error)
			result.error = forLog(forErrorWorkflow(result.error, handled), options.withoutPerson);
		const task = result.runData[this.trigger]?.[0];
		const lookUp = lookUpOf(outcome);
		const message =
			outcome &&
			!result.error &&
			`${describeCause(outcome)} ${lookUp ? describeLookUp(lookUp) : ''}`.trim();
		if (!task || !message) return;
		if (outcome.kind === 'held')
			result.metadata = { ...result.metadata, stoppedBefore: outcome.step.name };
		addHint(task, { text: message, isWarning: true });
	}
}
