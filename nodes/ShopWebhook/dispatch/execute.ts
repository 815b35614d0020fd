import type {
	IExecuteFunctions,
	INodeExecutionData,
	IWorkflowExecutionCustomData,
} from 'n8n-workflow';

import { inboxOpener, readSettings } from '../endpoint/context';
import { storedBody, toItem } from '../endpoint/item';
import { onOutput, route } from '../endpoint/outputs';
import { describeError } from '../failures';
import { settle } from '../inbox/attempts';
import { clip } from '../inbox/rows';
import { toError } from './announce';
import { Attempt } from './attempt';
import { UNLEASED } from './conclude';
import type { Emission } from './dispatcher';
import { classifySteps } from './steps';

const BEAT_MS = 3000;
// Gives n8n's own report to the trigger a head start, which spares reading the record.
const AFTER_END_MS = 500;

/** The first step of a production execution: admit the attempt, or let nothing out. */
export async function executeAttempt(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const settings = readSettings(context);
	const nothing = onOutput(settings.outputs);
	const input = context.getInputData()[0]?.json ?? {};
	if (typeof input.announcement === 'string') throw toError(context.getNode(), input.announcement);
	const { eventId, ticket, emitId } = input as Partial<Emission>;
	if (eventId === undefined || !ticket || !emitId) return nothing;

	const trigger = context.getNode().name;
	const open = inboxOpener(context);
	const attempt = new Attempt(
		{
			settings,
			steps: classifySteps(
				trigger,
				context.getChildNodes(trigger, { includeNodeParameters: true }),
			),
			open,
			readRecord: async (id) => await context.getExecutionDataById(id),
			now: Date.now,
		},
		{
			eventId,
			ticket,
			emitId,
			executionId: context.getExecutionId(),
			workflowId: context.getWorkflow().id ?? '',
		},
	);
	const admission = await attempt.begin();
	if (admission.kind !== 'admitted') {
		const message =
			admission.kind === 'abandoned'
				? `This execution only checked how execution ${admission.executionId} ended.`
				: 'Nothing ran: this attempt was taken by another execution, or processing is paused. To run an event again, use Replay in the Shop Webhook node.';
		context.addExecutionHints({ message, location: 'outputPane' });
		return nothing;
	}

	const { event } = admission;
	const output = route(settings, event);
	if (output === undefined) {
		// Its output was removed while it was pending.
		const endedAt = Date.now();
		const change = { ...UNLEASED, status: 'ignored', endedAt } as const;
		const ignore = { change, attempt: { outcome: 'ignored', endedAt } };
		await (
			await open()
		).transaction(async (tx) => await settle(tx, { eventId, ticket }, () => ignore));
		return nothing;
	}

	keepAlive(context, attempt);
	// Unlike `context.customData`, this way also exists in n8n 1.
	const customData: IWorkflowExecutionCustomData =
		context.getWorkflowDataProxy(0).$execution.customData;
	customData.setAll({ event: event.name, idempotencyKey: clip(event.key) });
	if (event.orderValue !== null) customData.set('orderValue', event.orderValue);
	const json = toItem(event, storedBody(admission.body), admission.stale);
	return onOutput(settings.outputs, output, { json, pairedItem: 0 });
}

/**
 * If n8n cannot save an execution's end, it calls no finish handler and the record stays that of
 * a running one. But it still takes the execution's expression engine away.
 */
function hasLostItsEngine(context: IExecuteFunctions): boolean {
	try {
		context.evaluateExpression('{{ 0 }}', 0);
		return false;
	} catch (error) {
		return describeError(error).includes('No bridge acquired');
	}
}

/** Beats for as long as this process runs the execution, so a long healthy run is never doubled. */
function keepAlive(context: IExecuteFunctions, attempt: Attempt): void {
	let timer: NodeJS.Timeout | undefined;
	const beatIn = (ms: number): void => {
		clearTimeout(timer);
		timer = setTimeout(async () => {
			if (hasLostItsEngine(context)) attempt.onFinished();
			// The inbox may be away for a while; the dispatcher logs that.
			if (await attempt.beat().catch(() => true)) beatIn(BEAT_MS);
		}, ms).unref();
	};
	const onCancelled = (): void => {
		attempt.onCancelled();
		beatIn(0);
	};
	beatIn(BEAT_MS);
	context.onExecutionFinish?.(() => {
		attempt.onFinished();
		beatIn(AFTER_END_MS);
	});
	context.onExecutionCancellation(onCancelled);
	if (context.getExecutionCancelSignal()?.aborted) onCancelled();
}
