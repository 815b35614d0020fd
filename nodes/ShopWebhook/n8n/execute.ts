import type {
	IDataObject,
	IExecuteFunctions,
	INodeExecutionData,
	IWorkflowExecutionCustomData,
} from 'n8n-workflow';

import { clip } from '../basics/text';
import type { Admission } from '../inbox/queue/admission';
import type { Receipt } from '../inbox/health/warnings';
import { describeIdleRun, GOES_ON } from '../messages/explain';
import { describeDenial } from '../messages/repairs';
import { HANDLED, unfollowedWarning } from '../messages/warnings';
import { describeTestEvent } from '../messages/wiring';
import { WHOLE_RUN } from '../model/call';
import type { Outcome, Report, Waiter } from '../model/outcome';
import { isFinished, isInDoubt, wholeRunCall } from '../policy/calls/records';
import { storedBody, toItem } from '../policy/item';
import { holdOf } from '../policy/orders/ordering';
import { onOutput } from '../policy/outputs';
import { workersOf } from '../policy/owner';
import { readWiring, shiftsBetween } from '../policy/wiring';
import { Attempt, BEAT_MS } from '../worker/attempt';
import { findExit, type Exit } from '../worker/attempt/exit';
import { LeaseLostError, type AttemptHost } from '../worker/attempt/host';
import { persistently } from '../worker/attempt/journal/writer';
import { noteSnapshot, type WorkflowSnapshot } from '../worker/chores/snapshot';
import type { Offer } from '../worker/dispatch/dispatcher';
import { executionOf, inboxOpener, readSettings } from './context';
import { Engine, type AfterWait } from './engine';
import { readRecord } from './engine/reports';
import { snapshotOf } from './engine/snapshot';
import { thisProcess } from './identity';
import { alertError } from './receipts';
import { findRefund } from './refunds';
import { watchShutdown } from './shared';
import { toError } from './toError';

/** What the trigger is run with in production. */
type Input = Partial<Offer> & {
	announcement?: string;
	receipt?: Receipt;
	check?: Waiter[];
	afterWait?: AfterWait;
};

interface Start extends AttemptHost {
	context: IExecuteFunctions;
	engine?: Engine;
}

type Outputs = INodeExecutionData[][];

/** The first step of a production execution: admit an attempt, or let nothing out. */
export async function executeTrigger(context: IExecuteFunctions): Promise<Outputs> {
	const start: Start = {
		context,
		settings: readSettings(context),
		engine: Engine.of(context),
		open: inboxOpener(context),
		now: Date.now,
		shutdown: watchShutdown(),
		logError: (message) => context.logger.error(message),
	};
	const input = (context.getInputData()[0]?.json ?? {}) as Input;
	if (input.afterWait) return await goOnAfterWait(start, input.afterWait);
	if (context.getMode() === 'retry') return await run(start, await admitRetry(start, input));
	if (input.announcement) throw alertError(start, input.announcement, input.receipt);
	if (input.check) return await checkWaiters(start, input.check);

	const { eventId, leaseId, emitId } = input;
	if (eventId === undefined || !leaseId || !emitId) return onOutput(start.settings.outputs);
	const inbox = await start.open();
	const admission = await inbox.queue.admit(
		{ eventId, leaseId, emitId, ...executionOf(context) },
		Date.now(),
	);
	if (!admission)
		return nothing(
			start,
			'Nothing ran: this attempt was taken by another execution, or processing is paused.',
		);

	const seen = snapshotOf(context);
	const { endpoint } = admission;
	const me = thisProcess(context);
	if (!me.isMain && !workersOf(endpoint).includes(me.code))
		await inbox.endpoints.noteWorker(endpoint.id, me.code);
	await noteSnapshot(inbox, endpoint, seen, start.settings, Date.now());
	endpoint.version = seen.version;
	return await run(start, admission, seen);
}

function nothing({ context, settings }: Start, message: string): Outputs {
	// n8n would report a Retry that did nothing as a success.
	if (context.getMode() === 'retry') throw toError(context.getNode(), `${message} ${HANDLED}`);
	context.addExecutionHints({ message, location: 'outputPane' });
	return onOutput(settings.outputs);
}

/** Throws unless it goes on, because n8n would report doing nothing as a success. */
async function admitRetry(
	{ context, settings, engine, open }: Start,
	input: Input,
): Promise<Admission> {
	const deny = (why: string): Error =>
		toError(context.getNode(), `Retry did nothing. ${why} ${HANDLED}`);
	if (!engine) throw deny('Use Resume or Replay in the Shop Webhook node.');
	engine.forgetOldRun();
	// After a crash, these come from the offer, which is all that n8n has kept.
	const { eventId, emitId } = input;
	if (eventId === undefined || !emitId)
		throw deny('This entry is only a message, and says what to do.');
	const claim = {
		...executionOf(context),
		eventId,
		emitId,
		hold: holdOf(settings),
		me: thisProcess(context),
	};
	const admitted = await (await open()).queue.admitRetry(claim, Date.now());
	if ('why' in admitted) throw deny(describeDenial(admitted.why, admitted.event));
	return admitted;
}

/** The same execution goes on as a new attempt, in which the journal answers for all up to the Wait. */
async function goOnAfterWait(
	start: Start,
	given: AfterWait & { place?: string },
): Promise<Outputs> {
	// An execution that began its Wait under version 0.3.0 has the other name.
	const afterWait = { ...given, stepPath: given.stepPath ?? given.place };
	const { context, engine, settings } = start;
	const claim = {
		...executionOf(context),
		...(engine?.endOfWait(afterWait) ?? afterWait),
		hold: holdOf(settings),
		me: thisProcess(context),
	};
	const admitted = await persistently(
		start,
		async (inbox) => await inbox.queue.admitAfterWait(claim, Date.now()),
	);
	if ('why' in admitted)
		return nothing(
			start,
			'The wait is over. The event goes on in another execution, unless it was closed meanwhile.',
		);
	if (afterWait.stepPath) engine?.forgetOldRun();
	return await run(start, admitted);
}

