import { InboxRefusedError, type ColumnTypes } from '../drivers/database';
import { format1 } from './format1';
import { format2 } from './format2';
import { format3 } from './format3';

/** A released migration never changes: append another. `rows.ts` explains the columns. */
const MIGRATIONS: Array<(types: ColumnTypes) => string> = [format1, format2, format3];

export const FORMAT_VERSION = MIGRATIONS.length;

export function refuseOtherFormat(version: number): void {
	if (version >= FORMAT_VERSION) return refuseNewerFormat(version);
	throw new InboxRefusedError(
		`The inbox has format ${version}, and this version of n8n-nodes-shop-webhook needs ${FORMAT_VERSION}. Only n8n migrates it: update the package there, restart n8n, and then start this again.`,
	);
}

function refuseNewerFormat(version: number): void {
	if (version <= FORMAT_VERSION) return;
	throw new InboxRefusedError(
		`The inbox was written by a newer version of n8n-nodes-shop-webhook (format ${version}, this one reads ${FORMAT_VERSION}) and is left untouched. Update the package, then restart n8n and any receiver.`,
	);
}

/** The SQL that brings an inbox from `version` up to date; '' when it is. */
export function migrationScript(version: number, types: ColumnTypes): string {
	refuseNewerFormat(version);
	return MIGRATIONS.slice(version)
		.map((migration) => migration(types))
		.join('\n');
}
