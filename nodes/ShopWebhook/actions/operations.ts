import {
	NodeOperationError,
	tryToParseDateTime,
	type IDataObject,
	type IExecuteFunctions,
} from 'n8n-workflow';

import {
	credentialId as attachedCredentialId,
	inboxOpener,
	normalizePath,
} from '../endpoint/context';
import { quote } from '../endpoint/warnings';
import type { Database } from '../inbox/database';
import {
	findDeliveries,
	findEvents,
	type DeliveryFilters,
	type EventFilters,
} from '../inbox/lookup';
import { readStatistics } from '../inbox/statistics';
import { healthView, noEndpointView } from './health';
import { erase, markDone, notExactlyOne, replay, type Refusal, type Target } from './repair';
import { deliveryView, eventView, storyView } from './views';

interface Call {
	context: IExecuteFunctions;
	itemIndex: number;
	db: Database;
	credentialId: string;
}

function fail({ context, itemIndex }: Call, message: string): never {
	throw new NodeOperationError(context.getNode(), message, { itemIndex });
}

function orFail<T extends { ok: true }>(call: Call, result: T | Refusal): T {
	return result.ok ? result : fail(call, result.message);
}

function readCollection(call: Call, name: 'filters' | 'options'): EventFilters & DeliveryFilters {
	const { context, itemIndex, credentialId } = call;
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
	return { ...(Object.fromEntries(entries) as object), credentialId };
}

function readTarget(call: Call): Target {
	const idempotencyKey = String(
		call.context.getNodeParameter('idempotencyKey', call.itemIndex) ?? '',
	).trim();
	if (!idempotencyKey)
		fail(call, 'The idempotency key is empty. Take it from Event: Get Many, or from the alert.');
	const { credentialId, endpoint } = readCollection(call, 'options');
	return { credentialId, endpoint, idempotencyKey };
}

function readLimit(call: Call): number {
	const { context, itemIndex } = call;
	if (context.getNodeParameter('returnAll', itemIndex, false)) return Infinity;
	const limit = Math.floor(Number(context.getNodeParameter('limit', itemIndex, 50)));
	return limit >= 1 ? limit : fail(call, 'The limit must be a number, 1 or more.');
}

const OPERATIONS: Record<string, ((call: Call) => Promise<IDataObject[]>) | undefined> = {
	async 'event:get'(call) {
		const target = readTarget(call);
		const stories = await findEvents(call.db, target, Infinity);
		const refusal = notExactlyOne(
			stories.map(({ event }) => event),
			target,
		);
		if (refusal) fail(call, refusal.message);
		return [storyView(stories[0], call.context.getInstanceBaseUrl())];
	},

	async 'event:getAll'(call) {
		const stories = await findEvents(call.db, readCollection(call, 'filters'), readLimit(call));
		return stories.map((story) => storyView(story, call.context.getInstanceBaseUrl()));
	},

	async 'event:replay'(call) {
		const allowRepeat =
			call.context.getNodeParameter('allowRepeat', call.itemIndex, false) === true;
		const result = await replay(call.db, readTarget(call), allowRepeat, Date.now());
		return [eventView(orFail(call, result).event)];
	},

	async 'event:markDone'(call) {
		return [eventView(orFail(call, await markDone(call.db, readTarget(call), Date.now())).event)];
	},

	async 'event:erase'(call) {
		const target = readTarget(call);
		const erased = orFail(call, await erase(call.db, target, Date.now()));
		const executionIds: string[] = [];
		for (const id of erased.executionIds) {
			if (await call.context.getExecutionDataById(id)) executionIds.push(id);
		}
		const event = erased.event
			? eventView(erased.event)
			: { idempotencyKey: target.idempotencyKey };
		return [{ ...event, erased: true, executionIds }];
	},

	async 'delivery:getAll'(call) {
		const deliveries = await findDeliveries(
			call.db,
			readCollection(call, 'filters'),
			readLimit(call),
		);
		return deliveries.map(deliveryView);
	},

	async 'endpoint:getHealth'(call) {
		const { endpoint: path } = readCollection(call, 'options');
		const now = Date.now();
		const views = (await readStatistics(call.db, call.credentialId, now))
			.filter(({ endpoint }) => path === undefined || endpoint.path === path)
			.map((statistics) => healthView(statistics, call.db, now));
		return views.length > 0 ? views : [noEndpointView(call.db)];
	},
};

export async function runOperation(
	context: IExecuteFunctions,
	itemIndex: number,
): Promise<IDataObject[]> {
	// The credential's id opens the inbox, so n8n must agree that this node may use it.
	await context.getCredentials('shopWebhookApi', itemIndex);
	const db = await inboxOpener(context)();
	const call = { context, itemIndex, db, credentialId: attachedCredentialId(context) };
	const name = ['resource', 'operation']
		.map((part) => context.getNodeParameter(part, itemIndex))
		.join(':');
	return await (
		OPERATIONS[name] ?? fail(call, `There is no operation "${name}". Choose one from the list.`)
	)(call);
}
