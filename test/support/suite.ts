import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { Site } from '../../harness/site';
import { range } from '../../harness/wait';

/** A real n8n for the tests of one file or block. `site` is set once they run. */
export function withSite(assign, options = {}) {
	let site;
	beforeAll(async () => assign((site = await Site.create(options))));
	afterAll(async () => await site?.destroy());
}

/** After a kill, offers then run out no later than leases do. */
export const QUICK_OFFERS = { offerAgainMs: 20_000 };

/** A sign of life can come one interval late, so a busy machine has as much slack as usual. */
export const QUICK_SILENCE = { signOfLifeMs: 2500, silentAfterMs: 20_000 };

/** The files in this folder, not below it, that contain the text. */
export function filesWith(folder, text) {
	return readdirSync(folder, { withFileTypes: true })
		.filter((entry) => entry.isFile() && readFileSync(join(folder, entry.name)).includes(text))
		.map((entry) => entry.name);
}

export const outcomes = (event) => event.attempts.map(({ outcome }) => outcome);

export const FAILED = '[shop-webhook:failed]';
export const WARNING = '[shop-webhook:warning]';
export const HANDLED = '[handled by shop-webhook]';

export const SAVES_NOTHING = { saveDataErrorExecution: 'none', saveDataSuccessExecution: 'none' };

/** One whole order of so many lines, as `booked` gives it. */
export const once = (lines = 5) => ({ orders: 1, lines: range(lines).map((n) => `sku-${n + 1}`) });
