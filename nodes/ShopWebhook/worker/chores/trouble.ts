import { describeError } from '../../basics/failures';
import { quote } from '../../basics/text';
import { HOUR_MS, MINUTE_MS } from '../../basics/time';
import type { EndpointRef } from '../../inbox/endpoints';
import { warningAnnouncement } from '../../messages/warnings';

const OUTAGE_MS = 20_000;

export interface TroubleHost {
	ref: EndpointRef;
	/** When what was last told. It outlives a trigger, because n8n starts one that throws several times. */
	toldAt: Map<string, number>;
	logError(message: string, fields?: object): void;
	announce(messages: string[]): Promise<void>;
}

/** Reports what the inbox cannot, because the inbox itself is the trouble, or is not ours. */
export class Trouble {
	/** By piece of work, so that one that works does not hide one that never does. */
	private readonly failingSince = new Map<string, number>();

	constructor(private readonly host: TroubleHost) {}

	/** n8n shows what a trigger throws in an open editor only, and after a restart none is open. */
	async refuse(reason: string, quietMs = MINUTE_MS): Promise<string> {
		const message = warningAnnouncement(reason, this.host.ref.path);
		if (this.isDue(reason, quietMs)) {
			this.host.logError(message);
			await this.host.announce([message]);
		}
		return message;
	}

	failed(work: string, error: unknown): void {
		const { host } = this;
		const fields = { endpoint: host.ref.path, error: describeError(error) };
		if (this.isDue('log', MINUTE_MS))
			host.logError(`Shop Webhook cannot use its inbox and keeps trying ${quote(fields)}`, fields);
		const since = this.failingSince.get(work) ?? performance.now();
		this.failingSince.set(work, since);
		if (performance.now() - since > OUTAGE_MS && this.isDue('outage', HOUR_MS)) {
			const message = `The inbox cannot be used: ${quote(fields.error)}. Until it is back, deliveries are refused and nothing runs. Check the database or the disk, before the sender gives up.`;
			void host.announce([warningAnnouncement(message, host.ref.path)]);
		}
	}

	worked(work: string): void {
		this.failingSince.delete(work);
	}

	private isDue(kind: string, quietMs: number): boolean {
		const { ref, toldAt } = this.host;
		const name = `${ref.workflowId} ${ref.nodeId} ${kind}`;
		const due = performance.now() - (toldAt.get(name) ?? -Infinity) >= quietMs;
		if (due) toldAt.set(name, performance.now());
		return due;
	}
}
