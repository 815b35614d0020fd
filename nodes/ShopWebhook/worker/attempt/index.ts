import { orAfter } from '../../basics/failures';
import { MINUTE_MS } from '../../basics/time';
import type { Admission } from '../../inbox/queue/admission';
import { Secrets } from '../../policy/calls/secrets';
import { personHider } from '../../policy/personal';
import type { Settings } from '../../policy/settings';
import { Fence } from './fence';
import { Journal } from './journal';
import { LookUps } from './lookUps';
import { Run, type RunEnd } from './run';
import { Writer, type WriterHost } from './writer';

export interface AttemptHost extends WriterHost {
	settings: Settings;
	/** When n8n was told to stop, if it was. */
	shutdown?: { since?: number };
}

export const BEAT_MS = 3000;
// After this, the execution may end. The attempt goes on trying, since only it knows what happened.
const HOLD_EXECUTION_MS = 10 * MINUTE_MS;

/**
 * One execution's side of a lease, in the process that runs the workflow. It begins with the
 * admission, lets the engine `run` the steps against the journal, and settles.
 */
export class Attempt {
	readonly run: Run;
	private readonly writer: Writer;
	private settling?: Promise<boolean>;
	private settled = false;

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Admission,
	) {
		const { event, body, journal: entries } = admission;
		const journal = new Journal(entries);
		this.writer = new Writer(host, event, journal);
		this.run = new Run(journal, new Fence(host, admission, this.writer), {
			secrets: Secrets.besides(body),
			history: this.writer.history,
			rereads: event.rereads > 0,
			repeatsDoubt: host.settings.retryPolicy === 'always',
			// A value that was computed from the token, and so cannot be swapped, may be what is refused.
			distrustsLogin: event.fault === '401' && event.tries > 2,
			lookUps: host.settings.retryPolicy === 'safe' ? new LookUps(host, admission) : undefined,
			withoutPerson: (text) => personHider(body)(text),
			executionId: event.executionId ?? undefined,
			receivedAt: event.receivedAt,
			now: host.now,
		});
	}

	/** The sign of life. False once the lease has ended. */
	async beat(): Promise<boolean> {
		if (this.settled) return false;
		this.writer.saveSoon();
		return await (await this.host.open()).renewLease(this.admission.event, this.host.now());
	}

	/** Returns whether the inbox has taken the end, so that n8n's own alert is not needed. */
	async end(end: RunEnd): Promise<boolean> {
		this.settling ??= this.settle(end).finally(() => (this.settled = true));
		return await orAfter(this.settling, HOLD_EXECUTION_MS, false);
	}

	private async settle(end: RunEnd): Promise<boolean> {
		const { host, run } = this;
		const ended = await run.conclude(end);
		const outcome = (run.halted = (await run.options.lookUps?.conclude(run, ended)) ?? ended);
		return await this.writer
			.write(async (inbox, progress) => {
				const all = { ...progress, outcome, progressed: run.progressed };
				await inbox.settle(this.admission.event, all, host.settings, host.now());
				return true;
			}, 'last')
			.catch(() => false);
	}
}
