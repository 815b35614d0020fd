import { CLOCKS } from '../basics/clocks';
import { MINUTE_MS } from '../basics/time';
import type { Comparison } from '../model/comparison';
import type { ConnectionState, Gap, ShopTrouble } from '../model/connection';
import type { Question } from '../model/copies';
import { barOf, causeOf } from '../model/outcome';
import type { Shift } from '../model/outline';
import type { EndpointRow } from '../model/rows';
import type { Statistics } from '../model/statistics';
import { senderOf } from '../senders';
import { neverRetries } from '../senders/sender';
import { isDelayedPayment, isThinEvent } from '../senders/stripe';
import { SENDER_ERROR } from '../senders/woocommerce';
import { connectionOf, gapsOf } from './connection/state';
import { leavesShopAlone, questionsOf } from './copies';
import { ignoresOrders, isMismatch } from './senderMismatch';
import { BY_COUNTER, isPausedByRestore } from './orders/placement';
import { route, type Routing } from './outputs';
import { isForeign, type Process } from './owner';
import { mayBeTheSenders, REJECTIONS_TO_WARN } from './rejections';
import { missingWire, readWiring, shiftsOf } from './wiring';

export const OVERDUE_MS = 30 * MINUTE_MS;
const STORM = { deliveries: 20, share: 0.5 };
const IGNORED_IN_A_ROW = 20;

/** What each kind of problem is told with. The node and the dashboard have their own words. */
interface Facts {
	foreign: { me: string };
	cannotStart: { advice: string };
	unattended: { open: number };
	silentReceiver: object;
	refusals: { count: number; sender: string | null };
	lost: { count: number; sender: string | null };
	senderError: object;
	gap: Gap;
	lostInbox: { since: number };
	noFetching: { trouble: ShopTrouble };
	noUpkeep: { trouble: ShopTrouble };
	webhook: ConnectionState['webhooks'][number];
	rewired: { shifts: Shift[] };
	mismatch: { sender: string; routing: Routing };
	ignored: { name: string };
	thinEvents: { name: string };
	down: Statistics['down'][number];
	failed: { count: number };
	paused: object;
	restored: object;
	behindCounter: object;
	question: { question: Question };
	onlyPayments: object;
	troubled: Statistics['troubles'][number];
	overdue: { minutes: number };
	longRun: { minutes: number };
	differences: { comparison: Comparison };
	storm: object;
	noErrorWorkflow: object;
	mayNotLoad: object;
}

export type Problem<Kind extends keyof Facts = keyof Facts> = {
	[K in Kind]: { kind: K } & Facts[K];
}[Kind];

export type ProblemWords<More> = {
	[Kind in keyof Facts]: (problem: Problem<Kind>, more: More) => string;
};

export const inWords = <Kind extends keyof Facts, More>(
	words: ProblemWords<More>,
	problem: Problem<Kind>,
	more: More,
): string => words[problem.kind](problem, more);

export const isDispatcherAlive = (
	{ dispatcherSeenAt }: Pick<EndpointRow, 'dispatcherSeenAt'>,
	now: number,
): boolean => now - (dispatcherSeenAt ?? 0) < CLOCKS.silentAfterMs;

// Many shops send more than anyone wires, so only what looks like a new order counts at once.
const looksLikeAnOrder = (name: string): boolean =>
	/^((?!draft).*order.*(creat|plac|new)|new.*order|orders?$|checkout\.session\.completed)/i.test(
		name,
	);

/** Until it is replayed, or someone confirms that the wire is gone. */
function hasLostItsWire(event: Statistics['latest'][number], endpoint: EndpointRow): boolean {
	const cause = causeOf(event);
	if (cause?.kind !== 'ignored' || cause.wire !== 'lost' || !endpoint.routing) return false;
	const output = route(JSON.parse(endpoint.routing) as Routing, { name: event.name, test: false });
	const [accepted, seen] = [endpoint.wiring, endpoint.wiringSeen].map(readWiring);
	return output !== undefined && missingWire(accepted, seen, output) !== 'never';
}

function ignoredProblem({ endpoint, latest }: Statistics): Problem | false {
	const routing = endpoint.routing && (JSON.parse(endpoint.routing) as Routing);
	const events = latest.filter((event) => event.erasedAt === null && !barOf(event));
	const ignored = events.filter(({ status }) => status === 'ignored');
	const { sender } = endpoint;
	if (routing && sender && (ignored.length > 0 || ignoresOrders(sender, routing))) {
		if (isMismatch(sender, routing)) return { kind: 'mismatch', sender, routing };
	}
	if (ignored.some(({ name }) => name === SENDER_ERROR)) return { kind: 'senderError' };
	const thin = ignored.find(({ name }) => isThinEvent(name));
	if (thin) return { kind: 'thinEvents', name: thin.name };
	const missed = ignored.find(
		(event) => isDelayedPayment(event.name) || hasLostItsWire(event, endpoint),
	);
	if (missed) return { kind: 'ignored', name: missed.name };
	const lastOrder = events.find(({ name }) => looksLikeAnOrder(name));
	const all = ignored.length === events.length && ignored.length >= IGNORED_IN_A_ROW;
	const example = lastOrder?.status === 'ignored' ? lastOrder : all && ignored[0];
	return example && { kind: 'ignored', name: example.name };
}

