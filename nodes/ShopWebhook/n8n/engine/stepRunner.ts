// Stands in for a node's `execute`: gives the recorded output, or runs the node with its calls followed.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExecuteContext } from 'n8n-core';
import { NodeApiError, type INodeType, type IWorkflowDataProxyAdditionalKeys } from 'n8n-workflow';

import { describeCause } from '../../messages/explain';
import { failureOf, stepOf, type Outcome } from '../../model/outcome';
import type { StepOutput } from '../../model/step';
import { isInDoubt } from '../../policy/calls/records';
import { wordsIn } from '../../policy/calls/refusalInside';
import { isErrorItem, linksOf } from '../../policy/calls/stepOutput';
import { CODE, isTimedWait } from '../../policy/steps';
import { outputAsBooked } from '../../worker/attempt/bookedValues';
import { StepCalls } from '../../worker/attempt/calls';
import { keepWay } from '../../worker/attempt/keepWay';
import type { Step } from '../../worker/attempt/step';
import { toError } from '../toError';
import type { ExecuteToTheEnd } from './agents';
import { forLog } from './errors';
import { spareFinishedItems } from './finishedItems';
import type { FollowedWorkflow } from './followedWorkflow';
import { finishedBeforeUpgrade, hasItsFiles, withGiven } from './outputs';
import { runAppNode, runAsOneCall, runItemByItem } from './ownClients';
import { followRequests } from './requests';
import {
	guardWait,
	haltAtHiddenInput,
	haltAtHiddenOutput,
	noteError,
	stopsAt,
} from './stepRefusals';
import { followSubWorkflows } from './subWorkflows';

export class StepRunner {
	/** The item that the node is working on, as far as its parameters tell. */
	item?: number;
	/** By item: what a person has entered in place of an answer. */
	readonly given = new Map<number | undefined, object[]>();
	calls: StepCalls;

	constructor(
		readonly workflow: FollowedWorkflow,
		readonly step: Step,
		readonly context: ExecuteContext,
		readonly execute: ExecuteToTheEnd,
		readonly type: INodeType,
	) {
		this.calls = new StepCalls(step, (failure) => stopsAt(this, failure));
	}

	async run(): Promise<StepOutput | null> {
		const { step, context } = this;
		const { run } = step;
		if (run.comparing?.hasSeenEnough()) run.halt({ kind: 'compared' });
		haltAtHiddenInput(this);
		if (run.halted) return this.stop(run.halted);

		const recorded = await this.fromJournal();
		if (recorded) return this.asFinal(recorded);
		if (step.start.nature.optional && !context.continueOnFail())
			context.node.onError = 'continueRegularOutput';

		let [output, error] = await this.attempt();
		if (this.calls.wasTurnedAside()) {
			this.calls = this.calls.again();
			[output, error] = await this.attempt();
		}
		if (!error || context.continueOnFail()) haltAtHiddenOutput(this);
		if (run.halted) return this.stop(run.halted, error);

		if (output) return await this.conclude(withGiven(outputAsBooked(step, output), this.given));
		if (!error) return this.keptWay([]) ?? null;
		// The node could make nothing of a person's answer, which is meant as its output anyway.
		if (this.given.size > 0 && context.getInputData().length === 1)
			return withGiven([[]], this.given);
		return this.keptWay([context.continueOnFail() ? step.start.itemCount : 0]) ?? this.fail(error);
	}

	private async fromJournal(): Promise<StepOutput | undefined> {
		const { step, context } = this;
		const { earlier, start, run } = step;
		// A listed step runs again, whatever it has booked before it was listed.
		if (start.nature.safe)
			for (const call of run.journal.earlierCalls.unmetOf(step.ref.id))
				run.journal.earlierCalls.take(call);

		if (earlier?.wait === 'passed' && step.takeFromJournal()) return [context.getInputData()];
		const recorded = step.recordedOutput();
		if (recorded && (await hasItsFiles(context, recorded)) && step.takeFromJournal())
			return recorded;
		const hasWaited = isTimedWait(start.node) && earlier?.digests !== undefined;
		if (hasWaited || (start.nature.following === 'wait' && run.comparing))
			return [context.getInputData()];
		return undefined;
	}

	/** Never throws. */
	private async attempt(): Promise<[output: StepOutput | null, error?: Error]> {
		// Each pass wraps the context's methods, so each gets a context of its own.
		const context = Object.create(this.context) as ExecuteContext;
		this.item = undefined;
		this.watchContext(context);
		try {
			const output = await this.runByNature(context);
			await this.calls.allEnded();
			return [output];
		} catch (error) {
			// Its earlier items may still be on their way to the helpers.
			await nextTurn();
			await this.calls.allEnded();
			return [null, error as Error];
		}
	}

