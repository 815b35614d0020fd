import { randomUUID } from 'node:crypto';
import type {
	IDataObject,
	IHookFunctions,
	ILoadOptionsFunctions,
	INodePropertyOptions,
} from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { quote } from '../../basics/text';
import { storedBody, toItem, unstoredItem } from '../../policy/item';
import { listOutputs, type Output } from '../../policy/outputs';
import { isSender, SENDERS } from '../../senders';
import { describingHeaders } from '../../senders/headers';
import { sampleBody } from '../../senders/samples';
import { parseBody, type Json } from '../../verify/body';
import { toCredential, type Credential } from '../../verify/credential';
import { endpointRef, openForUser, parameter, readSettings, settingsProblem } from '../context';
import { credentialId, readCredential } from '../credentials';
import { callOwnUrl } from '../ownUrl';
import { toError } from '../toError';
import { pathProblem } from './hints';

// The editor must hear that n8n is listening before it hears of the call.
const CALL_AFTER_MS = 700;

const text = (context: IHookFunctions, name: string): string =>
	String(parameter(context, name, '')).trim();

/** One event name for each output that takes real events. */
function sampleEvents(outputs: Output[]): string[] {
	return outputs.flatMap(({ pattern }) => (pattern ? [pattern.replaceAll('*', 'sample')] : []));
}

export async function listSampleEvents(
	this: ILoadOptionsFunctions,
): Promise<INodePropertyOptions[]> {
	const names = sampleEvents(listOutputs(this.getCurrentNodeParameters() ?? {}));
	return [
		{ name: "The First Output's Event", value: '' },
		...[...new Set(names)].map((name) => ({ name, value: name })),
	];
}

/** The samples are those of the sender whose outputs are chosen, or else of the credential's. */
async function sampleSender(context: IHookFunctions): Promise<Credential> {
	const { routing = '' } = readSettings(context);
	return isSender(routing)
		? toCredential({ scheme: routing })
		: await readCredential(context, true);
}

function ownBody(context: IHookFunctions): Json {
	const given = parameter<unknown>(context, 'ownBody', '{}');
	const parsed = parseBody(Buffer.from(typeof given === 'string' ? given : JSON.stringify(given)));
	if (parsed.ok) return parsed.body;
	throw toError(context.getNode(), `${parsed.cause}. Paste what the sender sends under "Body".`);
}

async function inventedItem(context: IHookFunctions, isOwn: boolean): Promise<IDataObject> {
	const credential = await sampleSender(context);
	const { samples, orders } = SENDERS[credential.scheme];
	const [first] = readSettings(context).outputs;
	const firstName = first.pattern === '*' ? orders.openingEvent : (first.pattern ?? '');
	const occasion = {
		event: text(context, 'sampleEvent') || firstName,
		key: `sample-${randomUUID()}`,
		order: '4711',
		test: true,
	};
	const { body, isStandIn } = isOwn
		? { body: ownBody(context), isStandIn: false }
		: sampleBody(credential.scheme, occasion);
	const headers = describingHeaders(samples.headers(occasion), credential);
	const event = { ...occasion, name: occasion.event, body, headers, receivedAt: Date.now() };
	return { ...unstoredItem(event, credential.scheme, readSettings(context)), isStandIn };
}

async function storedItem(context: IHookFunctions): Promise<IDataObject> {
	const idempotencyKey = text(context, 'storedKey') || undefined;
	const filters = { credentialId: credentialId(context), idempotencyKey };
	const endpoint = idempotencyKey ? undefined : endpointRef(context).path;
	const [story] = await (await openForUser(context)).findEvents({ ...filters, endpoint }, 1);
	if (!story?.body) {
		const which = idempotencyKey ? `with the key ${quote(idempotencyKey)}` : 'for this path';
		throw toError(
			context.getNode(),
			`The inbox has no event ${which}, or its body is gone. Choose "A Sample Event" under "Test With".`,
		);
	}
	return { ...toItem(story.event, storedBody(story.body)), storedEventId: story.event.id };
}

/**
 * Runs when the user presses Execute. For a node with a webhook, n8n then always waits for a
 * request, so the node makes that request itself. It carries a pass and no data.
 */
export async function prepareRehearsal(context: IHookFunctions): Promise<void> {
	if (context.getMode() !== 'manual') return;
	const { path } = endpointRef(context);
	// What would not work once published must not pass a test.
	const problem = pathProblem(path) ?? settingsProblem(context);
	if (problem) throw toError(context.getNode(), problem);

	const source = parameter<string>(context, 'testWith', 'delivery');
	if (source === 'delivery') return;
	const item = await (source === 'stored'
		? storedItem(context)
		: inventedItem(context, source === 'own'));
	setTimeout(async () => {
		await callOwnUrl(path, { item }).catch((error: unknown) => {
			context.logger.warn(`Shop Webhook could not call its own test URL: ${describeError(error)}`);
		});
	}, CALL_AFTER_MS);
}
