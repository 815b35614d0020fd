// Takes in the deliveries that have waited for a person's answer, as if they came now.
import type { Inbox } from '../inbox';
import type { EndpointRef } from '../inbox/endpoints';
import { contentOf } from '../policy/item';
import type { IntakeSettings } from '../policy/settings';
import { toArrival } from './arrival';

export async function takeInParked(
	inbox: Inbox,
	ref: EndpointRef,
	settings: IntakeSettings,
): Promise<void> {
	for (const endpoint of await inbox.endpoints.ownedEndpoints(ref)) {
		const { id, sender: scheme, otherShops, connectedTo } = endpoint;
		// Most never have such a question, and should cost nothing while they are idle.
		if (scheme === null || (otherShops ?? connectedTo) === null) continue;
		const arrivalOf: Parameters<Inbox['deliveries']['placeParked']>[1] = (event, raw) => {
			const { name, key, source, receivedAt } = event;
			const identity = { name, key, test: event.test > 0 };
			const incoming = { scheme, identity, source, receivedAt, raw: Buffer.from(raw) };
			return toArrival({ ...contentOf(event, raw), ...incoming }, settings);
		};
		while (await inbox.deliveries.placeParked(id, arrivalOf));
	}
}
