import { NodeOperationError, type IExecuteFunctions, type INodeExecutionData } from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import type { Inbox } from '../../inbox';
import { openForUser } from '../context';
import { compareSales } from './comparison';
import { ENDPOINT_OPERATIONS } from './endpoints';
import { fetchOrders, importOrders } from './imports';
import { fail, type Invocation, type Operation } from './invocation';
import { LOOKUPS } from './lookups';
import { arrivalOf, REPAIRS } from './repairs';

const OPERATIONS: Record<string, Operation | undefined> = {
	...LOOKUPS,
	...REPAIRS,
	...ENDPOINT_OPERATIONS,
	'endpoint:fetch': fetchOrders,
};

/** Get Many gives the newest first, but a line item must not get going before its order. */
async function inOrderOfArrival(
	indexes: number[],
	invocation: (index: number) => Promise<Invocation>,
): Promise<number[]> {
	const times: Array<[number, number]> = [];
	for (const index of indexes)
		times[index] = await invocation(index).then(arrivalOf, () => [0, index]);
	return indexes.sort((a, b) => times[a][0] - times[b][0] || times[a][1] - times[b][1]);
}

function keyOf(context: IExecuteFunctions, index: number): { idempotencyKey?: string } {
	try {
		return { idempotencyKey: String(context.getNodeParameter('idempotencyKey', index)) };
	} catch {
		// Its expression is what failed.
		return {};
	}
}

export async function runOperation(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const name = ['resource', 'operation'].map((part) => context.getNodeParameter(part, 0)).join(':');
	if (name === 'event:import') return await importOrders(context);
	if (name === 'event:compare')
		return await compareSales(context).catch((error: unknown) => {
			if (!context.continueOnFail())
				throw new NodeOperationError(context.getNode(), error as Error);
			return [{ json: { error: describeError(error) }, pairedItem: { item: 0 } }];
		});
	let opening: Promise<Inbox> | undefined;
	const invocationFor = async (itemIndex: number): Promise<Invocation> => ({
		context,
		itemIndex,
		inbox: await (opening ??= openForUser(context)),
	});
	const given = context.getInputData().map((_, index) => index);
	// Stopping midway would hide which events were changed already.
	const bulk = name in REPAIRS && given.length > 1;
	if (bulk && !context.continueOnFail()) await invocationFor(0);

	const results: INodeExecutionData[] = [];
	let refused = 0;
	for (const item of bulk ? await inOrderOfArrival(given, invocationFor) : given) {
		try {
			const invocation = await invocationFor(item);
			const operation =
				OPERATIONS[name] ??
				fail(invocation, `There is no operation "${name}". Choose one from the list.`);
			for (const json of await operation(invocation)) results.push({ json, pairedItem: { item } });
		} catch (error) {
			if (!bulk && !context.continueOnFail())
				throw new NodeOperationError(context.getNode(), error as Error, { itemIndex: item });
			// n8n sends an item to the error output only if it has no other field.
			const which = name in REPAIRS &&
				context.getNode().onError !== 'continueErrorOutput' && {
					...keyOf(context, item),
					result: 'refused',
				};
			results.push({ json: { ...which, error: describeError(error) }, pairedItem: { item } });
			refused++;
		}
	}
	if (bulk && refused > 0) {
		const message = `${refused} of ${given.length} events were left as they are. Each one's "error" says why.`;
		context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
	}
	return results;
}
