import type { Inbox } from '../inbox';
import type { RepairSubject, Wish } from '../model/repair';
import { nameOf, planRepair } from '../policy/repairs';

// Without the trigger at hand, its defaults decide.
const CAUTIOUS = { retryPolicy: 'safe', retryHours: Infinity, timeZone: 'UTC' } as const;

export interface Repairer {
	/** For the event's history. */
	by: string;
	/** Whether the event is still as the person saw it. */
	knows?(event: RepairSubject['event']): boolean;
}

/** Nothing if the event is gone. */
export async function repairEvent(
	inbox: Inbox,
	eventId: number,
	wish: Wish,
	{ by, knows }: Repairer,
): ReturnType<Inbox['repair']> {
	const now = Date.now();
	return await inbox.repair(
		eventId,
		{
			record: { madeBy: by, action: nameOf(wish) },
			plan: (subject) =>
				knows?.(subject.event) === false ? { action: 'nothing' } : planRepair(wish, subject, now),
			settings: CAUTIOUS,
		},
		now,
	);
}
