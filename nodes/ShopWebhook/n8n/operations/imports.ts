import { setImmediate as nextTurn } from 'node:timers/promises';
import type { IDataObject, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { counted } from '../../basics/text';
import type { Arrival } from '../../inbox/queue/arrivals';
import type { Imported } from '../../inbox/queue/imports';
import { importProblem, toImport, type Fetched, type ImportTarget } from '../../intake/imported';
import { BARS, FORGOTTEN, KNOWN_BUT_IGNORED } from '../../messages/orders';
import { orderRules } from '../../policy/orders/mention';
import { readIntake } from '../../policy/settings';
import { isSender } from '../../senders';
import { executionOf, openForUser } from '../context';
import { readCredential } from '../credentials';
import { chosenOwn, onlyOne } from './endpoints';
import { fail, read, readTime, type Invocation } from './invocation';

// They share one commit in the built-in inbox, and deliveries get in between.
const AT_ONCE = 20;

type Result = Exclude<Imported['result'], 'overloaded'> | 'wouldImport' | 'test';

const SUMMARIES: Record<Result, string> = {
	imported: 'The order is stored, and runs like a delivered one.',
	wouldImport: 'The order is not known, and would run.',
	known: 'The order is known already, and does not run again.',
	needsPerson: `${FORGOTTEN} A person has to say whether it runs.`,
	draft: BARS.draft,
	unpaid: `${BARS.unpaid} It runs when it is paid.`,
	test: 'The shop marks this as a test, so it is left out.',
};

async function findTarget(invocation: Invocation): Promise<ImportTarget> {
	const { inbox, context } = invocation;
	const own = await chosenOwn(invocation);
	const served = own.filter(({ intake }) => intake !== null);
	const { id, intake } = onlyOne(invocation, served);
	const credential = await readCredential(context, true);
	if (!isSender(credential.scheme)) fail(invocation, 'The credential names no known sender.');
	const settings = readIntake(intake as string);
	// Until all stored orders are known, one of them could pass for new.
	while (await inbox.learnStep(id, orderRules(settings, credential.scheme), Date.now()));
	const totals = await inbox.totals(id);
	const hasOpenedOrders = totals['status done'] ? Boolean(totals.orders) : undefined;
	const target = { endpoint: await inbox.endpoint(id), settings, credential, hasOpenedOrders };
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

/** One step's import. */
class Import {
	private readonly storedIds: number[] = [];
	/** The keys that a dry run would have stored by now. */
	private readonly tried = new Set<string>();

	constructor(private readonly target: ImportTarget) {}

	async one(invocation: Invocation): Promise<IDataObject> {
		const dryRun = read(invocation, 'dryRun', false) === true;
		const arrival = toImport(this.target, readFetched(invocation), Date.now());
		if ('refusal' in arrival) return fail(invocation, arrival.refusal);
		const { result, event } = await this.carryOut(invocation, arrival, dryRun);
		return {
			orderNumber: arrival.orderNumber ?? null,
			result,
			summary: event?.status === 'ignored' ? KNOWN_BUT_IGNORED : SUMMARIES[result],
			dryRun,
			idempotencyKey: event?.key ?? null,
			status: event?.status ?? null,
		};
	}

	/** This execution holds the orders' data, which Erase has to say. */
	async noteCopies({ inbox, context }: Invocation): Promise<void> {
		while (this.storedIds.length > 0)
			await inbox.noteCopies(this.storedIds.splice(0, 500), executionOf(context), Date.now());
	}

	private async carryOut(
		invocation: Invocation,
		arrival: Arrival,
		dryRun: boolean,
	): Promise<Pick<Imported, 'event'> & { result: Result }> {
		if (arrival.test) return { result: 'test' };
		const { inbox } = invocation;
		const { endpoint, settings } = this.target;
		const { result, event } = await (dryRun
			? inbox.tryImport(endpoint, arrival)
			: inbox.importOrder(endpoint, arrival, settings.maxPending));
		if (result === 'overloaded')
			fail(
				invocation,
				`${settings.maxPending} events are pending. Import it later, or raise "Max Pending Events".`,
			);
		if (event && result !== 'known') this.storedIds.push(event.id);
		if (!dryRun || result !== 'imported') return { result, event };
		const isRepeated = this.tried.has(arrival.key);
		this.tried.add(arrival.key);
		return { result: isRepeated ? 'known' : 'wouldImport' };
	}
}

/** One bad order keeps no other out. It still fails the step, or a scheduled import would hide it. */
export async function importOrders(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const inbox = await openForUser(context);
	const invocations = context.getInputData().map((_, itemIndex) => ({ context, inbox, itemIndex }));
	const imports = new Map<unknown, Promise<Import>>();
	const importFor = async (invocation: Invocation): Promise<Import> => {
		const path = read(invocation, 'options.endpoint');
		if (!imports.has(path))
			imports.set(
				path,
				findTarget(invocation).then((target) => new Import(target)),
			);
		return await (imports.get(path) as Promise<Import>);
	};

	const results: INodeExecutionData[] = [];
	for (let at = 0; at < invocations.length; at += AT_ONCE) {
		const some = invocations.slice(at, at + AT_ONCE).map(async (invocation) => {
			const json = await importFor(invocation)
				.then(async (running) => await running.one(invocation))
				.catch((error: unknown) => ({ error: describeError(error) }));
			return { json, pairedItem: { item: invocation.itemIndex } };
		});
		results.push(...(await Promise.all(some)));
		// Refusals wait for nothing, and would keep deliveries out.
		await nextTurn();
	}
	for (const running of await Promise.allSettled(imports.values()))
		if (running.status === 'fulfilled') await running.value.noteCopies(invocations[0]);

	const refused = invocations.filter(({ itemIndex }) => 'error' in results[itemIndex].json);
	if (refused.length === 0 || context.continueOnFail()) return results;
	const cause = String(results[refused[0].itemIndex].json.error);
	const others = invocations.length - refused.length;
	const rest = `${counted(refused.length, 'order was', 'orders were')} left out, and the other ${others} dealt with. Running this again does no harm.`;
	return fail(refused[0], others > 0 ? `${cause} ${rest}` : cause);
}
