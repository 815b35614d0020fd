// Tells someone who is no programmer what happened, and the one thing that is safe to do.
import { counted, quote } from '../basics/text';
import type { Decision, Trouble } from '../policy/decide';
import type { Ending } from '../policy/ending';
import { toFault } from '../policy/faults';

export const ALLOW_REPEAT = '"Allow Repeating Steps"';
export const IT_DID = '"It Took Effect"';
export const IT_DID_NOT = '"It Did Not Take Effect"';

export function describeEnding(ending: Trouble): string {
	if (ending.kind === 'misfit') return `It cannot go on from where it stopped: ${ending.why}.`;
	if (ending.kind === 'unknown') {
		const what = ending.stepName ? `the step ${quote(ending.stepName)}` : 'the execution';
		const how = ending.error
			? `failed with ${quote(toFault(ending.error).answer)}`
			: 'did not end well';
		return `${ending.afterWait ? 'After a long wait,' : 'Its steps could not be followed, and'} ${what} ${how}.`;
	}
	const name = ending.step && quote(ending.step.name);
	if (ending.kind === 'failed') {
		const { answer } = toFault(ending.error);
		return `${name ? `The step ${name}` : 'The execution'} failed with ${quote(answer)}.`;
	}
	const what = {
		crashed: 'n8n crashed or froze',
		timedOut: 'The execution timed out',
		stopped: 'Someone stopped the execution',
	}[ending.kind];
	return name ? `${what} in the step ${name}.` : `${what}.`;
}

function partOf(ending: Trouble): string {
	const step = 'step' in ending ? ending.step : undefined;
	if (!step) return '';
	const calls = `${counted(step.calls, 'call')} succeeded${step.allAtOnce ? '' : ' as far as n8n can tell'}`;
	return `It had ${counted(step.items, 'item')}, and ${calls}, so part of it may have been done. Loop Over Items in front of such a step lets it resume item by item.`;
}

function waysOn(ending: Trouble, { reason, doubt }: Extract<Decision, { action: 'fail' }>): string {
	if (reason === 'partlyDone')
		return `Add by hand what this step left out, then use Resume in the Shop Webhook node with ${IT_DID}.`;
	if (doubt === 'step')
		return `Look in the other system whether this step took effect, then use Resume in the Shop Webhook node with ${IT_DID_NOT}, or with ${IT_DID} and whatever later steps need of its answer.`;
	if (doubt === 'run')
		return 'Check in your other systems what it got done, do the rest by hand, then use Mark Done in the Shop Webhook node.';
	if (ending.kind === 'misfit')
		return 'If you can undo that, publish and use Resume in the Shop Webhook node. Otherwise do the rest by hand, then use Mark Done.';
	return `${reason === 'stopped' ? 'When it should go on,' : 'Mend the cause, then'} use Resume in the Shop Webhook node. Nothing will run twice.`;
}

export function explain(ending: Trouble, decision: Decision): string {
	const happened = describeEnding(ending);
	if (decision.action === 'resume') {
		if (!decision.lasting) return `${happened} It will go on from there by itself.`;
		const login = ending.kind === 'failed' && ['401', '403'].includes(ending.error.code ?? '');
		const mend = login
			? 'Check the credential. If an earlier step logs in, list it under "Steps Safe to Repeat" and publish'
			: 'Mend the cause, and publish if that changed the workflow';
		return `${happened} Waiting seldom helps with that. What to do: ${mend}. The event then goes on from this step; Resume in the Shop Webhook node makes it do so now.`;
	}
	const why = {
		unanswered: 'It may have taken effect, so the outcome is unknown.',
		partlyDone: partOf(ending),
		stopped: decision.doubt ? 'It may have taken effect, so the outcome is unknown.' : '',
		unknown: 'Any step may have taken effect, so the outcome is unknown.',
		misfit: '',
		gaveUp: 'The time under "Keep Trying For" is up.',
		never: 'Retries are switched off.',
	}[decision.reason];
	return [happened, why, `What to do: ${waysOn(ending, decision)}`].filter(Boolean).join(' ');
}

export const explainHeld = ({ step, why }: Extract<Ending, { kind: 'held' }>): string =>
	why === 'down'
		? `Stopped before the step ${quote(step.name)}, which is down. The event goes on from there when the step works again.`
		: `Stopped before the step ${quote(step.name)}, because n8n was shutting down. The event goes on from there by itself.`;

export const RESTORED_NOTE = `It was open when the backup was made, and may have run since. What to do: Look in your other systems. If it is complete there, use Mark Done in the Shop Webhook node; if nothing more was done than its history shows, use Resume with ${IT_DID_NOT}.`;
