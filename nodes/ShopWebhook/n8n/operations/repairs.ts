import { jsonParse, type IDataObject } from 'n8n-workflow';

import type { WithPath } from '../../inbox/lookup';
import type { EventRow } from '../../inbox/rows';
import { isReference } from '../../policy/personal';
import { planRepair, type Wish } from '../../policy/repairs';
import { afterSilence } from '../../policy/settlement';
import { executionOf } from '../context';
import { exactlyOne, fail, read, readTarget, type Call, type Operation } from './call';
import { eventView } from './views';

// Without the trigger at hand, its defaults decide.
const CAUTIOUS = { retryPolicy: 'safe', retryHours: Infinity } as const;

async function repair(call: Call, found: WithPath<EventRow>, wish: Wish): Promise<IDataObject> {
	const now = Date.now();
	const repaired = await call.inbox.repair(
		found.id,
		{
			plan: (subject) => planRepair(wish, subject, now),
			afterSilence: (event) => afterSilence(event, CAUTIOUS, now),
		},
		now,
	);
	if (!repaired) return fail(call, 'The event has just been cleared out.');
	if (repaired.repair.action === 'refuse') return fail(call, repaired.repair.message);
	if (!isReference(repaired.event.orderValue ?? ''))
		await call.inbox.noteCopies([found.id], executionOf(call.context), now);
	const wasDue = found.status === 'pending' && found.dueAt === 0;
	const unchanged =
		repaired.repair.action === 'nothing' || (wasDue && repaired.repair.action === 'resume');
	return {
		...eventView({ ...repaired.event, path: found.path }),
		result: unchanged ? 'unchanged' : 'changed',
	};
}

async function repairOne(call: Call, wish: Wish): Promise<IDataObject[]> {
	const target = readTarget(call);
	return [
		await repair(call, exactlyOne(call, await call.inbox.findEventsByKey(target), target), wish),
	];
}

function readOutput(call: Call): string {
	const given = read(call, 'output');
	if (typeof given === 'string' && given.trim() === '') return '';
	const output =
		typeof given === 'string' ? jsonParse<unknown>(given, { fallbackValue: null }) : given;
	const items = [output].flat();
	if (
		items.length > 0 &&
		items.every((item) => item && typeof item === 'object' && !Array.isArray(item))
	)
		// The default, `{}`, stands for one empty item for each that the step had.
		return JSON.stringify(output).replace(/^\{\}$/, '');
	return fail(
		call,
		'The output must be a JSON object, such as {"orderId": 1001}, or a list of them.',
	);
}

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
		for (const id of event ? await inbox.executionsOf(event.id) : [])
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
