// Stands in for a node's `execute`: gives the recorded output, or runs the node with its calls followed.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExecuteContext } from 'n8n-core';
import { NodeApiError, type INodeType } from 'n8n-workflow';

import { clip } from '../../basics/text';
import { describeCause } from '../../messages/explain';
import type { Failure } from '../../model/call';
import { stepOf, type Outcome, type StepFailure } from '../../model/outcome';
import type { StepOutput } from '../../model/step';
import { wordsIn } from '../../policy/calls/refusalInside';
import { isErrorItem, linksOf } from '../../policy/calls/stepOutput';
import { CODE, HTTP_REQUEST, isTimedWait, looksAtAnswer, meansToChange } from '../../policy/steps';
import { StepCalls } from '../../worker/attempt/calls';
import { keepWay } from '../../worker/attempt/keepWay';
import { allMarks, type Refusal } from '../../worker/attempt/refusals';
import type { Step } from '../../worker/attempt/step';
import { toError } from '../toError';
import type { ExecuteToTheEnd } from './agents';
import { isDeclarative } from './declarative';
import type { FollowedWorkflow } from './followedWorkflow';
import { finishedBeforeUpgrade, hasItsFiles, withGiven } from './outputs';
import { runAppNode, runAsOneCall, runItemByItem } from './ownClients';
import { followRequests } from './requests';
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
		this.calls = new StepCalls(step, (failure) => this.stopsAt(failure));
	}

	async run(): Promise<StepOutput | null> {
		const { step, context } = this;
		const { run } = step;
		if (run.comparing?.hasSeenEnough()) run.halt({ kind: 'compared' });
		this.refuseHiddenRefusal();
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
		const hidden = step.refusals.find(({ refusal }) => refusal.failure.inside)?.refusal;
		if (hidden && !this.takesHiddenRefusal() && !(error && !context.continueOnFail()))
			run.halt({ kind: 'failed', step: hidden.step, failure: hidden.failure });
		if (run.halted) return this.stop(run.halted, error);

		if (output) return this.conclude(withGiven(output, this.given));
		if (!error) return this.keptWay([]) ?? null;
		// The node could make nothing of a person's answer, which is meant as its output anyway.
		if (this.given.size > 0 && context.getInputData().length === 1)
			return withGiven([[]], this.given);
		return this.keptWay([context.continueOnFail() ? step.start.itemCount : 0]) ?? this.fail(error);
	}

	/** The next step may get a refusal that looks like a result only if it looks at it. */
	private refuseHiddenRefusal(): void {
		const { run, start, inputMarks } = this.step;
		for (const { refusal, branched } of allMarks(inputMarks)) {
			const source = start.from.find((input) => input?.step.start.place === refusal.place)?.step;
			const isHidden =
				source && refusal.failure.inside && !branched && source.start.node.type !== CODE;
			if (isHidden && !looksAtAnswer(start.node, refusal.step.name))
				run.halt({ kind: 'failed', step: refusal.step, failure: refusal.failure });
		}
	}

	private takesHiddenRefusal(): boolean {
		const { node } = this.step.start;
		const next = this.workflow.nodesAfter(node.name);
		if (
			this.context.node.onError === 'continueErrorOutput' &&
			this.workflow.nodesAfter(node.name, 1).length > 0
		)
			return true;
		return (
			(node.type === CODE && looksAtAnswer(node, node.name)) ||
			next.some((other) => looksAtAnswer(other, node.name))
		);
	}

	/** Nodes that send all items at once would otherwise send the rest, and only then fail. */
	private stopsAt({ inside }: Failure): boolean {
		const { node } = this.step.start;
		if (node.type === CODE) return false;
		if (inside) return !this.takesHiddenRefusal();
		const sendsAllAtOnce = node.type === HTTP_REQUEST || isDeclarative(this.type);
		return (
			sendsAllAtOnce &&
			!this.context.continueOnFail() &&
			!JSON.stringify(node.parameters).includes('"neverError":true')
		);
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
		context.putExecutionToWait = async (until) => {
			if (step.run.comparing) return;
			// Nobody would hear of it until the wait is over, or ever if this is a sub-workflow.
			const { prefix, parent } = this.workflow.origin;
			const isTaken = (refusal: Refusal): boolean =>
				!parent &&
				allMarks(step.inputMarks).some((mark) => mark.refusal === refusal && mark.branched);
			const open = step.run
				.openRefusals()
				.find((refusal) => refusal.place.startsWith(prefix) && !isTaken(refusal));
			if (open)
				throw step.run.halt({
					kind: 'failed',
					step: open.step,
					failure: open.failure,
					passedOver: true,
				});
			await real.putExecutionToWait(until);
		};
	}

	private conclude(output: StepOutput): StepOutput {
		const { step, context } = this;
		if (context.continueOnFail()) {
			for (const item of output.flat().filter(isErrorItem))
				this.noteError(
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

	/** On Error may pass over it, but a change that was never made must keep the event from being done. */
	private noteError(message: string, item?: number): void {
		const { step, calls } = this;
		const { node, nature, place } = step.start;
		const own = step.refusals
			.filter((one) => item === undefined || (one.item ?? item) === item)
			.map(({ refusal }) => refusal);
		const cause = own.find(({ failure }) => failure.changing) ?? own.at(-1);
		const isOneCallPerItem =
			node.type !== CODE && ['requests', 'eachItem', 'whole'].includes(nature.following);
		const wasCalled =
			isOneCallPerItem && (cause !== undefined || (item !== undefined && calls.items.has(item)));
		const isUnsent =
			!cause?.failure.changing &&
			!wasCalled &&
			nature.following !== 'subWorkflow' &&
			meansToChange(node, nature);

		const words = clip(step.run.options.secrets.mask(message));
		const failure: StepFailure = cause?.failure ?? {
			verdict: 'error',
			code: 'error',
			words,
			changing: false,
		};
		const refusal = {
			step: step.ref,
			place,
			failure: { ...failure, changing: isUnsent },
			dealtWith: false,
		};
		if (isUnsent) step.addRefusal(refusal, item);
		step.run.lastError = isUnsent ? refusal : (cause ?? refusal);
	}

	private fail(error: Error): never {
		this.noteError(error.message);
		if (!this.context.continueOnFail()) this.step.noteInHistory('failed');
		throw error;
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
		if (stepOf(outcome)?.id === step.ref.id) step.noteInHistory('failed');
		const isTelling =
			error instanceof NodeApiError &&
			outcome.kind === 'failed' &&
			outcome.failure.verdict === 'refused';
		throw isTelling ? error : toError(context.getNode(), describeCause(outcome));
	}
}
