// The editor cannot see the credential, so Sender and Outputs are chosen apart and can disagree.
import { DAY_MS } from '../basics/time';
import type { Warning } from '../inbox/queue/warnings';
import { senderOf } from '../senders';
import { listOutputs, route, type Routing } from './outputs';

/** Says how they disagree, if they do. Any event and a single output suit every sender. */
export function describeMismatch(sender: string, { routing = '' }: Routing): string | undefined {
	if (!senderOf(routing).label || routing === sender) return undefined;
	const fitting = senderOf(sender).label ?? 'Another Sender';
	return `The trigger has the outputs for "${senderOf(routing).label}", but its credential is for ${senderOf(sender).label ? `"${fitting}"` : 'another sender'}, so orders may be ignored. Set "Outputs" to "For ${fitting}", publish, and replay any ignored events.`;
}

/** Whether this sender's main event has no output. */
export function ignoresOrders(sender: string, routing: Routing): boolean {
	const name = senderOf(sender).label && listOutputs({ routing: sender })[0].pattern;
	return !!name && route(routing, { name, test: false }) === undefined;
}

export function mismatchWarning(sender: string, routing: Routing): Warning | undefined {
	const message = describeMismatch(sender, routing);
	return message
		? { kind: `mismatch ${sender} ${routing.routing}`, message, quietMs: DAY_MS }
		: undefined;
}
