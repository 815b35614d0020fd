// What a published trigger, and the person who operates it, tell the inbox about an endpoint.
import type { Home } from '../../model/copies';
import type { EndpointRow, EventRow } from '../../model/rows';
import { isDispatcherAlive } from '../../policy/health';
import { sinceAfterPublishing, sinceAfterWiring } from '../../policy/orders/audience';
import { isPausedByRestore } from '../../policy/orders/placement';
import type { Routing } from '../../policy/outputs';
import { workersOf } from '../../policy/owner';
import type { Wiring } from '../../policy/wiring';
import { first, type Transaction } from '../drivers/database';
import { assign, sql } from '../drivers/sql';
import { endLoops } from '../orders/loops';
import { refreshBudget } from '../queue/budgets';
import { troubledAt } from '../queue/events';
import { reconsiderOutages } from '../queue/outages';
import {
	ensureEndpoint,
	lockEndpoint,
	ofTrigger,
	twinEndpoints,
	updateEndpoint,
	type EndpointRef,
} from '.';
import { noteHome } from './copies';
import { noteAttendance } from './gaps';

// Workers that are set up alike share one code.
const MAX_WORKER_CODES = 20;

export interface Publication
	extends Pick<
		EndpointRow,
		'routing' | 'intake' | 'retention' | 'problem' | 'boundAt' | 'callsPerSecond'
	> {
	connects?: boolean;
	home?: Home;
	/** Its n8n is in queue mode. */
	hasWorkers?: boolean;
	paused: boolean;
	rateGroup: string;
}

export type Binding =
	| { kind: 'bound'; endpoint: EndpointRow; twins: EndpointRow[] }
	| { kind: 'foreign'; endpoint: EndpointRow };

/** Makes the published trigger the endpoint's, unless that belongs to another n8n. */
export async function bindEndpoint(
	tx: Transaction,
	ref: EndpointRef,
	{ paused, rateGroup, boundAt, intake, hasWorkers, home, ...said }: Publication,
	now = boundAt,
): Promise<Binding> {
	const endpoint = await lockEndpoint(tx, (await ensureEndpoint(tx, ref)).id);
	if (endpoint.owner !== null && endpoint.owner !== ref.owner) return { kind: 'foreign', endpoint };

	await noteAttendance(tx, endpoint, now);
	if (home) await noteHome(tx, endpoint, home);
	const workers = hasWorkers ? (endpoint.workers ?? '[]') : null;
	const { outputs = [] } = JSON.parse(said.routing ?? '{}') as Partial<Routing>;
	const outputsSince = sinceAfterPublishing(endpoint.outputsSince, outputs, boundAt);
	await updateEndpoint(tx, endpoint.id, { ...ref, boundAt, intake, workers, outputsSince });
	// n8n no longer serves the trigger's former path, so no receiver may.
	await tx.query(sql`UPDATE shop_endpoints SET intake = NULL, sealed = NULL, seal_asked_at = NULL
		WHERE ${ofTrigger(ref)} AND id <> ${endpoint.id} AND intake IS NOT NULL`);
	const budget = rateGroup ? `group ${rateGroup}` : `endpoint ${endpoint.id}`;
	// The option may differ from that in a backup, which is nobody's wish to go on.
	const staysAsItIs = sql`pause_option = ${paused} OR ${isPausedByRestore(endpoint)} = 1`;
	await tx.query(sql`UPDATE shop_endpoints SET ${assign({ ...said, budget, owner: ref.owner })},
			paused = CASE WHEN ${staysAsItIs} THEN paused ELSE ${paused} END,
			paused_by = CASE WHEN ${staysAsItIs} THEN paused_by END,
		pause_option = ${paused} WHERE ${ofTrigger(ref)}`);
	for (const name of new Set([budget, endpoint.budget].sort())) await refreshBudget(tx, name);
	return { kind: 'bound', endpoint, twins: await twinEndpoints(tx, ref) };
}

/** Leaves the endpoint alone if a later publication has bound it meanwhile. */
export async function unbindEndpoint(
	tx: Transaction,
	id: number,
	boundAt: number,
	now: number,
): Promise<void> {
	await tx.query(sql`UPDATE shop_endpoints SET dispatcher_seen_at = NULL, left_at = ${now}, attended_at = ${now}
		WHERE id = ${id} AND bound_at = ${boundAt}`);
}

