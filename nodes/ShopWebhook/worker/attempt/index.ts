import { orAfter } from '../../basics/failures';
import { MINUTE_MS } from '../../basics/time';
import type { Admission } from '../../inbox/queue/admission';
import { OrderData } from '../../policy/calls/orderData';
import { Secrets } from '../../policy/calls/secrets';
import { personHider } from '../../policy/personal';
import { Fence } from './fence';
import type { AttemptHost } from './host';
import { Journal } from './journal';
import { LookUps } from './lookUps';
import { Run, type RunEnd } from './run';
import { Turn, type TurnRules } from './fence/turn';
import { Writer } from './journal/writer';

export const BEAT_MS = 3000;
// After this, the execution may end. The attempt goes on trying, since only it knows what happened.
const HOLD_EXECUTION_MS = 10 * MINUTE_MS;

/**
 * One execution's side of a lease, in the process that runs the workflow. It begins with the
 * admission, lets the engine `run` the steps against the journal, and settles.
 */
export class Attempt {
	readonly run: Run;
	/** Nothing where the policy leaves no room for them. */
	readonly lookUps?: LookUps;
	private readonly writer: Writer;
	private readonly turn: Turn;
	private readonly fence: Fence;
	private settling?: Promise<boolean>;
	private settled = false;

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Admission,
		turnRules: TurnRules,
	) {
		const { event, body } = admission;
		const { retryPolicy } = host.settings;
		const journal = new Journal(admission.journal);
		const order = new OrderData(body);
		this.writer = new Writer(host, event, journal);
		this.turn = new Turn(event.endpointId, turnRules);
		this.lookUps = retryPolicy === 'safe' ? new LookUps(host, admission) : undefined;
		this.fence = new Fence(host, admission, this.writer, this.turn);
		this.run = new Run(journal, this.fence, {
			mode: 'workflow',
			secrets: new Secrets(order.mentions),
			order,
			history: this.writer.history,
			repeatsDoubt: retryPolicy === 'always',
			// What is refused may be a value that a step once computed from an old token.
			distrustsLogin: event.fault === '401' && event.tries > 2,
			withoutPerson: (text) => personHider(body)(text),
			executionId: event.executionId ?? undefined,
		});
	}

	/** The sign of life. False once the lease has ended. */
	async beat(): Promise<boolean> {
		if (this.settled) return false;
		this.writer.saveSoon();
		return await (await this.host.open()).queue.renewLease(this.admission.event, this.host.now());
	}

	/** Returns whether the inbox has taken the end, so that n8n's own alert is not needed. */
	async end(end: RunEnd): Promise<boolean> {
		this.settling ??= this.settle(end).finally(() => (this.settled = true));
		return await orAfter(this.settling, HOLD_EXECUTION_MS, false);
	}

	/** If the end cannot be written, the lease runs out, and the event goes on as after a crash. */
	private async settle(end: RunEnd): Promise<boolean> {
		const { host, run } = this;
		const ended = await run.conclude(end);
		const outcome = (run.halted = (await this.lookUps?.conclude(run, ended)) ?? ended);
		return await this.writer
			.writeLast(async (inbox, progress) => {
				const { wroteToShop } = this.fence;
				const all = { ...progress, outcome, progressed: run.progressed, wroteToShop };
				await inbox.queue.settle(this.admission.event, all, host.settings, host.now());
				this.turn.noteGivenUp();
				return true;
			})
			.catch(async () => {
				// The last answers at least, or their calls would be in doubt.
				await this.writer.save().catch(() => {});
				return false;
			});
	}
}
