import type {
	IDataObject,
	IExecuteFunctions,
	INodeExecutionData,
	IWorkflowExecutionCustomData,
} from 'n8n-workflow';

import { clip } from '../basics/text';
import type { Inbox } from '../inbox';
import type { Admission } from '../inbox/queue/admission';
import { HANDLED, unfollowedWarning } from '../messages/warnings';
import { waitForWiring } from '../messages/wiring';
import type { Waiter } from '../model/settlement';
import type { Ending, Report } from '../policy/ending';
import { storedBody, toItem } from '../policy/item';
import { holdOf } from '../policy/ordering';
import { onOutput, route } from '../policy/outputs';
import { retryRefusal } from '../policy/repairs';
import type { Settings } from '../policy/settings';
import { settlementOf } from '../policy/settlement';
import { readWiring, shiftsBetween } from '../policy/wiring';
import { Attempt, BEAT_MS } from '../worker/attempt';
import { replayJournal } from '../worker/attempt/journal';
import { settleWait } from '../worker/attempt/waits';
import { noteSnapshot, type WorkflowSnapshot } from '../worker/chores/snapshot';
import type { Offer } from '../worker/dispatch/dispatcher';
import { executionOf, inboxOpener, readSettings } from './context';
import { Engine } from './engine';
import { readRecord } from './engine/reports';
import { snapshotOf } from './engine/workflow';
import { watchShutdown } from './shared';
import { toError } from './toError';

/** What the trigger is run with in production. */
type Input = Partial<Offer> & {
	announcement?: string;
	check?: Waiter[];
	afterWait?: Waiter;
};

interface Call {
	context: IExecuteFunctions;
	settings: Settings;
	engine?: Engine;
	sight(): WorkflowSnapshot;
	open(): Promise<Inbox>;
}

type Outputs = INodeExecutionData[][];

/** The first step of a production execution: admit an attempt, or let nothing out. */
export async function executeTrigger(context: IExecuteFunctions): Promise<Outputs> {
	const settings = readSettings(context);
	const engine = Engine.of(context, settings.safeSteps);
	let seen: WorkflowSnapshot | undefined;
	const sight = (): WorkflowSnapshot =>
		(seen ??= engine?.sight() ?? snapshotOf(context, settings.safeSteps));
	const call = { context, settings, engine, sight, open: inboxOpener(context) };
	const input = (context.getInputData()[0]?.json ?? {}) as Input;
	if (input.afterWait) return rejoin(call, input.afterWait);
	if (context.getMode() === 'retry') return await run(call, await admitRetry(call, input));
	if (input.announcement) throw toError(context.getNode(), input.announcement);
	if (input.check) return await checkWaiters(call, input.check);

	const { eventId, leaseId, emitId } = input;
	if (eventId === undefined || !leaseId || !emitId) return onOutput(settings.outputs);
	const claim = { eventId, leaseId, emitId, followed: !!call.engine, ...executionOf(context) };
	const inbox = await call.open();
	const admission = await inbox.admit(claim, Date.now());
	if (!admission)
		return nothing(
			call,
			'Nothing ran: this attempt was taken by another execution, or processing is paused.',
		);
	await noteSnapshot(inbox, admission.endpoint, call.sight(), settings.safeSteps, Date.now());
	return await run(call, admission);
}

function nothing({ context, settings }: Call, message: string): Outputs {
	// n8n would report a Retry that did nothing as a success.
	if (context.getMode() === 'retry') throw toError(context.getNode(), `${message} ${HANDLED}`);
	context.addExecutionHints({ message, location: 'outputPane' });
	return onOutput(settings.outputs);
}

/** Throws unless it goes on, because n8n would report doing nothing as a success. */
async function admitRetry(
	{ context, settings, engine, open }: Call,
	input: Input,
): Promise<Admission> {
	const refuse = (why: string): Error =>
		toError(context.getNode(), `Retry did nothing. ${why} ${HANDLED}`);
	if (!engine) throw refuse('Use Resume or Replay in the Shop Webhook node.');
	engine.forgetOldRun();
	// After a crash, these come from the offer, which is all that n8n has kept.
	const { eventId, emitId } = input;
	if (eventId === undefined || !emitId)
		throw refuse('This entry is only a message, and says what to do.');
	const admitted = await (
		await open()
	).admitRetry(
		{
			...executionOf(context),
			eventId,
			hold: holdOf(settings),
			refusal: (situation) => retryRefusal(emitId, situation),
		},
		Date.now(),
	);
	if (typeof admitted === 'string') throw refuse(admitted);
	return admitted;
}

