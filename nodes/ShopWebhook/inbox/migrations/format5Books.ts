// The part of format 5 that keeps comparisons with the ERP, and what a person has seen or sent.
export const BOOKS = `
	CREATE TABLE comparisons (
		endpoint_id BIGINT PRIMARY KEY,
		summary TEXT NOT NULL,
		listed TEXT NOT NULL,
		announced TEXT NOT NULL
	);
	ALTER TABLE repairs ADD COLUMN receipt TEXT;
	ALTER TABLE warnings ADD COLUMN acknowledged INTEGER NOT NULL DEFAULT 0;
	UPDATE warnings SET acknowledged = 1;`;