/** What ends an attempt before any step runs. */
function obstacle(
	start: Start,
	{ event, endpoint, journal }: Admission,
	{ output, wire }: Exit,
	{ wiring, booksBehindLookUp: [misplaced] }: WorkflowSnapshot,
): Outcome | undefined {
	const wholeRun = journal.calls.find(({ stepId }) => stepId === WHOLE_RUN.id);
	if (wholeRun?.state === 'accepted') return { kind: 'succeeded' };
	const afterWait = wholeRun?.failure !== undefined;
	if (wholeRun && isInDoubt(wholeRun) && (afterWait || start.settings.retryPolicy !== 'always'))
		return { kind: 'unknown', afterWait, error: wholeRun.failure?.words };
	if (output === undefined || wire)
		return event.changed ? { kind: 'misfit', why: 'outputRemoved' } : { kind: 'ignored', wire };
	if (!start.engine && journal.calls.some((call) => call !== wholeRun && isFinished(call)))
		return { kind: 'misfit', why: 'cannotFollow' };

	if (misplaced) return { kind: 'behindLookUp', step: { id: misplaced, name: misplaced } };
	const shifts = shiftsBetween(readWiring(endpoint.wiring), wiring).filter(
		(shift) => shift.output === output,
	);
	return shifts.length > 0 ? { kind: 'rewired', shifts } : undefined;
}

async function run(start: Start, admission: Admission, seen?: WorkflowSnapshot): Promise<Outputs> {
	const { context, settings, engine, open } = start;
	seen ??= snapshotOf(context);
	const exit = await findExit(start, admission, seen.wiring);
	const { event, journal, stale } = admission;
	const found =
		obstacle(start, admission, exit, seen) ?? (await findRefund(context, await open(), admission));
	if ('kind' in found) {
		await (await open()).queue.settle(event, { outcome: found }, settings, Date.now());
		return found.kind === 'succeeded' ? [] : nothing(start, describeIdleRun(found));
	}

	if (engine) {
		const waiter = { eventId: event.id, executionId: context.getExecutionId() };
		const attempt = engine.follow(
			(rules) => new Attempt(start, admission, rules),
			settings,
			admission,
			{
				onRetry: { eventId: event.id, emitId: event.emitId },
				waiter,
			},
		);
		keepAlive(attempt);
		if (journal.calls.length > 0)
			context.addExecutionHints({ message: GOES_ON, location: 'outputPane' });
	} else await runAsOneCall(start, admission);

	if (event.test && settings.testDispatches === 'ownOutput')
		context.addExecutionHints({ message: describeTestEvent(settings), location: 'outputPane' });
	// Unlike `context.customData`, this way also exists in n8n 1.
	const { customData } = context.getWorkflowDataProxy(0).$execution as {
		customData: IWorkflowExecutionCustomData;
	};
	customData.setAll({ event: event.name, idempotencyKey: clip(event.key) });
	if (event.orderNumber !== null) customData.set('orderNumber', event.orderNumber);
	if (event.orderValue !== null) customData.set('orderValue', event.orderValue);
	const more = { stale, erpIds: admission.order.erpIds, refund: found.refund };
	const json = toItem(event, storedBody(admission.body), more) as IDataObject;
	return onOutput(settings.outputs, exit.output, { json, pairedItem: 0 });
}

/** Where steps cannot be followed, the journal has one entry, and n8n's report is its answer. */
async function runAsOneCall(
	{ context, settings, open }: Start,
	{ event, journal }: Admission,
): Promise<void> {
	const inbox = await open();
	await inbox.health.raiseWarning(event.endpointId, unfollowedWarning, Date.now());
	const start = {
		stepId: WHOLE_RUN.id,
		record: wholeRunCall(0),
		journal: {
			dropped: [...journal.calls, ...journal.reads].map(({ position }) => position).filter(Boolean),
		},
		heedsOutages: false,
		canCheck: false,
	};
	if ((await inbox.journal.startChange(event, start, Date.now())).kind !== 'go')
		throw new LeaseLostError();
	// In queue mode, n8n may never report a stopped run.
	const outcome: Outcome = { kind: 'unknown', afterWait: false };
	context.onExecutionCancellation(
		() => void inbox.queue.settle(event, { outcome }, settings, Date.now()).catch(() => {}),
	);
}

/** Beats for as long as this process runs the execution, so a long healthy run is never doubled. */
function keepAlive(attempt: Attempt): void {
	const beat = async (): Promise<void> => {
		// The inbox may be away for a while; the dispatcher logs that.
		if (await attempt.beat().catch(() => true)) keepAlive(attempt);
	};
	setTimeout(() => void beat(), BEAT_MS).unref();
}

/** Only an execution can read the record of another. */
async function checkWaiters(start: Start, waiters: Waiter[]): Promise<Outputs> {
	const inbox = await start.open();
	for (const waiter of waiters) {
		const reports = new Map<string, Report>();
		for (const id of await inbox.queue.awaitedExecutions(waiter))
			reports.set(id, readRecord(await start.context.getExecutionDataById(id)));
		await inbox.queue.settleWait(waiter, reports, start.settings, Date.now());
	}
	return nothing(
		start,
		'This execution only checked on executions that had gone into a long wait.',
	);
}
