import type { ITriggerFunctions, ITriggerResponse } from 'n8n-workflow';

import { CLOCKS } from '../basics/clocks';
import { isQueueMode } from '../basics/environment';
import { orAfter, withDeadline } from '../basics/failures';
import { once } from '../basics/maps';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../basics/time';
import { InboxRefusedError } from '../inbox/drivers/database';
import { takeInParked } from '../intake/parked';
import { foreignProblem } from '../messages/warnings';
import { intakeOf } from '../policy/settings';
import { Housekeeper } from '../worker/chores/housekeeper';
import { Trouble } from '../worker/chores/trouble';
import { Crowding } from '../worker/dispatch/crowding';
import { Dispatcher } from '../worker/dispatch/dispatcher';
import { Watcher } from '../worker/dispatch/watcher';
import { Loop } from '../worker/loop';
import { usesPostgres } from './context';
import { credentialId, MAX_AGE_MS } from './credentials';
import { LAST_ANSWERS_MS } from './engine/server/stopping';
import { logNotices } from './notices';
import { shared, watchShutdown } from './shared';
import { connectionLoops } from './shopConnection';
import { toError } from './toError';
import { createHost } from './triggerHost';
import { guardPaths } from './webhook';

const POLL_MS = 250;
// The watcher wakes a trigger that has work. These are for what it cannot see.
const IDLE_MS = 10_000;
const REBIND_MS = 30_000;
// n8n may start a trigger a moment before it serves its URL.
const OWN_REQUEST_WAITS_MS = [200, 1000, 5000];
const MS_PER_CREDENTIAL = 2000;
// Later than this, a deleted inbox is no longer asked for.
const RECORD_AFTER_CLOSE_MS = DAY_MS;

/** Reading a credential is costly, so the more there are, the less often each is read. */
function resealAfterMs(): number {
	const credentials = new Set(shared.sealing.values()).size;
	return Math.max(MAX_AGE_MS.usual, credentials * MS_PER_CREDENTIAL * (0.5 + Math.random()));
}

