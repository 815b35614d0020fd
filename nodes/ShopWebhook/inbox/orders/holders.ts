// Which event runs for something that has happened, when that changes after it was stored. The
// caller holds `lockEvent`'s locks.
import { NO_EVENT, type Ledger } from '../../model/ledger';
import { causeOf } from '../../model/outcome';
import type { EventRow } from '../../model/rows';
import { holderOf, withHolder } from '../../policy/orders/ledger';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { addTallies, talliesOf } from '../health/tallies';
import { leasedTo, lockEvent, updateEvent, type Lease } from '../queue/events';
import { letIn } from '../queue/transitions';
import { eventsOf, lockLedger, readLedger, writeOrder } from '.';
import { LEADING, STARTED } from './line';

const OPENS = { role: 'opens', leads: 1, placeInLine: LEADING } as const;
export const NO_ROLE = { role: null, leads: 0, placeInLine: STARTED };

/** An event that opens an order counts as one, so the tallies follow its role. */
export async function reassign(
	tx: Transaction,
	event: EventRow,
	change: Partial<Omit<EventRow, 'id' | 'status'>>,
): Promise<EventRow> {
	const changed = { ...event, ...change };
	await updateEvent(tx, event.id, change);
	await addTallies(tx, event.endpointId, [...talliesOf(event, -1), ...talliesOf(changed)]);
	return changed;
}

/** Another event has done for the order what this one would do. */
export function isSecondIn(ledger: Ledger, event: EventRow): boolean {
	if (event.happening === null) return false;
	const holder = holderOf(ledger, event.happening);
	if (holder !== undefined) return holder !== event.id;
	// Its order may have been forgotten since.
	return ledger.stage === null && causeOf(event)?.kind === 'again';
}

export async function isSecond(tx: Transaction, event: EventRow): Promise<boolean> {
	return isSecondIn(await readLedger(tx, event), event);
}

/** For an event that was ignored, and is now to run or counts as done. */
export async function holdIfFree(tx: Transaction, event: EventRow): Promise<EventRow> {
	const { happening } = event;
	if (happening === null || event.orderKey === null) return event;
	const ledger = await lockLedger(tx, event);
	if (holderOf(ledger, happening) !== undefined) return event;
	await writeOrder(tx, event, withHolder(ledger, happening, event.id));
	return happening === 'opening' ? await reassign(tx, event, OPENS) : event;
}

/** For an event that turns out to lead nowhere. The next one that was turned away for it gets to run. */
export async function handOn(tx: Transaction, event: EventRow, now: number): Promise<EventRow> {
	const { happening } = event;
	if (happening === null) return event;
	const ledger = await lockLedger(tx, event);
	const hasRun = sql`SELECT id FROM attempts
		WHERE event_id = ${event.id} AND outcome NOT IN ('ignored', 'copy') LIMIT 1`;
	if (holderOf(ledger, happening) !== event.id || (await first(tx, hasRun))) return event;
	await writeOrder(tx, event, withHolder(ledger, happening, NO_EVENT));

	const ignored = await tx.query<EventRow>(sql`SELECT * FROM events WHERE ${eventsOf(event)}
		AND status || '' = 'ignored' AND happening = ${happening} AND body_size IS NOT NULL`);
	const [heir] = ignored
		.filter((one) => causeOf(one)?.kind === 'again')
		.sort((a, b) => a.id - b.id);
	if (!heir) return event;
	await letIn(tx, await holdIfFree(tx, heir), now);
	return await reassign(tx, event, NO_ROLE);
}

/**
 * An update that was to open its order runs under its own name, since the order's output has no
 * wire. Nothing if the lease is over.
 */
export async function runAsSent(
	tx: Transaction,
	lease: Lease,
	staysOpening: boolean,
	now: number,
): Promise<EventRow | undefined> {
	const event = await lockEvent(tx, lease.eventId);
	if (!(await first(tx, sql`SELECT id FROM events WHERE ${leasedTo(lease)}`))) return undefined;
	if (!event?.sentAs) return event;
	const asSent = { name: event.sentAs, sentAs: null };
	if (staysOpening) return await reassign(tx, event, asSent);
	const released = await handOn(tx, event, now);
	return await reassign(tx, released, { ...asSent, ...NO_ROLE, happening: null, role: 'follows' });
}
