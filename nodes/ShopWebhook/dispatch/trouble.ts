import type { Logger } from 'n8n-workflow';

import { quote, warningAnnouncement } from '../endpoint/warnings';
import { describeError } from '../failures';
import type { EndpointRef } from '../inbox/endpoints';
import { HOUR_MS, MINUTE_MS } from '../inbox/rows';

const OUTAGE_MS = 20_000;

// Outlives a trigger, because n8n starts one that throws several times over.
const toldAt = new Map<string, number>();

/** Reports what the inbox cannot, because the inbox itself is the trouble. */
export class Trouble {
	private failingSince?: number;

	constructor(
		private readonly ref: EndpointRef,
		private readonly logger: Logger,
		private readonly announce: (message: string) => void,
	) {}

	/** n8n shows what a trigger throws in an open editor only, and after a restart none is open. */
	refuse(reason: string): string {
		const message = warningAnnouncement(reason, this.ref.path);
		if (this.isDue(reason, MINUTE_MS)) this.announce(message);
		return message;
	}

	failed(error: unknown): void {
		const fields = { endpoint: this.ref.path, error: describeError(error) };
		if (this.isDue('log', MINUTE_MS)) {
			this.logger.error(
				`Shop Webhook cannot use its inbox and keeps trying ${quote(fields)}`,
				fields,
			);
		}
		this.failingSince ??= performance.now();
		if (performance.now() - this.failingSince > OUTAGE_MS && this.isDue('outage', HOUR_MS)) {
			const message = `The inbox cannot be used: ${quote(fields.error)}. Until it is back, deliveries are refused and nothing runs. Check the database or the disk, before the shop switches the endpoint off.`;
			this.announce(warningAnnouncement(message, this.ref.path));
		}
	}

	recovered(): void {
		this.failingSince = undefined;
	}

	private isDue(kind: string, quietMs: number): boolean {
		const name = `${this.ref.workflowId} ${this.ref.nodeId} ${kind}`;
		const due = performance.now() - (toldAt.get(name) ?? -Infinity) >= quietMs;
		if (due) toldAt.set(name, performance.now());
		return due;
	}
}
