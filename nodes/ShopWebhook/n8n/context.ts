import type {
	IExecuteFunctions,
	IHookFunctions,
	INode,
	ITriggerFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { once } from '../basics/maps';
import { Inbox } from '../inbox';
import { builtInFile, guardBuiltIn, openBuiltIn, readReceiverKey } from '../inbox/drivers/builtIn';
import { PostgresDatabase, type PostgresConfig } from '../inbox/drivers/postgres';
import { hash } from '../inbox/drivers/sql';
import type { EndpointRef } from '../inbox/endpoints';
import type { Execution } from '../inbox/queue/admission';
import type { OutputParameters } from '../policy/outputs';
import { toSettings, type Settings } from '../policy/settings';
import { MIN_KEY_LENGTH } from '../verify/seal';
import { credentialId, readCredentialData } from './credentials';
import { thisN8n } from './identity';
import { shared } from './shared';

export type Context = IExecuteFunctions | IHookFunctions | ITriggerFunctions | IWebhookFunctions;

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
	return toSettings(outputs, parameter(context, 'settings', {}), context.getTimezone());
}

/** These node settings would send an empty or an error item down the first output. */
function nodeProblem(node: INode): string | undefined {
	if (node.alwaysOutputData) {
		return 'Switch off "Always Output Data" in the trigger\'s Settings: it would send empty items out as if they were orders.';
	}
	if (node.continueOnFail || (node.onError ?? 'stopWorkflow') !== 'stopWorkflow') {
		return 'Set "On Error" to "Stop Workflow" in the trigger\'s Settings: otherwise errors would go out as if they were orders.';
	}
	return undefined;
}

/** Why nothing may run, if that is so. */
export const settingsProblem = (context: Context): string | undefined =>
	nodeProblem(context.getNode()) ?? readSettings(context).problems[0];

export const normalizePath = (path: string): string => path.trim().replace(/^\/+|\/+$/g, '');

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

const builtIn = (): Inbox => once(shared.inboxes, builtInFile(), () => new Inbox(openBuiltIn()));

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
		const config = await readCredentialData(context, 'shopWebhookInboxApi');
		const open = (): Inbox => new Inbox(new PostgresDatabase(config as unknown as PostgresConfig));
		return once(shared.inboxes, hash(JSON.stringify(config)), open);
	};
}

/** As `inboxOpener`, for the key that receivers share with n8n. */
export function receiverKeyReader(context: Context): () => Promise<string | undefined> {
	const postgres = usesPostgres(context);
	return async () => {
		const given = postgres
			? (await readCredentialData(context, 'shopWebhookInboxApi')).receiverKey
			: readReceiverKey();
		const key = String(given ?? '').trim();
		return key.length >= MIN_KEY_LENGTH ? key : undefined;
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
