import { randomUUID } from 'node:crypto';

import { CLOCKS } from '../../basics/clocks';
import { clip } from '../../basics/text';
import { MINUTE_MS } from '../../basics/time';
import type { Inbox } from '../../inbox';
import type { EndpointRef } from '../../inbox/endpoints';
import type { Lease } from '../../inbox/queue/events';
import type { Leased, LeaseRequest } from '../../inbox/queue/leases';
import { hasClockStepped } from '../../inbox/upkeep/clockSteps';
import type { Report, Waiter } from '../../model/outcome';
import type { EventRow } from '../../model/rows';
import { holdOf } from '../../policy/orders/ordering';
import { roomUnder } from '../../policy/pace';
import type { Settings } from '../../policy/settings';

/** What the trigger hands to n8n. The body stays in the inbox until the attempt is admitted. */
export type Offer = Lease & { event: string; idempotencyKey: string; emitId: string };

export interface DispatcherHost {
	ref: EndpointRef;
	settings: Settings;
	/** By lease: how many of its executions n8n has not reported on. It outlives a publishing. */
	awaited: Map<string, number>;
	open(): Promise<Inbox>;
	/** Starts an execution. The promise may never settle. */
	emit(emission: Offer | { check: Waiter[] }): Promise<Report>;
	/** An attempt has ended, so a slot is free. */
	wake(): void;
	now(): number;
}

const OFFER_MS = { first: CLOCKS.offerAgainMs, last: 30 * MINUTE_MS };

/** Leases due events, starts their executions, and ends the leases of those that have died. */
export class Dispatcher {
	private readonly mine = new Set<string>();
	private readonly unrecorded = new Set<Offer & { report: Report }>();
	private seenAt = -Infinity;

	constructor(private readonly host: DispatcherHost) {}

	/** True if it should be called again at once. */
	async step(maxStarts = Infinity): Promise<boolean> {
		const { host } = this;
		await this.record();
		const inbox = await host.open();
		const signOfLife = Math.abs(host.now() - this.seenAt) >= CLOCKS.signOfLifeMs;
		const rounds: Leased[] = [];
		for (const endpoint of await inbox.endpoints.ownedEndpoints(host.ref)) {
			const { id, paused } = endpoint;
			const now = host.now();
			if (hasClockStepped(endpoint, now)) await inbox.upkeep.noteClockStep(id, now);
			const leased = await inbox.queue.lease(id, this.request(maxStarts, now));
			rounds.push(leased);
			for (const event of leased.offers) void this.start(event);
			if (!signOfLife) continue;
			if (!paused) await this.checkWaiters(inbox, id);
			// Last, so that it stands for a round that has worked.
			await inbox.endpoints.noteDispatcher(id, host.now());
		}
		if (signOfLife && rounds.length > 0) this.seenAt = host.now();

		const running = new Set(rounds.flatMap((leased) => leased.running));
		for (const leaseId of this.mine) if (!running.has(leaseId)) this.forget(leaseId);
		return rounds.some((leased) => leased.more);
	}

	/** Writes n8n's reports. They are kept until the inbox has taken them. */
	async record(): Promise<void> {
		const { host } = this;
		const writes = [...this.unrecorded].map(async (entry) => {
			const now = host.now();
			const inbox = await host.open();
			await inbox.queue.settleReported(entry, host.settings, now);
			this.unrecorded.delete(entry);
			const count = (host.awaited.get(entry.leaseId) ?? 0) - 1;
			if (count > 0) host.awaited.set(entry.leaseId, count);
			else this.forget(entry.leaseId);
		});
		await Promise.all(writes);
	}

	private request(maxStarts: number, now: number): LeaseRequest {
		const { settings, awaited } = this.host;
		return {
			now,
			hold: holdOf(settings),
			room: (load) =>
				Math.min(
					Math.floor(settings.concurrency) - load.running - load.resting,
					roomUnder(load.budget, load, now),
					maxStarts,
				),
			isAwaited: (leaseId) => awaited.has(leaseId),
			// An execution that waits in n8n's queue gets no company too soon, and ever less often.
			offerMs: (leaseId) =>
				Math.min(OFFER_MS.first * 2 ** (awaited.get(leaseId) ?? 0), OFFER_MS.last),
			settings,
		};
	}

	/** Only an execution can read the record of another. */
	private async checkWaiters(inbox: Inbox, endpointId: number): Promise<void> {
		const now = this.host.now();
		const check = await inbox.queue.takeWaiters(endpointId, now, now + 5 * MINUTE_MS);
		if (check.length > 0) void this.host.emit({ check });
	}

	private async start({ eventId, leaseId, name, key }: EventRow & Lease): Promise<void> {
		const { awaited } = this.host;
		const offer = {
			event: name,
			idempotencyKey: clip(key),
			eventId,
			leaseId,
			emitId: randomUUID(),
		};
		this.mine.add(leaseId);
		awaited.set(leaseId, (awaited.get(leaseId) ?? 0) + 1);
		const report = await this.host.emit(offer);
		this.unrecorded.add({ ...offer, report });
		this.host.wake();
	}

	private forget(leaseId: string): void {
		this.mine.delete(leaseId);
		this.host.awaited.delete(leaseId);
	}
}
