import { setTimeout as sleep } from 'node:timers/promises';

import type { Admission } from '../../inbox/queue/admission';
import type { Clearance } from '../../inbox/queue/fence';
import type { CallRecord, Failure } from '../../model/call';
import type { Outcome } from '../../model/outcome';
import type { StepRef } from '../../model/step';
import { mayTryUnchecked } from '../../policy/outage';
import type { Nature } from '../../policy/steps';
import type { AttemptHost } from '.';
import type { Writer } from './writer';

export interface Departure {
	step: StepRef;
	nature: Pick<Nature, 'local' | 'optional'>;
	host?: string;
	changing: boolean;
	/** Asks the other side something harmless. Nothing if it answers well. */
	check?(): Promise<Failure | undefined>;
	/** For a call that must be on record before it leaves. */
	record?: CallRecord;
}

// n8n gives its executions 30 s, and then cuts them off wherever they are.
const LEAVE_AFTER_MS = 10_000;

export class LeaseLostError extends Error {
	constructor() {
		super(
			'Shop Webhook stopped this execution: it was silent for so long that its event went on without it.',
		);
	}
}

/** As much of the fence as a run needs. */
export interface Gate extends Pick<Fence, 'pass' | 'noteRecovery'> {
	writer: Pick<Writer, 'save' | 'saveSoon'>;
}

/** Every call passes here: it needs the lease, a step that is not down, and its turn under the pace. */
export class Fence {
	private readonly attemptStartedAt: number;

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Pick<Admission, 'event' | 'endpoint'>,
		readonly writer: Writer,
	) {
		this.attemptStartedAt = host.now();
	}

	/** Gives the reason if the call must not leave. `ailing` says that its acceptance would be news. */
	async pass(
		call: Departure,
		isWanted: () => boolean,
	): Promise<Extract<Clearance, { kind: 'go' }> | Extract<Outcome, { kind: 'held' }>> {
		const { host, attemptStartedAt } = this;
		const { step, nature, record, changing } = call;
		const { event, endpoint } = this.admission;
		let check = changing ? call.check : undefined;
		while (isWanted()) {
			if (host.now() > (host.shutdown?.since ?? Infinity) + LEAVE_AFTER_MS) break;
			const start = {
				stepId: step.id,
				host: call.host,
				record,
				pace: nature.local ? undefined : { budget: endpoint.budget, attemptStartedAt },
				heedsOutages: !nature.local && !nature.optional,
				canCheck: check !== undefined,
			};
			const clearance = await this.writer.write(
				async (inbox, progress) =>
					await (record ? inbox.startChange : inbox.startRead)(
						event,
						{ ...start, ...progress },
						host.now(),
					),
			);
			if (clearance.kind === 'go') return clearance;
			if (clearance.kind === 'leaseLost') throw new LeaseLostError();
			if (clearance.kind === 'down') return { kind: 'held', step, why: 'down' };
			if (clearance.kind === 'wait') await (host.sleep ?? sleep)(clearance.ms);
			if (clearance.kind !== 'check') continue;

			const failure = await check?.();
			const { outage } = clearance;
			if (failure && !(outage && mayTryUnchecked(outage, failure, host.now())))
				return {
					kind: 'held',
					step,
					why: 'down',
					failure: { ...failure, changing, host: call.host },
				};
			check = undefined;
		}
		return { kind: 'held', step, why: 'shutdown' };
	}

	async noteRecovery({ step, host, changing }: Departure): Promise<void> {
		const recovery = {
			endpointId: this.admission.event.endpointId,
			stepId: step.id,
			host,
			changing,
		};
		const { settings, now } = this.host;
		// If the inbox is away, the next accepted call says the same.
		await this.host
			.open()
			.then(async (inbox) => await inbox.noteRecovery(recovery, settings.timeZone, now()))
			.catch(() => {});
	}
}
