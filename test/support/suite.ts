import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { Site } from './site';

/** A real n8n for the tests of one file or block. `site` is set once they run. */
export function withSite(assign, options = {}) {
	let site;
	beforeAll(async () => assign((site = await Site.create(options))));
	afterAll(async () => await site?.destroy());
}

/** The files in this folder, not below it, that contain the text. */
export function filesWith(folder, text) {
	return readdirSync(folder, { withFileTypes: true })
		.filter((entry) => entry.isFile() && readFileSync(join(folder, entry.name)).includes(text))
		.map((entry) => entry.name);
}

export const outcomes = (event) => event.attempts.map(({ outcome }) => outcome);

export const FAILED = '[shop-webhook:failed]';
export const WARNING = '[shop-webhook:warning]';
