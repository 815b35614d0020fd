// From an event's content to what the inbox stores, the same for a delivery and an import.
import type { Arrival } from '../inbox/deliveries/arrivals';
import type { Identity } from '../model/identity';
import { orderNumberOf } from '../policy/orders/number';
import { mentionIn, orderRules } from '../policy/orders/mention';
import { route } from '../policy/outputs';
import type { IntakeSettings } from '../policy/settings';
import { SENDERS } from '../senders';
import type { Json } from '../verify/body';
import { firstValue } from '../verify/fields';
import { sortable } from './orderFields';

export interface Incoming extends Pick<Arrival, 'source' | 'receivedAt'> {
	scheme: string;
	identity: Identity;
	headers: Record<string, string>;
	body: Json;
	raw: Buffer;
}

export function toArrival(incoming: Incoming, settings: IntakeSettings): Arrival {
	const { scheme, identity, headers, body, raw, source, receivedAt } = incoming;
	const content = { name: identity.name, test: identity.test, body, headers };
	const rules = orderRules(settings, scheme);
	return {
		...identity,
		body: raw,
		headers,
		source,
		receivedAt,
		rules,
		order: mentionIn(content, rules),
		hasOutput: route(settings, identity) !== undefined,
		orderValue: firstValue(body, settings.orderFields, headers),
		orderNumber: orderNumberOf(content, SENDERS[scheme], rules.numberFields),
		bodyAbout({ kind, id }) {
			const { life, refundIn } = SENDERS[scheme].orders;
			const refund = life?.[kind]?.isAboutRefund && refundIn?.(body, id);
			return refund ? Buffer.from(JSON.stringify(refund)) : undefined;
		},
		sequence: sortable(firstValue(body, settings.sequenceFields, headers)),
	};
}
