import { route, type Routing } from '../endpoint/outputs';
import { quote } from '../endpoint/warnings';
import { executionsOf } from '../inbox/attempts';
import type { Database, Transaction } from '../inbox/database';
import { lockEndpoint } from '../inbox/endpoints';
import { dropBodies, lockEvent, updateEvent, type EventChange } from '../inbox/events';
import { eraseUnreadable, findEventsByKey, type Filters, type WithPath } from '../inbox/lookup';
import { wakeGroup } from '../inbox/ordering';
import type { EventRow } from '../inbox/rows';

export type Target = Pick<Filters, 'credentialId' | 'endpoint'> & { idempotencyKey: string };

export type Refusal = { ok: false; message: string };
export type Repaired = { ok: true; event: WithPath<EventRow> };

const refuse = (message: string): Refusal => ({ ok: false, message });

/** Why a key does not name exactly one event, if it does not. */
export function notExactlyOne(
	found: Array<{ path: string }>,
	{ idempotencyKey }: Target,
): Refusal | undefined {
	if (found.length === 1) return undefined;
	const key = quote(idempotencyKey);
	return refuse(
		found.length === 0
			? `No event with the key ${key} was received through this credential. Check the key, and that credential and inbox are the trigger's.`
			: `The key ${key} exists at several endpoints: ${found.map(({ path }) => quote(path)).join(', ')}. Name one under Options.`,
	);
}

async function repair(
	tx: Transaction,
	target: Target,
	plan: (event: EventRow) => Promise<EventChange | Refusal>,
): Promise<Repaired | Refusal> {
	const found = await findEventsByKey(tx, target);
	const event = found.length === 1 ? await lockEvent(tx, found[0].id) : undefined;
	if (!event) return notExactlyOne(found.length === 1 ? [] : found, target) as Refusal;
	if (event.status === 'running') {
		return refuse(
			`The event ${quote(event.key)} is running. Wait until its execution ends, or stop it.`,
		);
	}
	const planned = await plan(event);
	if ('ok' in planned) return planned;
	const change = { ...planned, waitsFor: null, dueAt: 0, announceAt: null };
	await updateEvent(tx, event.id, change);
	await wakeGroup(tx, event);
	return { ok: true, event: { ...found[0], ...event, ...change } };
}

export async function replay(
	db: Database,
	target: Target,
	allowRepeat: boolean,
	now: number,
): Promise<Repaired | Refusal> {
	return await db.transaction(
		async (tx) =>
			await repair(tx, target, async (event) => {
				const name = `The event ${quote(event.key)}`;
				if (event.status === 'pending') return {};
				if (event.bodySize === null) {
					return refuse(
						`${name} has no body any more: it was erased, or older than "Keep Bodies For".`,
					);
				}
				if (event.risk && !allowRepeat) {
					const why = event.risk === 'partlyDone' ? 'was partly done' : 'has an unknown outcome';
					return refuse(
						`${name} ${why}, so a replay could do something twice. Check your other systems, then switch on "Allow Repeating Steps".`,
					);
				}
				const { routing } = await lockEndpoint(tx, event.endpointId);
				if (routing && route(JSON.parse(routing) as Routing, event) === undefined) {
					return refuse(
						`${name} is ${quote(event.name)}${event.test ? ', a test dispatch' : ''}, for which the trigger has no output. Add one, publish, and replay it then.`,
					);
				}
				const afresh = {
					tries: 0,
					firstTryAt: null,
					misses: 0,
					risk: null,
					note: null,
					endedAt: null,
				};
				return { ...afresh, status: 'pending', queuedAt: now, replays: event.replays + 1 };
			}),
	);
}

export async function markDone(
	db: Database,
	target: Target,
	now: number,
): Promise<Repaired | Refusal> {
	const done = { status: 'done', endedAt: now, risk: null, note: 'Marked done by hand.' } as const;
	return await db.transaction(
		async (tx) => await repair(tx, target, async (event) => (event.status === 'done' ? {} : done)),
	);
}

/** Keeps the key, so that a duplicate does not bring the data back. */
export async function erase(
	db: Database,
	target: Target,
	now: number,
): Promise<{ ok: true; event?: WithPath<EventRow>; executionIds: string[] } | Refusal> {
	const result = await db.transaction(async (tx) => {
		const hadUnreadable = await eraseUnreadable(tx, target);
		if (hadUnreadable && (await findEventsByKey(tx, target)).length === 0) {
			return { ok: true, executionIds: [] as string[] } as const;
		}
		const erased = await repair(tx, target, async (event) => {
			await dropBodies(tx, [event.id]);
			// The note of a failed event quotes the error, and that may quote the body.
			const note = event.status === 'failed' ? null : event.note;
			const gone = { note, orderValue: null, orderHash: null, sequence: null, erasedAt: now };
			if (event.status !== 'pending') return gone;
			return { ...gone, status: 'ignored', endedAt: now, note: 'Erased while it was pending.' };
		});
		return erased.ok
			? { ...erased, executionIds: await executionsOf(tx, erased.event.id) }
			: erased;
	});
	if (result.ok) await db.scrub();
	return result;
}
