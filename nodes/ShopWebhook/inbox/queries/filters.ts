import { numberKey, numberTail } from '../../policy/orders/number';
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
	/**
	 * Also `stuck` (pending after an attempt that failed), `queued` (the other pending ones), `closed`
	 * (done or ignored) and, in a search, `underWay` (queued, waiting or running).
	 */
	status?: string;
	orderValue?: string;
	/** Only the real events that open an order. */
	opensOrder?: true;
	/** Only those that were fetched from the shop. */
	fetched?: true;
	/** A key, an order value, or an order's number as people say it. */
	reference?: string;
	/** An id that the ERP has given to one of its calls. */
	erpId?: string;
	/** Only these. */
	ids?: number[];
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

const STUCK = sql`fault IS NOT NULL AND waits_for IS NULL`;

function hasStatus(status: string): Sql {
	if (status === 'closed') return sql`status IN ('done', 'ignored')`;
	if (status === 'queued') return sql`status = 'pending' AND NOT (${STUCK})`;
	if (status !== 'stuck') return sql`status = ${status}`;
	return sql`endpoint_id IN (SELECT id FROM shop_endpoints) AND status = 'pending' AND ${STUCK}`;
}

// A key has only letters and digits, so it is no pattern.
const hasNumber = (given: string): Sql =>
	sql`(number_tail = ${numberTail(given)} AND number_key LIKE ${`%${numberKey(given)}%`})`;

function hasReference(given: string): Sql {
	const orderValues = [given, withoutSign(given), `#${withoutSign(given)}`];
	return sql`(key_hash = ${hash(given)} OR order_hash IN (${join(orderValues.map(hash))})
		OR ${hasNumber(given)})`;
}

export function scanOfEvents(filters: EventFilters): Scan {
	const { id, idempotencyKey, orderValue, reference, status, erpId, ids } = filters;
	return {
		table: sql`events`,
		bodySize: sql`body_size`,
		where: sql`${matching(filters)} ${when(status, hasStatus)} ${when(reference, hasReference)}
			${when(filters.opensOrder, () => sql`role = 'opens' AND test = 0`)}
			${when(filters.fetched, () => sql`source = 'fetched'`)}
			${when(ids, (some) => sql`id IN (${join([0, ...some])})`)}
			${when(erpId, (given) => sql`id IN (SELECT event_id FROM erp_ids WHERE erp_id = ${given})`)}
			${when(orderValue, (value) => sql`order_hash = ${hash(value)}`)}`,
		indexed:
			(id ?? idempotencyKey ?? orderValue ?? reference ?? erpId ?? ids ?? filters.fetched) !==
				undefined || status === 'stuck',
		status:
			status === 'done' || status === 'closed' ? undefined : status?.replace('queued', 'pending'),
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
