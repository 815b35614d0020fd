// Reads the Shop Webhook node's parameters for one item.
import {
	NodeOperationError,
	tryToParseDateTime,
	type IDataObject,
	type IExecuteFunctions,
} from 'n8n-workflow';

import { quote } from '../../basics/text';
import type { Inbox } from '../../inbox';
import type { DeliveryFilters, EventFilters, Filters, WithPath } from '../../inbox/queries/filters';
import type { EventRow } from '../../model/rows';
import { normalizePath } from '../context';
import { credentialId } from '../credentials';

export interface Call {
	context: IExecuteFunctions;
	itemIndex: number;
	inbox: Inbox;
}

export type Operation = (call: Call) => Promise<IDataObject[]>;

export function fail({ context, itemIndex }: Call, message: string): never {
	throw new NodeOperationError(context.getNode(), message, { itemIndex });
}

/** Who a repair is recorded under. */
export const caller = ({ context }: Call): string => `n8n: ${context.getWorkflow().name ?? ''}`;

export const read = (
	{ context, itemIndex }: Call,
	name: string,
	fallback: string | boolean | number = '',
): unknown => context.getNodeParameter(name, itemIndex, fallback);

export function readCollection(
	call: Call,
	name: 'filters' | 'options',
): EventFilters & DeliveryFilters {
	const { context, itemIndex } = call;
	const given = context.getNodeParameter(name, itemIndex, {}) as IDataObject;
	const entries = Object.entries(given).map(([field, value]) => {
		const text = String(value ?? '').trim();
		// Skipping it would match every event, and the next node may be a Replay.
		if (!text) fail(call, `"${field}" under ${name} is empty. Fill it in, or remove it.`);
		if (field === 'endpoint') return [field, normalizePath(text)];
		if (!field.startsWith('received')) return [field, text];
		try {
			return [field, tryToParseDateTime(value, context.getTimezone()).toMillis()];
		} catch {
			return fail(call, `${quote(text)} is not a time. Write it like 2026-01-31T09:00:00.`);
		}
	});
	return { ...(Object.fromEntries(entries) as object), credentialId: credentialId(context) };
}

export type Target = Pick<Filters, 'credentialId' | 'endpoint'> & { idempotencyKey: string };

export function readTarget(call: Call): Target {
	const idempotencyKey = String(read(call, 'idempotencyKey') ?? '').trim();
	if (!idempotencyKey)
		fail(call, 'The idempotency key is empty. Take it from Event: Get Many, or from the alert.');
	const { endpoint } = readCollection(call, 'options');
	return { credentialId: credentialId(call.context), endpoint, idempotencyKey };
}

/** Several endpoints of one credential may each have an event with the same key. */
export function exactlyOne(
	call: Call,
	found: Array<WithPath<EventRow>>,
	target: Target,
): WithPath<EventRow> {
	if (found.length === 1) return found[0];
	const key = quote(target.idempotencyKey);
	return fail(
		call,
		found.length === 0
			? `No event with the key ${key} was received through this credential. Check the key, and that credential and inbox are the trigger's.`
			: `The key ${key} exists at several endpoints: ${found.map(({ path }) => quote(path)).join(', ')}. Name one under Options.`,
	);
}

export function readLimit(call: Call): number {
	if (read(call, 'returnAll', false)) return Infinity;
	const limit = Math.floor(Number(read(call, 'limit', 50)));
	return limit >= 1 ? limit : fail(call, 'The limit must be a number, 1 or more.');
}
