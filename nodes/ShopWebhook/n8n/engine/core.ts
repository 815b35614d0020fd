import { createRequire } from 'node:module';
import type * as Core from 'n8n-core';

let core: Partial<typeof Core> | undefined;

/** The very copy of n8n-core that n8n runs on. Empty if it cannot be had. */
export function loadCore(): Partial<typeof Core> {
	try {
		return (core ??= createRequire(require.main?.filename ?? __filename)(
			'n8n-core',
		) as typeof Core);
	} catch {
		return (core = {});
	}
}
