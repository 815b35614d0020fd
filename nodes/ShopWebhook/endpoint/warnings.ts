import { clip, DAY_MS, HOUR_MS, MINUTE_MS, type EventRow } from '../inbox/rows';
import type { Warning } from '../inbox/warnings';

// Alerts filter on these markers, so they never change.
const FAILED = '[shop-webhook:failed]';
const WARNING = '[shop-webhook:warning]';

export const SHOP_FAILURE_LIMIT = 10;
export const REFUSALS_TO_WARN = 3;
export const OVERDUE_MS = 30 * MINUTE_MS;

/** Quotes someone else's text so that it stays on one line and cannot pass for ours. */
export function quote(value: unknown): string {
	return JSON.stringify(value).replace(
		/[\u007f-\u009f\u2028\u2029]/g,
		(char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}

export function failedAnnouncement(event: EventRow, path: string): string {
	const order = event.orderValue === null ? '' : `, order ${quote(event.orderValue)}`;
	return `${FAILED} The event ${quote(event.name)} (key ${quote(clip(event.key))}${order}) at the endpoint ${quote(path)} has failed. It is kept, but will not be tried again on its own. ${event.note ?? ''}`;
}

export const warningAnnouncement = (message: string, path: string): string =>
	`${WARNING} Endpoint ${quote(path)}: ${message}`;

export const refusalsWarning = (count: number, fix: string): Warning => ({
	kind: 'refusals',
	message: `${count} deliveries in a row were refused. If they come from the shop, it switches the endpoint off after ${SHOP_FAILURE_LIMIT}. The last one: ${fix}`,
	quietMs: HOUR_MS,
});

export const overdueWarning = (ageMs: number, paused: boolean): Warning => ({
	kind: 'overdue',
	message: `An event has been pending for ${Math.floor(ageMs / MINUTE_MS)} minutes. ${
		paused
			? 'Processing is paused: switch off "Pause Processing" and publish when you are ready.'
			: 'Look up the pending events with the Shop Webhook node to see what their attempts ran into.'
	}`,
	quietMs: 6 * HOUR_MS,
});

export const switchedOffWarning: Warning = {
	kind: 'switchedOff',
	message:
		'The shop has switched off another of its endpoints (notification.webhook_disabled). Find it in the shop, mend the cause, and switch it on again.',
	quietMs: 10 * MINUTE_MS,
};

export const wrongOutputsWarning: Warning = {
	kind: 'wrongOutputs',
	message:
		'An event was ignored, because the trigger has the outputs for "Shop" while its credential is for another sender. Choose that sender under "Outputs", publish, and replay the ignored events.',
	quietMs: DAY_MS,
};

export const vanishedWarning = (formerId: string, location: string): Warning => ({
	kind: `vanished ${formerId}`,
	message: `The inbox that this endpoint used before is gone, and ${location} is a different one. Events that were pending there will not run, and duplicates of earlier events will. Restore the old inbox if you can, and compare recent orders with the shop.`,
	quietMs: 36_500 * DAY_MS,
});
