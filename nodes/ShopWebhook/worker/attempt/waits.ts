import { DAY_MS } from '../../basics/time';
import type { Inbox } from '../../inbox';
import type { Waiter } from '../../model/settlement';
import type { RetrySettings } from '../../policy/decide';
import type { Report } from '../../policy/ending';
import { settlementOf } from '../../policy/settlement';

/** Records what has become of an execution that went into a long Wait. */
export async function settleWait(
	inbox: Inbox,
	waiter: Waiter,
	found: Report,
	settings: RetrySettings,
	now: number,
): Promise<void> {
	// A run that died without a trace looks as if it were still waiting.
	const overdue = found.kind === 'waiting' && (found.until ?? now) < now - DAY_MS;
	const ending = overdue ? ({ kind: 'unknown', afterWait: true } as const) : found;
	await inbox.settleWait(
		waiter,
		// n8n's Retry can still finish one that has failed.
		(event) =>
			event.status === 'waiting' || ending.kind === 'succeeded'
				? settlementOf(event, ending, settings, now)
				: undefined,
		now,
	);
}
