// The last comparison of each endpoint, and which differences have been announced.
import type { BookDifference, Comparison } from '../../model/comparison';
import type { Warning } from '../../model/warning';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values } from '../drivers/sql';
import { lockEndpoint } from '../endpoints';
import { raiseWarning } from '../health/warnings';

/** By a hash of each difference: when its order was placed. */
export type Announced = Record<string, number>;

export interface Compared {
	summary: Omit<Comparison, 'isAcknowledged'>;
	/** The first few differences, for the dashboard. */
	listed: BookDifference[];
	announced: Announced;
	/** About the new differences, if there are any. */
	warning?: Warning;
}

export async function lastComparison(
	tx: Transaction,
	endpointId: number,
): Promise<Comparison | undefined> {
	const select = sql`SELECT summary FROM comparisons WHERE endpoint_id = ${endpointId}`;
	const row = await first<{ summary: string }>(tx, select);
	return row && (JSON.parse(row.summary) as Comparison);
}

export async function listedDifferences(
	tx: Transaction,
	endpointId: number,
): Promise<BookDifference[]> {
	const select = sql`SELECT listed FROM comparisons WHERE endpoint_id = ${endpointId}`;
	const row = await first<{ listed: string }>(tx, select);
	return row ? (JSON.parse(row.listed) as BookDifference[]) : [];
}

export async function announcedDifferences(
	tx: Transaction,
	endpointId: number,
): Promise<Announced> {
	const select = sql`SELECT announced FROM comparisons WHERE endpoint_id = ${endpointId}`;
	const row = await first<{ announced: string }>(tx, select);
	return row ? (JSON.parse(row.announced) as Announced) : {};
}

export async function saveComparison(
	tx: Transaction,
	endpointId: number,
	{ summary, listed, announced, warning }: Compared,
): Promise<void> {
	await lockEndpoint(tx, endpointId);
	const isAcknowledged =
		!warning && (await lastComparison(tx, endpointId))?.isAcknowledged === true;
	await tx.query(sql`DELETE FROM comparisons WHERE endpoint_id = ${endpointId}`);
	await tx.query(
		sql`INSERT INTO comparisons ${values({
			endpointId,
			summary: JSON.stringify({ ...summary, isAcknowledged }),
			listed: JSON.stringify(listed),
			announced: JSON.stringify(announced),
		})}`,
	);
	if (warning) await raiseWarning(tx, endpointId, warning, summary.comparedAt);
}

/** Only the comparison that the person has looked at, since a later one may have more. */
export async function acknowledgeComparison(
	tx: Transaction,
	endpointId: number,
	comparedAt: number,
): Promise<void> {
	await lockEndpoint(tx, endpointId);
	const last = await lastComparison(tx, endpointId);
	if (last?.comparedAt !== comparedAt) return;
	const summary = JSON.stringify({ ...last, isAcknowledged: true });
	await tx.query(
		sql`UPDATE comparisons SET ${assign({ summary })} WHERE endpoint_id = ${endpointId}`,
	);
}
