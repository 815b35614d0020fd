import type {
	IExecuteFunctions,
	IHookFunctions,
	ITriggerFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { openBuiltIn } from '../inbox/builtIn';
import type { Database } from '../inbox/database';
import type { EndpointRef } from '../inbox/endpoints';
import { PostgresDatabase, type PostgresConfig } from '../inbox/postgres';
import { hash } from '../inbox/sql';
import { toCredential, type Credential } from '../verify/credential';
import type { OutputParameters } from './outputs';
import { toSettings, type Settings } from './settings';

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

export function endpointRef(context: Context): EndpointRef {
	const node = context.getNode();
	return {
		credentialId: credentialId(context),
		// n8n's own fallback for an empty path.
		path: normalizePath(String(parameter(context, 'path', ''))) || (node.webhookId ?? ''),
		workflowId: context.getWorkflow().id ?? '',
		nodeId: node.id,
	};
}

const credentials = new Map<string, { readAt: number; data: Promise<object> }>();

/** Outside an execution, each read makes n8n build a V8 isolate: more work than a delivery. */
async function cachedCredential(context: Context, type: string, maxAgeMs: number): Promise<object> {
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

const pools = new Map<string, PostgresDatabase>();

/**
 * Returns a function that gives the node's inbox as of then. It reads no parameter, so it keeps
 * working after n8n has taken the context's expression engine away. Inboxes are never closed:
 * attempts report to them after the trigger is gone.
 */
export function inboxOpener(context: Context): () => Promise<Database> {
	if (parameter<string>(context, 'inbox', 'builtIn') !== 'postgres')
		return async () => openBuiltIn();
	return async () => {
		const config = await cachedCredential(context, 'shopWebhookInboxApi', CREDENTIAL_MAX_AGE_MS);
		const name = hash(JSON.stringify(config));
		const database = pools.get(name) ?? new PostgresDatabase(config as PostgresConfig);
		pools.set(name, database);
		return database;
	};
}
