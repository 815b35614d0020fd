// A shop gives a delivery a few seconds, while a fetch can wait. So a long reading rests between its
// pages for as long as deliveries pour in, at whichever process.
import { setTimeout as sleep } from 'node:timers/promises';

import type { Inbox } from '../inbox';

const BUSY_PER_SECOND = 100;
const REST_PER_WORK = 19;
const LONGEST_REST_MS = 5000;

export async function* givingWay<Page>(
	inbox: Inbox,
	pages: AsyncIterable<Page>,
): AsyncGenerator<Page> {
	let [newestId, since] = [await inbox.connection.newestDeliveryId(), performance.now()];
	for await (const page of pages) {
		yield page;
		const workMs = performance.now() - since;
		const perSecond = (1000 * ((await inbox.connection.newestDeliveryId()) - newestId)) / workMs;
		if (perSecond > BUSY_PER_SECOND)
			await sleep(Math.min(REST_PER_WORK * workMs, LONGEST_REST_MS), undefined, { ref: false });
		[newestId, since] = [await inbox.connection.newestDeliveryId(), performance.now()];
	}
}
