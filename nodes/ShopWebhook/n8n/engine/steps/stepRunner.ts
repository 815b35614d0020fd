// Stands in for a node's `execute`: gives the recorded output, or runs the node with its calls followed.
import { setImmediate as nextTick } from 'node:timers/promises';
import type { ExecuteContext } from 'n8n-core';
import { NodeApiError, type IWorkflowDataProxyAdditionalKeys } from 'n8n-workflow';

import { describeCause } from '../../../messages/explain';
import { stepOf, type Outcome } from '../../../model/outcome';
import type { StepOutput } from '../../../model/step';
import { isFinished } from '../../../policy/calls/records';
import { wordsIn } from '../../../systems/words';
import { isErrorItem, linksOf } from '../../../policy/calls/stepOutput';
import { CODE, HTTP_REQUEST, isRespondToWebhook, isTimedWait } from '../../../policy/steps';
import { StepCalls } from '../../../worker/attempt/calls';
import { noteAccepted } from '../../../worker/attempt/refusals/makingUp';
import type { StaticData } from '../../../worker/attempt/staticData';
import type { StepResult } from '../../../worker/attempt/step';
import { toError } from '../../toError';
import { forLog } from '../errors';
import { spareFinishedItems } from '../http/finishedItems';
import { isDeclarative } from './declarative';
import { hasItsFiles, withGiven } from './outputs';
import { runAppNode, runAsOneCall, runItemByItem } from './ownClients';
import { followRequests } from '../http/requests';
import type { FollowSubWorkflow, StepScope } from './scope';
import {
	haltAtHiddenInput,
	haltAtHiddenOutput,
	noteError,
	stopsAt,
} from '../../../worker/attempt/refusals/passingOver';
import { followSubWorkflows } from './subWorkflows';
import { guardWait } from './waits';

/** What a step needs of the workflow that it is in. */
export interface Surroundings extends Pick<StepScope, 'toolStarts'> {
	/** What the paths of that workflow's steps begin with. */
	prefix: string;
	staticData: StaticData;
	hasErrorBranch: boolean;
	followSubWorkflow: FollowSubWorkflow;
	/** For a run that has halted: what the step gives if a look-up is to be asked. */
	askLookUp(): StepOutput | undefined;
}

export class StepRunner {
	private readonly scope: StepScope;
	private item?: number;

	constructor(
		basics: Pick<StepScope, 'step' | 'context' | 'type' | 'execute'>,
		private readonly around: Surroundings,
	) {
		const { step, context, type } = basics;
		const habits = (): Parameters<typeof stopsAt>[2] => ({
			hasErrorBranch: around.hasErrorBranch,
			sendsAllAtOnce: step.start.node.type === HTTP_REQUEST || isDeclarative(type),
			continuesOnFail: context.continueOnFail(),
		});
		this.scope = {
			...basics,
			calls: new StepCalls(step, (failure) => stopsAt(step, failure, habits())),
			given: new Map(),
			currentItem: () => this.item,
			toolStarts: around.toolStarts,
		};
	}

	async run(): Promise<StepOutput | null> {
		const { step } = this.scope;
		haltAtHiddenInput(step);
		if (step.run.halted) return this.stop(step.run.halted);
		return (await this.fromJournal()) ?? (await this.runLive());
	}

	private async fromJournal(): Promise<StepOutput | undefined> {
		const { step, context } = this.scope;
		const { earlier, start, run } = step;
		const input = { output: [context.getInputData()], sideEffects: [] };
		// A listed step runs again, whatever it has booked before it was listed.
		if (start.traits.safe)
			for (const call of run.earlierCalls.unmetOf(step.ref.id)) run.earlierCalls.meet(call);

		const recorded = earlier?.wait === 'passed' ? input : step.recordedResult();
		if (recorded && (await hasItsFiles(context, recorded.output))) {
			const calls = step.takeFromJournal();
			for (const call of calls ?? []) noteAccepted(step, call);
			if (calls) return this.useRecorded(recorded);
		}
		const hasWaited = isTimedWait(start.node) && earlier?.outputHashes !== undefined;
		return hasWaited ? input.output : undefined;
	}

	private async runLive(): Promise<StepOutput | null> {
		const { step, context, calls, given } = this.scope;
		const { run, start } = step;
		const { staticData, hasErrorBranch } = this.around;
		if (start.traits.optional && !context.continueOnFail())
			context.node.onError = 'continueRegularOutput';
		const watch = start.habits.hasSideEffects ? staticData.watch(start.node) : undefined;

		const [output, error] = await this.execute();
		if (step.heldCalls.some(({ isAnswered }) => !isAnswered)) return this.giveNothing();
		step.learnSecrets(output ?? []);
		step.reads.flush();
		if (!error || context.continueOnFail()) haltAtHiddenOutput(step, hasErrorBranch);
		if (run.halted) return this.stop(run.halted, error);
		if (error) return this.afterError(error);
		if (!output) return null;

		if (context.continueOnFail()) this.noteErrorItems(output);
		const asBefore = step.resultIfNothingNew();
		if (asBefore && (await hasItsFiles(context, asBefore.output))) {
			watch?.undo();
			step.source = 'journal';
			return this.useRecorded(asBefore);
		}
		const question = calls.changes.remade.askIfUsedIn(output);
		if (question) run.halt(question);
		// A sub-workflow that runs beside this step may have halted the run, too.
		if (run.halted) return this.stop(run.halted);
		if (watch) staticData.note(start.node, (step.sideEffects = watch.effects()));
		return withGiven(output, given);
	}

