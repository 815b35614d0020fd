import { createHash } from 'node:crypto';
import type { FunctionsBase } from 'n8n-workflow';

import {
	allowsUnverifiedPackages,
	isMainProcess,
	n8nUsesPostgres,
	n8nVariable,
	ownFolder,
	webhookBaseUrl,
} from '../basics/environment';
import type { Asked } from '../policy/health';
import type { Process } from '../policy/owner';

function ownDatabase(): Array<string | undefined> {
	if (!n8nUsesPostgres()) return [ownFolder(), n8nVariable('DB_SQLITE_DATABASE')];
	const defaults = { HOST: 'localhost', PORT: '5432', DATABASE: 'n8n', SCHEMA: 'public' };
	return Object.entries(defaults).map(
		([part, value]) => n8nVariable(`DB_POSTGRESDB_${part}`) ?? value,
	);
}

/**
 * A code for this n8n. A copy has the original's workflows, ids and often its encryption key, but
 * a database or a host name of its own. Several mains, and a restarted one, share all three.
 */
export function thisN8n(context: FunctionsBase): string {
	const host = new URL(context.getInstanceBaseUrl()).hostname;
	const parts = [
		context.getInstanceId(),
		ownDatabase(),
		n8nVariable('DB_TABLE_PREFIX') ?? '',
		host,
	];
	return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}

export const ownAddress = (context: FunctionsBase): string =>
	(webhookBaseUrl() ?? context.getInstanceBaseUrl()).replace(/\/+$/, '');

export const thisProcess = (context: FunctionsBase): Process => ({
	code: thisN8n(context),
	isMain: isMainProcess(),
	...(isMainProcess() && { address: ownAddress(context), startedAt: performance.timeOrigin }),
});

export const asked = (context: FunctionsBase): Asked => ({
	me: thisProcess(context),
	mayNotLoad: !allowsUnverifiedPackages(),
});
