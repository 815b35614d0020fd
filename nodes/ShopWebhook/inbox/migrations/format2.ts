import type { ColumnTypes } from '../drivers/database';

/**
 * Code for format 1 checks the format only when it opens the inbox. Whatever it changes goes by
 * the table `endpoints` or the column `ticket`, so renaming those makes its writes fail.
 */
export const format2 = ({ id, bytes }: ColumnTypes): string => `
		ALTER TABLE endpoints RENAME TO shop_endpoints;
		ALTER TABLE shop_endpoints ADD COLUMN owner TEXT;
		ALTER TABLE shop_endpoints ADD COLUMN pause_option INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE shop_endpoints ADD COLUMN left_at BIGINT;
		ALTER TABLE shop_endpoints ADD COLUMN retention TEXT;
		ALTER TABLE shop_endpoints ADD COLUMN sender TEXT;
		ALTER TABLE shop_endpoints ADD COLUMN budget TEXT NOT NULL DEFAULT '';
		ALTER TABLE shop_endpoints ADD COLUMN calls_per_second DOUBLE PRECISION;
		ALTER TABLE shop_endpoints ADD COLUMN version TEXT;
		ALTER TABLE shop_endpoints ADD COLUMN error_workflow TEXT;
		ALTER TABLE shop_endpoints ADD COLUMN look_wanted INTEGER NOT NULL DEFAULT 0;
		UPDATE shop_endpoints SET pause_option = paused;

		ALTER TABLE events RENAME COLUMN ticket TO lease_id;
		ALTER TABLE events RENAME COLUMN misses TO failed_starts;
		ALTER TABLE events RENAME COLUMN risk TO doubt;
		ALTER TABLE events RENAME COLUMN steps TO step_name;
		ALTER TABLE events DROP COLUMN silences;
		ALTER TABLE events ADD COLUMN step_id TEXT;
		ALTER TABLE events ADD COLUMN fault TEXT;
		ALTER TABLE events ADD COLUMN skip_with TEXT;
		ALTER TABLE events ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE events ADD COLUMN leads INTEGER NOT NULL DEFAULT 0;

		UPDATE events SET leads = 1 WHERE order_hash IS NOT NULL
			AND (name IN ('order.created', 'orders/create') OR name LIKE 'draft_order%');
		UPDATE events SET fault = 'unknown' WHERE status = 'pending' AND tries > 0;
		UPDATE events SET doubt = 'run', changed = 1 WHERE doubt IS NOT NULL;
		UPDATE attempts SET outcome = 'crashed' WHERE outcome IS NULL;
		UPDATE events SET status = 'failed', doubt = 'run', changed = 1, announce_at = 0,
				note = 'It was running when the package was updated, so its outcome is unknown. What to do: Check in your other systems what it got done. If everything, use Mark Done in the Shop Webhook node; if nothing, Replay with Allow Repeating Steps switched on.'
			WHERE status = 'running' AND execution_id IS NOT NULL;
		UPDATE events SET status = 'pending' WHERE status = 'running';
		UPDATE events SET lease_id = NULL, lease_until = NULL, emit_id = NULL, step_name = NULL
			WHERE lease_id IS NOT NULL;
		ALTER TABLE events ADD COLUMN lease_phase TEXT CONSTRAINT running_means_leased
			CHECK ((status = 'running') = (lease_phase IS NOT NULL AND lease_id IS NOT NULL));

		DROP INDEX events_by_order;
		CREATE INDEX events_by_order
			ON events (order_hash, endpoint_id, test, status, leads, received_at, id)
			WHERE order_hash IS NOT NULL;
		CREATE INDEX events_troubled ON events (endpoint_id, step_id, received_at)
			WHERE status = 'pending' AND fault IS NOT NULL;

		ALTER TABLE attempts ADD COLUMN steps TEXT;
		ALTER TABLE attempts ADD COLUMN answer TEXT;
		ALTER TABLE attempts ADD COLUMN checkpoint_ms DOUBLE PRECISION;

		CREATE TABLE checkpoints (
			id ${id},
			event_id BIGINT NOT NULL,
			lease_id TEXT NOT NULL,
			position INTEGER NOT NULL,
			finished INTEGER NOT NULL,
			changes ${bytes} NOT NULL,
			UNIQUE (event_id, lease_id, position)
		);

		CREATE TABLE outages (
			endpoint_id BIGINT NOT NULL,
			step_id TEXT NOT NULL,
			step_name TEXT NOT NULL,
			way TEXT NOT NULL,
			fault TEXT NOT NULL,
			since BIGINT NOT NULL,
			event_ids TEXT NOT NULL,
			probe_at BIGINT,
			probe_every_ms BIGINT NOT NULL,
			probe_event_id BIGINT,
			announced INTEGER NOT NULL,
			PRIMARY KEY (endpoint_id, step_id)
		);

		CREATE TABLE budgets (
			name TEXT PRIMARY KEY,
			calls_per_second DOUBLE PRECISION,
			learned_gap_ms DOUBLE PRECISION NOT NULL DEFAULT 0,
			slowed_at BIGINT NOT NULL DEFAULT 0,
			next_at DOUBLE PRECISION NOT NULL DEFAULT 0,
			first_in_line BIGINT
		);`;
