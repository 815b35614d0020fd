// What is told of an order that is announced twice, too early, or where nothing is wired.
import { clip, quote } from '../basics/text';
import { DAY_MS, HOUR_MS } from '../basics/time';
import type { Bar } from '../model/order';
import type { Warning } from '../model/warning';
import type { TwiceWired } from '../policy/orders/twiceWired';

export const BARS: Record<Bar, string> = {
	draft: 'Not run, because the order is only a draft. It runs if it is placed.',
	unpaid:
		'Not run, because "Order Opens When" is set to paid, and it did not bring a whole, paid order.',
	again: 'Not run, because another event had announced this order already.',
};

const UNKNOWN_TIME =
	'a time that the inbox has forgotten or never knew: before a restore, before the shop connection, or longer ago than "Keep Keys For"';

export const FORGOTTEN = `This order may be from ${UNKNOWN_TIME}. So it may have run before.`;

export const KNOWN_BUT_IGNORED =
	'The order has come before, but was ignored. Get says why, and Replay lets it run.';

export const noNumberWarning = (fields: string[]): Warning => ({
	kind: 'noNumber',
	message: `A new order has nothing at ${quote(fields.join(', '))}, where "Order Number Field" says its number is. It runs, but would run again if it were announced again. What to do: Correct that option.`,
	quietMs: DAY_MS,
});

export const sharedNumberWarning = (fields: string[]): Warning => ({
	kind: 'sharedNumber',
	message: `An order was ignored, because another with a different id has the same value at ${quote(fields.join(', '))}. What to do: If they are two orders, remove or correct "Order Number Field", and replay the ignored one with "Allow Repeating Steps".`,
	quietMs: HOUR_MS,
});

export const onlyPaymentsWarning: Warning = {
	kind: 'onlyPayments',
	message:
		'Payments come, but no checkout, so with "Order Opens When" set to paid nothing runs. What to do: Have the shop send its checkouts too. If it has none, remove that option, publish, and replay the ignored events.',
	quietMs: DAY_MS,
};

export const forgottenWarning: Warning = {
	kind: 'forgotten',
	message: `Imported or fetched orders are from ${UNKNOWN_TIME}. They may have run before, so they are marked as failed. What to do: Look each up in the ERP, and answer its question in the dashboard, or with the Shop Webhook node.`,
	quietMs: HOUR_MS,
};

export const lostWireWarning = (name: string, pattern: string | null): Warning => ({
	kind: `lostWire ${pattern}`,
	message: `The output for ${quote(clip(name))} had a wire, and has none now, so such events do not reach the steps behind it. What to do: Wire it again, publish, and replay the ignored events. If it is meant so, use Endpoint: Confirm Wiring in the Shop Webhook node.`,
	quietMs: HOUR_MS,
});

export const describeTwiceWired = ({ events, step }: TwiceWired): string =>
	`One payment sends both ${events.map(quote).join(' and ')}, and both lead to the step ${quote(step)}, which would book it twice. What to do: Write both names under the trigger's option "Once per Order" (oncePerOrder), or take one of the wires away.`;

export const twiceWiredWarning = (found: TwiceWired, version: string): Warning => ({
	kind: `twiceWired ${version}`,
	message: describeTwiceWired(found),
	quietMs: DAY_MS,
});
