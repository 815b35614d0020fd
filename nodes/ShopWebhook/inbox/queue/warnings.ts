import { MINUTE_MS } from '../../basics/time';
import type { EventRow } from '../../model/rows';
import type { Warning } from '../../model/warning';
import type { Transaction } from '../drivers/database';
import { sql, values } from '../drivers/sql';

/** False if one of its kind keeps it quiet. */
export async function raiseWarning(
	tx: Transaction,
	endpointId: number,
	{ kind, message, quietMs }: Warning,
	now: number,
	announceAt: number | null = now,
): Promise<boolean> {
	const row = { endpointId, kind, message, announceAt, quietUntil: now + quietMs };
	const raised = await tx.query(sql`INSERT INTO warnings ${values(row)}
		ON CONFLICT (endpoint_id, kind) DO UPDATE SET message = excluded.message,
			announce_at = excluded.announce_at, quiet_until = excluded.quiet_until
		WHERE warnings.quiet_until <= ${now} RETURNING kind`);
	return raised.length > 0;
}

/** For a warning that the caller announces itself, since the endpoint has no trigger that would. */
export async function claimWarning(
	tx: Transaction,
	endpointId: number,
	warning: Warning,
	now: number,
): Promise<boolean> {
	return await raiseWarning(tx, endpointId, warning, now, null);
}

export interface Announcements {
	endpointId: number;
	until: number;
	events: EventRow[];
	warnings: Array<{ kind: string; message: string }>;
}

/** Takes what is due. Unless it is confirmed, it is due again in a minute. */
export async function takeAnnouncements(
	tx: Transaction,
	endpointId: number,
	now: number,
): Promise<Announcements> {
	const until = now + MINUTE_MS;
	const events = await tx.query<EventRow>(sql`UPDATE events SET announce_at = ${until}
		WHERE announce_at <= ${now} AND id IN (SELECT id FROM events
			WHERE endpoint_id = ${endpointId} AND announce_at <= ${now} ORDER BY announce_at LIMIT 5)
		RETURNING *`);
	const warnings = await tx.query<
		Announcements['warnings'][number]
	>(sql`UPDATE warnings SET announce_at = ${until}
		WHERE endpoint_id = ${endpointId} AND announce_at <= ${now} RETURNING kind, message`);
	return { endpointId, until, events, warnings };
}

export async function confirmAnnouncements(tx: Transaction, taken: Announcements): Promise<void> {
	// An event that was replayed and has failed again meanwhile has a new time.
	const taking = sql`endpoint_id = ${taken.endpointId} AND announce_at = ${taken.until}`;
	for (const { id } of taken.events) {
		await tx.query(sql`UPDATE events SET announce_at = NULL WHERE id = ${id} AND ${taking}`);
	}
	for (const { kind } of taken.warnings) {
		await tx.query(sql`UPDATE warnings SET announce_at = NULL WHERE kind = ${kind} AND ${taking}`);
	}
}
