import { setImmediate as nextTurn } from 'node:timers/promises';
import type { IDataObject, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { once } from '../../basics/maps';
import { counted } from '../../basics/text';
import { isoOrNull } from '../../basics/time';
import { askToFetch } from '../../connection/requests';
import { importProblem, toImport, type Fetched, type ImportTarget } from '../../intake/imported';
import { AT_ONCE, Importer } from '../../intake/importer';
import { describeShopTrouble, IMPORT_RESULTS } from '../../messages/connection';
import { KNOWN_BUT_IGNORED } from '../../messages/orders';
import type { Found } from '../../model/connection';
import type { EndpointRow } from '../../model/rows';
import { orderRules } from '../../policy/orders/mention';
import { readIntake } from '../../policy/settings';
import { isSender } from '../../senders';
import { executionOf, openForUser } from '../context';
import { readCredential } from '../credentials';
import { chosenOwn, onlyOne } from './endpoints';
import { fail, read, readTime, type Invocation } from './invocation';

async function servedEndpoint(invocation: Invocation): Promise<EndpointRow> {
	const own = await chosenOwn(invocation);
	return onlyOne(
		invocation,
		own.filter(({ intake }) => intake !== null),
	);
}

export async function learnedTarget(invocation: Invocation): Promise<ImportTarget> {
	const { inbox, context } = invocation;
	const { id, intake } = await servedEndpoint(invocation);
	const credential = await readCredential(context, true);
	if (!isSender(credential.scheme)) fail(invocation, 'The credential names no known sender.');
	const settings = readIntake(intake as string);
	// Until all stored orders are known, one of them could pass for new.
	while (await inbox.upkeep.learnStep(id, orderRules(settings, credential.scheme), Date.now()));
	const totals = await inbox.health.totals(id);
	const hasOpenedOrders = totals['status done'] ? Boolean(totals.orders) : undefined;
	return {
		endpoint: await inbox.endpoints.endpoint(id),
		settings,
		credential,
		hasOpenedOrders,
	};
}

async function findTarget(invocation: Invocation): Promise<ImportTarget> {
	const target = await learnedTarget(invocation);
	const problem = importProblem(target);
	return problem ? fail(invocation, problem) : target;
}

function readFetched(invocation: Invocation): Fetched {
	const body = read(invocation, 'body');
	const options = read(invocation, 'options', {}) as IDataObject;
	const text = (name: string): string | undefined =>
		String(options[name] ?? '').trim() || undefined;
	return {
		text: typeof body === 'string' ? body : JSON.stringify(body ?? null),
		eventName: text('eventName'),
		shop: text('shop'),
		createdAt: text('createdAt') ? readTime(invocation, options.createdAt) : undefined,
	};
}

async function importOne(invocation: Invocation, importer: Importer): Promise<Found> {
	const arrival = toImport(importer.target, readFetched(invocation), Date.now());
	if ('rejection' in arrival) return fail(invocation, arrival.rejection);
	const found = await importer.order(arrival, isDryRun(invocation));
	return typeof found === 'string'
		? fail(invocation, describeShopTrouble({ fault: found }))
		: found;
}

const isDryRun = (invocation: Invocation): boolean => read(invocation, 'dryRun', false) === true;

const foundView = (
	{ orderNumber, name, createdAt, result, event }: Found,
	dryRun: boolean,
): IDataObject => ({
	orderNumber: orderNumber ?? null,
	event: name,
	createdAt: isoOrNull(createdAt),
	result,
	summary:
		event?.status === 'ignored' && result === 'known' ? KNOWN_BUT_IGNORED : IMPORT_RESULTS[result],
	dryRun,
	idempotencyKey: event?.key ?? null,
	status: event?.status ?? null,
});

export async function fetchOrders(invocation: Invocation): Promise<IDataObject[]> {
	const wish = {
		since: readTime(invocation, read(invocation, 'since')),
		dryRun: isDryRun(invocation),
	};
	const { found, trouble } = await askToFetch(
		invocation.inbox,
		await servedEndpoint(invocation),
		wish,
	);
	if (!trouble) return found.map((one) => foundView(one, wish.dryRun));
	const sofar =
		found.length > 0
			? ` ${counted(found.length, 'order was', 'orders were')} dealt with until then. Running this again does no harm.`
			: '';
	return fail(invocation, describeShopTrouble(trouble) + sofar);
}

/** One bad order keeps no other out. It still fails the step, or a scheduled import would hide it. */
export async function importOrders(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const inbox = await openForUser(context);
	const invocations = context.getInputData().map((_, itemIndex) => ({ context, inbox, itemIndex }));
	const importers = new Map<string, Promise<Importer>>();
	const storedIds: number[] = [];
	const take = async (invocation: Invocation): Promise<IDataObject> => {
		const make = async (): Promise<Importer> => new Importer(inbox, await findTarget(invocation));
		const importer = await once(importers, String(read(invocation, 'options.endpoint')), make);
		const found = await importOne(invocation, importer);
		if (found.event && found.result !== 'known' && !isDryRun(invocation))
			storedIds.push(found.event.id);
		return foundView(found, isDryRun(invocation));
	};

	const results: INodeExecutionData[] = [];
	for (let at = 0; at < invocations.length; at += AT_ONCE) {
		const some = invocations.slice(at, at + AT_ONCE).map(async (invocation) => ({
			json: await take(invocation).catch((error: unknown) => ({ error: describeError(error) })),
			pairedItem: { item: invocation.itemIndex },
		}));
		results.push(...(await Promise.all(some)));
		// Refusals wait for nothing, and would keep deliveries out.
		await nextTurn();
	}
	// This execution holds the orders' data, which Erase has to say.
	while (storedIds.length > 0)
		await inbox.queue.noteCopies(storedIds.splice(0, 500), executionOf(context), Date.now());

	const refused = invocations.filter(({ itemIndex }) => 'error' in results[itemIndex].json);
	if (refused.length === 0 || context.continueOnFail()) return results;
	const cause = String(results[refused[0].itemIndex].json.error);
	const others = invocations.length - refused.length;
	const rest = `${counted(refused.length, 'order was', 'orders were')} left out, and the other ${others} dealt with. Running this again does no harm.`;
	return fail(refused[0], others > 0 ? `${cause} ${rest}` : cause);
}
