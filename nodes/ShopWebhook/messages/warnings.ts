import { clip, counted, quote } from '../basics/text';
import { DAY_MS, HOUR_MS, inZone, MINUTE_MS } from '../basics/time';
import type { OutageRow } from '../model/rows';
import type { Warning } from '../model/warning';
import { describeCode } from './explain';

// Alerts filter on these markers, so they never change.
export const FAILED = '[shop-webhook:failed]';
export const WARNING = '[shop-webhook:warning]';
/** Ends n8n's own error for an attempt. It must not look like the other two. */
export const HANDLED = '[handled by shop-webhook]';

const ONCE_MS = 36_500 * DAY_MS;

export const executionUrl = (baseUrl: string, workflowId: string, executionId: string): string =>
	`${baseUrl.replace(/\/$/, '')}/workflow/${workflowId}/executions/${executionId}`;

export const warningAnnouncement = (message: string, path: string): string =>
	`${WARNING} Endpoint ${quote(path)}: ${message}`;

const minutes = (ms: number): string => counted(Math.floor(ms / MINUTE_MS), 'minute');

export const overdueWarning = (ageMs: number, paused: boolean): Warning => ({
	kind: 'overdue',
	message: `An event has been pending for ${minutes(ageMs)}. ${
		paused
			? 'Processing is paused: when you are ready, use Unpause, or switch off the option "Pause Processing" and publish.'
			: 'Look up the pending events with the Shop Webhook node to see what their attempts ran into. If there are just too many: orders that read before they book take turns, and the option "Let Orders Overlap" lifts that.'
	}`,
	quietMs: 6 * HOUR_MS,
});

export const longRunWarning = (ageMs: number): Warning => ({
	kind: 'longRun',
	message: `An event has been running, or waiting for n8n to start it, for ${minutes(ageMs)}. Look at the workflow's executions, and in queue mode at the workers.`,
	quietMs: 6 * HOUR_MS,
});

export const VANISHED = 'vanished';

export const vanishedWarning = (formerId: string, location: string): Warning => ({
	kind: `${VANISHED} ${formerId}`,
	message: `The inbox that this endpoint used before is gone, and ${location} is a different one. Events that were pending there will not run, and duplicates of earlier events will. If you have the old one, bring it here with shop-webhook backup and restore. Then compare recent orders with the shop.`,
	quietMs: ONCE_MS,
});

export const RESTORED =
	'The inbox was restored from a backup, and has forgotten what came after that. So processing is paused. What to do: Compare the orders since the backup in the shop with those in the ERP. Events that were open in the backup are marked as failed, and so is an older order that is sent again or imported; each says what to do. Use Unpause when that is done, and the sender has no retries left from before the restore.';

export const restoredWarning: Warning = {
	kind: 'restored',
	message: RESTORED,
	quietMs: 0,
};

export const silentReceiverWarning: Warning = {
	kind: 'silentReceiver',
	message:
		'The receiver is not running, or cannot reach the inbox, so deliveries that go to it fail. Start it, and read its log. If you no longer use one, delete receiver.key beside the built-in inbox, or empty "Receiver Key" in the inbox credential.',
	quietMs: 6 * HOUR_MS,
};

export const strandedWarning = (count: number, received: boolean): Warning => ({
	kind: 'stranded',
	message: `Its workflow is no longer published, and ${counted(count, 'event')} will not run${received ? ', nor any that the receiver stores from now on' : ''}. Publish it again, or another workflow with the same path and credential. If it is gone for good, use Endpoint: Remove in the Shop Webhook node.`,
	quietMs: DAY_MS,
});

const handOverAdvice = (me: string): string =>
	`If this n8n is to replace the other, use Endpoint: Hand Over in the Shop Webhook node, with the code ${me}.`;

export const foreignProblem = (me: string): string =>
	`This endpoint belongs to another n8n that uses the same inbox, so this one gets none of its events. If this is a copy for testing, give it an inbox of its own, such as another schema. ${handOverAdvice(me)}`;

export const twinWarning = (path: string, me: string): Warning => ({
	kind: `twin ${path}`,
	message: `The same trigger has the endpoint ${quote(path)} in this inbox, which belongs to another n8n. This n8n gets none of its events, only those sent to its own path. ${handOverAdvice(me)}`,
	quietMs: ONCE_MS,
});

export const describeUnknownSteps = (names: string[]): string =>
	`A list of steps under the trigger's Options names ${names.map(quote).join(', ')}, but the workflow has no node of that name. Write each name exactly as on the canvas, one per line.`;

export const unknownStepsWarning = (names: string[]): Warning => ({
	kind: `unknownSteps ${clip(names.join('\n'))}`,
	message: describeUnknownSteps(names),
	quietMs: DAY_MS,
});

export const loginsByNameWarning = (names: string[]): Warning => ({
	kind: 'loginsByName',
	message: `Before this update, these steps counted as logins because of their names: ${names.map(quote).join(', ')}. They now count as changes, and are not repeated. What to do: If one of them does log in, name it under the trigger's option "Steps Safe to Repeat", and publish.`,
	quietMs: DAY_MS,
});

export const unfollowedWarning: Warning = {
	kind: 'unfollowed',
	message:
		'This n8n does not let the trigger follow the steps of a run. Events still run, but a whole run counts as one call: each failure is left to a person, and calls are not paced. Look for an update of n8n-nodes-shop-webhook.',
	quietMs: DAY_MS,
};

export const describeOutage = (outage: OutageRow, waiting: number, timeZone: string): string =>
	`The step ${quote(outage.stepName)} has been down since ${inZone(outage.since, timeZone)}, with ${describeCode(outage.fault)}. ${waiting > 0 ? counted(waiting, 'event waits', 'events wait') : 'Events that need it wait'} for it.`;

export const downWarning = (outage: OutageRow, waiting: number, timeZone: string): Warning => ({
	kind: `down ${outage.stepId}`,
	message: `${describeOutage(outage, waiting, timeZone)} One event at a time tries it, and all go on by themselves when it is back. What to do: Check the other system.`,
	// A step that comes and goes is not announced each time.
	quietMs: MINUTE_MS,
});

export const upWarning = (outage: OutageRow, waiting: number, timeZone: string): Warning => ({
	kind: `up ${outage.stepId}`,
	message: `The step ${quote(outage.stepName)} works again, after failing with ${describeCode(outage.fault)} since ${inZone(outage.since, timeZone)}.${waiting > 0 ? ` ${counted(waiting, 'event')} waited for it, and will now go on.` : ''}`,
	quietMs: 0,
});
