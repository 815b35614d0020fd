import type { EventFilters } from '../inbox/queries/filters';
import type { Story } from '../inbox/queries/lookup';
import type { Cursor } from '../inbox/queries/search';
import type { Wish } from '../model/repair';
import type { EventRow, RepairRow } from '../model/rows';
import { isForeign } from '../policy/health';
import { fieldsReadOf, planRepair, toOutput } from '../policy/repairs';
import type { Json } from '../verify/body';
import { repairEvent } from '../worker/repair';
import { stateOf } from './state';
import { toId, type Visit } from './visit';

export type Action = RepairRow['action'];

const WISHES: Record<Action, Wish> = {
	resume: { operation: 'resume', stoppedStep: 'ifSafe', output: '' },
	// Its form asks for the output.
	skip: { operation: 'resume', stoppedStep: 'skip', output: '[{}]' },
	repeat: { operation: 'resume', stoppedStep: 'repeat', output: '' },
	acceptChanges: { operation: 'resume', stoppedStep: 'ifSafe', output: '', acceptChanges: true },
	markDone: { operation: 'markDone' },
	replay: { operation: 'replay', allowRepeat: true },
	erase: { operation: 'erase' },
};

export const isAction = (text: string | null): text is Action => Object.hasOwn(WISHES, text ?? '');

/** A form is about the event as it was shown. A colleague may have answered meanwhile. */
export const stamp = ({ status, attempt, replays, queuedAt }: EventRow): string =>
	[status, attempt, replays, queuedAt].join('.');

/** The repairs that would do something for this event. */
export async function offeredRepairs(visit: Visit, { event, calls }: Story): Promise<Action[]> {
	if (visit.readOnly || event.erasedAt !== null) return [];
	const subject = { event, calls, endpoint: await visit.inbox.endpoint(event.endpointId) };
	const inDoubt = event.status === 'failed' && event.doubt !== null;
	const fits: Partial<Record<Action, boolean>> = {
		resume: ['failed', 'stuck'].includes(stateOf(event)) || event.waitsFor === 'step',
		skip: inDoubt,
		repeat: inDoubt,
		acceptChanges: event.reason === 'differs',
	};
	return (Object.keys(WISHES) as Action[]).filter((action) => {
		const planned = planRepair(WISHES[action], subject, Date.now()).action;
		// For an event that has done nothing yet, starting over is resuming.
		const useless =
			action === 'replay' ? planned !== 'startOver' : ['refuse', 'nothing'].includes(planned);
		return (fits[action] ?? true) && !useless;
	});
}

/** What later steps read of the answer that the stopped step never got. */
export async function fieldsNeeded({ inbox }: Visit, event: EventRow): Promise<string[]> {
	const fields = fieldsReadOf(await inbox.endpoint(event.endpointId), event.stepId);
	return fields.filter((field) => !fields.some((other) => other.startsWith(`${field}.`)));
}

/** Nothing unless the form has every field, or JSON in their place. */
function outputIn(form: URLSearchParams, fields: string[]): string | undefined {
	const json = form.get('output')?.trim() ?? '';
	if (json || fields.length === 0) return toOutput(json);
	const fresh = (): Record<string, Json> => Object.create(null) as Record<string, Json>;
	const output = fresh();
	for (const field of fields) {
		const text = form.get(`field.${field}`)?.trim();
		if (!text) return undefined;
		const steps = field.split('.');
		const parent = steps
			.slice(0, -1)
			.reduce((at, step) => (at[step] ??= fresh()) as typeof at, output);
		parent[steps[steps.length - 1]] = /^[1-9]\d{0,14}$/.test(text) ? Number(text) : text;
	}
	return JSON.stringify(output);
}

export type Result = 'changed' | 'unchanged' | 'outputMissing';

export async function repairOne(
	visit: Visit,
	event: EventRow,
	action: Action,
	form: URLSearchParams,
): Promise<Result> {
	const knows = (current: EventRow): boolean => stamp(current) === form.get('stamp');
	if (!knows(event)) return 'unchanged';
	const output = action === 'skip' ? outputIn(form, await fieldsNeeded(visit, event)) : '';
	if (output === undefined) return 'outputMissing';
	const wish = action === 'skip' ? { ...WISHES.skip, output } : WISHES[action];
	const repaired = await repairEvent(visit.inbox, event.id, wish, { by: visit.user, knows });
	if (action === 'erase') await visit.inbox.scrub();
	return repaired?.changed ? 'changed' : 'unchanged';
}

export interface Resumable {
	/** Oldest first, since a line item must not get going before its order. */
	ids: number[];
	inDoubt: number;
}

/** All failed and stuck events that match, on whichever page. */
export async function findResumable({ inbox }: Visit, filters: EventFilters): Promise<Resumable> {
	const found: Resumable = { ids: [], inDoubt: 0 };
	const wanted = filters.status === 'pending' ? 'stuck' : filters.status;
	for (const status of ['failed', 'stuck'].filter((one) => one === (wanted ?? one))) {
		let from: Cursor | undefined;
		do {
			const page = await inbox.searchEvents(
				{ ...filters, status },
				{ limit: 500, forMs: Infinity, from },
			);
			for (const { event } of page.hits) {
				if (event.doubt === null) found.ids.push(event.id);
				else found.inDoubt++;
			}
			from = page.next;
		} while (from);
	}
	found.ids.sort((a, b) => a - b);
	return found;
}

/** Returns how many go on. `upTo` leaves out what came after the person was asked. */
export async function resumeAll(
	visit: Visit,
	filters: EventFilters,
	form: URLSearchParams,
): Promise<number> {
	const { ids } = await findResumable(visit, filters);
	let resumed = 0;
	for (const id of ids.filter((one) => one <= toId(form.get('upTo'))))
		if ((await repairEvent(visit.inbox, id, WISHES.resume, { by: visit.user }))?.changed) resumed++;
	return resumed;
}

export async function setPaused(
	visit: Visit,
	form: URLSearchParams,
	paused: boolean,
): Promise<void> {
	const endpoint = visit.endpoints.find(({ id }) => id === toId(form.get('endpoint')));
	if (endpoint && !isForeign(endpoint, visit.me))
		await visit.inbox.setPaused(endpoint.id, paused, visit.user, Date.now());
}
