import type { SchemeName } from '../verify/credential';
import { SENDERS } from '.';
import type { Fields, Occasion } from './sender';

/** A stand-in has no field but those that name the event, since one that is mapped would be empty. */
export function sampleBody(
	sender: SchemeName,
	occasion: Occasion,
): { body: Fields; isStandIn: boolean } {
	const { event, key, test } = occasion;
	const body = SENDERS[sender].samples.body(occasion);
	const naming: Fields = sender === 'stripe' ? { livemode: !test } : test ? { _test: true } : {};
	return { body: body ?? { id: key, type: event, ...naming }, isStandIn: !body };
}
