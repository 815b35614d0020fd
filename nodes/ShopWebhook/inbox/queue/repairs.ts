import type { OrderNaming } from '../../model/order';
import type { Repair, RepairSubject } from '../../model/repair';
import type { EndpointRow, EventRow, RepairRow } from '../../model/rows';
import type { RetrySettings } from '../../policy/decide';
import { kindOf, ranAfter, withoutUnheard } from '../../policy/orders/ledger';
import { isForeign, type Process } from '../../policy/owner';
import type { Transaction } from '../drivers/database';
import { assign, sql, values } from '../drivers/sql';
import { readEndpoint } from '../endpoints';
import { renumber } from '../upkeep/numbering';
import { resumeByHand, type Execution } from './admission';
import { lockEvent, readBody, updateEvent } from './events';
import { readCalls } from '../journal';
import { GRACE_MS, LEASE_MS } from './leases';
import { settleSilent } from './settling';
import { changeOrder, lockLedger } from '../orders';
import { noteErpIds } from '../orders/erpIds';
import { holdIfFree, isSecondIn } from '../orders/holders';
import { callOff, newsOf, takeNewer } from '../orders/renewal';
import { noteUnheard } from '../orders/unheard';
import { close, erase, resume, startOver } from './transitions';

export interface RepairRequest {
	record: Pick<RepairRow, 'madeBy' | 'action'> & { receipt?: string };
	me?: Process;
	correctsBody?: boolean;
	plan(subject: RepairSubject): Repair;
	/** For an event whose execution died while no dispatcher was there to notice. */
	settings: RetrySettings;
}

/** Nothing if the event is gone. */
export async function repair(
	tx: Transaction,
	eventId: number,
	request: RepairRequest,
	now: number,
): Promise<{ repair: Repair; changed: boolean; event: EventRow } | undefined> {
	let event = await lockEvent(tx, eventId);
	if (!event) return undefined;
	const endpoint = await readEndpoint(tx, event.endpointId);
	if (isForeign(endpoint, request.me))
		return { repair: { action: 'deny', why: 'foreign' }, changed: false, event };
	if (event.leaseUntil !== null && event.leaseUntil + LEASE_MS + GRACE_MS < now)
		event = await settleSilent(tx, event, request.settings, now);
	const body = request.correctsBody ? await readBody(tx, eventId) : undefined;
	const ledger = await lockLedger(tx, event);
	const [isSecond, news] = [isSecondIn(ledger, event), await newsOf(tx, event, ledger)];
	const subject = { event, endpoint, body, isSecond, news, calls: await readCalls(tx, eventId) };
	const planned = request.plan(subject);
	const {
		calls,
		body: corrected,
		edits = [],
	}: Partial<Extract<Repair, { action: 'resume' }>> = planned.action === 'resume' ? planned : {};
	const isDue = event.status === 'pending' && event.dueAt === 0;
	const needless = calls?.length === 0 && corrected === undefined && isDue;
	const changed = planned.action !== 'nothing' && planned.action !== 'deny' && !needless;
	const detail = edits.length > 0 ? JSON.stringify(edits) : null;
	if (changed)
		await tx.query(
			sql`INSERT INTO repairs ${values({ ...request.record, eventId, madeAt: now, detail })}`,
		);
	if (corrected !== undefined) await replaceBody(tx, event, endpoint, Buffer.from(corrected));
	const repaired = await carryOut(tx, event, planned, now);
	if (event.status === 'done' && repaired.endedAt === null)
		for (const kind of ranAfter(ledger, eventId)) await noteUnheard(tx, event, kind, now);
	if (calls?.length) await noteErpIds(tx, repaired, endpoint, await readCalls(tx, eventId));
	return { repair: planned, changed, event: repaired };
}

/** What the sender signed is kept beside it. */
async function replaceBody(
	tx: Transaction,
	event: EventRow,
	endpoint: EndpointRow,
	body: Buffer,
): Promise<void> {
	await tx.query(
		sql`UPDATE bodies SET original = coalesce(original, body), ${assign({ body })} WHERE event_id = ${event.id}`,
	);
	await updateEvent(tx, event.id, { bodySize: body.length });
	await renumber(tx, event, body, JSON.parse(endpoint.learnedBy ?? '{}') as Partial<OrderNaming>);
}

async function carryOut(
	tx: Transaction,
	event: EventRow,
	planned: Repair,
	now: number,
): Promise<EventRow> {
	switch (planned.action) {
		case 'resume':
			return await resumeByHand(tx, event, planned.calls, now);
		case 'takeNewer':
			await takeNewer(tx, event, now);
			return await resumeByHand(tx, event, planned.calls, now);
		case 'callOff':
			return await callOff(tx, event, now);
		case 'startOver':
			await changeOrder(tx, event, (ledger) => withoutUnheard(ledger, kindOf(event.happening)));
			return await startOver(tx, await holdIfFree(tx, event), now);
		case 'markDone':
			return await close(
				tx,
				await holdIfFree(tx, event),
				{ status: 'done', cause: { kind: 'markedDone' } },
				now,
			);
		case 'erase':
			return await erase(tx, event, now);
		default:
			return event;
	}
}

/** Its call stays in doubt, and the next attempt asks the look-up again. */
export async function askLookUpAgain(tx: Transaction, eventId: number, now: number): Promise<void> {
	const event = await lockEvent(tx, eventId);
	// A person may have answered meanwhile.
	if (event?.status === 'failed' && event.doubt === 'call') await resume(tx, event, true, now);
}

/** All executions that were given the event's data. */
export async function executionsOf(tx: Transaction, eventId: number): Promise<Execution[]> {
	return await tx.query(sql`SELECT workflow_id, execution_id FROM attempts
		WHERE event_id = ${eventId} GROUP BY workflow_id, execution_id ORDER BY min(id)`);
}
