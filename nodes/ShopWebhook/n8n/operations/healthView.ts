import type { IDataObject } from 'n8n-workflow';

import { iso, isoOrNull } from '../../basics/time';
import type { Inbox } from '../../inbox';
import { describeCode } from '../../messages/explain';
import { HEALTH_WORDS } from '../../messages/health';
import type { Comparison } from '../../model/comparison';
import type { EndpointRow } from '../../model/rows';
import type { Statistics } from '../../model/statistics';
import { connectionOf, gapsOf } from '../../policy/connection/state';
import { inWords, isDispatcherAlive, problemsOf, type Asked } from '../../policy/health';
import { knownSinceOf } from '../../policy/orders/comparison';
import { gapMs } from '../../policy/pace';
import { senderOf } from '../../senders';
import { notices } from '../notices';

function lastHourView(recent: Statistics['recent']): IDataObject {
	const share = (count: number): number => Math.round((100 * count) / (recent.length || 1)) / 100;
	const times = recent.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
	const percentile = (part: number): number | null =>
		times[Math.ceil(part * times.length) - 1] ?? null;
	return {
		deliveries: recent.length,
		duplicateShare: share(recent.filter(({ verdict }) => verdict === 'duplicate').length),
		errorShare: share(recent.filter(({ status }) => status !== 200).length),
		medianAnswerMs: percentile(0.5),
		p99AnswerMs: percentile(0.99),
	};
}

export const gapViews = (endpoint: EndpointRow): IDataObject[] =>
	gapsOf(endpoint).map(({ from, to }) => ({ from: iso(from), to: iso(to) }));

function connectionView(endpoint: EndpointRow): IDataObject | null {
	if (!endpoint.connects) return null;
	const state = connectionOf(endpoint);
	return {
		shop: state?.tried.shop ?? null,
		lastAskedAt: isoOrNull(state?.askedAt),
		ordersSince: isoOrNull(state?.known?.cursor.since),
		address: state?.address ?? null,
		fetchOnly: state?.isFetchOnly ?? false,
		webhooks: state?.webhooks ?? [],
	};
}

function comparisonView(comparison: Comparison): IDataObject {
	const { comparedAt, since, until, knownSince, isAcknowledged, ...counts } = comparison;
	return {
		comparedAt: iso(comparedAt),
		since: iso(since),
		until: iso(until),
		beginsBeforeLedger: knownSince !== undefined,
		...counts,
		acknowledged: isAcknowledged,
	};
}

export function healthView(
	statistics: Statistics,
	inbox: Inbox['location'],
	reader: Asked & { timeZone: string },
	now: number,
): IDataObject {
	const { endpoint, counts, lastDelivery, oldestPendingAt, budget, comparison } = statistics;
	const problems = problemsOf(statistics, reader, now).map((problem) =>
		inWords(HEALTH_WORDS, problem, reader.timeZone),
	);
	return {
		verdict: problems[0] ?? 'All is well.',
		healthy: problems.length === 0,
		problems,
		notices: notices(),
		endpoint: endpoint.path,
		workflowId: endpoint.workflowId,
		counts,
		stepsDown: statistics.down.map(({ stepName, since, fault, waiting }) => ({
			step: stepName,
			since: iso(since),
			error: describeCode(fault),
			waiting,
		})),
		callsPerSecond: budget ? Number((1000 / gapMs(budget)).toPrecision(2)) : null,
		oldestPendingSeconds:
			oldestPendingAt === undefined ? null : Math.floor((now - oldestPendingAt) / 1000),
		lastDelivery: lastDelivery
			? { ...lastDelivery, receivedAt: iso(lastDelivery.receivedAt) }
			: null,
		lastAcceptedAt: isoOrNull(statistics.lastAcceptedAt),
		trackedSince: iso(endpoint.trackedSince),
		ledgerSince: iso(knownSinceOf(endpoint)),
		lastComparison: comparison ? comparisonView(comparison) : null,
		connection: connectionView(endpoint),
		gaps: gapViews(endpoint),
		refusalsInRow: endpoint.refusalsInRow,
		rejectionLimit: senderOf(endpoint.sender).retries.failureLimit ?? null,
		senderRules: senderOf(endpoint.sender).retries.rules,
		lastHour: lastHourView(statistics.recent),
		previousSecretMatchedAt: isoOrNull(endpoint.previousSecretAt),
		paused: Boolean(endpoint.paused),
		dispatcherAlive: isDispatcherAlive(endpoint, now),
		receiverSeenAt: isoOrNull(statistics.receiverSeenAt),
		inbox,
	};
}

export const NO_ENDPOINT =
	"This inbox knows no such endpoint. Publish the trigger's workflow, and check that credential, inbox and path are the trigger's.";

/** An empty list would end a watchdog's run as if all were well. */
export const noEndpointView = (inbox: Inbox['location']): IDataObject => ({
	verdict: NO_ENDPOINT,
	healthy: false,
	problems: [NO_ENDPOINT],
	notices: notices(),
	inbox,
});
