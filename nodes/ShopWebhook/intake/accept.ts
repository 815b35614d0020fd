import { clip } from '../basics/text';
import type { Inbox } from '../inbox';
import type { EndpointRef } from '../inbox/endpoints';
import type { Delivered } from '../inbox/deliveries/store';
import { thinEventWarning } from '../messages/orders';
import {
	equalBodiesWarning,
	ignoredWarning,
	mismatchWarning,
	sharedKeyWarning,
} from '../messages/senderWarnings';
import type { Warning } from '../model/warning';
import type { IntakeSettings } from '../policy/settings';
import { isWellKnown, SENDERS } from '../senders';
import { isThinEvent } from '../senders/stripe';
import { toArrival } from './arrival';
import type { Genuine } from './examine';
import type { Judgement } from './verdict';

export interface Delivery extends Genuine {
	raw: Buffer;
	receivedAt: number;
}

function warningWhenIgnored(
	{ identity, scheme }: Delivery,
	settings: IntakeSettings,
): Warning | undefined {
	if (identity.test) return undefined;
	if (isThinEvent(identity.name)) return thinEventWarning(identity.name);
	return ignoredWarning(identity.name) ?? mismatchWarning(scheme, settings);
}

/** The shop's keys, and the ids of the well-known senders, leave no doubt. */
function warningWhenDuplicate(
	{ identity, scheme }: Delivery,
	firstName: string,
): Warning | undefined {
	if (identity.keyIsAGuess) return equalBodiesWarning;
	const isAnother =
		!isWellKnown(SENDERS[scheme]) && ![clip(identity.name), '', 'unnamed'].includes(firstName);
	return isAnother ? sharedKeyWarning : undefined;
}

/** Stores a verified delivery. Resolves only once the inbox has committed. */
export async function accept(
	inbox: Inbox,
	ref: EndpointRef,
	settings: IntakeSettings,
	delivery: Delivery,
): Promise<Judgement> {
	const { identity, verified } = delivery;
	const arrival = toArrival({ ...delivery, source: 'delivery' }, settings);
	const delivered: Delivered = {
		...arrival,
		fingerprint: verified.fingerprint,
		usedPreviousSecret: verified.usedPreviousSecret,
		warning: arrival.hasOutput ? undefined : warningWhenIgnored(delivery, settings),
		warnOfDuplicate: (firstName) => warningWhenDuplicate(delivery, firstName),
	};
	const { verdict, key } = await inbox.deliveries.store(ref, delivered, settings.maxPending);
	const outcome = { verdict, key, name: identity.name };
	if (verdict === 'replayed') {
		const fix =
			'The same signed request came before, under another key. Either someone sent a captured request again, or the shop sent two equal events in one second; its retry then gets in.';
		return { ...outcome, fix };
	}
	if (verdict === 'overloaded') {
		const fix = `${settings.maxPending} events are pending. Find out why they do not finish, or raise "Max Pending Events".`;
		return { ...outcome, fix };
	}
	return { ...outcome, recorded: true };
}