	private async runByNature(context: ExecuteContext): Promise<StepOutput | null> {
		const finished = finishedBeforeUpgrade(this);
		if (finished) return finished;
		switch (this.step.start.nature.following) {
			case 'requests':
				spareFinishedItems(this, context);
				followRequests(this, context);
				return await this.execute(context);
			case 'subWorkflow':
				followSubWorkflows(this, context);
				return await this.execute(context);
			case 'eachItem':
				return await runItemByItem(this, context);
			case 'whole':
				return await runAsOneCall(this, context);
			case 'app':
				return await runAppNode(this, context);
			default:
				return await this.execute(context);
		}
	}

	private watchContext(context: ExecuteContext): void {
		const { context: real, step } = this;
		// A node goes through its items in order, and asks for item 0 in between for what all share.
		if (step.start.node.type !== CODE) {
			const getNodeParameter = (name: string, item: number, ...rest: []): unknown => {
				if (typeof item === 'number') this.item = Math.max(this.item ?? 0, item);
				return real.getNodeParameter(name, item, ...rest);
			};
			Object.assign(context, { getNodeParameter });
		}
		context.continueOnFail = () =>
			real.continueOnFail() || (this.item !== undefined && this.given.has(this.item));
		guardWait(this, context);
		this.keepExecutionId();
	}

	/** `$execution.id` is a handy reference for an order's lines, but each attempt has another. */
	private keepExecutionId(): void {
		const { earlierCalls } = this.step.run.journal;
		const id = earlierCalls.binding[0]?.sentBy;
		if (!id || this.workflow.origin.parent) return;
		const isUsed = JSON.stringify(this.step.start.node.parameters).includes('$execution.id');
		if (!isUsed || !earlierCalls.carried(id)) return;
		const { additionalKeys } = this.context as unknown as {
			additionalKeys?: IWorkflowDataProxyAdditionalKeys;
		};
		if (additionalKeys?.$execution) additionalKeys.$execution.id = id;
	}

	private async conclude(output: StepOutput): Promise<StepOutput> {
		const { step, context } = this;
		if (context.continueOnFail()) {
			for (const item of output.flat().filter(isErrorItem))
				noteError(
					this,
					wordsIn(item.json?.error ?? item.error),
					step.start.node.type === CODE ? undefined : linksOf(item)[0]?.item,
				);
		}
		const couldNotBeRecalled = step.earlierOutput() === undefined;
		step.hasSecrets = step.learnSecrets(output);
		// It ran only to tell its secret again. Its times and random ids stay as they were.
		const recorded =
			couldNotBeRecalled && step.hasSecrets && !step.repeats && step.recordedOutput();
		if (recorded && step.takeFromJournal()) return this.asFinal(recorded);
		const asBefore = step.outputAfterSameRefusals();
		if (asBefore && (await hasItsFiles(context, asBefore))) return this.asFinal(asBefore);

		const counts = output.map(({ length }) => length);
		if (context.node.onError === 'continueErrorOutput') {
			const errors = output.map((items) => items.filter(isErrorItem).length);
			errors.forEach((count, index) => (counts[index] -= count));
			counts.push(errors.reduce((sum, count) => sum + count, 0));
		}
		if (context.node.alwaysOutputData) counts[0] ||= 1;
		return this.keptWay(counts) ?? output;
	}

	private keptWay(counts: number[]): StepOutput | undefined {
		const kept = keepWay(this.step, counts, this.context.getInputData());
		for (const { step, output } of kept?.restored ?? []) this.workflow.replaceOutput(step, output);
		return kept && this.asFinal(kept.output);
	}

	/** Its error items are on their output already, where n8n's sorting would drop them. */
	private asFinal(output: StepOutput): StepOutput {
		this.context.node.onError = 'stopWorkflow';
		return output;
	}

	private fail(error: Error): never {
		noteError(this, error.message);
		if (this.context.continueOnFail()) throw error;
		this.step.noteInHistory('failed');
		throw forLog(error, this.step.run.options.withoutPerson);
	}

	/** Ends the run at this step, whatever its On Error says. */
	private stop(outcome: Outcome, error?: Error): StepOutput {
		const { context, step } = this;
		Object.assign(context.node, {
			onError: 'stopWorkflow',
			continueOnFail: false,
			alwaysOutputData: false,
		});
		// With no items from any step, the execution comes to its end without an alert.
		if (outcome.kind !== 'failed' && outcome.kind !== 'misfit') return [];
		const { journal, options } = step.run;
		if (options.lookUps?.question) return [];
		if (stepOf(outcome)?.id === step.ref.id) step.noteInHistory('failed');
		const call = journal.call(failureOf(outcome)?.call ?? -1);
		const isOwnDoubt =
			call &&
			isInDoubt(call) &&
			step.callPositions.has(call.position) &&
			call.stepId === step.ref.id;
		const toLookUp = isOwnDoubt && this.workflow.branches.ask(step, call, context.getInputData());
		if (toLookUp) return toLookUp;
		const isTelling =
			error instanceof NodeApiError &&
			outcome.kind === 'failed' &&
			outcome.failure.verdict === 'refused';
		const told = isTelling ? error : toError(context.getNode(), describeCause(outcome));
		throw forLog(told, options.withoutPerson);
	}
}
