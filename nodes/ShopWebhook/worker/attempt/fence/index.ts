import { setTimeout as sleep } from 'node:timers/promises';

import type { Admission } from '../../../inbox/queue/admission';
import type { Clearance } from '../../../inbox/journal/fence';
import type { CallKind, CallRecord, CallRequest, Failure } from '../../../model/call';
import type { Outcome } from '../../../model/outcome';
import type { StepRef } from '../../../model/step';
import { goesToShop } from '../../../policy/orders/waiting';
import { mayTryUnchecked } from '../../../policy/outage';
import type { StepTraits } from '../../../policy/steps';
import { LeaseLostError, type AttemptHost } from '../host';
import { objectionToChange } from './otherEvents';
import type { Turn } from './turn';
import type { Writer } from '../journal/writer';

/** A call that is about to leave. */
export interface Departure {
	step: StepRef;
	traits: Pick<StepTraits, 'local' | 'optional' | 'safe'>;
	kind: CallKind;
	host?: string;
	request?(): CallRequest;
	/** Asks the other side something harmless. Nothing if it answers well. */
	check?: () => Promise<Failure | undefined>;
	/** For a call that must be on record before it leaves. */
	record?: CallRecord;
}

export type Passage = Extract<Clearance, { kind: 'go' }> | Extract<Outcome, { kind: 'held' }>;

/** As much of the fence as a run needs. */
export interface Gate {
	/** `isWanted` says whether the run still wants to make the call. */
	pass(call: Departure, isWanted: () => boolean): Promise<Passage>;
	/** A call was accepted where the last ones had failed. */
	noteRecovery(call: Departure): Promise<void>;
	giveUpTurn(): Promise<void>;
	writer: Pick<Writer, 'save' | 'saveSoon'>;
}

// n8n gives its executions 30 s, and then cuts them off wherever they are.
const LEAVE_AFTER_MS = 10_000;

/** Every call passes here. It needs the lease, perhaps the turn, a step that is not down, and room under the pace. */
export class Fence implements Gate {
	/** A change has left for the shop that the order came from. */
	wroteToShop = false;
	private readonly attemptStartedAt: number;

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Admission,
		readonly writer: Writer,
		private readonly turn: Turn,
	) {
		this.attemptStartedAt = host.now();
	}

	async pass(call: Departure, isWanted: () => boolean): Promise<Passage> {
		const { host, turn } = this;
		const { step } = call;
		const objection = call.kind === 'changing' && objectionToChange(call, this.admission);
		if (objection) return objection;
		let check = call.record && call.check;
		while (isWanted() && host.now() <= (host.shutdown?.since ?? Infinity) + LEAVE_AFTER_MS) {
			const clearance = await this.ask(call, check !== undefined);
			switch (clearance.kind) {
				case 'go':
					this.wroteToShop ||= this.isUnrecordedWriteBack(call);
					return clearance;
				case 'leaseLost':
					throw new LeaseLostError();
				case 'down':
					return { kind: 'held', step, why: 'down' };
				case 'inLine':
					if (await turn.wait(clearance.ahead)) continue;
					return { kind: 'held', step, why: 'turn' };
				case 'wait':
					await (host.sleep ?? sleep)(clearance.ms);
					continue;
				case 'check': {
					const failure = await check?.();
					check = undefined;
					const { outage } = clearance;
					if (!failure || (outage && mayTryUnchecked(outage, failure, host.now()))) continue;
					return {
						kind: 'held',
						step,
						why: 'down',
						failure: { ...failure, changing: true, host: call.host },
					};
				}
			}
		}
		return { kind: 'held', step, why: 'shutdown' };
	}

	async noteRecovery({ step, host, kind }: Departure): Promise<void> {
		const { endpointId } = this.admission.event;
		const recovery = { endpointId, stepId: step.id, host, changing: kind === 'changing' };
		// If the inbox is away, the next accepted call says the same.
		await this.host
			.open()
			.then(
				async (inbox) =>
					await inbox.queue.noteRecovery(recovery, this.host.settings.timeZone, this.host.now()),
			)
			.catch(() => {});
	}

	async giveUpTurn(): Promise<void> {
		if (!this.turn.isHeld) return;
		await this.writer.write(async (inbox) => await inbox.queue.giveUpTurn(this.admission.event));
		this.turn.noteGivenUp();
	}

	/** The journal shows all others. */
	private isUnrecordedWriteBack({ kind, record, host, request }: Departure): boolean {
		if (kind !== 'changing' || record || !request) return false;
		return goesToShop(this.admission.endpoint, { host, request: request() });
	}

	private async ask(call: Departure, canCheck: boolean): Promise<Clearance> {
		const { host, turn, attemptStartedAt } = this;
		const { event, endpoint } = this.admission;
		const { step, traits, record } = call;
		const start = {
			stepId: step.id,
			host: call.host,
			record,
			needsTurn: turn.isNeededFor(call.kind, traits.safe),
			pace: traits.local ? undefined : { budget: endpoint.budget, attemptStartedAt },
			heedsOutages: !traits.local && !traits.optional,
			canCheck,
		};
		const clearance = await this.writer.write(async (inbox, progress) => {
			const startCall = record ? inbox.journal.startChange : inbox.journal.startRead;
			return await startCall(event, { ...start, ...progress }, host.now());
		});
		if (start.needsTurn && clearance.kind !== 'inLine') turn.noteTaken();
		return clearance;
	}
}
