import type { ColumnTypes } from '../drivers/database';

export const format3 = ({ id }: ColumnTypes): string => `
	ALTER TABLE inbox ADD COLUMN receiver_seen_at BIGINT;
	ALTER TABLE shop_endpoints ADD COLUMN intake TEXT;
	ALTER TABLE shop_endpoints ADD COLUMN sealed TEXT;
	ALTER TABLE shop_endpoints ADD COLUMN seal_asked_at BIGINT;
	ALTER TABLE shop_endpoints ADD COLUMN paused_by TEXT;
	ALTER TABLE shop_endpoints ADD COLUMN paused_at BIGINT;
	ALTER TABLE shop_endpoints ADD COLUMN fields_read TEXT;
	ALTER TABLE shop_endpoints ADD COLUMN wiring TEXT;
	ALTER TABLE shop_endpoints ADD COLUMN wiring_seen TEXT;
	UPDATE shop_endpoints SET wiring = '{"routing":"","outputs":[]}';
	UPDATE shop_endpoints SET version = '' WHERE version IS NOT NULL;

	ALTER TABLE events ADD COLUMN reason TEXT;
	ALTER TABLE events ADD COLUMN headers TEXT;
	ALTER TABLE events ADD COLUMN subject_hash TEXT;
	ALTER TABLE events ADD COLUMN state_hash TEXT;
	ALTER TABLE events ADD COLUMN role TEXT;
	UPDATE events SET role = 'opens' WHERE name IN ('order.created', 'orders/create', 'checkout.session.completed');
	UPDATE events SET leads = 1 WHERE role = 'opens' AND order_hash IS NOT NULL AND leads = 0;
	UPDATE events SET role = 'follows' WHERE name = 'order.line_item.created' AND ended_at IS NULL;
	CREATE INDEX events_by_subject ON events (subject_hash, endpoint_id, id) WHERE subject_hash IS NOT NULL;
	CREATE INDEX events_not_done ON events (status, id) WHERE status <> 'done';

	CREATE TABLE repairs (
		id ${id},
		event_id BIGINT NOT NULL,
		made_at BIGINT NOT NULL,
		made_by TEXT NOT NULL,
		action TEXT NOT NULL
	);
	CREATE INDEX repairs_by_event ON repairs (event_id);

	CREATE TABLE tallies (
		endpoint_id BIGINT NOT NULL,
		quarter BIGINT NOT NULL,
		kind TEXT NOT NULL,
		lane INTEGER NOT NULL,
		total BIGINT NOT NULL,
		PRIMARY KEY (endpoint_id, quarter, kind, lane)
	);
	INSERT INTO tallies SELECT endpoint_id, quarter, kind, 0, count(*) FROM (
		SELECT endpoint_id, received_at / 900000 AS quarter,
			'status ' || replace(status, 'running', 'pending') AS kind FROM events
		UNION ALL SELECT endpoint_id, received_at / 900000, 'orders' FROM events
			WHERE test = 0 AND role = 'opens'
		UNION ALL SELECT endpoint_id, received_at / 900000, 'answer ' || verdict FROM deliveries
	) AS counted GROUP BY endpoint_id, quarter, kind;`;
