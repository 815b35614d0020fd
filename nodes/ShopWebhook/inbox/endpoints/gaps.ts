// Notices a time in which nobody took an endpoint's deliveries. Whoever comes back first notes it.
import { CLOCKS } from '../../basics/clocks';
import { MINUTE_MS } from '../../basics/time';
import { gapWarning } from '../../messages/connection';
import type { EndpointRow } from '../../model/rows';
import { connectionOf, gapsOf } from '../../policy/connection/state';
import { readIntake } from '../../policy/settings';
import { senderOf } from '../../senders';
import type { Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { raiseWarning } from '../health/warnings';
import { adjustToClock } from '../upkeep/clockSteps';
import { lockEndpoint, updateEndpoint } from '.';
import { receiverSeenAt, servedEndpoints } from './receivers';

const MAX_GAPS = 10;

/** The caller holds the endpoint's lock, and has not yet written its own sign of life. */
export async function noteAttendance(
	tx: Transaction,
	endpoint: EndpointRow,
	now: number,
): Promise<void> {
	const { id, attendedAt, sender, sealed, intake } = endpoint;
	await adjustToClock(tx, endpoint, now);
	await updateEndpoint(tx, id, { attendedAt: now });
	if (attendedAt === null || sender === null || intake === null) return;
	const retriesMs = senderOf(sender).retries.waitsMinutes.reduce(
		(sum, wait) => sum + wait * MINUTE_MS,
		0,
	);
	const isTooLong = (from: number): boolean =>
		now - from > Math.max(retriesMs, CLOCKS.silentAfterMs);
	// With a connection, the shop is asked instead.
	if (!isTooLong(attendedAt) || connectionOf(endpoint)?.known) return;
	const from = Math.max(attendedAt, (sealed && (await receiverSeenAt(tx))) || 0);
	if (!isTooLong(from)) return;

	const gaps = [...gapsOf(endpoint), { from, to: now }];
	if (gaps.length > MAX_GAPS) gaps.splice(0, 2, { from: gaps[0].from, to: gaps[1].to });
	await updateEndpoint(tx, id, { gaps: JSON.stringify(gaps) });
	await raiseWarning(tx, id, gapWarning({ from, to: now }, readIntake(intake).timeZone), now);
}

export async function noteClockStep(tx: Transaction, id: number, now: number): Promise<void> {
	await noteAttendance(tx, await lockEndpoint(tx, id), now);
}

export async function noteReceiver(tx: Transaction, now: number): Promise<void> {
	if (now - ((await receiverSeenAt(tx)) ?? 0) > CLOCKS.silentAfterMs)
		for (const { id, sealed } of await servedEndpoints(tx))
			if (sealed !== null) await noteAttendance(tx, await lockEndpoint(tx, id), now);
	await tx.query(sql`UPDATE inbox SET receiver_seen_at = ${now}`);
}

/** Only those that had ended by `seenAt`, since the person has not looked at a later one. */
export async function acknowledgeGaps(tx: Transaction, id: number, seenAt: number): Promise<void> {
	const later = gapsOf(await lockEndpoint(tx, id)).filter(({ to }) => to > seenAt);
	await updateEndpoint(tx, id, { gaps: JSON.stringify(later) });
}
