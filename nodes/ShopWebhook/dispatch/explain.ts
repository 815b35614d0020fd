import { quote } from '../endpoint/warnings';
import { clip } from '../inbox/rows';
import type { Decision } from './decide';
import type { Ending } from './ending';

const names = (steps: string[]): string => steps.map(quote).join(', ');

/** What happened in an attempt that did not succeed. */
export function describeEnding(ending: Ending): string | undefined {
	switch (ending.kind) {
		case 'failed': {
			const finished = ending.finished.length
				? `These steps finished: ${names(ending.finished)}.`
				: 'No step finished.';
			const what = ending.failedStep ? `The step ${quote(ending.failedStep)}` : 'The execution';
			return `${finished} ${what} failed with ${quote(clip(ending.error))}.`;
		}
		case 'stopped':
			return 'The execution was stopped or timed out, so the outcome is unknown.';
		case 'lost':
			return 'The execution left no usable record (n8n crashed, or does not save executions), so the outcome is unknown.';
		default:
			return undefined;
	}
}

const REPLAY_ANYWAY = 'Replay with "Allow Repeating Steps" switched on';

/** Tells someone who is no programmer why an event has failed, and the ways on. */
export function explainFailure(
	ending: Ending,
	{ reason, risk, wouldRepeat }: Extract<Decision, { action: 'fail' }>,
	executionId: string,
): string {
	const why = {
		partlyDone: `Another try would repeat ${names(wouldRepeat)}.`,
		unknown: 'Another try could do something twice.',
		gaveUp: 'The time under "Keep Trying For" is up.',
		never: 'Retries are switched off.',
	}[reason];
	const waysOn = {
		partlyDone: `Finish the rest by hand or with n8n's Retry on execution ${executionId}, then use Mark Done in the Shop Webhook node. If repeating does no harm, use ${REPLAY_ANYWAY}, and consider the option "Steps Safe to Repeat".`,
		unknown: `Check in your other systems what execution ${executionId} got done. If everything, use Mark Done in the Shop Webhook node; if nothing, ${REPLAY_ANYWAY}.`,
		none: `Mend the cause, which execution ${executionId} shows, then use Replay in the Shop Webhook node.`,
	}[risk ?? 'none'];
	return `${describeEnding(ending)} ${why} What to do: ${waysOn}`;
}
