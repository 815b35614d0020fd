import { first, type Transaction } from './database';
import type { EndpointRow } from './rows';
import { assign, sql, values } from './sql';

export type EndpointRef = {
	credentialId: string;
	path: string;
	workflowId: string;
	nodeId: string;
};

export async function findEndpoint(
	tx: Transaction,
	ref: EndpointRef,
): Promise<EndpointRow | undefined> {
	return (
		(await first<EndpointRow>(
			tx,
			sql`SELECT * FROM endpoints WHERE credential_id = ${ref.credentialId} AND path = ${ref.path}`,
		)) ??
		(await first<EndpointRow>(
			tx,
			sql`SELECT * FROM endpoints WHERE workflow_id = ${ref.workflowId} AND node_id = ${ref.nodeId}
				ORDER BY bound_at DESC LIMIT 1`,
		))
	);
}

/** Never changes an endpoint: a delivery may still be served by a workflow's older version. */
export async function ensureEndpoint(tx: Transaction, ref: EndpointRef): Promise<EndpointRow> {
	const found = await findEndpoint(tx, ref);
	if (found) return found;
	await tx.query(sql`INSERT INTO endpoints ${values(ref)} ON CONFLICT DO NOTHING`);
	return await ensureEndpoint(tx, ref);
}

export type Publication = {
	routing: string;
	paused: boolean;
	problem: string | null;
	boundAt: number;
	dispatcherSeenAt: number | null;
};

/** Makes the published trigger the endpoint's owner. */
export async function bindEndpoint(
	tx: Transaction,
	ref: EndpointRef,
	publication: Publication,
): Promise<number> {
	const { id } = await ensureEndpoint(tx, ref);
	await tx.query(sql`UPDATE endpoints SET ${assign({ ...ref, boundAt: publication.boundAt })}
		WHERE id = ${id}`);
	const { routing, paused, problem, dispatcherSeenAt } = publication;
	await tx.query(sql`UPDATE endpoints SET ${assign({ routing, paused, problem, dispatcherSeenAt })}
		WHERE workflow_id = ${ref.workflowId} AND node_id = ${ref.nodeId}`);
	return id;
}

/** Drawn at random when the inbox was created. */
export async function readInboxId(tx: Transaction): Promise<string> {
	return (await tx.query<{ id: string }>(sql`SELECT id FROM inbox`))[0].id;
}

/** Leaves the endpoint alone if a later publication has bound it meanwhile. */
export async function unbindEndpoint(tx: Transaction, id: number, boundAt: number): Promise<void> {
	await tx.query(sql`UPDATE endpoints SET dispatcher_seen_at = NULL
		WHERE id = ${id} AND bound_at = ${boundAt}`);
}

/**
 * Usually one. A trigger that takes over another endpoint's path still owns the endpoint that
 * it had before, and finishes its events.
 */
export async function ownedEndpoints(tx: Transaction, ref: EndpointRef): Promise<EndpointRow[]> {
	return await tx.query<EndpointRow>(sql`SELECT * FROM endpoints
		WHERE workflow_id = ${ref.workflowId} AND node_id = ${ref.nodeId} ORDER BY id`);
}

/** Whoever counts an endpoint's slots or decides whose turn it is holds this lock. */
export async function lockEndpoint(tx: Transaction, id: number): Promise<EndpointRow> {
	return (
		await tx.query<EndpointRow>(sql`SELECT * FROM endpoints WHERE id = ${id} ${tx.forUpdate}`)
	)[0];
}
