// The editor cannot see the credential, so Sender and Outputs are chosen apart and can disagree.
import { senderOf } from '../senders';
import { listOutputs, route, type Routing } from './outputs';

/** Whether this sender's main event has no output. */
export function ignoresOrders(sender: string, routing: Routing): boolean {
	const name = senderOf(sender).label && listOutputs({ routing: sender })[0].pattern;
	return !!name && route(routing, { name, test: false }) === undefined;
}

/** Any event and a single output suit every sender. */
export const isMismatch = (sender: string, { routing = '' }: Routing): boolean =>
	!!senderOf(routing).label && routing !== sender;