	private useRecorded({ output, sideEffects }: StepResult): StepOutput {
		const { step, context } = this.scope;
		if (sideEffects.length > 0) this.around.staticData.replay(step.start.node, sideEffects);
		// Its error items are on their output already, where n8n's sorting would drop them.
		context.node.onError = 'stopWorkflow';
		return output;
	}

	/** Never throws. */
	private async execute(): Promise<[output: StepOutput | null, error?: Error]> {
		const { calls } = this.scope;
		try {
			const output = await this.executeByTracking(this.wrappedContext());
			await calls.allEnded();
			return [output];
		} catch (error) {
			// Its earlier items may still be on their way to the helpers.
			await nextTick();
			await calls.allEnded();
			return [null, error as Error];
		}
	}

	private async executeByTracking(context: ExecuteContext): Promise<StepOutput | null> {
		const { scope } = this;
		const { run, start } = scope.step;
		// A Respond to Webhook node is left over from an older workflow. The shop has long had its answer.
		if (isRespondToWebhook(start.node)) return [context.getInputData()];
		switch (start.traits.tracking) {
			case 'requests':
				spareFinishedItems(scope, context);
				followRequests(scope, context);
				return await scope.execute(context);
			case 'subWorkflow':
				followSubWorkflows(scope, context, this.around.followSubWorkflow);
				return await scope.execute(context);
			case 'eachItem':
				return await runItemByItem(scope, context);
			case 'whole':
				return await runAsOneCall(scope, context);
			case 'app':
				return await runAppNode(scope, context);
			case 'wait':
				await run.fence.giveUpTurn();
				return await scope.execute(context);
			default:
				return await scope.execute(context);
		}
	}

	/** The context that the node gets. n8n's own stays as it is. */
	private wrappedContext(): ExecuteContext {
		const { context: real, step, given } = this.scope;
		const context = Object.create(real) as ExecuteContext;
		// A node goes through its items in order, and asks for item 0 in between for what all share.
		if (step.start.node.type !== CODE) {
			const getNodeParameter = (name: string, item: number, ...rest: []): unknown => {
				if (typeof item === 'number') this.item = Math.max(this.item ?? 0, item);
				return real.getNodeParameter(name, item, ...rest);
			};
			Object.assign(context, { getNodeParameter });
		}
		context.continueOnFail = () =>
			real.continueOnFail() || (this.item !== undefined && given.has(this.item));
		guardWait(step, context, this.around.prefix);
		this.keepExecutionId();
		return context;
	}

	/** `$execution.id` is a handy reference for an order's lines, but each attempt has another. */
	private keepExecutionId(): void {
		const { step, context } = this.scope;
		const { run, start } = step;
		if (start.parent || !start.habits.usesExecutionId) return;
		const id = run.earlierCalls.all.find(
			(call) =>
				isFinished(call) &&
				Object.values(call.request.fields).some((text) => text.includes(call.sentBy ?? '\0')),
		)?.sentBy;
		const { additionalKeys } = context as unknown as {
			additionalKeys?: IWorkflowDataProxyAdditionalKeys;
		};
		if (id && additionalKeys?.$execution) additionalKeys.$execution.id = id;
	}

	private noteErrorItems(output: StepOutput): void {
		const { step, calls } = this.scope;
		for (const item of output.flat().filter(isErrorItem)) {
			const input = step.start.node.type === CODE ? undefined : linksOf(item)[0]?.item;
			noteError(step, calls, wordsIn(item.json?.error ?? item.error), input);
		}
	}

	private afterError(error: Error): StepOutput {
		const { step, calls, context, given } = this.scope;
		// The node could make nothing of a person's answer, which is meant as its output anyway.
		if (given.size > 0 && context.getInputData().length === 1) return withGiven([[]], given);
		noteError(step, calls, error.message);
		if (context.continueOnFail()) throw error;
		step.noteInHistory('failed');
		throw forLog(error, step.run.options.withoutPerson);
	}

	/** No step runs behind this one, whatever its settings say. */
	private giveNothing(): StepOutput {
		Object.assign(this.scope.context.node, {
			onError: 'stopWorkflow',
			continueOnFail: false,
			alwaysOutputData: false,
		});
		return [];
	}

	/** Ends the run at this step, whatever its On Error says. */
	private stop(outcome: Outcome, error?: Error): StepOutput {
		const { context, step } = this.scope;
		const nothing = this.giveNothing();
		// With no items from any step, the execution comes to its end without an alert.
		if (outcome.kind !== 'failed' && outcome.kind !== 'misfit') return nothing;
		const forLookUp = this.around.askLookUp();
		if (stepOf(outcome)?.id === step.ref.id && forLookUp?.length !== 0)
			step.noteInHistory('failed');
		if (forLookUp) return forLookUp;
		const isTelling =
			error instanceof NodeApiError &&
			outcome.kind === 'failed' &&
			outcome.failure.verdict === 'refused';
		const told = isTelling ? error : toError(context.getNode(), describeCause(outcome));
		throw forLog(told, step.run.options.withoutPerson);
	}
}
