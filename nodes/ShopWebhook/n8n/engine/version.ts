import { createRequire } from 'node:module';

/** A node is not told it, so it is read beside n8n's `bin/n8n`. Nothing if another program runs n8n. */
export function n8nVersion(program = require.main?.filename): string | undefined {
	try {
		const manifest = createRequire(program ?? '')('../package.json') as Record<string, unknown>;
		const { name, version } = manifest;
		return name === 'n8n' && typeof version === 'string' ? version : undefined;
	} catch {
		return undefined;
	}
}
