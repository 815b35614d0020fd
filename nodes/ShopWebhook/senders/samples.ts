import { SENDERS } from '.';
import type { Fields, Occasion } from './sender';

/** A stand-in has no field but those that name the event, since one that is mapped would be empty. */
export function sampleBody(
	sender: string,
	occasion: Occasion,
): { body: Fields; isStandIn: boolean } {
	const { samples } = SENDERS[sender];
	const body = samples.body(occasion);
	const mark = samples.testMark?.(occasion.test);
	return { body: body ?? { id: occasion.key, type: occasion.event, ...mark }, isStandIn: !body };
}
