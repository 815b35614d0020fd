// Follows the sub-workflows that an Execute Sub-workflow step starts.
import type { ExecuteContext } from 'n8n-core';
import type { ExecuteWorkflowData, INodeExecutionData } from 'n8n-workflow';

import { clip } from '../../basics/text';
import type { CallRequest } from '../../model/call';
import { marksOfItem, type Refusal } from '../../worker/attempt/refusals';
import { FollowedWorkflow } from './followedWorkflow';
import { expectSubWorkflow } from './nodeTypes';
import { outputIn } from './outputs';
import type { StepRunner } from './stepRunner';

type Start = Parameters<ExecuteContext['executeWorkflow']>;

export function followSubWorkflows(runner: StepRunner, context: ExecuteContext): void {
	const native = context.executeWorkflow;
	let nth = 0;
	context.executeWorkflow = async (...start) => {
		const [workflow, items, callbacks, options] = start;
		const child = new SubWorkflow(runner, nth++, options?.doNotWaitToFinish ?? false);
		const recalled = child.recallRest();
		if (recalled) return recalled;
		if (!options?.doNotWaitToFinish)
			return await child.run(async () => await native.apply(context, start));

		// n8n would not say how it has ended. So it is awaited, but not by this step, whose time limit
		// and long Waits must not pass from one to the other.
		const additionalData = Object.assign(Object.create(context.additionalData) as object, {
			executionTimeoutTimestamp: undefined,
		});
		const apart = Object.assign(Object.create(context) as ExecuteContext, {
			additionalData,
			putExecutionToWait: async () => {},
		});
		const awaited: Start = [workflow, items, callbacks, { ...options, doNotWaitToFinish: false }];
		return await new Promise((resolve, reject) => {
			const running = child.run(
				async () => await native.apply(apart, awaited),
				(executionId) => resolve({ executionId, data: [null] }),
			);
			runner.step.run.include(running.then(resolve, reject));
		});
	};
}

class SubWorkflow {
	private readonly prefix: string;
	private readonly item?: number;

	constructor(
		private readonly runner: StepRunner,
		private readonly nth: number,
		private readonly isDetached: boolean,
	) {
		this.prefix = `${runner.step.start.place}/${nth}/`;
		this.item = runner.step.start.node.parameters.mode === 'each' ? runner.item : undefined;
	}

	/** What follows a long Wait inside it is n8n's, and counts as one call. */
	private get rest(): [CallRequest, nth: number] {
		return [
			{ target: 'the rest of a sub-workflow', fields: { place: this.prefix } },
			-2 - this.nth,
		];
	}

	/** Nothing unless an earlier attempt has taken it as far as a long Wait. */
	recallRest(): ExecuteWorkflowData | undefined {
		const { step, calls } = this.runner;
		const { earlierCalls } = step.run.journal;
		step.run.throwIfHalted();
		const record = calls.matching.recallOnly(...this.rest);
		if (!record) return undefined;
		for (const call of earlierCalls
			.allUnmet()
			.filter(({ place }) => place.startsWith(this.prefix))) {
			earlierCalls.take(call);
			step.include(call.position);
		}
		if (record.state === 'waiting' && !this.isDetached) throw step.run.halt({ kind: 'waiting' });
		const { answer = {} } = calls.recall({ item: this.item }, record);
		return {
			executionId: record.executionId ?? '',
			data: outputIn(answer, [0]) as INodeExecutionData[][],
		};
	}

	async run(
		start: () => Promise<ExecuteWorkflowData>,
		onStart?: (executionId: string) => void,
	): Promise<ExecuteWorkflowData> {
		const { step, workflow, context } = this.runner;
		let followed: FollowedWorkflow | undefined;
		const adopt = (first: ExecuteContext): void => {
			// Its output says nothing of whether the sub-workflow is through, so it has to start it again.
			if (this.isDetached) step.keepNoOutput();
			followed = new FollowedWorkflow(step.run, workflow.lists, first, {
				prefix: this.prefix,
				parent: step,
				marks: marksOfItem(step.inputMarks, this.item),
				lane: this.isDetached ? this.prefix : step.start.lane,
				onWait: async () => await this.recordRest(first.getExecutionId()),
			}).follow();
			onStart?.(first.getExecutionId());
		};
		return await expectSubWorkflow(context, adopt, start).catch((error: Error) => {
			this.noteFailure(error, followed?.meansToChange ?? true);
			throw error;
		});
	}

	/** Before n8n puts the execution aside, or another attempt could start a second one. */
	private async recordRest(executionId: string): Promise<void> {
		const { step, calls } = this.runner;
		const { journal, fence } = step.run;
		const record = calls.matching.toRecord(
			{ item: this.item },
			calls.matching.identify(...this.rest),
		);
		const position = journal.newPosition();
		step.putOnRecord();
		step.include(position);
		journal.putCall({ ...record, position, state: 'waiting', executionId });
		await fence.writer.save();
	}

	/** The parent may pass over the error, but not over a change that was never made. */
	private noteFailure({ message }: Error, meansToChange: boolean): void {
		const { step } = this.runner;
		const { run, ref, start } = step;
		if (run.halted) return;
		const isInside = ({ place }: Refusal): boolean => place.startsWith(this.prefix);
		const refusals = run.openRefusals().filter(isInside);
		if (refusals.length === 0) {
			const words = clip(run.options.secrets.mask(message));
			const own: Refusal = {
				step: ref,
				place: start.place,
				failure: { verdict: 'error', code: 'error', words, changing: false },
				dealtWith: false,
			};
			const cause = run.lastError && isInside(run.lastError) ? run.lastError : own;
			refusals.push({ ...cause, failure: { ...cause.failure, changing: meansToChange } });
		}
		for (const refusal of refusals) step.addRefusal(refusal, this.item);
	}
}
