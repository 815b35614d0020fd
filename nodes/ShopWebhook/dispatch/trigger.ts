import type { INode, IRun, ITriggerFunctions, ITriggerResponse } from 'n8n-workflow';

import { activity } from '../endpoint/activity';
import {
	CREDENTIAL_MAX_AGE_MS,
	endpointRef,
	inboxOpener,
	parameter,
	readCredential,
	readSettings,
} from '../endpoint/context';
import { withDeadline } from '../failures';
import { formerBuiltIn, isQueueMode } from '../inbox/builtIn';
import { InboxRefusedError } from '../inbox/database';
import { DAY_MS, MINUTE_MS } from '../inbox/rows';
import { announce, toError } from './announce';
import { Dispatcher, type DispatcherHost } from './dispatcher';
import { Housekeeper, type HousekeeperHost } from './housekeeper';
import { Loop } from './loop';
import { Pace } from './pace';
import { Trouble } from './trouble';

const POLL_MS = 250;
const BIND_EVERY_MS = 10_000;
// Later than this, an attempt records its own end, and a deleted inbox is no longer asked for.
const RECORD_AFTER_CLOSE_MS = DAY_MS;

/** These node settings would send an empty or an error item down the first output. */
function nodeProblem(node: INode): string | undefined {
	if (node.alwaysOutputData) {
		return 'Switch off "Always Output Data" in the trigger\'s Settings: it would send empty items out as if they were orders.';
	}
	if (node.continueOnFail || (node.onError ?? 'stopWorkflow') !== 'stopWorkflow') {
		return 'Set "On Error" to "Stop Workflow" in the trigger\'s Settings: otherwise errors would go out as if they were orders.';
	}
	return undefined;
}

function createHost(context: ITriggerFunctions): HousekeeperHost & Omit<DispatcherHost, 'wake'> {
	const node = context.getNode();
	const ref = endpointRef(context);
	const settings = readSettings(context);
	const problem = nodeProblem(node) ?? settings.problems[0];
	const memory = context.getWorkflowStaticData('node');
	// An imported copy brings the original's static data along.
	if (memory.workflowId !== ref.workflowId)
		Object.assign(memory, { workflowId: ref.workflowId, inboxId: '' });
	const onPostgres = parameter<string>(context, 'inbox', 'builtIn') === 'postgres';
	return {
		ref,
		settings,
		problem: problem && `Deliveries are stored, but nothing runs. ${problem} Then publish again.`,
		memory,
		open: inboxOpener(context),
		former: () => (onPostgres ? formerBuiltIn() : undefined),
		now: Date.now,
		announce: (message) => announce(context, message, !problem),
		async emit(json) {
			const done = context.helpers.createDeferredPromise<IRun>();
			context.emit([[{ json }]], undefined, done);
			return await done.promise;
		},
	};
}

/** Runs while the workflow is published, in n8n's main process. */
export async function startTrigger(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const host = createHost(context);
	const housekeeper = new Housekeeper(host);

	const trouble = new Trouble(host.ref, context.logger, host.announce);
	const complain = (error: unknown): void => trouble.failed(error);

	// n8n gives up on a trigger that throws, so only faults that a person must mend are thrown.
	let bound = false;
	const bind = async (): Promise<void> => {
		await housekeeper.bind();
		bound = true;
		trouble.recovered();
	};
	const failure = await withDeadline(bind(), 4000, 'The inbox').catch((error: unknown) => error);
	const refusal = failure instanceof InboxRefusedError ? failure.message : host.problem;
	if (refusal) throw toError(context.getNode(), trouble.refuse(refusal));

	let closedAt: number | undefined;
	let carriedOver = false;
	const pace = new Pace();
	const dispatcher = new Dispatcher({ ...host, wake: () => dispatching.wake() });
	const dispatching: Loop = new Loop(async () => {
		if (closedAt !== undefined) {
			// From here on it wakes only to record the attempts that were in flight.
			if (performance.now() - closedAt < RECORD_AFTER_CLOSE_MS) await dispatcher.record();
			return Infinity;
		}
		// Until all keys have arrived, a pending event could be a duplicate.
		if (!bound || !carriedOver) return POLL_MS;
		return (await dispatcher.step(pace.maxStarts())) ? 0 : POLL_MS;
	}, complain);

	const every = (ms: number, work: () => Promise<unknown>): Loop =>
		new Loop(async () => await work().then(() => ms), complain);
	const chores = [
		every(BIND_EVERY_MS, bind),
		every(1000, async () => bound && (await housekeeper.announce())),
		new Loop(async () => (bound && (await housekeeper.prune()) ? 50 : MINUTE_MS), complain),
		new Loop(async () => {
			const state = bound ? await housekeeper.carryOver() : 'waiting';
			carriedOver = state === 'finished';
			// It goes on looking, for deliveries that were under way during the switch.
			return { more: 0, waiting: POLL_MS, finished: BIND_EVERY_MS }[state];
		}, complain),
	];
	if (!isQueueMode()) {
		// Keeps the credential fresh, so that no delivery waits for it. A fault shows in its answer.
		chores.push(
			every(
				CREDENTIAL_MAX_AGE_MS - 500,
				async () => await readCredential(context, 500).catch(() => {}),
			),
		);
	}

	const onAnswered = (): void => pace.noteAnswer();
	const onDue = (workflowId: string): void => {
		if (workflowId === host.ref.workflowId) dispatching.wake();
	};
	activity.on('answered', onAnswered).on('due', onDue);
	for (const loop of [...chores, dispatching]) loop.wake();

	return {
		// The URL is gone until this returns, so it waits for nothing.
		async closeFunction() {
			closedAt = performance.now();
			activity.off('answered', onAnswered).off('due', onDue);
			for (const loop of chores) loop.stop();
			housekeeper.unbind().catch(complain);
		},
	};
}
