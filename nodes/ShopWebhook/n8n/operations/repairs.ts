import type { IDataObject } from 'n8n-workflow';

import type { WithPath } from '../../inbox/queries/filters';
import type { EventRow } from '../../model/rows';
import { isReference } from '../../policy/personal';
import { toOutput, type Wish } from '../../policy/repairs';
import { repairEvent } from '../../worker/repair';
import { executionOf } from '../context';
import { caller, exactlyOne, fail, read, readTarget, type Call, type Operation } from './call';
import { eventView } from './views';

async function repair(call: Call, found: WithPath<EventRow>, wish: Wish): Promise<IDataObject> {
	const repaired = await repairEvent(call.inbox, found.id, wish, { by: caller(call) });
	if (!repaired) return fail(call, 'The event has just been cleared out.');
	if (repaired.repair.action === 'refuse') return fail(call, repaired.repair.message);
	if (!isReference(repaired.event.orderValue ?? ''))
		await call.inbox.noteCopies([found.id], executionOf(call.context), Date.now());
	return {
		...eventView({ event: { ...repaired.event, path: found.path } }, call.context.getTimezone()),
		result: repaired.changed ? 'changed' : 'unchanged',
	};
}

async function repairOne(call: Call, wish: Wish): Promise<IDataObject[]> {
	const target = readTarget(call);
	return [
		await repair(call, exactlyOne(call, await call.inbox.findEventsByKey(target), target), wish),
	];
}

const readOutput = (call: Call): string =>
	toOutput(read(call, 'output')) ??
	fail(call, 'The output must be a JSON object, such as {"orderId": 1001}, or a list of them.');

export const REPAIRS: Record<string, Operation> = {
	async 'event:resume'(call) {
		const chosen = read(call, 'stoppedStep', 'ifSafe');
		const stoppedStep = (['ifSafe', 'repeat', 'skip'] as const).find((name) => name === chosen);
		if (!stoppedStep) return fail(call, 'The stopped step must be one of: ifSafe, repeat, skip.');
		const output = stoppedStep === 'skip' ? readOutput(call) : '';
		return await repairOne(call, { operation: 'resume', stoppedStep, output });
	},

	async 'event:replay'(call) {
		const allowRepeat = read(call, 'allowRepeat', false) === true;
		return await repairOne(call, { operation: 'replay', allowRepeat });
	},

	async 'event:markDone'(call) {
		return await repairOne(call, { operation: 'markDone' });
	},

	async 'event:erase'(call) {
		const { inbox, context } = call;
		const target = readTarget(call);
		const hadUnreadable = await inbox.eraseUnreadable(target);
		const found = await inbox.findEventsByKey(target);
		const event = hadUnreadable && found.length === 0 ? undefined : exactlyOne(call, found, target);
		const view = event
			? await repair(call, event, { operation: 'erase' })
			: { idempotencyKey: target.idempotencyKey };
		await inbox.scrub();
		const executionIds: string[] = [];
		for (const { executionId: id } of event ? await inbox.executionsOf(event.id) : [])
			if (await context.getExecutionDataById(id)) executionIds.push(id);
		return [{ ...view, erased: true, executionIds }];
	},
};

/** When the item's event was received; items without one go last, to fail there. */
export async function arrivalOf(call: Call): Promise<[number, number]> {
	const find = async (): Promise<EventRow[]> => await call.inbox.findEventsByKey(readTarget(call));
	const [event] = await find().catch(() => []);
	return event ? [event.receivedAt, event.id] : [Number.MAX_SAFE_INTEGER, call.itemIndex];
}
