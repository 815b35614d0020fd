import { EventEmitter } from 'node:events';
import type { IDataObject } from 'n8n-workflow';

import { Dashboard } from '../dashboard';
import type { Inbox } from '../inbox';
import { Intake } from '../intake';
import type { WorkflowSnapshot } from '../worker/chores/snapshot';
import type { Watcher } from '../worker/dispatch/watcher';
import type { CachedCredential } from './credentials';
import { BootGuard } from './engine/server/bootGuard';
import type { ErrorWorkflowRuns } from './engine/server/errorWorkflowRuns';
import { ShortWay } from './engine/server/shortWay';

/** What a request with a one-time pass is for. */
export type OwnRequest = { item: IDataObject } | { report(seen: WorkflowSnapshot): void };

export const PASS_HEADER = 'x-shop-webhook-pass';

const ownRequests = new Map<string, OwnRequest>();

/** All that lives as long as the process. n8n makes its contexts anew for each call. */
export const shared = {
	bootGuard: new BootGuard(),
	// A browser's request gets headers from n8n that allow it to read the answer.
	shortWay: new ShortWay(
		({ headers }) => 'origin' in headers || ownRequests.has(String(headers[PASS_HEADER])),
	),
	/** By location. Never closed: attempts report to them after their trigger is gone. */
	inboxes: new Map<string, Inbox>(),
	credentials: new Map<string, CachedCredential>(),
	intake: new Intake(),
	dashboard: new Dashboard(),
	visitedDashboards: new Set<string>(),
	/** By inbox credential. */
	watchers: new Map<string, Watcher>(),
	/** The triggers that keep a credential sealed for receivers, each with its id. */
	sealing: new Map<object, string>(),
	/** By trigger: its last round with the shop. */
	shopRounds: new Map<string, Promise<unknown>>(),
	ownRequests,
	awaitedReports: new Map<string, number>(),
	alertsUnderWay: new Map<string, number>(),
	errorWorkflowRuns: undefined as ErrorWorkflowRuns | undefined,
	shutdown: undefined as { since?: number } | undefined,
	toldAt: new Map<string, number>(),
	hasLoggedNotices: false,
	/** Lets a dispatcher in the same process react before its next poll. */
	activity: new EventEmitter<{
		/** A delivery to any endpoint has been answered. */
		answered: [];
		/** This workflow has a new pending event. */
		due: [workflowId: string];
	}>().setMaxListeners(0),
};

/** n8n does not tell a node that it is stopping, and closes a trigger as if it were unpublished. */
export function watchShutdown(): { since?: number } {
	if (shared.shutdown) return shared.shutdown;
	const shutdown: { since?: number } = (shared.shutdown = {});
	// A listener of our own would keep a process without one from ending.
	for (const signal of ['SIGTERM', 'SIGINT'] as const)
		if (process.listenerCount(signal) > 0)
			process.prependOnceListener(signal, () => (shutdown.since = Date.now()));
	return shutdown;
}
