// What is told of an order that is announced twice, too early, or where nothing is wired.
import { clip, counted, quote } from '../basics/text';
import { DAY_MS, HOUR_MS } from '../basics/time';
import type { Ledger, UnheardKind } from '../model/ledger';
import type { Bar } from '../model/order';
import type { Warning } from '../model/warning';
import type { TwiceWired } from '../policy/orders/twiceWired';

export const BARS: Record<Bar, string> = {
	draft: 'Not run, because the order is only a draft. It runs if it is placed.',
	unpaid:
		'Not run, because "Order Opens When" is set to paid, and it did not bring a whole, paid order.',
	cancelled:
		'Not run, because the order was cancelled before anything was booked. It runs if the shop revives it.',
	again: 'Not run, because another event had announced this order already, or what happened to it.',
	outdated: 'Not run, because a newer version of the order has come.',
	unchanged: 'Not run, because the order was the same as before, but for its time.',
	replaced: "Not run, because the order's opening has taken over its newest version.",
	discarded: "Not run, because someone has said to discard its shop's orders.",
	earlier: 'Not run, because it happened before its output was wired.',
	undated:
		'Not run, because it may have happened before its output was wired. If the ERP lacks it, replay it.',
};

const UNKNOWN_TIME =
	'a time that the inbox has forgotten or never knew: before a restore, before the shop connection, or longer ago than orders are kept';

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

export const SAME_SALE_ADVICE =
	'What to do: To book it once, write both names under the trigger\'s option "Once per Order" (oncePerOrder), or take one of the wires away, and publish. If both should run, use Endpoint: Confirm Wiring in the Shop Webhook node while one waits.';

export const describeTwiceWired = ({ events, step }: { events: string[]; step: string }): string =>
	`One payment sends both ${events.map(quote).join(' and ')}, and both lead to the step ${quote(step)}, which would book it twice. So the second waits. ${SAME_SALE_ADVICE}`;

export const twiceWiredWarning = (found: TwiceWired, version: string): Warning => ({
	kind: `twiceWired ${version}`,
	message: describeTwiceWired(found),
	quietMs: DAY_MS,
});

export const sameSaleWarning = (found: { events: string[]; step: string }): Warning => ({
	kind: 'sameSale',
	message: describeTwiceWired(found),
	quietMs: 6 * HOUR_MS,
});

export const thinEventWarning = (name: string): Warning => ({
	kind: 'thinEvents',
	message: `Stripe sends thin events such as ${quote(clip(name))}. They carry no data, so they are ignored, and nothing is booked. What to do: In Stripe, make an event destination with the payload style Snapshot, and put its secret into the credential.`,
	quietMs: HOUR_MS,
});

export const loopWarning = (number: string | null, runs: number): Warning => ({
	kind: 'loop',
	message: `${runs} updates of ${number ? `order ${quote(number)}` : 'one order'} in a row have each written to the shop, which then sent the next one. Its further updates wait, and so do those of other orders in such a loop. What to do: Write only values that stay the same, so no time, or only when the order lacks them. Then publish, or use Resume on the waiting event.`,
	quietMs: HOUR_MS,
});

export const HAPPENED: Record<UnheardKind, string> = {
	paid: 'paid',
	shipped: 'completed',
	edited: 'edited',
	refund: 'refunded',
	cancelled: 'cancelled',
	deleted: 'deleted',
	revived: 'revived',
	refundDeleted: 'a refund deleted',
};

export function unheardWarning(count: number, examples: Ledger[]): Warning {
	const named = examples.map(
		({ number, unheard }) =>
			`${quote(number ?? '?')} (${unheard.map((kind) => HAPPENED[kind]).join(', ')})`,
	);
	return {
		kind: 'unheard',
		message: `${counted(count, 'order has', 'orders have')} changed in the shop, and no event has run for that, such as ${named.join(', ')}. So the ERP may be wrong. What to do: Put them right there; the dashboard lists them. If the trigger has no outputs for Edited, Refunded and Cancelled yet, add them under "Further Outputs".`,
		quietMs: DAY_MS,
	};
}