async function run(call: Call, admission: Admission): Promise<Outputs> {
	const { context, settings, engine, open } = call;
	const { event, checkpoints } = admission;
	const output = route(settings, event);
	const end = async (ending?: Ending): Promise<unknown> => {
		const now = Date.now();
		const ignored = { next: { to: 'ignored' }, attempt: { outcome: 'ignored' } } as const;
		return await (
			await open()
		).settle(event, (row) => (ending ? settlementOf(row, ending, settings, now) : ignored), now);
	};
	if (output === undefined) {
		await end(
			event.changed
				? { kind: 'misfit', why: "the trigger's output for it was removed" }
				: undefined,
		);
		return nothing(call, 'Nothing ran: the trigger no longer has an output for this event.');
	}

	const shifts = shiftsBetween(readWiring(admission.endpoint.wiring), call.sight().wiring).filter(
		(shift) => shift.output === output,
	);
	if (shifts.length > 0) {
		await (await open()).settle(event, () => waitForWiring(shifts, Date.now()), Date.now());
		return nothing(
			call,
			"Nothing ran: the trigger's outputs have moved under their wires. Get Health says what to do.",
		);
	}

	if (engine) {
		const attempt = new Attempt(
			{ settings, open, now: Date.now, shutdown: watchShutdown() },
			admission,
		);
		const waiter = { eventId: event.id, executionId: context.getExecutionId() };
		const saved = checkpoints.length > 0 ? replayJournal(checkpoints) : undefined;
		engine.follow(
			attempt,
			{ saved, skipWith: event.skipWith },
			{ onRetry: { eventId: event.id, emitId: event.emitId }, afterWait: { afterWait: waiter } },
		);
		keepAlive(attempt);
	} else {
		await (await open()).raiseWarning(event.endpointId, unfollowedWarning, Date.now());
		if (checkpoints.length > 0) {
			await end({ kind: 'misfit', why: 'this n8n does not let the trigger restore a run' });
			return nothing(call, 'Nothing ran: this event cannot be resumed.');
		}
		// In queue mode, n8n may never report a stopped run.
		context.onExecutionCancellation(
			() => void end({ kind: 'unknown', afterWait: false }).catch(() => {}),
		);
	}

	// Unlike `context.customData`, this way also exists in n8n 1.
	const customData: IWorkflowExecutionCustomData =
		context.getWorkflowDataProxy(0).$execution.customData;
	customData.setAll({ event: event.name, idempotencyKey: clip(event.key) });
	if (event.orderValue !== null) customData.set('orderValue', event.orderValue);
	const json = toItem(event, storedBody(admission.body), admission.stale) as IDataObject;
	return onOutput(settings.outputs, output, { json, pairedItem: 0 });
}

/** Beats for as long as this process runs the execution, so a long healthy run is never doubled. */
function keepAlive(attempt: Attempt): void {
	setTimeout(async () => {
		// The inbox may be away for a while; the dispatcher logs that.
		if (await attempt.beat().catch(() => true)) keepAlive(attempt);
	}, BEAT_MS).unref();
}

async function noteWait({ settings, open }: Call, waiter: Waiter, report: Report): Promise<void> {
	await settleWait(await open(), waiter, report, settings, Date.now());
}

function rejoin(call: Call, waiter: Waiter): Outputs {
	// If the inbox is away just now, a later check reads the record.
	call.engine?.rejoin(
		{ afterWait: { ...waiter } },
		async (report) => await noteWait(call, waiter, report).catch(() => {}),
	);
	return [];
}

async function checkWaiters(call: Call, waiters: Waiter[]): Promise<Outputs> {
	for (const waiter of waiters)
		await noteWait(
			call,
			waiter,
			readRecord(await call.context.getExecutionDataById(waiter.executionId)),
		);
	return nothing(call, 'This execution only checked on executions that had gone into a long wait.');
}
