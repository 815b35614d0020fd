import type { IDataObject } from 'n8n-workflow';

import { iso, isoOrNull } from '../endpoint/item';
import { OVERDUE_MS, REFUSALS_TO_WARN, SHOP_FAILURE_LIMIT } from '../endpoint/warnings';
import type { Database } from '../inbox/database';
import { MINUTE_MS } from '../inbox/rows';
import type { Statistics } from '../inbox/statistics';

// Three missed signs of life.
const DISPATCHER_SILENT_MS = 35_000;
const STORM = { deliveries: 20, share: 0.5 };

type Place = Pick<Database, 'kind' | 'location'>;

export function healthView(statistics: Statistics, inbox: Place, now: number): IDataObject {
	const { endpoint, counts, recent, lastDelivery, oldestPendingAt } = statistics;
	const { refusalsInRow, paused } = endpoint;
	const dispatcherAlive = now - (endpoint.dispatcherSeenAt ?? 0) < DISPATCHER_SILENT_MS;
	const pendingMs = now - (oldestPendingAt ?? now);
	const share = (count: number): number => Math.round((100 * count) / (recent.length || 1)) / 100;
	const duplicateShare = share(recent.filter(({ verdict }) => verdict === 'duplicate').length);
	const errorShare = share(recent.filter(({ status }) => status !== 200).length);
	const times = recent.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
	const percentile = (part: number): number | null =>
		times[Math.ceil(part * times.length) - 1] ?? null;

	// Worst first.
	const problems = [
		endpoint.problem,
		!endpoint.problem &&
			!dispatcherAlive &&
			"Nothing is processing this endpoint's events. Check that its workflow is published and n8n's main process runs.",
		refusalsInRow >= REFUSALS_TO_WARN &&
			`${refusalsInRow} deliveries in a row were refused, and the shop switches the endpoint off after ${SHOP_FAILURE_LIMIT}. Delivery: Get Many shows why.`,
		counts.failed > 0 &&
			`${counts.failed === 1 ? '1 event has' : `${counts.failed} events have`} failed. Event: Get Many with the status Failed says what to do.`,
		paused && 'Processing is paused. Deliveries are stored, and nothing runs.',
		pendingMs > OVERDUE_MS &&
			`An event has been pending for ${Math.floor(pendingMs / MINUTE_MS)} minutes.`,
		recent.length >= STORM.deliveries &&
			duplicateShare + errorShare > STORM.share &&
			"Most of the last hour's deliveries were duplicates or refused. Check that the shop gets its answers in time.",
	].filter((problem) => typeof problem === 'string');

	return {
		verdict: problems[0] ?? 'All is well.',
		healthy: problems.length === 0,
		problems,
		endpoint: endpoint.path,
		workflowId: endpoint.workflowId,
		counts,
		oldestPendingSeconds: oldestPendingAt === undefined ? null : Math.floor(pendingMs / 1000),
		lastDelivery: lastDelivery
			? { ...lastDelivery, receivedAt: iso(lastDelivery.receivedAt) }
			: null,
		lastAcceptedAt: isoOrNull(statistics.lastAcceptedAt),
		refusalsInRow,
		refusalLimit: SHOP_FAILURE_LIMIT,
		lastHour: {
			deliveries: recent.length,
			duplicateShare,
			errorShare,
			medianAnswerMs: percentile(0.5),
			p99AnswerMs: percentile(0.99),
		},
		previousSecretMatchedAt: isoOrNull(endpoint.previousSecretAt),
		paused: Boolean(paused),
		dispatcherAlive,
		inbox: { kind: inbox.kind, location: inbox.location },
	};
}

/** An empty list would end a watchdog's run as if all were well. */
export function noEndpointView({ kind, location }: Place): IDataObject {
	const verdict =
		"This inbox knows no such endpoint. Publish the trigger's workflow, and check that credential, inbox and path are the trigger's.";
	return { verdict, healthy: false, problems: [verdict], inbox: { kind, location } };
}
