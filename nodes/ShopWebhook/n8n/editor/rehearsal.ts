import { randomInt, randomUUID } from 'node:crypto';
import type {
	IDataObject,
	IHookFunctions,
	ILoadOptionsFunctions,
	INodePropertyOptions,
} from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { quote } from '../../basics/text';
import type { EventFilters } from '../../inbox/queries/filters';
import type { Story } from '../../inbox/queries/lookup';
import type { Identity } from '../../model/identity';
import { listedRefund, storedBody, toItem, unstoredItem } from '../../policy/item';
import { listOutputs, route, type Output, type OutputParameters } from '../../policy/outputs';
import { BAD_PUBLIC_URL } from '../../policy/settings';
import { isSender, SENDERS } from '../../senders';
import { describingHeaders } from '../../senders/headers';
import { sampleBody } from '../../senders/samples';
import { parseBody, type Json } from '../../verify/body';
import { toCredential, type Credential } from '../../verify/credential';
import { endpointRef, openForUser, parameter, readSettings, settingsProblem } from '../context';
import { credentialId, readCredential } from '../credentials';
import { callOwnUrl } from '../ownUrl';
import { toError } from '../toError';
import { connectionProblem } from './connectionChecks';
import { doubleOutputProblem, pathProblem } from './hints';

// The editor must hear that n8n is listening before it hears of the call.
const CALL_AFTER_MS = 700;

/** Far above a shop's own numbers, and still one that an ERP can store as an integer. */
const newSampleNumber = (): string => String(randomInt(900_000_000, 1_000_000_000));

const text = (context: IHookFunctions, name: string): string =>
	String(parameter(context, name, '')).trim();

/** One event name for each output that takes real events. */
function sampleEvents(outputs: Output[]): string[] {
	return outputs.flatMap(({ pattern }) => (pattern ? [pattern.replaceAll('*', 'sample')] : []));
}

/** A choice that was made for other outputs no longer counts. An expression may give any name. */
function isOutdated(given: OutputParameters & { sampleEvent?: unknown }): boolean {
	const chosen = String(given.sampleEvent ?? '');
	const outputs = listOutputs(given);
	const hasOutput =
		route({ outputs, testDispatches: 'likeReal' }, { name: chosen, test: false }) !== undefined;
	return !chosen.startsWith('=') && !hasOutput;
}

export async function listSampleEvents(
	this: ILoadOptionsFunctions,
): Promise<INodePropertyOptions[]> {
	const given = this.getCurrentNodeParameters() ?? {};
	const [names, chosen] = [sampleEvents(listOutputs(given)), String(given.sampleEvent ?? '')];
	if (chosen && !isOutdated(given)) names.push(chosen);
	return [
		// The editor keeps an outdated value, so it is shown as what it now stands for.
		{ name: "The First Output's Event", value: isOutdated(given) ? chosen : '' },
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

/** The pasted body, and what the sender's rules read from it. */
function ownEvent(context: IHookFunctions, credential: Credential): { body: Json } & Identity {
	const given = parameter<unknown>(context, 'ownBody', '{}');
	const raw = Buffer.from(typeof given === 'string' ? given : JSON.stringify(given));
	const parsed = parseBody(raw);
	if (!parsed.ok)
		throw toError(context.getNode(), `${parsed.cause}. Paste what the sender sends under "Body".`);
	const { body } = parsed;
	return { ...SENDERS[credential.scheme].identify({ headers: {}, raw }, body, credential), body };
}

async function inventedItem(context: IHookFunctions, isOwn: boolean): Promise<IDataObject> {
	const credential = await sampleSender(context);
	const { samples, orders, namesEventInHeader } = SENDERS[credential.scheme];
	const own = isOwn ? ownEvent(context, credential) : undefined;
	const [first] = readSettings(context).outputs;
	const firstName = first.pattern === '*' ? orders.openingEvent : (first.pattern ?? '');
	const chosen = isOutdated(context.getNode().parameters) ? '' : text(context, 'sampleEvent');
	const occasion = {
		event: (!namesEventInHeader && own?.name) || chosen || firstName,
		key: `sample-${randomUUID()}`,
		order: newSampleNumber(),
		test: true,
	};
	const { body, isStandIn } = own
		? { body: own.body, isStandIn: false }
		: sampleBody(credential.scheme, occasion);
	const headers = describingHeaders(samples.headers(occasion), credential);
	const event = { ...occasion, name: occasion.event, body, headers, receivedAt: Date.now() };
	const item = unstoredItem(event, credential.scheme, readSettings(context));
	return { ...item, isStandIn, isUnmarked: !own?.test };
}

/** By its key, or else by its order's number. Without either, the newest one of this path. */
async function findStored(context: IHookFunctions, sought: string): Promise<Story | undefined> {
	const inbox = await openForUser(context);
	const find = async (filters: Omit<EventFilters, 'credentialId'>): Promise<Story | undefined> =>
		(await inbox.queries.findEvents({ ...filters, credentialId: credentialId(context) }, 1))[0];
	if (!sought) return await find({ endpoint: endpointRef(context).path });
	return (
		(await find({ idempotencyKey: sought })) ??
		(await find({ reference: sought, opensOrder: true }))
	);
}

async function storedItem(context: IHookFunctions): Promise<IDataObject> {
	const sought = text(context, 'storedKey');
	const story = await findStored(context, sought);
	if (!story?.body) {
		const which = sought ? `no order or key ${quote(sought)}` : 'no event for this path';
		throw toError(
			context.getNode(),
			`The inbox has ${which}, or its body is gone. Check the number. "A Sample Event" under "Test With" needs none, but really books.`,
		);
	}
	const { event, calls } = story;
	const inbox = await openForUser(context);
	const { sender } = await inbox.endpoints.endpoint(event.endpointId);
	const [body, fetched] = [storedBody(story.body), await inbox.orders.keptRefund(event.id)];
	return toItem(event, body, {
		erpIds: await inbox.orders.erpIdsFor(event, calls),
		refund: fetched ? storedBody(fetched) : listedRefund(event, body, sender),
	});
}

/**
 * Runs when the user presses Execute. For a node with a webhook, n8n then always waits for a
 * request, so the node makes that request itself. It carries a pass and no data.
 */
export async function prepareRehearsal(context: IHookFunctions): Promise<void> {
	if (context.getMode() !== 'manual') return;
	const { path } = endpointRef(context);
	// What would not work once published must not pass a test.
	const problem =
		pathProblem(path) ??
		doubleOutputProblem(readSettings(context).outputs) ??
		settingsProblem(context) ??
		(readSettings(context).hasBadPublicUrl ? BAD_PUBLIC_URL : undefined) ??
		(await connectionProblem(context));
	if (problem) throw toError(context.getNode(), problem);

	const source = parameter<string>(context, 'testWith', 'delivery');
	if (source === 'delivery') return;
	const item = await (source === 'stored'
		? storedItem(context)
		: inventedItem(context, source === 'own'));
	setTimeout(() => {
		callOwnUrl(path, { item }).catch((error: unknown) => {
			context.logger.warn(`Shop Webhook could not call its own test URL: ${describeError(error)}`);
		});
	}, CALL_AFTER_MS);
}
