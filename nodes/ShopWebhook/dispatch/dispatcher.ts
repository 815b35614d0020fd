import { randomUUID } from 'node:crypto';
import type { IRun } from 'n8n-workflow';

import type { Settings } from '../endpoint/settings';
import { settle } from '../inbox/attempts';
import type { Database } from '../inbox/database';
import { ownedEndpoints, type EndpointRef } from '../inbox/endpoints';
import { lease, type Leased, type Ticket } from '../inbox/leases';
import type { Hold } from '../inbox/ordering';
import { clip, MINUTE_MS } from '../inbox/rows';
import { concludeReport } from './conclude';
import type { Report } from './ending';

/** What the trigger hands to n8n. The body stays in the inbox until the attempt is admitted. */
export type Emission = {
	event: string;
	idempotencyKey: string;
	eventId: number;
	ticket: string;
	emitId: string;
};

export interface DispatcherHost {
	ref: EndpointRef;
	settings: Settings;
	open(): Promise<Database>;
	/** Starts an execution. The promise may never settle. */
	emit(emission: Emission): Promise<IRun | undefined>;
	/** An attempt has ended, so a slot is free. */
	wake(): void;
	now(): number;
}

const GRACE_MS = 6000;
const GRACE_WHILE_N8N_HAS_IT_MS = 45_000;
const MAX_GRACE_MS = 30 * MINUTE_MS;

/** Leases due events, starts their executions, and records what n8n reports. */
export class Dispatcher {
	/** By ticket: how many of its executions n8n has not reported on. */
	private readonly unreported = new Map<string, number>();
	private readonly unrecorded = new Set<Ticket & { emitId: string; report: Report }>();
	private readonly hold?: Hold;

	constructor(private readonly host: DispatcherHost) {
		const { holdLineItems, holdMinutes } = host.settings;
		const forMs = Math.round(holdMinutes * MINUTE_MS);
		if (holdLineItems)
			this.hold = { event: 'order.line_item.created', until: 'order.created', forMs };
	}

	/** True if it should be called again at once. */
	async step(maxStarts = Infinity): Promise<boolean> {
		const { host } = this;
		await this.record();
		const db = await host.open();
		const leases = await db.transaction(async (tx) => {
			const request = {
				now: host.now(),
				concurrency: Math.floor(host.settings.concurrency),
				maxStarts,
				hold: this.hold,
				graceMs: (ticket: string) => this.graceMs(ticket),
			};
			const all: Leased[] = [];
			for (const { id } of await ownedEndpoints(tx, host.ref))
				all.push(await lease(tx, id, request));
			return all;
		});

		const running = new Set(leases.flatMap((leased) => leased.running));
		for (const ticket of this.unreported.keys())
			if (!running.has(ticket)) this.unreported.delete(ticket);
		for (const { eventId, ticket, name, key } of leases.flatMap((leased) => leased.emit)) {
			void this.start({
				event: name,
				idempotencyKey: clip(key),
				eventId,
				ticket,
				emitId: randomUUID(),
			});
		}
		return leases.some((leased) => leased.more);
	}

	/** Writes n8n's reports. They are kept until the inbox has taken them. */
	async record(): Promise<void> {
		const { host } = this;
		const writes = [...this.unrecorded].map(async (entry) => {
			await (
				await host.open()
			).transaction(
				async (tx) =>
					await settle(tx, entry, (event) =>
						concludeReport(event, entry, host.settings, host.now()),
					),
			);
			this.unrecorded.delete(entry);
		});
		await Promise.all(writes);
	}

	/** An execution that waits in n8n's queue gets no company too soon, and ever less often. */
	private graceMs(ticket: string): number {
		const count = this.unreported.get(ticket);
		return count ? Math.min(GRACE_WHILE_N8N_HAS_IT_MS * 2 ** (count - 1), MAX_GRACE_MS) : GRACE_MS;
	}

	private async start(emission: Emission): Promise<void> {
		const { ticket } = emission;
		this.unreported.set(ticket, (this.unreported.get(ticket) ?? 0) + 1);
		const [report] = await Promise.allSettled([this.host.emit(emission)]);
		const count = this.unreported.get(ticket);
		if (count) this.unreported.set(ticket, count - 1);
		this.unrecorded.add({ ...emission, report });
		this.host.wake();
	}
}
