import { setTimeout as sleep } from 'node:timers/promises';

import { MINUTE_MS } from '../../basics/time';
import type { Inbox } from '../../inbox';
import { InboxRefusedError } from '../../inbox/drivers/database';
import type { Admission } from '../../inbox/queue/admission';
import type { Checkpoint } from '../../inbox/queue/checkpoints';
import type { History, StepStart } from '../../inbox/queue/steps';
import { explainHeld } from '../../messages/explain';
import { tooManyItemsWarning, upWarning } from '../../messages/warnings';
import type { Ending } from '../../policy/ending';
import { takeTurn } from '../../policy/pace';
import type { Settings } from '../../policy/settings';
import { settlementOf } from '../../policy/settlement';
import { closeStep, openStep, type StepUnderWay } from '../../policy/stepUnderWay';
import { StepHistory } from './history';
import { Journal } from './journal';
import type { Follower, RunEnd, StartingStep } from './run';

export interface AttemptHost {
	settings: Settings;
	open(): Promise<Inbox>;
	now(): number;
	sleep?(ms: number): Promise<unknown>;
	/** When n8n was told to stop, if it was. */
	shutdown?: { since?: number };
}

export const BEAT_MS = 3000;
const GIVE_UP_WRITING_MS = 10 * MINUTE_MS;
// n8n gives its executions 30 s, and then cuts them off in whichever step they are.
const LEAVE_AFTER_MS = 10_000;
const LEASE_LOST =
	'Shop Webhook stopped this execution: it was silent for so long that its event went on without it.';

