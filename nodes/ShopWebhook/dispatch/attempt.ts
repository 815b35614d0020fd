import type { IRunExecutionData } from 'n8n-workflow';

import { admit, settle, type Admission, type Claim } from '../inbox/attempts';
import type { Database } from '../inbox/database';
import { renewLease } from '../inbox/leases';
import { DAY_MS } from '../inbox/rows';
import { conclude, stepsOf } from './conclude';
import type { RetrySettings } from './decide';
import { endingOfRecord, isRecordOfAnother, type Ending } from './ending';
import type { Steps } from './steps';

export interface AttemptHost {
	settings: RetrySettings;
	steps: Steps;
	open(): Promise<Database>;
	readRecord(executionId: string): Promise<IRunExecutionData | undefined>;
	now(): number;
}

// Ends the lease even if n8n neither reports the end nor saves it.
const MAX_RUN_MS = 7 * DAY_MS;

/** One execution's side of a lease. It lives in the process that runs the workflow. */
export class Attempt {
	private cancelled = false;
	private finished = false;
	private key = '';
	private readonly startedAt: number;

	constructor(
		private readonly host: AttemptHost,
		private readonly claim: Omit<Claim, 'steps'>,
	) {
		this.startedAt = host.now();
	}

	/** Claims the attempt. Only an execution can read records, so it also clears up after a dead one. */
	async begin(): Promise<Admission> {
		const { host, claim } = this;
		const db = await host.open();
		const steps = JSON.stringify(host.steps);
		const admission = await db.transaction(
			async (tx) => await admit(tx, { ...claim, steps }, host.now()),
		);
		if (admission.kind !== 'outdated') this.key = admission.event.key;
		if (admission.kind === 'abandoned') {
			const record = await host.readRecord(admission.executionId);
			const ending = this.endingOf(record, stepsOf(admission.event)) ?? { kind: 'lost' };
			// A sign of life in the meantime has reset the silences.
			await this.end(db, ending, 2);
		}
		return admission;
	}

	/** In queue mode a stopped run's record looks like a success; only this tells them apart. */
	onCancelled(): void {
		this.cancelled = true;
	}

	onFinished(): void {
		this.finished = true;
	}

	/** Renews the lease, or records the end if the trigger has not. False when it is over. */
	async beat(): Promise<boolean> {
		const { host, claim, finished } = this;
		const db = await host.open();
		if (!(await db.transaction(async (tx) => await renewLease(tx, claim, host.now()))))
			return false;

		const record = this.cancelled ? undefined : await host.readRecord(claim.executionId);
		const ending: Ending | undefined = this.cancelled
			? { kind: 'stopped' }
			: this.endingOf(record, host.steps);
		if (ending) await this.end(db, ending, 0);
		// Without a record, the trigger's report gets until the end of the lease.
		return !ending && !finished && record !== undefined && host.now() - this.startedAt < MAX_RUN_MS;
	}

	private endingOf(record: IRunExecutionData | undefined, { trigger }: Steps): Ending | undefined {
		if (record && isRecordOfAnother(record, trigger, this.key)) return undefined;
		return endingOfRecord(record, trigger);
	}

	private async end(db: Database, ending: Ending, minSilences: number): Promise<void> {
		const { host } = this;
		await db.transaction(
			async (tx) =>
				await settle(tx, this.claim, (event) =>
					event.silences >= minSilences
						? conclude(event, ending, host.settings, host.now())
						: undefined,
				),
		);
	}
}
