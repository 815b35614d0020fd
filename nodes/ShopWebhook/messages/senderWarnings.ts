// What is told of deliveries, by their sender's own rules.
import { counted, quote } from '../basics/text';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../basics/time';
import type { Warning } from '../model/warning';
import { isMismatch } from '../policy/senderMismatch';
import type { Routing } from '../policy/outputs';
import { REJECTIONS_TO_WARN } from '../policy/rejections';
import { isWellKnown, senderOf } from '../senders';
import { neverRetries } from '../senders/sender';
import { isDelayedPayment } from '../senders/stripe';
import { SENDER_ERROR } from '../senders/woocommerce';

export const describeRejections = (count: number, sender: string | null): string =>
	`${count} deliveries in a row were refused. ${senderOf(sender).retries.rules}`;

export const describeLoss = (count: number, sender: string | null): string =>
	`${counted(count, 'delivery was', 'deliveries were')} refused, so compare the latest orders with the shop. ${senderOf(sender).retries.rules}`;

/** `lost` counts the refusals that may have been the sender's, in a row or not. */
export function rejectionsWarning(
	sender: string | null,
	{ inRow, lost, fix }: { inRow: number; lost: number; fix: string },
): Warning | undefined {
	if (lost > 0 && neverRetries(senderOf(sender)))
		return {
			kind: 'lost',
			message: `${describeLoss(lost, sender)} The cause: ${fix}`,
			quietMs: HOUR_MS,
		};
	if (inRow < REJECTIONS_TO_WARN) return undefined;
	return {
		kind: 'refusals',
		message: `${describeRejections(inRow, sender)} The last one: ${fix}`,
		quietMs: HOUR_MS,
	};
}

export const WITHOUT_TLS =
	"The shop's address is HTTP without TLS, so orders and the webhook secret travel unencrypted. Use https:// if the shop has it.";

export const describeOtherShop = (sender: string, shop: string): string =>
	`The Shop Connection is for ${senderOf(shop).label}, but "Sender" in the Webhook Secret is "${senderOf(sender).label}". Choose the same in both.`;

export const SENDER_ERROR_ADVICE =
	'WooCommerce sent an error in place of an order or other object, and will not send that again. The user who saved the webhook may not read it: save the webhook again as an administrator, and compare the latest orders with the shop. Then use Mark Done on these events.';

/** For events that must not be ignored without a word. */
export function ignoredWarning(name: string): Warning | undefined {
	if (name === SENDER_ERROR)
		return { kind: 'senderError', message: SENDER_ERROR_ADVICE, quietMs: HOUR_MS };
	if (isDelayedPayment(name)) {
		const message = `Stripe has sent ${quote(name)}, the outcome of a payment that was still open at the checkout, and the trigger has no output for it. Add one under "Further Outputs", publish, and replay the ignored events.`;
		return { kind: `delayed ${name}`, message, quietMs: HOUR_MS };
	}
	if (name !== 'notification.webhook_disabled') return undefined;
	const message =
		'The shop has switched off another of its endpoints (notification.webhook_disabled). Find it in the shop, mend the cause, and switch it on again.';
	return { kind: 'switchedOff', message, quietMs: 10 * MINUTE_MS };
}

export const equalBodiesWarning: Warning = {
	kind: 'equalBodies',
	message:
		'A delivery without an id had the same body as an earlier one, and was taken for a duplicate. If this sender posts the same body for each change, changes are being lost. In the credential, fill in "Event ID From", or choose under "Equal Bodies".',
	quietMs: DAY_MS,
};

export const sharedKeyWarning: Warning = {
	kind: 'sharedKey',
	message:
		'Two events with different names came with the same id, and the second was taken for a duplicate. In the credential, "Event ID From" must name the id of the event, not that of the order.',
	quietMs: DAY_MS,
};

export function mismatchWarning(sender: string, routing: Routing): Warning | undefined {
	if (!isMismatch(sender, routing)) return undefined;
	const message = describeMismatch(sender, routing);
	return { kind: `mismatch ${sender} ${routing.routing}`, message, quietMs: DAY_MS };
}

export function describeMismatch(sender: string, { routing = '' }: Routing): string {
	const isKnown = isWellKnown(senderOf(sender));
	const fitting = isKnown ? senderOf(sender).label : 'Another Sender';
	return `The trigger has the outputs for "${senderOf(routing).label}", but its credential is for ${isKnown ? `"${fitting}"` : 'another sender'}, so orders may be ignored. Set "Outputs" to "For ${fitting}", publish, and replay any ignored events.`;
}
