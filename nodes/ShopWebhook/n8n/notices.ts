// What is worth knowing, but is no problem: it raises no alert, and leaves an endpoint healthy.
import type { Logger } from 'n8n-workflow';

import { untestedN8nNotice } from '../messages/health';
import { isNewerThanTested } from '../policy/n8nVersion';
import { n8nVersion } from './engine/version';
import { shared } from './shared';

export function notices(): string[] {
	const version = n8nVersion();
	return version && isNewerThanTested(version) ? [untestedN8nNotice(version)] : [];
}

/** Once in a process, however many triggers start. */
export function logNotices(logger: Logger): void {
	if (shared.hasLoggedNotices) return;
	shared.hasLoggedNotices = true;
	for (const notice of notices()) logger.warn(notice);
}
