// A finished event's calls lie compressed in packs, and their rows keep only what SQL searches by.
// In SQLite that also saves each call's filler. A call that is written again is back in its row.
import { gunzipSync, gzipSync } from 'node:zlib';

import { groupBy } from '../../basics/maps';
import type { CallRecord } from '../../model/call';
import type { Transaction } from '../drivers/database';
import { join, sql, values } from '../drivers/sql';
import { fromCallRow, toStoredCall, type CallRow, type StoredCall } from './stored';

/** Whoever wants one call of a large order need not unpack them all. */
const CALLS_PER_PACK = 64;
const PACKED = Buffer.alloc(0);

/** By position. */
type Pack = Record<number, StoredCall>;

export interface CallOfEvent {
	eventId: number;
	kind: CallRow['kind'];
	call: CallRecord;
}

const packOf = (position: number): number => Math.floor(position / CALLS_PER_PACK);

/** For an event without a journal. Answers with tokens are not kept. */
export async function packCalls(
	tx: Transaction,
	eventId: number,
	calls: CallRecord[],
): Promise<void> {
	for (const [pack, inPack] of groupBy(calls, ({ position }) => packOf(position))) {
		const content: Pack = Object.fromEntries(
			inPack.map((call) => [call.position, toStoredCall(call)]),
		);
		const detail = gzipSync(JSON.stringify(content));
		await tx.query(sql`INSERT INTO call_packs ${values({ eventId, pack, detail })}`);
		const rows = inPack.map(
			({ position, state, stepId, stepName }) =>
				sql`(${join([eventId, position, 'changing', state, stepId, stepName, PACKED])})`,
		);
		await tx.query(sql`INSERT INTO calls (event_id, position, kind, state, step_id, step_name, detail)
			VALUES ${join(rows)}`);
	}
}

/** The calls of these rows, packed or not. Rows of one pack should follow each other. */
export async function unpackCalls(
	tx: Transaction,
	rows: Array<CallRow & { eventId: number }>,
): Promise<CallOfEvent[]> {
	const calls: CallOfEvent[] = [];
	let open: { eventId: number; pack: number; content: Pack } | undefined;
	for (const row of rows) {
		const { eventId, kind, position } = row;
		const [isPacked, pack] = [row.detail.length === 0, packOf(position)];
		if (isPacked && (open?.eventId !== eventId || open.pack !== pack)) {
			const [found] = await tx.query<{ detail: Uint8Array }>(
				sql`SELECT detail FROM call_packs WHERE event_id = ${eventId} AND pack = ${pack}`,
			);
			// On Postgres, another transaction may have erased the event since its rows were read.
			if (!found) continue;
			open = { eventId, pack, content: JSON.parse(gunzipSync(found.detail).toString()) as Pack };
		}
		calls.push({
			eventId,
			kind,
			call: fromCallRow(row, isPacked ? open?.content[position] : undefined),
		});
	}
	return calls;
}
