import type { ColumnTypes } from '../drivers/database';
import { sql, values } from '../drivers/sql';
import { BOOKS } from './format5Books';
import type { Migration } from './migration';

const OPEN_EVENTS = sql`SELECT id FROM events WHERE status <> 'done' AND status <> 'ignored'`;
const QUARTER_MS = 900_000;
const HALF_DONE =
	'It was half done under version 0.2.0, and cannot go on by itself. What to do: Check in your other systems what it got done, do the rest by hand, then use Mark Done in the Shop Webhook node.';

const parse = <Value>(json: Uint8Array): Value =>
	JSON.parse(new TextDecoder().decode(json)) as Value;

/** Format 3 knew finished steps, but not their calls. Nothing could keep those from going out again. */
function* failEventsWithoutCalls(): Migration {
	const calls = (yield sql`SELECT event_id, detail FROM calls
		WHERE event_id IN (${OPEN_EVENTS}) AND state <> 'unsent'`) as Array<{
		eventId: number;
		detail: Uint8Array;
	}>;
	const fromCheckpoints = calls.filter(({ detail }) =>
		parse<{ request: { target: string } }>(detail).request.target.startsWith('a finished step'),
	);
	for (const id of new Set(fromCheckpoints.map(({ eventId }) => eventId))) {
		const [{ endpointId, status, receivedAt }] = (yield sql`SELECT endpoint_id, status, received_at
			FROM events WHERE id = ${id}`) as Array<{ endpointId: number; status: string; receivedAt: number }>;
		yield sql`UPDATE events SET status = 'failed', doubt = 'run', reason = 'unknown', changed = 1,
			cause = NULL, note = ${HALF_DONE}, announce_at = 0, due_at = 0, waits_for = NULL,
			lease_id = NULL, lease_phase = NULL, lease_until = NULL WHERE id = ${id}`;
		const tally = { endpointId, quarter: Math.floor(receivedAt / QUARTER_MS), lane: 0 };
		for (const [counted, total] of [
			[status.replace('running', 'pending'), -1],
			['failed', 1],
		] as const) {
			yield sql`INSERT INTO tallies ${values({ ...tally, kind: `status ${counted}`, total })}
				ON CONFLICT (endpoint_id, quarter, kind, lane) DO UPDATE SET total = tallies.total + excluded.total`;
		}
	}
}

/** Format 4 kept what a step had read only as its output. That becomes a read of the whole step. */
function* recordReads(): Migration {
	const steps = (yield sql`SELECT event_id, position, place, lineage FROM steps
		WHERE output IS NOT NULL`) as Array<{
		eventId: number;
		position: number;
		place: string;
		lineage: string;
	}>;
	for (const { eventId, position, place, lineage } of steps) {
		const {
			reads,
			basis,
			calls = [],
		} = JSON.parse(lineage) as { reads?: boolean; basis: string; calls?: number[] };
		if (!reads || calls.length > 0) continue;
		const ofStep = sql`event_id = ${eventId} AND position = ${position}`;
		const [{ output }] = (yield sql`SELECT output FROM steps WHERE ${ofStep}`) as Array<{
			output: Uint8Array;
		}>;
		const [{ last }] =
			(yield sql`SELECT max(position) AS last FROM calls WHERE event_id = ${eventId}`) as Array<{
				last: number | null;
			}>;
		const detail = {
			request: { target: 'the whole step', fields: {} },
			fingerprint: '',
			place,
			nth: -1,
			basis,
			answer: `{"output":${new TextDecoder().decode(output)}}`,
		};
		yield sql`INSERT INTO calls ${values({
			eventId,
			position: (last ?? -1) + 1,
			kind: 'read',
			state: 'accepted',
			stepId: place.replace(/^.*\/\d+\/|#\d+$/g, ''),
			stepName: '',
			detail: Buffer.from(JSON.stringify(detail)),
		})}`;
	}
}

function* renameCursors(): Migration {
	const endpoints = (yield sql`SELECT id, connection FROM shop_endpoints
		WHERE connection IS NOT NULL`) as Array<{ id: number; connection: string }>;
	for (const { id, connection } of endpoints) {
		const renamed = connection.replace('"place":{', '"cursor":{');
		yield sql`UPDATE shop_endpoints SET connection = ${renamed} WHERE id = ${id}`;
	}
}

