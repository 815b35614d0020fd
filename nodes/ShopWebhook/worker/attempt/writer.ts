import { setTimeout as sleep } from 'node:timers/promises';

import { Queue } from '../../basics/queue';
import { MINUTE_MS } from '../../basics/time';
import type { Inbox } from '../../inbox';
import { InboxRefusedError } from '../../inbox/drivers/database';
import type { Lease } from '../../inbox/queue/events';
import type { Progress } from '../../inbox/queue/fence';
import { StepHistory } from './history';
import type { Journal } from './journal';

export interface WriterHost {
	open(): Promise<Inbox>;
	now(): number;
	sleep?(ms: number): Promise<unknown>;
}

const GIVE_UP_MS = 10 * MINUTE_MS;

/** Waits out an outage of the inbox. */
export async function persistently<T>(
	host: WriterHost,
	work: (inbox: Inbox) => Promise<T>,
	forMs = GIVE_UP_MS,
): Promise<T> {
	for (const until = host.now() + forMs; ; await (host.sleep ?? sleep)(1000)) {
		try {
			return await work(await host.open());
		} catch (error) {
			if (error instanceof InboxRefusedError || host.now() > until) throw error;
		}
	}
}

/** An attempt's writes, one at a time. Each takes along whatever of the journal is not saved yet. */
export class Writer {
	readonly history = new StepHistory();
	private readonly queue = new Queue();
	private waitedMs = 0;
	private isSaveDue = false;
	private isClosed = false;

	constructor(
		private readonly host: WriterHost,
		private readonly lease: Lease,
		private readonly journal: Journal,
	) {}

	async write<T>(
		work: (inbox: Inbox, progress: Progress) => Promise<T>,
		which?: 'last',
	): Promise<T> {
		this.isClosed ||= which === 'last';
		const once = async (inbox: Inbox): Promise<T> => {
			const from = performance.now();
			const journal = this.journal.unsaved();
			const steps = which === 'last' ? this.history.toJson() : this.history.toJsonIfGrown();
			const history = steps === undefined ? undefined : { steps, checkpointMs: this.waitedMs };
			const result = await work(inbox, { journal, history });
			this.journal.saved(journal);
			this.waitedMs += performance.now() - from;
			return result;
		};
		return await this.queue.add(
			async () => await persistently(this.host, once, which === 'last' ? Infinity : undefined),
		);
	}

	async save(): Promise<void> {
		await this.write(async (inbox, progress) => await inbox.noteProgress(this.lease, progress));
	}

	/** Mostly the next fence comes first, and takes the answer along in its own commit. */
	saveSoon(): void {
		if (this.isSaveDue) return;
		this.isSaveDue = true;
		setImmediate(async () => {
			await this.queue.idle();
			this.isSaveDue = false;
			// What cannot be saved now goes with a later write.
			if (!this.isClosed && this.journal.hasUnsaved) await this.save().catch(() => {});
		});
	}
}