/** A shop without Stripe's Checkout sends no whole order, so waiting for a paid one is for ever. */
export function hasOnlyPayments({ endpoint, latest }: Statistics, now: number): boolean {
	const [whole, payment] = senderOf(endpoint.sender).orders.announcedTwiceBy ?? [];
	const isHeld = (event: Statistics['latest'][number]): boolean =>
		event.name === payment && barOf(event) === 'unpaid' && now - event.receivedAt > MINUTE_MS;
	return latest.some(isHeld) && !latest.some(({ name }) => name === whole);
}

function connectionProblems(endpoint: EndpointRow): Problem[] {
	const { fetchTrouble, webhookTrouble, webhooks = [] } = connectionOf(endpoint) ?? {};
	if (leavesShopAlone(endpoint) || fetchTrouble?.fault === 'secondShop') return [];
	if (fetchTrouble) return [{ kind: 'noFetching', trouble: fetchTrouble }];
	if (webhookTrouble) return [{ kind: 'noUpkeep', trouble: webhookTrouble }];
	return webhooks
		.filter(({ state }) => state !== 'active')
		.map((hook) => ({ kind: 'webhook', ...hook }));
}

function lateness(
	kind: 'overdue' | 'longRun',
	since: number | undefined,
	now: number,
): Problem | false {
	const ms = now - (since ?? now);
	return ms > OVERDUE_MS && { kind, minutes: Math.floor(ms / MINUTE_MS) };
}

/** The n8n that is asked. */
export interface Asked {
	me?: Process;
	/** It does not allow unverified packages in so many words. */
	mayNotLoad?: boolean;
}

/** Everything that keeps orders from getting through, or trouble from being heard. Worst first. */
export function problemsOf(
	statistics: Statistics,
	{ me, mayNotLoad = false }: Asked,
	now: number,
): Problem[] {
	const { endpoint, counts, recent, comparison } = statistics;
	if (me && isForeign(endpoint, me)) return [{ kind: 'foreign', me: me.code }];
	const needless = recent.filter(
		({ verdict, status }) => verdict === 'duplicate' || status !== 200,
	);
	const open = counts.pending + counts.running + counts.waiting;
	const { sender } = endpoint;
	// A connection fetches what was refused.
	const lost =
		neverRetries(senderOf(sender)) && !endpoint.connects
			? recent.filter(mayBeTheSenders).length
			: 0;
	const shifts = shiftsOf(endpoint);
	const problems: Array<Problem | false> = [
		endpoint.problem === null
			? !isDispatcherAlive(endpoint, now) &&
				!(statistics.isRelieved && open === 0) && { kind: 'unattended', open }
			: { kind: 'cannotStart', advice: endpoint.problem },
		endpoint.sealed !== null &&
			now - (statistics.receiverSeenAt ?? 0) >= CLOCKS.silentAfterMs && { kind: 'silentReceiver' },
		endpoint.refusalsInRow >= REJECTIONS_TO_WARN && {
			kind: 'refusals',
			count: endpoint.refusalsInRow,
			sender,
		},
		lost > 0 && { kind: 'lost', count: lost, sender },
		statistics.hasLostInbox && { kind: 'lostInbox', since: endpoint.trackedSince },
		...gapsOf(endpoint).map((gap) => ({ kind: 'gap' as const, ...gap })),
		isPausedByRestore(endpoint) && {
			kind: endpoint.pausedBy === BY_COUNTER ? 'behindCounter' : 'restored',
		},
		...questionsOf(endpoint).map((question) => ({ kind: 'question' as const, question })),
		...connectionProblems(endpoint),
		shifts.length > 0 && { kind: 'rewired', shifts },
		ignoredProblem(statistics),
		hasOnlyPayments(statistics, now) && { kind: 'onlyPayments' },
		...statistics.down.map((outage) => ({ kind: 'down' as const, ...outage })),
		counts.failed > 0 && { kind: 'failed', count: counts.failed },
		endpoint.paused > 0 && !isPausedByRestore(endpoint) && { kind: 'paused' },
		...statistics.troubles.map((trouble) => ({ kind: 'troubled' as const, ...trouble })),
		lateness('overdue', statistics.oldestPendingAt, now),
		lateness('longRun', statistics.oldestRunningAt, now),
		comparison !== undefined &&
			comparison.differences > 0 &&
			!comparison.isAcknowledged && { kind: 'differences', comparison },
		recent.length >= STORM.deliveries &&
			needless.length / recent.length > STORM.share && { kind: 'storm' },
		endpoint.errorWorkflow === '' && { kind: 'noErrorWorkflow' },
		mayNotLoad && { kind: 'mayNotLoad' },
	];
	return problems.filter((problem) => problem !== false);
}
