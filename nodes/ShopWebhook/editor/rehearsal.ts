import { randomUUID } from 'node:crypto';
import {
	NodeOperationError,
	type IDataObject,
	type IHookFunctions,
	type ILoadOptionsFunctions,
	type INodePropertyOptions,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';

import {
	credentialId,
	endpointRef,
	inboxOpener,
	parameter,
	readSettings,
} from '../endpoint/context';
import { storedBody, toItem } from '../endpoint/item';
import { listOutputs, type Output } from '../endpoint/outputs';
import { quote } from '../endpoint/warnings';
import { describeError } from '../failures';
import { findEvents } from '../inbox/lookup';
import { sampleBody } from '../sender/samples';
import { header } from '../verify/request';

const PASS_HEADER = 'X-Shop-Webhook-Editor';
// The editor must hear that n8n is listening before it hears of the call.
const CALL_AFTER_MS = 700;

/** Items prepared for one run in the editor, by a pass that is good once. */
const prepared = new Map<string, IDataObject>();

/** One event name for each output that takes real events. */
function sampleEvents(outputs: Output[]): string[] {
	return outputs.flatMap(({ pattern }) => (pattern ? [pattern.replaceAll('*', 'sample')] : []));
}

export async function listSampleEvents(
	this: ILoadOptionsFunctions,
): Promise<INodePropertyOptions[]> {
	const names = sampleEvents(listOutputs(this.getCurrentNodeParameters() ?? {}));
	return [...new Set(names)].map((name) => ({ name, value: name }));
}

function sampleItem(context: IHookFunctions): IDataObject {
	const [firstName] = sampleEvents(readSettings(context).outputs);
	const name = String(parameter(context, 'sampleEvent', '')).trim() || firstName;
	return toItem(
		{ name, key: `sample-${randomUUID()}`, test: true, receivedAt: Date.now() },
		sampleBody(name),
	);
}

async function storedItem(context: IHookFunctions): Promise<IDataObject> {
	const idempotencyKey = String(parameter(context, 'storedKey', '')).trim() || undefined;
	const filters = { credentialId: credentialId(context), idempotencyKey };
	const endpoint = idempotencyKey ? undefined : endpointRef(context).path;
	const [story] = await findEvents(await inboxOpener(context)(), { ...filters, endpoint }, 1);
	if (!story?.body) {
		const which = idempotencyKey ? `with the key ${quote(idempotencyKey)}` : 'for this path';
		throw new NodeOperationError(
			context.getNode(),
			`The inbox has no event ${which}, or its body is gone. Choose "A Sample Event" under "Test With".`,
		);
	}
	return { ...toItem(story.event, storedBody(story.body)), storedEventId: story.event.id };
}

/** The test URL on this very process, which the public one may not lead back to. */
function ownTestUrl(context: IHookFunctions): string {
	const { env } = process;
	// n8n's own certificate is good for its public name only.
	if (env.N8N_PROTOCOL === 'https' && env.N8N_SSL_KEY)
		return context.getNodeWebhookUrl('default') ?? '';
	const listens = env.N8N_LISTEN_ADDRESS ?? '::';
	const host = ['::', '0.0.0.0'].includes(listens) ? '127.0.0.1' : listens;
	const origin = `http://${host.includes(':') ? `[${host}]` : host}:${env.N8N_PORT ?? 5678}`;
	return `${origin}/${env.N8N_ENDPOINT_WEBHOOK_TEST ?? 'webhook-test'}/${endpointRef(context).path}`;
}

/**
 * Runs when the user presses Execute. For a node with a webhook, n8n then always waits for a
 * request, so the node makes that request itself. It carries a pass and no data.
 */
export async function prepareRehearsal(context: IHookFunctions): Promise<void> {
	const source = parameter<string>(context, 'testWith', 'delivery');
	if (context.getMode() !== 'manual' || source === 'delivery') return;
	const pass = randomUUID();
	prepared.set(pass, source === 'stored' ? await storedItem(context) : sampleItem(context));
	const url = ownTestUrl(context);
	setTimeout(async () => {
		const call = {
			method: 'POST',
			url,
			headers: { [PASS_HEADER]: pass },
			timeout: 10_000,
		} as const;
		await context.helpers.httpRequest(call).catch((error: unknown) => {
			context.logger.warn(`Shop Webhook could not call its own test URL: ${describeError(error)}`);
		});
		prepared.delete(pass);
	}, CALL_AFTER_MS);
}

export function takeRehearsal(context: IWebhookFunctions): IWebhookResponseData | undefined {
	const pass = header(context.getHeaderData(), PASS_HEADER);
	const json = context.getMode() === 'manual' && prepared.get(pass);
	prepared.delete(pass);
	return json ? { workflowData: [[{ json }]] } : undefined;
}
