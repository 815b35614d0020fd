import { setTimeout as sleep } from 'node:timers/promises';

import type { Inbox } from '../inbox';
import type { RepairSubject, Wish } from '../model/repair';
import type { Process } from '../policy/owner';
import { nameOf, planRepair } from '../policy/repairs';

// Without the trigger at hand, its defaults decide.
const CAUTIOUS = { retryPolicy: 'safe', retryHours: Infinity, timeZone: 'UTC' } as const;

const AWAIT_RETRY_MS = 10_000;
const LOOK_EVERY_MS = 100;

export interface Repairer {
	/** For the event's history. */
	by: string;
	me: Process | undefined;
	/** Kept with the repair, so that the asker can know it again. */
	receipt?: string;
	/** Whether the event is still as the person saw it. */
	knows?(event: RepairSubject['event']): boolean;
}

/** Nothing if the event is gone. */
export async function repairEvent(
	inbox: Inbox,
	eventId: number,
	wish: Wish,
	repairer: Repairer,
): ReturnType<Inbox['queue']['repair']> {
	for (const until = performance.now() + AWAIT_RETRY_MS; ; await sleep(LOOK_EVERY_MS)) {
		const repaired = await repairNow(inbox, eventId, wish, repairer);
		// A stuck event is tried now and then. That sends no refused call, so the wish would be lost.
		const isBeingRetried = repaired?.event.status === 'running' && repaired.event.fault !== null;
		if (!isBeingRetried || wish.operation !== 'resume' || performance.now() > until)
			return repaired;
	}
}

async function repairNow(
	inbox: Inbox,
	eventId: number,
	wish: Wish,
	{ by, me, knows, receipt }: Repairer,
): ReturnType<Inbox['queue']['repair']> {
	const now = Date.now();
	return await inbox.queue.repair(
		eventId,
		{
			record: { madeBy: by, action: nameOf(wish), receipt },
			me,
			correctsBody: wish.operation === 'resume' && wish.body !== undefined,
			plan: (subject) =>
				knows?.(subject.event) === false ? { action: 'nothing' } : planRepair(wish, subject, now),
			settings: CAUTIOUS,
		},
		now,
	);
}
