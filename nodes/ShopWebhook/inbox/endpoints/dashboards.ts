// Where dashboards are published, so that an alert can link to its order's page.
import type { DashboardRow } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { sql, values } from '../drivers/sql';

export async function noteDashboard(tx: Transaction, row: DashboardRow): Promise<void> {
	await tx.query(sql`INSERT INTO dashboards ${values(row)} ON CONFLICT (workflow_id, node_id, owner)
		DO UPDATE SET credential_id = excluded.credential_id, url = excluded.url`);
}

export async function forgetDashboard(tx: Transaction, row: DashboardRow): Promise<void> {
	await tx.query(sql`DELETE FROM dashboards
		WHERE workflow_id = ${row.workflowId} AND node_id = ${row.nodeId} AND owner = ${row.owner}`);
}

export async function dashboardUrl(
	tx: Transaction,
	credentialId: string,
	owner = '',
): Promise<string | undefined> {
	const select = sql`SELECT url FROM dashboards
		WHERE credential_id = ${credentialId} AND owner = ${owner} ORDER BY url LIMIT 1`;
	return (await first<DashboardRow>(tx, select))?.url;
}
