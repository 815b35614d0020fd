import type { EndpointRow } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values, type Sql } from '../drivers/sql';

export type EndpointRef = Pick<EndpointRow, 'credentialId' | 'path' | 'workflowId' | 'nodeId'> & {
	/** A copy of n8n has the same ids as the original, so only this tells them apart. */
	owner?: string;
};

const ownedBy = (owner = ''): Sql => sql`coalesce(owner, ${owner}) = ${owner}`;

const sameTrigger = ({ workflowId, nodeId }: EndpointRef): Sql =>
	sql`workflow_id = ${workflowId} AND node_id = ${nodeId}`;

export const ofTrigger = (ref: EndpointRef): Sql =>
	sql`${sameTrigger(ref)} AND ${ownedBy(ref.owner)}`;

export async function findEndpoint(
	tx: Transaction,
	ref: EndpointRef,
): Promise<EndpointRow | undefined> {
	const where = async (condition: Sql): Promise<EndpointRow | undefined> =>
		await first(tx, sql`SELECT * FROM shop_endpoints WHERE ${condition}`);
	return (
		(await where(sql`credential_id = ${ref.credentialId} AND path = ${ref.path}`)) ??
		(await where(sql`${ofTrigger(ref)} ORDER BY bound_at DESC LIMIT 1`))
	);
}

/** Never changes an endpoint: a delivery may still be served by a workflow's older version. */
export async function ensureEndpoint(tx: Transaction, ref: EndpointRef): Promise<EndpointRow> {
	const found = await findEndpoint(tx, ref);
	if (found) return found;
	// Only a trigger claims it; a webhook process may be set up a little differently.
	const row = values({ ...ref, owner: null, trackedSince: Date.now() });
	await tx.query(sql`INSERT INTO shop_endpoints ${row} ON CONFLICT DO NOTHING`);
	return await ensureEndpoint(tx, ref);
}

/**
 * Usually one. A trigger that takes over another endpoint's path still owns the endpoint that
 * it had before, and finishes its events.
 */
export async function ownedEndpoints(tx: Transaction, ref: EndpointRef): Promise<EndpointRow[]> {
	return await tx.query(sql`SELECT * FROM shop_endpoints
		WHERE ${sameTrigger(ref)} AND coalesce(owner, '') = ${ref.owner ?? ''} ORDER BY id`);
}

/** The endpoints of this same trigger in another n8n. */
export async function twinEndpoints(tx: Transaction, ref: EndpointRef): Promise<EndpointRow[]> {
	return await tx.query(
		sql`SELECT * FROM shop_endpoints WHERE ${sameTrigger(ref)} AND NOT ${ownedBy(ref.owner)}`,
	);
}

export async function endpointsOf(tx: Transaction, credentialId: string): Promise<EndpointRow[]> {
	return await tx.query(
		sql`SELECT * FROM shop_endpoints WHERE credential_id = ${credentialId} ORDER BY path`,
	);
}

/** Endpoints that no dispatcher has looked after since `since`. */
export async function desertedEndpoints(tx: Transaction, since: number): Promise<EndpointRow[]> {
	return await tx.query(sql`SELECT * FROM shop_endpoints
		WHERE coalesce(dispatcher_seen_at, left_at, bound_at) < ${since} ORDER BY id`);
}

export async function allPaths(tx: Transaction): Promise<string[]> {
	const rows = await tx.query<{ path: string }>(sql`SELECT DISTINCT path FROM shop_endpoints`);
	return rows.map(({ path }) => path);
}

/** Drawn at random when the inbox was created. */
export async function readInboxId(tx: Transaction): Promise<string> {
	return (await tx.query<{ id: string }>(sql`SELECT id FROM inbox`))[0].id;
}

export async function readEndpoint(tx: Transaction, id: number): Promise<EndpointRow> {
	return (await tx.query<EndpointRow>(sql`SELECT * FROM shop_endpoints WHERE id = ${id}`))[0];
}

/** Whoever counts an endpoint's slots or decides whose turn it is holds this lock. */
export async function lockEndpoint(tx: Transaction, id: number): Promise<EndpointRow> {
	const select = sql`SELECT * FROM shop_endpoints WHERE id = ${id} ${tx.forUpdate}`;
	return (await tx.query<EndpointRow>(select))[0];
}

export async function updateEndpoint(
	tx: Transaction,
	id: number,
	change: Partial<EndpointRow>,
): Promise<void> {
	await tx.query(sql`UPDATE shop_endpoints SET ${assign(change)} WHERE id = ${id}`);
}
