import { hash, join, sql, type Sql } from '../drivers/sql';
import { withoutSign, type Sought } from './mentions';
import type { Scan } from './scan';

export interface Filters extends Sought {
	/** Nothing is visible but through the credential that received it. */
	credentialId: string;
	id?: number;
	idempotencyKey?: string;
	name?: string;
	endpoint?: string;
	receivedAfter?: number;
	receivedBefore?: number;
}

export interface EventFilters extends Filters {
	/** Also `stuck` (pending after an attempt that failed) and `closed` (done or ignored). */
	status?: string;
	orderValue?: string;
	/** A key, or an order value with or without a #. */
	reference?: string;
}

export interface DeliveryFilters extends Filters {
	outcome?: string;
}

export type WithPath<Row> = Row & { path: string };

export const PATH = sql`(SELECT path FROM shop_endpoints WHERE shop_endpoints.id = endpoint_id) AS path`;

const when = <T>(value: T | undefined, condition: (value: T) => Sql): Sql =>
	value === undefined ? sql`` : sql`AND ${condition(value)}`;

// The unary plus keeps both planners on the key or id, away from the endpoint's indexes.
export const matching = (filters: Filters): Sql => sql`credential_id = ${filters.credentialId}
	${when(filters.id, (id) => sql`id = ${id}`)}
	${when(filters.idempotencyKey, (key) => sql`key_hash = ${hash(key)}`)}
	${when(filters.name, (name) => sql`name = ${name}`)}
	${when(filters.endpoint, (path) => sql`+endpoint_id IN (SELECT id FROM shop_endpoints WHERE path = ${path})`)}
	${when(filters.receivedAfter, (time) => sql`received_at >= ${time}`)}
	${when(filters.receivedBefore, (time) => sql`received_at < ${time}`)}`;

function hasStatus(status: string): Sql {
	if (status === 'closed') return sql`status IN ('done', 'ignored')`;
	if (status !== 'stuck') return sql`status = ${status}`;
	return sql`endpoint_id IN (SELECT id FROM shop_endpoints) AND status = 'pending'
		AND fault IS NOT NULL AND waits_for IS NULL`;
}

function hasReference(given: string): Sql {
	const orderValues = [given, withoutSign(given), `#${withoutSign(given)}`];
	return sql`(key_hash = ${hash(given)} OR order_hash IN (${join(orderValues.map(hash))}))`;
}

export function scanOfEvents(filters: EventFilters): Scan {
	const { id, idempotencyKey, orderValue, reference, status } = filters;
	return {
		table: sql`events`,
		bodySize: sql`body_size`,
		where: sql`${matching(filters)} ${when(status, hasStatus)} ${when(reference, hasReference)}
			${when(orderValue, (value) => sql`order_hash = ${hash(value)}`)}`,
		indexed: (id ?? idempotencyKey ?? orderValue ?? reference) !== undefined || status === 'stuck',
		status: status === 'done' || status === 'closed' ? undefined : status,
	};
}

export function scanOfDeliveries(filters: DeliveryFilters): Scan {
	const sought = filters.value ?? filters.text;
	return {
		table: sql`deliveries`,
		bodySize: sql`length(body)`,
		where: sql`${matching(filters)} ${when(sought, () => sql`body IS NOT NULL`)}
			${when(filters.outcome, (outcome) => (outcome === 'refused' ? sql`status <> 200` : sql`status = 200`))}`,
		indexed: (filters.idempotencyKey ?? sought) !== undefined,
	};
}