/** Runs while the workflow is published, in n8n's main process. */
export async function startTrigger(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const memory = context.getWorkflowStaticData('node');
	const workflowId = context.getWorkflow().id ?? '';
	// An imported copy brings the original's static data along.
	const host = createHost(
		context,
		memory.workflowId === workflowId ? String(memory.inboxId) : undefined,
	);
	const housekeeper = new Housekeeper(host);
	const trouble = new Trouble(host);
	const shutdown = watchShutdown();
	guardPaths(context, [host.ref.path]);
	logNotices(context.logger);

	let bound = false;
	let knowsSender = false;
	let introduced = false;
	const bind = async (): Promise<void> => {
		bound = await housekeeper.bind();
		if (!bound && host.phase === 'running')
			await trouble.refuse(foreignProblem(host.ref.owner ?? ''), HOUR_MS);
		if (!bound || introduced) return;
		await housekeeper.checkSender();
		knowsSender = true;
		await housekeeper.reseal();
		await housekeeper.noteWorkflow((await host.look()) ?? host.atStart);
		introduced = true;
	};
	// n8n gives up on a trigger that throws, so only faults that a person must mend are thrown.
	const failure = await withDeadline(bind(), 4000, 'The inbox').catch((error: unknown) => error);
	const refusal = failure instanceof InboxRefusedError ? failure.message : host.problem;
	if (refusal) throw toError(context.getNode(), await trouble.refuse(refusal));
	// n8n saves static data right after this returns. Any later assignment, even of the same value,
	// would have this whole copy saved over what executions have written meanwhile.
	const { inboxId } = housekeeper;
	if (inboxId && inboxId !== host.inboxId) Object.assign(memory, { workflowId, inboxId });
	host.phase = 'running';

	const loop = (name: string, work: () => Promise<number>): Loop =>
		new Loop(
			async () => {
				const restMs = await work();
				trouble.worked(name);
				return restMs;
			},
			(error) => trouble.failed(name, error),
		);
	const every = (name: string, ms: number, work: () => Promise<unknown>): Loop =>
		loop(name, async () => await work().then(() => ms));

	let closedAt: number | undefined;
	let knowsOrders = false;
	const location = usesPostgres(context) ? credentialId(context, 'shopWebhookInboxApi') : '';
	const watcher = once(shared.watchers, location, () => new Watcher());
	const crowding = new Crowding();
	const dispatcher = new Dispatcher({
		...host,
		wake: () => dispatching.wake(),
		async emit(emission) {
			shop?.counter.wake();
			return await host.emit(emission);
		},
	});
	const dispatching: Loop = loop('dispatch', async () => {
		if (closedAt !== undefined) {
			// From here on it wakes only to record the attempts that were in flight.
			if (performance.now() - closedAt < RECORD_AFTER_CLOSE_MS) await dispatcher.record();
			return Infinity;
		}
		// Until the stored orders are known, a pending event could open one of them again.
		if (!bound || !knowsOrders || shop?.mayDispatch() === false) return POLL_MS;
		const waitMs = crowding.waitForBurstMs(shared.intake.isBusy);
		if (waitMs > 0) return waitMs;
		const hasMore = await dispatcher.step(crowding.maxStarts(watcher.isFlooded));
		return hasMore ? 0 : CLOCKS.signOfLifeMs;
	});

	const attend = every('attend', IDLE_MS, async () => {
		if (!bound) return;
		// A person's answer about a copy wakes this too.
		if (knowsOrders) await takeInParked(await host.open(), host.ref, intakeOf(host.settings));
		await housekeeper.attend();
	});
	const seal = loop('seal', async () => {
		const inUse = bound && (await housekeeper.reseal());
		if (inUse && host.phase === 'running') shared.sealing.set(host, host.ref.credentialId);
		else shared.sealing.delete(host);
		return inUse ? resealAfterMs() : REBIND_MS;
	});
	const lookAtWires = async (): Promise<void> => {
		const seen = await host.look();
		if (seen) await housekeeper.noteWorkflow(seen);
	};
	const isReady = (): boolean => bound && introduced && knowsOrders;
	const shop = host.connects
		? connectionLoops(context, host, { loop, lookAtWires, isReady })
		: undefined;
	// Its own request shows whether this process serves the path, so the first delivery is quick too.
	const waits = [...OWN_REQUEST_WAITS_MS];
	const openShortWay = loop('shortWay', async () =>
		(await host.look()) ? Infinity : (waits.shift() ?? Infinity),
	);
	const chores = [
		openShortWay,
		...(shop ? [shop.counter, shop.rounds, shop.requests] : []),
		attend,
		seal,
		loop('bind', async () => await bind().then(() => (bound ? REBIND_MS : IDLE_MS))),
		loop('prune', async () => (bound && (await housekeeper.prune()) ? 50 : MINUTE_MS)),
		loop('learn', async () => {
			if (!knowsSender) return POLL_MS;
			knowsOrders = !(await housekeeper.learnOrders());
			if (knowsOrders) dispatching.wake();
			return knowsOrders ? MINUTE_MS : 5;
		}),
	];

	const leaveWatcher = watcher.join({
		ref: host.ref,
		open: host.open,
		wake: (chore) =>
			({ dispatch: dispatching, attend, seal, fetch: shop?.requests })[chore]?.wake(),
	});
	const onAnswered = (): void => crowding.noteAnswer();
	const onDue = (id: string): void => {
		if (id === workflowId) dispatching.wake();
	};
	shared.activity.on('answered', onAnswered).on('due', onDue);
	for (const each of [...chores, dispatching]) each.wake();

	return {
		// The URL is gone until this returns, so it waits for nothing unless n8n is stopping.
		async closeFunction() {
			closedAt = performance.now();
			host.phase = 'closed';
			shared.shortWay.forget(host.ref.path);
			shared.activity.off('answered', onAnswered).off('due', onDue);
			leaveWatcher();
			shared.sealing.delete(host);
			for (const chore of chores) chore.stop();
			housekeeper.unbind().catch((error: unknown) => trouble.failed('close', error));
			const afterClosing = loop('close', async () => {
				const isOver =
					shutdown.since || performance.now() - (closedAt ?? 0) > RECORD_AFTER_CLOSE_MS;
				return !isOver && (await housekeeper.attendUnpublished()) ? IDLE_MS : Infinity;
			});
			// By then a new publication, or in queue mode another main, has taken the endpoint.
			setTimeout(() => afterClosing.wake(), isQueueMode() ? 20_000 : 5000).unref();
			if (shutdown.since)
				await orAfter(
					shared.intake.answered(),
					shutdown.since + LAST_ANSWERS_MS - Date.now(),
					undefined,
				);
		},
	};
}
