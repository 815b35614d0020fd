import { randomUUID } from 'node:crypto';

import { VANISHED } from '../../messages/warnings';
import type { AlertColumns, EventRow } from '../../model/rows';
import type { Warning } from '../../model/warning';
import { afterSending, isRepeat, whileUnderWay } from '../../policy/alerts';
import { first, type Transaction } from '../drivers/database';
import { assign, join, sql, values, type Sql } from '../drivers/sql';

/** False if one of its kind keeps it quiet. */
export async function raiseWarning(
	tx: Transaction,
	endpointId: number,
	{ kind, message, quietMs }: Warning,
	now: number,
): Promise<boolean> {
	const row = { endpointId, kind, message, announceAt: now, quietUntil: now + quietMs };
	const raised = await tx.query(sql`INSERT INTO warnings ${values(row)}
		ON CONFLICT (endpoint_id, kind) DO UPDATE SET message = excluded.message,
			announce_at = excluded.announce_at, quiet_until = excluded.quiet_until
		WHERE warnings.quiet_until <= ${now} RETURNING kind`);
	return raised.length > 0;
}

/** They have become untrue, so they are not sent, or not again. */
export async function withdrawWarnings(
	tx: Transaction,
	endpointId: number,
	kinds: string[],
): Promise<void> {
	await tx.query(sql`UPDATE warnings SET announce_at = NULL
		WHERE endpoint_id = ${endpointId} AND kind IN (${join(kinds)})`);
}

const lostInbox = (endpointId: number): Sql =>
	sql`endpoint_id = ${endpointId} AND kind LIKE ${`${VANISHED} %`} AND acknowledged = 0`;

/** An alert is heard once, or not at all. This stays true until a person has seen to it. */
export async function hasLostInbox(tx: Transaction, endpointId: number): Promise<boolean> {
	return !!(await first(tx, sql`SELECT kind FROM warnings WHERE ${lostInbox(endpointId)}`));
}

export async function acknowledgeLostInbox(tx: Transaction, endpointId: number): Promise<void> {
	await tx.query(sql`UPDATE warnings SET acknowledged = 1 WHERE ${lostInbox(endpointId)}`);
}

/** Names the alerts to confirm. */
export interface Receipt {
	endpointId: number;
	alertIds: string[];
}

type WarningRow = AlertColumns & Pick<Warning, 'kind' | 'message'>;
type Taken<Row> = Row & { alertId: string };

export interface Announcements extends Receipt {
	events: Array<Taken<EventRow>>;
	warnings: Array<Taken<WarningRow>>;
}

const EVENTS_AT_ONCE = 5;

/** Takes what is due, except for the alerts that are under way. Unless confirmed, it comes due again. */
export async function takeAnnouncements(
	tx: Transaction,
	endpointId: number,
	now: number,
	underWay: ReadonlySet<string> = new Set(),
): Promise<Announcements> {
	const due = sql`endpoint_id = ${endpointId} AND announce_at <= ${now}`;
	const take = async <Row extends AlertColumns>(
		table: Sql,
		which: Sql,
		keyOf: (row: Row) => Sql,
	): Promise<Array<Taken<Row>>> => {
		const taken: Array<Taken<Row>> = [];
		for (const row of await tx.query<Row>(
			sql`SELECT * FROM ${table} WHERE ${which} ${tx.forUpdate}`,
		)) {
			const isUnderWay = isRepeat(row) && underWay.has(row.alertId ?? '');
			const sent = isUnderWay ? undefined : afterSending(row, randomUUID(), now);
			await tx.query(sql`UPDATE ${table} SET ${assign(sent ?? whileUnderWay(now))}
				WHERE endpoint_id = ${endpointId} AND ${keyOf(row)}`);
			if (sent) taken.push({ ...row, ...sent });
		}
		return taken;
	};
	const next = sql`${due} ORDER BY announce_at LIMIT ${EVENTS_AT_ONCE}`;
	const events = await take<EventRow>(sql`events`, next, ({ id }) => sql`id = ${id}`);
	const warnings = await take<WarningRow>(sql`warnings`, due, ({ kind }) => sql`kind = ${kind}`);
	const alertIds = [...events, ...warnings].map(({ alertId }) => alertId);
	return { endpointId, alertIds, events, warnings };
}

export async function confirmAnnouncements(
	tx: Transaction,
	{ endpointId, alertIds }: Receipt,
): Promise<void> {
	if (alertIds.length === 0) return;
	// An event that was replayed and has failed again meanwhile has a new time.
	for (const table of [sql`events`, sql`warnings`]) {
		await tx.query(sql`UPDATE ${table} SET announce_at = NULL, alert_repeat_at = NULL
			WHERE endpoint_id = ${endpointId} AND announce_at IS NOT NULL
				AND announce_at = alert_repeat_at AND alert_id IN (${join(alertIds)})`);
	}
}

/** Whether an alert is due, or will be unless it is confirmed. */
export async function hasAnnouncements(tx: Transaction, endpointId: number): Promise<boolean> {
	const open = sql`WHERE endpoint_id = ${endpointId} AND announce_at IS NOT NULL`;
	const any = sql`SELECT announce_at FROM events ${open}
		UNION ALL SELECT announce_at FROM warnings ${open} LIMIT 1`;
	return (await first(tx, any)) !== undefined;
}
