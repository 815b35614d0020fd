// What the engine hands over for each call, and the call's way through the fence.
import { describeError } from '../../basics/failures';
import { ONLY_READS } from '../../messages/lookUps';
import type { Answer, CallKind, CallRecord, CallRequest, Failure } from '../../model/call';
import type { StepFailure } from '../../model/outcome';
import type { Step } from './step';

export interface Call {
	kind: CallKind;
	request(): CallRequest;
	host?: string;
	/** The input item that it is made for. */
	item?: number;
	check?(): Promise<Failure | undefined>;
	/** It stands for a whole step that may yet turn out to make its calls through the helpers. */
	provisional?: boolean;
}

export interface Reply {
	/** Nothing if the call was accepted. */
	failure?: Failure;
	answer?: Answer;
	/** It was not sent now. */
	recalled?: boolean;
}

/** `keep` says whether the answer is needed in a form that can be stored. */
export type Send = (keep: boolean) => Promise<Reply>;

/** Throws unless the call may leave. Gives what to do if it is then accepted. */
export async function depart(
	step: Step,
	call: Call,
	record?: CallRecord,
): Promise<(() => Promise<void>) | undefined> {
	const { run, ref, start } = step;
	const changing = call.kind === 'changing';
	if (changing && run.options.onlyReads && !start.nature.safe) {
		const failure: StepFailure = { verdict: 'error', code: 'changes', words: ONLY_READS, changing };
		throw run.halt({ kind: 'failed', step: ref, failure });
	}
	if (run.options.onlyReads) run.asked.push(call.request());
	const departure = { ...call, step: ref, nature: start.nature, changing, record };
	const passed = await run.fence
		.pass(departure, () => !run.halted)
		.catch((error: unknown) => {
			// Whatever On Error says, the run must not go on as if the call had failed.
			const words = describeError(error);
			const failure: StepFailure = { verdict: 'error', code: 'inbox', words, changing: false };
			throw run.halt({ kind: 'failed', step: ref, failure });
		});
	if (passed.kind === 'held') throw run.halt(passed);
	// n8n runs a step that it has begun even if the execution was stopped meanwhile.
	run.throwIfHalted();
	step.hasSent ||= call.kind !== 'login';
	return passed.ailing ? async () => await run.fence.noteRecovery(departure) : undefined;
}
