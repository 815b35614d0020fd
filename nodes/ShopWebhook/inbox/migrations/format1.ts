import { randomUUID } from 'node:crypto';

import type { ColumnTypes } from '../drivers/database';

export const format1 = ({ id, bytes }: ColumnTypes): string => `
		CREATE TABLE inbox (id TEXT NOT NULL);
		INSERT INTO inbox VALUES ('${randomUUID()}');

		CREATE TABLE endpoints (
			id ${id},
			credential_id TEXT NOT NULL,
			path TEXT NOT NULL,
			workflow_id TEXT NOT NULL,
			node_id TEXT NOT NULL,
			routing TEXT,
			paused INTEGER NOT NULL DEFAULT 0,
			problem TEXT,
			bound_at BIGINT NOT NULL DEFAULT 0,
			dispatcher_seen_at BIGINT,
			refusals_in_row BIGINT NOT NULL DEFAULT 0,
			previous_secret_at BIGINT,
			UNIQUE (credential_id, path)
		);

		CREATE TABLE events (
			id ${id},
			endpoint_id BIGINT NOT NULL,
			credential_id TEXT NOT NULL,
			key TEXT NOT NULL,
			key_hash TEXT NOT NULL,
			name TEXT NOT NULL,
			test INTEGER NOT NULL,
			status TEXT NOT NULL,
			received_at BIGINT NOT NULL,
			queued_at BIGINT NOT NULL,
			due_at BIGINT NOT NULL DEFAULT 0,
			waits_for TEXT,
			order_value TEXT,
			order_hash TEXT,
			sequence TEXT,
			attempt INTEGER NOT NULL DEFAULT 0,
			tries INTEGER NOT NULL DEFAULT 0,
			first_try_at BIGINT,
			misses INTEGER NOT NULL DEFAULT 0,
			replays INTEGER NOT NULL DEFAULT 0,
			ticket TEXT,
			lease_until BIGINT,
			silences INTEGER NOT NULL DEFAULT 0,
			emit_id TEXT,
			execution_id TEXT,
			steps TEXT,
			risk TEXT,
			note TEXT,
			announce_at BIGINT,
			ended_at BIGINT,
			body_size BIGINT,
			erased_at BIGINT,
			UNIQUE (key_hash, endpoint_id)
		);
		CREATE INDEX events_by_status ON events (endpoint_id, status, queued_at);
		CREATE INDEX events_due ON events (endpoint_id, status, due_at, received_at, id)
			WHERE status = 'pending';
		CREATE INDEX events_by_order ON events (order_hash, endpoint_id, test, status, received_at, id)
			WHERE order_hash IS NOT NULL;
		CREATE INDEX events_waiting ON events (order_hash, endpoint_id, test, waits_for, received_at, id)
			WHERE waits_for IS NOT NULL;
		CREATE INDEX events_by_sequence ON events (order_hash, endpoint_id, test, status, sequence)
			WHERE sequence IS NOT NULL;
		CREATE INDEX events_to_announce ON events (endpoint_id, announce_at)
			WHERE announce_at IS NOT NULL;
		CREATE INDEX events_ended ON events (endpoint_id, ended_at) WHERE ended_at IS NOT NULL;
		CREATE INDEX events_ended_with_body ON events (endpoint_id, ended_at, body_size)
			WHERE ended_at IS NOT NULL AND body_size IS NOT NULL;

		CREATE TABLE bodies (event_id ${id}, body ${bytes} NOT NULL);

		CREATE TABLE attempts (
			id ${id},
			event_id BIGINT NOT NULL,
			attempt INTEGER,
			workflow_id TEXT NOT NULL,
			execution_id TEXT NOT NULL,
			started_at BIGINT NOT NULL,
			ended_at BIGINT,
			outcome TEXT,
			error TEXT
		);
		CREATE INDEX attempts_by_event ON attempts (event_id);

		CREATE TABLE deliveries (
			id ${id},
			endpoint_id BIGINT NOT NULL,
			credential_id TEXT NOT NULL,
			event_id BIGINT,
			key TEXT NOT NULL,
			key_hash TEXT NOT NULL,
			name TEXT NOT NULL,
			received_at BIGINT NOT NULL,
			verdict TEXT NOT NULL,
			status INTEGER NOT NULL,
			duration_ms BIGINT NOT NULL,
			fix TEXT,
			expendable INTEGER NOT NULL,
			body ${bytes}
		);
		CREATE INDEX deliveries_by_key ON deliveries (key_hash, endpoint_id);
		CREATE INDEX deliveries_by_time ON deliveries (endpoint_id, received_at);
		CREATE INDEX deliveries_expendable ON deliveries (endpoint_id, id) WHERE expendable = 1;
		CREATE INDEX deliveries_with_body ON deliveries (endpoint_id, received_at)
			WHERE body IS NOT NULL;

		CREATE TABLE fingerprints (
			endpoint_id BIGINT NOT NULL,
			fingerprint TEXT NOT NULL,
			key_hash TEXT NOT NULL,
			received_at BIGINT NOT NULL,
			PRIMARY KEY (endpoint_id, fingerprint)
		);
		CREATE INDEX fingerprints_by_time ON fingerprints (endpoint_id, received_at);

		CREATE TABLE warnings (
			endpoint_id BIGINT NOT NULL,
			kind TEXT NOT NULL,
			message TEXT NOT NULL,
			announce_at BIGINT,
			quiet_until BIGINT NOT NULL,
			PRIMARY KEY (endpoint_id, kind)
		);`;