/** Whether a trigger runs with just this path, credential and options. */
export async function isPublished(
	tx: Transaction,
	ref: EndpointRef,
	intake: string,
	now: number,
): Promise<boolean> {
	const found = await first<Pick<EndpointRow, 'dispatcherSeenAt'>>(
		tx,
		sql`SELECT dispatcher_seen_at FROM shop_endpoints WHERE credential_id = ${ref.credentialId}
			AND path = ${ref.path} AND ${ofTrigger(ref)} AND intake = ${intake}`,
	);
	return found !== undefined && isDispatcherAlive(found, now);
}

export async function noteDispatcher(tx: Transaction, id: number, now: number): Promise<void> {
	await noteAttendance(tx, await lockEndpoint(tx, id), now);
	await updateEndpoint(tx, id, { dispatcherSeenAt: now });
}

export async function noteSender(tx: Transaction, id: number, sender: string): Promise<void> {
	await updateEndpoint(tx, id, { sender });
}

/** The published workflow, as an execution or a request has seen it. */
export interface WorkflowVersion {
	version: string;
	errorWorkflow: string;
	stepIds: string[];
	/** Seldom needed, and so worked out only then. */
	fieldsRead?(): Record<string, string[]>;
}

/** `accepted` is left out while a wire has shifted. */
export async function noteWiring(
	tx: Transaction,
	id: number,
	seen: Wiring,
	accepted?: Wiring,
): Promise<void> {
	const wiring = accepted && { wiring: JSON.stringify(accepted) };
	const outputsSince = sinceAfterWiring(await lockEndpoint(tx, id), seen, Date.now());
	await updateEndpoint(tx, id, { wiringSeen: JSON.stringify(seen), outputsSince, ...wiring });
}

export async function confirmWiring(tx: Transaction, id: number): Promise<void> {
	const endpoint = await lockEndpoint(tx, id);
	const woken = await tx.query<Pick<EventRow, 'fault' | 'stepId'>>(sql`UPDATE events SET due_at = 0
		WHERE ${troubledAt(id)} AND fault IN ('rewired', 'sameSale') AND waits_for IS NULL
		RETURNING fault, step_id`);
	const steps = new Set([
		...(JSON.parse(endpoint.confirmedSteps ?? '[]') as string[]),
		...woken.filter(({ fault }) => fault === 'sameSale').map(({ stepId }) => stepId),
	]);
	const confirmedSteps = JSON.stringify([...steps]);
	await updateEndpoint(tx, id, { wiring: endpoint.wiringSeen, confirmedSteps });
}

/** A new version may have mended what events ran into, so they are due at once. */
export async function noteWorkflow(
	tx: Transaction,
	id: number,
	seen: WorkflowVersion,
): Promise<void> {
	const { version, errorWorkflow } = seen;
	const before = await lockEndpoint(tx, id);
	const fieldsRead = JSON.stringify(seen.fieldsRead?.() ?? {});
	await updateEndpoint(tx, id, { version, errorWorkflow, fieldsRead, lookWanted: 0 });
	if (before.version === null || before.version === version) return;
	await reconsiderOutages(tx, id, seen.stepIds);
	await endLoops(tx, id);
	await tx.query(sql`UPDATE events SET due_at = 0 WHERE ${troubledAt(id)} AND waits_for IS NULL`);
}

export async function askForLook(tx: Transaction, id: number): Promise<void> {
	await updateEndpoint(tx, id, { lookWanted: 1 });
}

/** While the trigger's option holds the pause, it cannot be ended here. */
export async function setPaused(
	tx: Transaction,
	id: number,
	paused: boolean,
	by: string,
	now: number,
): Promise<void> {
	await tx.query(sql`UPDATE shop_endpoints SET ${assign({ paused, pausedBy: by, pausedAt: now })}
		WHERE id = ${id} AND paused <> ${paused} AND (pause_option = 0 OR paused = 0)`);
}

/** Only the owner's own queue can bring a worker one of its offers. */
export async function noteWorker(tx: Transaction, id: number, code: string): Promise<void> {
	const workers = new Set([...workersOf(await lockEndpoint(tx, id)), code]);
	await updateEndpoint(tx, id, { workers: JSON.stringify([...workers].slice(-MAX_WORKER_CODES)) });
}