/** One execution's side of a lease. It lives in the process that runs the workflow. */
export class Attempt implements Follower {
	private readonly startedAt: number;
	private readonly journal = new Journal();
	private readonly history = new StepHistory();
	private position = 0;
	private checkpointMs = 0;
	/** Some data could not be written down, so the run cannot be resumed. */
	private untracked = false;
	private changed = false;
	private complete = false;
	private settled = false;
	private step?: StepUnderWay & { role: StartingStep['role']; ailing: boolean };
	private held?: Extract<Ending, { kind: 'held' }>;
	private ending?: Promise<boolean>;
	private writing: Promise<unknown> = Promise.resolve();

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Pick<Admission, 'event' | 'endpoint'>,
	) {
		this.startedAt = host.now();
	}

	/** The sign of life. False once the lease has ended. */
	async beat(): Promise<boolean> {
		if (this.settled) return false;
		return await (await this.host.open()).renewLease(this.admission.event, this.host.now());
	}

	async starting(starting: StartingStep, state: () => object): Promise<'go' | { stop: string }> {
		const step = openStep(starting, this.host.settings.safeSteps);
		const calls = step.callsOut && starting.role !== 'skip';
		const changes = step.kind === 'changing' && starting.role === 'normal';
		let ailing = false;
		this.complete = false;
		if (calls || changes) {
			const request = { calls: Math.max(1, step.items), attemptStartedAt: this.startedAt };
			const call: StepStart['call'] = {
				budget: this.admission.endpoint.budget,
				takeTurn: (budget) => takeTurn(budget, request, this.host.now()),
			};
			const change = changes ? this.note(state, false, step.name) : undefined;
			const start = {
				stepId: step.id,
				stepName: step.name,
				call: calls ? call : undefined,
				change,
			};
			const clearance = await this.clear(start, step);
			if (clearance === 'down' || clearance === 'shutdown') {
				this.held = { kind: 'held', step, why: clearance };
				return { stop: explainHeld(this.held) };
			}
			ailing = clearance === 'ailing';
		}
		this.step = { ...step, startedAt: this.host.now(), role: starting.role, ailing };
		return 'go';
	}

	called(): void {
		if (this.step) this.step.calls++;
	}

	async finished(continued: boolean, state?: () => object): Promise<void> {
		const { step, host } = this;
		if (!step || this.ending) return;
		this.step = undefined;
		this.complete = !state;
		const outcome = ({ normal: 'finished', refresh: 'refreshed', skip: 'skipped' } as const)[
			step.role
		];
		this.history.add(step.name, continued ? 'continued' : outcome, host.now() - step.startedAt);

		const { event } = this.admission;
		if (step.role === 'skip' || (step.kind === 'changing' && step.role === 'normal')) {
			this.changed = true;
			// After the last step, the end is written at once and says as much.
			const change = state && this.note(state, true);
			if (change && !(await this.timed(async (inbox) => await inbox.finishStep(event, change))))
				throw new Error(LEASE_LOST);
		}
		const at = { endpointId: event.endpointId, stepId: step.id };
		if (step.ailing)
			await this.write(
				async (inbox) =>
					await inbox.noteRecovery(at, upWarning(host.settings.timeZone), host.now()),
			);
	}

	async ended(end: RunEnd): Promise<boolean> {
		return await (this.ending ??= this.settle(end).finally(() => (this.settled = true)));
	}

	/** Waits for the step's turn, and passes the fence. */
	private async clear(
		start: StepStart,
		step: StepUnderWay,
	): Promise<'down' | 'shutdown' | 'ailing' | 'well'> {
		const { host } = this;
		const { event } = this.admission;
		for (;;) {
			const leaveAt = (host.shutdown?.since ?? Infinity) + LEAVE_AFTER_MS;
			if (host.now() > leaveAt && !this.untracked) return 'shutdown';
			const ask = async (inbox: Inbox): ReturnType<Inbox['startStep']> =>
				await inbox.startStep(event, start, host.now());
			const clearance = await (start.change ? this.timed(ask) : this.write(ask));
			// n8n runs a step that it has begun even if the execution was stopped meanwhile.
			if (clearance.kind === 'leaseLost' || this.ending) throw new Error(LEASE_LOST);
			if (clearance.kind === 'down') return 'down';
			if (clearance.kind === 'wait') {
				await (host.sleep ?? sleep)(clearance.ms);
				continue;
			}
			const rate = clearance.callsPerSecond;
			if (rate && step.items > Math.max(1, rate) && !step.spacesItems) {
				const warning = tooManyItemsWarning(step.name, step.items, rate);
				await this.write(
					async (inbox) => await inbox.raiseWarning(event.endpointId, warning, host.now()),
				);
			}
			return clearance.ailing ? 'ailing' : 'well';
		}
	}

	private async settle(end: RunEnd): Promise<boolean> {
		const { host, changed } = this;
		const ending = this.endingOf(end);
		const { step } = this;
		const cutOff = end.kind === 'stopped' || end.kind === 'timedOut';
		const outcome = end.kind === 'failed' ? 'failed' : cutOff ? 'started' : 'finished';
		if (step) this.history.add(step.name, outcome, host.now() - step.startedAt);
		const settle = async (inbox: Inbox): Promise<unknown> => {
			const now = host.now();
			return await inbox.settle(
				this.admission.event,
				(event) => {
					const settlement = settlementOf(event, ending, host.settings, now);
					const attempt = { ...settlement.attempt, ...this.historyRow() };
					return { ...settlement, attempt, changed: changed || settlement.changed };
				},
				now,
			);
		};
		return await this.write(settle).then(
			() => true,
			() => false,
		);
	}

	private endingOf(end: RunEnd): Ending {
		if (end.kind === 'waiting' || end.kind === 'misfit') return end;
		// A stop that comes after the last step has nothing left to stop.
		if (this.complete || (end.kind === 'succeeded' && !this.held)) return { kind: 'succeeded' };
		const error = end.kind === 'failed' ? end.error : undefined;
		if (this.untracked)
			return { kind: 'unknown', afterWait: false, stepName: this.step?.name, error };
		if (this.held) return this.held;
		const step = this.step && closeStep(this.step, this.host.now());
		return end.kind === 'failed' ? { ...end, step } : { kind: end.kind, step };
	}

	private note(
		state: () => object,
		finished: boolean,
		started?: string,
	): NonNullable<StepStart['change']> {
		const from = performance.now();
		let checkpoint: Checkpoint | undefined;
		try {
			if (!this.untracked)
				checkpoint = { position: this.position++, finished, changes: this.journal.record(state()) };
		} catch {
			this.untracked = true;
		}
		this.checkpointMs += performance.now() - from;
		return { checkpoint, history: this.historyRow(started) };
	}

	private historyRow(started?: string): History {
		return { steps: this.history.toJson(started), checkpointMs: this.checkpointMs };
	}

	private async timed<T>(work: (inbox: Inbox) => Promise<T>): Promise<T> {
		const from = performance.now();
		return await this.write(work).finally(() => (this.checkpointMs += performance.now() - from));
	}

	/** One write at a time. The run waits out an outage of the inbox, since only it knows what happened. */
	private async write<T>(work: (inbox: Inbox) => Promise<T>): Promise<T> {
		const { host } = this;
		const until = host.now() + GIVE_UP_WRITING_MS;
		const persist = async (): Promise<T> =>
			await host
				.open()
				.then(work)
				.catch(async (error: unknown) => {
					if (error instanceof InboxRefusedError || host.now() > until) throw error;
					await (host.sleep ?? sleep)(1000);
					return await persist();
				});
		const written = this.writing.then(persist);
		this.writing = written.catch(() => {});
		return await written;
	}
}
