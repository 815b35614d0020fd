import type { Settings } from '../endpoint/settings';
import {
	failedAnnouncement,
	OVERDUE_MS,
	overdueWarning,
	vanishedWarning,
	warningAnnouncement,
} from '../endpoint/warnings';
import { carryOverStep } from '../inbox/carryOver';
import type { Database } from '../inbox/database';
import {
	bindEndpoint,
	ownedEndpoints,
	readInboxId,
	unbindEndpoint,
	type EndpointRef,
} from '../inbox/endpoints';
import { resetGraces } from '../inbox/leases';
import { pruneStep } from '../inbox/retention';
import { oldestPendingAt } from '../inbox/statistics';
import {
	confirmAnnouncements,
	raiseWarning,
	takeAnnouncements,
	type Announcements,
} from '../inbox/warnings';

export interface HousekeeperHost {
	ref: EndpointRef;
	settings: Settings;
	/** Why nothing may be dispatched, if that is so. */
	problem?: string;
	/** Kept by n8n, outside the inbox, which is how the inbox's loss is noticed. */
	memory: { inboxId?: string };
	open(): Promise<Database>;
	/** An inbox that this trigger may have left events in. */
	former(): Database | undefined;
	announce(message: string): void;
	now(): number;
}

const CONFIRM_AFTER_MS = 15_000;

/** Everything that a published trigger does besides starting executions. */
export class Housekeeper {
	private readonly boundAt: number;
	private endpointId?: number;
	private readonly unconfirmed = new Map<Announcements, number>();

	constructor(private readonly host: HousekeeperHost) {
		this.boundAt = host.now();
	}

	/** Takes the endpoint. Repeated, it is the sign of life and the check for trouble. */
	async bind(): Promise<void> {
		const { ref, settings, memory, problem = null } = this.host;
		const { outputs, testDispatches, paused } = settings;
		const db = await this.host.open();
		const inboxId = await db.transaction(readInboxId);
		const known = memory.inboxId;
		const vanished =
			known && known !== inboxId && known !== (await this.host.former()?.transaction(readInboxId));

		this.endpointId = await db.transaction(async (tx) => {
			const now = this.host.now();
			const id = await bindEndpoint(tx, ref, {
				routing: JSON.stringify({ outputs, testDispatches }),
				paused,
				problem,
				boundAt: this.boundAt,
				dispatcherSeenAt: problem ? null : now,
			});
			if (this.endpointId === undefined) await resetGraces(tx, id, now);
			if (vanished) await raiseWarning(tx, id, vanishedWarning(known, db.location), now);
			const ageMs = now - ((await oldestPendingAt(tx, id)) ?? now);
			if (ageMs > OVERDUE_MS) await raiseWarning(tx, id, overdueWarning(ageMs, paused), now);
			return id;
		});
		memory.inboxId = inboxId;
	}

	async unbind(): Promise<void> {
		await this.confirm(Infinity);
		const { endpointId, boundAt } = this;
		if (endpointId === undefined) return;
		await (
			await this.host.open()
		).transaction(async (tx) => await unbindEndpoint(tx, endpointId, boundAt));
	}

	async carryOver(): Promise<'finished' | 'more' | 'waiting'> {
		const { host } = this;
		const former = host.former();
		return former
			? await carryOverStep(former, await host.open(), host.ref, host.now())
			: 'finished';
	}

	/**
	 * n8n gives no receipt for an announcement, so each is confirmed once the error workflow has had
	 * time to run. A crash before that repeats it rather than losing it.
	 */
	async announce(): Promise<void> {
		const { host } = this;
		await this.confirm(host.now() - CONFIRM_AFTER_MS);
		const due = await (
			await host.open()
		).transaction(async (tx) => {
			const all: Announcements[] = [];
			for (const { id } of await ownedEndpoints(tx, host.ref))
				all.push(await takeAnnouncements(tx, id, host.now()));
			return all;
		});
		for (const taken of due) {
			for (const event of taken.failed) host.announce(failedAnnouncement(event, host.ref.path));
			for (const { message } of taken.warnings)
				host.announce(warningAnnouncement(message, host.ref.path));
			if (taken.failed.length + taken.warnings.length > 0) this.unconfirmed.set(taken, host.now());
		}
	}

	/** True if there is more to clear out. */
	async prune(): Promise<boolean> {
		const { host } = this;
		return await (
			await host.open()
		).transaction(async (tx) => {
			for (const { id } of await ownedEndpoints(tx, host.ref)) {
				if (await pruneStep(tx, id, host.settings, host.now())) return true;
			}
			return false;
		});
	}

	private async confirm(sentBy: number): Promise<void> {
		for (const [taken, sentAt] of this.unconfirmed) {
			if (sentAt > sentBy) continue;
			await (
				await this.host.open()
			).transaction(async (tx) => await confirmAnnouncements(tx, taken));
			this.unconfirmed.delete(taken);
		}
	}
}
