import { existsSync } from 'node:fs';
import type {
	IExecuteFunctions,
	IHookFunctions,
	ITriggerFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { Inbox } from '../inbox';
import type { Execution } from '../inbox/admission';
import { builtInFile, guardBuiltIn } from '../inbox/builtIn';
import { PostgresDatabase, type PostgresConfig } from '../inbox/drivers/postgres';
import { hash } from '../inbox/drivers/sql';
import { SqliteDatabase } from '../inbox/drivers/sqlite';
import type { EndpointRef } from '../inbox/endpoints';
import type { OutputParameters } from '../policy/outputs';
import { toSettings, type Settings } from '../policy/settings';
import { toCredential, type Credential } from '../verify/credential';
import { thisN8n } from './identity';
import { once, shared } from './shared';

export type Context = IExecuteFunctions | IHookFunctions | ITriggerFunctions | IWebhookFunctions;

/** How long an edit of a credential can go unnoticed. */
export const CREDENTIAL_MAX_AGE_MS = 5000;

export function parameter<T>(context: Context, name: string, fallback: T): T {
	return (
		'getInputData' in context
			? context.getNodeParameter(name, 0, fallback)
			: context.getNodeParameter(name, fallback)
	) as T;
}

export function readSettings(context: Context): Settings {
	// The editor draws the outputs from the unevaluated parameters, so routing must use the same.
	const outputs = context.getNode().parameters as OutputParameters;
	return toSettings(outputs, parameter(context, 'settings', {}));
}

export const normalizePath = (path: string): string => path.trim().replace(/^\/+|\/+$/g, '');

export function credentialId(context: Context, type = 'shopWebhookApi'): string {
	return context.getNode().credentials?.[type]?.id ?? '';
}

export const usesPostgres = (context: Context): boolean =>
	parameter<string>(context, 'inbox', 'builtIn') === 'postgres';

export function endpointRef(context: Context): EndpointRef {
	const node = context.getNode();
	return {
		credentialId: credentialId(context),
		// n8n's own fallback for an empty path.
		path: normalizePath(String(parameter(context, 'path', ''))) || (node.webhookId ?? ''),
		workflowId: context.getWorkflow().id ?? '',
		nodeId: node.id,
		owner: usesPostgres(context) ? thisN8n(context) : undefined,
	};
}

/** Outside an execution, each read makes n8n build a V8 isolate: more work than a delivery. */
async function cachedCredential(context: Context, type: string, maxAgeMs: number): Promise<object> {
	const { credentials } = shared;
	const name = `${type} ${credentialId(context, type)}`;
	let entry = credentials.get(name);
	if (!entry || performance.now() - entry.readAt >= maxAgeMs) {
		const fresh = { readAt: performance.now(), data: context.getCredentials(type) };
		fresh.data.catch(() => credentials.get(name) === fresh && credentials.delete(name));
		credentials.set(name, (entry = fresh));
	}
	return await entry.data;
}

export async function readCredential(
	context: Context,
	maxAgeMs = CREDENTIAL_MAX_AGE_MS,
): Promise<Credential> {
	return toCredential({ ...(await cachedCredential(context, 'shopWebhookApi', maxAgeMs)) });
}

const builtIn = (): Inbox =>
	once(shared.inboxes, builtInFile(), () => new Inbox(new SqliteDatabase(builtInFile())));

/** The built-in inbox if there is one, to take events out of. */
export const formerBuiltIn = (): Inbox | undefined =>
	existsSync(builtInFile()) ? builtIn() : undefined;

/**
 * Returns a function that gives the node's inbox as of then. It reads no parameter, so it keeps
 * working after n8n has taken the context's expression engine away.
 */
export function inboxOpener(context: Context): () => Promise<Inbox> {
	const postgres = usesPostgres(context);
	return async () => {
		if (!postgres) {
			guardBuiltIn();
			return builtIn();
		}
		const config = await cachedCredential(context, 'shopWebhookInboxApi', CREDENTIAL_MAX_AGE_MS);
		const open = (): Inbox => new Inbox(new PostgresDatabase(config as PostgresConfig));
		return once(shared.inboxes, hash(JSON.stringify(config)), open);
	};
}

/** A credential's id opens its events to a person, so n8n must agree that this node may use it. */
export async function openForUser(context: Context): Promise<Inbox> {
	await context.getCredentials('shopWebhookApi');
	if (usesPostgres(context)) await context.getCredentials('shopWebhookInboxApi');
	return await inboxOpener(context)();
}

export const executionOf = (context: IExecuteFunctions): Execution => ({
	executionId: context.getExecutionId(),
	workflowId: context.getWorkflow().id ?? '',
});
