// Asks the inbox whether the trigger's item in the editor is a real order.
import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';

import { withDeadline } from '../../basics/failures';
import type { FoundOrder, SoughtOrder } from '../../inbox/queries/knownOrder';
import { mentionIn, orderRules } from '../../policy/orders/mention';
import { orderNumberOf } from '../../policy/orders/number';
import { intakeOf, type Settings } from '../../policy/settings';
import { isSender, senderOf, SENDERS } from '../../senders';
import { isObject } from '../../systems/request';
import type { Json } from '../../verify/body';
import { toCredential, type Credential } from '../../verify/credential';
import { endpointRef, executionOf, inboxOpener, readSettings } from '../context';
import type { TestedOrder } from '../engine/testRuns';

const PATIENCE_MS = 15_000;

/** Mock data may be a bare body. */
const bodyOf = (item: IDataObject): Json => (item.body ?? item) as Json;

function soughtFor(
	item: IDataObject,
	credential: Credential,
	settings: Settings,
): Omit<SoughtOrder, 'credentialId' | 'workflowId'> {
	const { scheme } = credential;
	const body = bodyOf(item);
	const headers = (isObject(item.headers) ? item.headers : {}) as Record<string, string>;
	const raw = Buffer.from(JSON.stringify(body));
	const own = SENDERS[scheme].identify({ headers: {}, raw }, body, credential);
	const name = String(item.event || own.name || senderOf(scheme).orders.openingEvent);
	// A pasted body is always marked as a test, so that mark says nothing here.
	const content = { name, body, headers, test: false };
	return {
		name,
		body,
		keys: [item.idempotencyKey, own.key].filter((key) => typeof key === 'string'),
		mention: mentionIn(content, orderRules(intakeOf(settings), scheme)),
		orderNumber: orderNumberOf(content, senderOf(scheme), settings.orderNumberFields),
	};
}

async function findReal(
	context: IExecuteFunctions,
	items: IDataObject[],
	settings: Settings,
): Promise<(FoundOrder & { item: IDataObject }) | undefined> {
	// A credential's id opens its journals, so n8n must agree that this node may use it.
	const data = await context.getCredentials('shopWebhookApi').catch(() => undefined);
	const { routing = '' } = settings;
	const credential = toCredential(data ?? (isSender(routing) ? { scheme: routing } : {}));
	const { credentialId, workflowId } = endpointRef(context);
	const inbox = await inboxOpener(context)();
	for (const item of items) {
		const found = await inbox.queries.findKnownOrder({
			...soughtFor(item, credential, settings),
			credentialId: data && credentialId,
			workflowId,
		});
		if (!found) continue;
		// Erase has to name this execution, which now holds the order's data.
		if (found.eventId !== undefined)
			await inbox.queries.noteCopyOnce(found.eventId, executionOf(context), Date.now());
		return { ...found, item };
	}
	return undefined;
}

export async function examineOrder(
	context: IExecuteFunctions,
	items: IDataObject[],
): Promise<TestedOrder> {
	const lists = readSettings(context);
	const about = (item: IDataObject = {}): Omit<TestedOrder, 'heldBecause'> => ({
		body: bodyOf(item),
		orderNumber: typeof item.orderNumber === 'string' ? item.orderNumber : null,
		calls: [],
		lists,
	});
	if (items.length === 0) return { ...about(), heldBecause: 'noItem' };
	try {
		const real = await withDeadline(findReal(context, items, lists), PATIENCE_MS, 'The inbox');
		return real
			? { ...about(real.item), calls: real.calls, heldBecause: 'realOrder' }
			: about(items[0]);
	} catch {
		return { ...about(items[0]), heldBecause: 'inboxAway' };
	}
}
