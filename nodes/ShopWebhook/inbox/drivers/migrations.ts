import { InboxRefusedError, type ColumnTypes } from './database';
import { format1 } from './format1';
import { format2 } from './format2';

/** A released migration never changes: append another. `rows.ts` explains the columns. */
const MIGRATIONS = [format1, format2];

export const FORMAT_VERSION = MIGRATIONS.length;

export function refuseNewerFormat(version: number): void {
	if (version <= FORMAT_VERSION) return;
	throw new InboxRefusedError(
		`The inbox was written by a newer version of n8n-nodes-shop-webhook (format ${version}, this one reads ${FORMAT_VERSION}) and is left untouched. Update the package, then restart n8n.`,
	);
}

/** The SQL that brings an inbox from `version` up to date; '' when it is. */
export function migrationScript(version: number, types: ColumnTypes): string {
	refuseNewerFormat(version);
	return MIGRATIONS.slice(version)
		.map((migration) => migration(types))
		.join('\n');
}
