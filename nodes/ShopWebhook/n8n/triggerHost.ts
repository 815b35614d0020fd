import type { IDataObject, IRun, ITriggerFunctions } from 'n8n-workflow';

import { MINUTE_MS } from '../basics/time';
import type { Receipt } from '../inbox/health/warnings';
import type { Report } from '../model/outcome';
import type { HousekeeperHost } from '../worker/chores/housekeeper';
import type { WorkflowSnapshot } from '../worker/chores/snapshot';
import type { TroubleHost } from '../worker/chores/trouble';
import type { DispatcherHost } from '../worker/dispatch/dispatcher';
import {
	endpointRef,
	inboxOpener,
	parameter,
	readSettings,
	receiverKeyReader,
	settingsProblem,
} from './context';
import { readCredential } from './credentials';
import { readReport } from './engine/reports';
import { snapshotOf } from './engine/snapshot';
import { ownAddress } from './identity';
import { callOwnUrl } from './ownUrl';
import { errorWorkflowHasRun } from './receipts';
import { shared } from './shared';
import { toError } from './toError';

export type TriggerHost = HousekeeperHost &
	TroubleHost &
	Omit<DispatcherHost, 'wake'> & {
		/** The workflow as it was when the trigger started. */
		atStart: WorkflowSnapshot;
		/** While it is starting, `atStart` is up to date. */
		phase: 'starting' | 'running' | 'closed';
	};

// The execution waits for a slot. If a worker runs it, that confirms, and this process hears nothing.
const THROWN_WITHIN_MS = 5 * MINUTE_MS;

/** What the workers need of n8n. */
export function createHost(context: ITriggerFunctions, inboxId: string | undefined): TriggerHost {
	const ref = endpointRef(context);
	const settings = readSettings(context);
	const problem = settingsProblem(context);

	// Always with a promise: n8n's new engine, which would skip execute(), refuses that.
	const emit = async (json: object): Promise<Report> => {
		const done = context.helpers.createDeferredPromise<IRun>();
		context.emit([[{ json: json as IDataObject }]], undefined, done);
		return readReport((await Promise.allSettled([done.promise]))[0]);
	};

	const look = async (): Promise<WorkflowSnapshot | undefined> => {
		// Otherwise the path may be another workflow's.
		if (host.phase !== 'running') return undefined;
		let seen: WorkflowSnapshot | undefined;
		await callOwnUrl(ref.path, { report: (snapshot) => (seen = snapshot) }).catch(() => {});
		return seen;
	};

	/** Where n8n's main process serves no webhooks, the last execution has the latest word. */
	const errorWorkflowNow = async (): Promise<string | null | undefined> =>
		(await look())?.errorWorkflow ??
		(
			await host
				.open()
				.then(async (inbox) => await inbox.endpoints.ownedEndpoints(ref))
				.catch(() => [])
		)[0]?.errorWorkflow;

	/**
	 * `saveFailedExecution` needs no free slot, but goes to the error workflow of the moment when
	 * the trigger started. For another one, and in n8n 1, an execution throws the message; but
	 * n8n starts none for a workflow that is unpublished.
	 */
	const canReportDirectly = async (): Promise<boolean> => {
		const { errorWorkflow } = host.atStart;
		const unchanged =
			host.phase !== 'running' || ((await errorWorkflowNow()) ?? errorWorkflow) === errorWorkflow;
		return unchanged && context.saveFailedExecution !== undefined;
	};

	const report = (isDirect: boolean, message: string, receipt?: Receipt): void => {
		if (isDirect) context.saveFailedExecution(toError(context.getNode(), message));
		else if (!problem) void emit({ announcement: message, receipt });
	};

	const host: TriggerHost = {
		ref,
		settings,
		connects: parameter<boolean>(context, 'connect', false),
		ownAddress: ownAddress(context),
		inboxId,
		emit,
		look,
		problem: problem && `Deliveries are stored, but nothing runs. ${problem} Then publish again.`,
		atStart: snapshotOf(context),
		phase: 'starting',
		baseUrl: context.getInstanceBaseUrl() ?? '',
		awaited: shared.awaitedReports,
		toldAt: shared.toldAt,
		open: inboxOpener(context),
		credential: async (fresh) => await readCredential(context, fresh).catch(() => undefined),
		receiverKey: receiverKeyReader(context),
		now: Date.now,
		logError: (message, fields) => context.logger.error(message, { ...fields }),
		alertsUnderWay: shared.alertsUnderWay,
		async announce(messages) {
			const isDirect = await canReportDirectly();
			for (const message of messages) report(isDirect, message);
		},
		sendAlerts(alerts) {
			const choice = canReportDirectly();
			return alerts.map(async ({ message, receipt }) => {
				const isDirect = await choice;
				const hasRun = errorWorkflowHasRun(
					context,
					message,
					isDirect ? undefined : THROWN_WITHIN_MS,
				);
				report(isDirect, message, receipt);
				return await hasRun;
			});
		},
	};
	return host;
}