/** The trigger fills it from the stored events at its first start, since only it knows their sender. */
function* addLedger(bytes: string): Migration {
	const columns = (table: string, list: string): string =>
		list
			.split(',')
			.map((column) => `ALTER TABLE ${table} ADD COLUMN ${column.trim()};`)
			.join('\n');
	const ZERO = 'NOT NULL DEFAULT 0';
	yield columns(
		'orders',
		`same_as TEXT, happened TEXT, course TEXT, number TEXT, created_at BIGINT, changed_at BIGINT,
		first_seen_at BIGINT ${ZERO}, opened_at BIGINT, status TEXT, was_paid INTEGER ${ZERO}, currency TEXT,
		total DOUBLE PRECISION, refunded DOUBLE PRECISION ${ZERO}, unheard TEXT, unheard_at BIGINT,
		review_for BIGINT, erased_at BIGINT`,
	);
	const [opening, listed, end] = ['{"opening":', ',"listed":', '}'];
	yield sql`UPDATE orders SET first_seen_at = seen_at, happened = CAST(${opening} AS TEXT)
		|| coalesce(opening, 0) || CAST(${listed} AS TEXT) || coalesce(listed, 0) || CAST(${end} AS TEXT)`;
	yield columns(
		'events',
		`place_in_line BIGINT ${ZERO}, changes_seen INTEGER ${ZERO}, has_rested INTEGER ${ZERO},
		runs_if_after BIGINT, erases INTEGER ${ZERO}, parked_for TEXT`,
	);
	yield columns(
		'shop_endpoints',
		`ledger_since BIGINT ${ZERO}, ledger_of BIGINT, outputs_since TEXT, confirmed_steps TEXT,
		other_shops TEXT, home TEXT, connected_to TEXT, counter TEXT, copy_of TEXT`,
	);
	yield `
	ALTER TABLE orders DROP COLUMN opening;
	ALTER TABLE orders DROP COLUMN listed;
	CREATE INDEX orders_to_review ON orders (review_for) WHERE review_for IS NOT NULL;
	CREATE INDEX orders_unheard ON orders (endpoint_id, unheard_at) WHERE unheard_at IS NOT NULL;
	CREATE INDEX orders_erased ON orders (erased_at) WHERE erased_at IS NOT NULL;

	ALTER TABLE events DROP COLUMN order_aliases;
	ALTER TABLE events RENAME COLUMN slot TO happening;
	UPDATE events SET place_in_line = CASE WHEN attempt > 0 THEN 1 ELSE received_at END
		WHERE status <> 'done' AND leads = 0;
	UPDATE events SET has_rested = changed WHERE status <> 'done' AND status = 'waiting';
	DROP INDEX events_of_order;
	CREATE INDEX events_of_order ON events (order_key, ended_at, place_in_line, id) WHERE order_key IS NOT NULL;
	CREATE INDEX events_parked ON events (endpoint_id, parked_for, id) WHERE parked_for IS NOT NULL;
	ALTER TABLE bodies ADD COLUMN refund ${bytes};
	UPDATE orders SET erased_at = seen_at WHERE (order_key, endpoint_id) IN
		(SELECT order_key, endpoint_id FROM events WHERE erased_at IS NOT NULL);

	CREATE TABLE erp_ids (
		event_id BIGINT NOT NULL,
		position INTEGER NOT NULL,
		endpoint_id BIGINT NOT NULL,
		order_key TEXT,
		step_name TEXT NOT NULL,
		erp_id TEXT NOT NULL,
		is_number INTEGER NOT NULL,
		booked_at BIGINT NOT NULL,
		PRIMARY KEY (event_id, position)
	);
	CREATE INDEX erp_ids_of_order ON erp_ids (order_key) WHERE order_key IS NOT NULL;
	CREATE INDEX erp_ids_by_id ON erp_ids (erp_id);

	UPDATE shop_endpoints SET ledger_since = ${Date.now()}, learned_by = NULL;`;
}

export function* format5({ bytes }: ColumnTypes): Migration {
	// Dropping a column would rewrite the whole table, so an emptied one gets a new name instead.
	yield `
	UPDATE events SET rereads = 0 WHERE rereads <> 0;
	ALTER TABLE events RENAME COLUMN rereads TO has_turn;
	ALTER TABLE events ADD COLUMN wants_turn INTEGER NOT NULL DEFAULT 0;
	CREATE INDEX events_in_line ON events (endpoint_id, id) WHERE wants_turn = 1;

	ALTER TABLE steps ADD COLUMN side_effects ${bytes};
	ALTER TABLE calls ADD COLUMN answer_with_tokens ${bytes};
	CREATE TABLE call_packs (
		event_id BIGINT NOT NULL,
		pack INTEGER NOT NULL,
		detail ${bytes} NOT NULL,
		PRIMARY KEY (event_id, pack)
	);
	UPDATE shop_endpoints SET version = 'format 4' WHERE version IS NOT NULL;
	UPDATE calls SET state = 'confirmedByUser' WHERE state = 'vouched';
	UPDATE events SET cause = NULL, fault = NULL WHERE status = 'pending' AND fault = 'compared';
	UPDATE attempts SET attempt = NULL, outcome = 'held', cause = NULL WHERE outcome = 'compared';`;

	for (const table of ['events', 'warnings']) {
		yield `
		ALTER TABLE ${table} ADD COLUMN alert_id TEXT;
		ALTER TABLE ${table} ADD COLUMN alert_tries INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE ${table} ADD COLUMN alert_repeat_at BIGINT;`;
	}

	yield sql`DELETE FROM calls WHERE kind = 'read' AND event_id NOT IN (${OPEN_EVENTS})`;
	yield* failEventsWithoutCalls();
	yield* recordReads();
	yield* renameCursors();
	yield* addLedger(bytes);
	yield BOOKS;
}
