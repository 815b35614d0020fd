import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

import { SENDERS } from '../senders';
import { deliver, type Delivered, type Dispatch, type Target } from './deliver';

const AT_ONCE = 10;

export type Fate = 'delivered' | 'failed' | 'switchedOff';

export interface ShopOptions {
	/** How many times faster than the real shop the waits pass. */
	speed: number;
	onDelivery?(dispatch: Dispatch, result: Delivered): void;
}

/** Acts as the sender does: its retries, each signed afresh, and its end after failures in a row. */
export class Shop {
	private readonly switching = new AbortController();
	private failuresInRow = 0;
	private allDelivered = true;
	private readonly requests = new Set<Promise<Delivered>>();
	private readonly events = new Set<Promise<void>>();

	constructor(
		private readonly target: Target,
		private readonly options: ShopOptions,
	) {
		setMaxListeners(0, this.switching.signal);
	}

	get switchedOff(): boolean {
		return this.switching.signal.aborted;
	}

	/** Resolves once the event is on its way. No event waits for another one's answer or retries. */
	async dispatch(dispatch: Dispatch): Promise<void> {
		while (this.requests.size >= AT_ONCE) await Promise.race(this.requests);
		const event = this.send(dispatch).then((fate) => {
			this.allDelivered &&= fate === 'delivered';
			this.events.delete(event);
		});
		this.events.add(event);
	}

	/** Waits for all that were dispatched. True if each was delivered. */
	async finish(): Promise<boolean> {
		await Promise.all(this.events);
		return this.allDelivered;
	}

	async send(dispatch: Dispatch): Promise<Fate> {
		const { waitsMinutes, failureLimit = Infinity } = SENDERS[this.target.scheme ?? 'shop'].retries;
		for (const minutes of [0, ...waitsMinutes]) {
			const jitter = 0.9 + 0.2 * Math.random();
			const waitMs = (minutes * 60_000 * jitter) / this.options.speed;
			if (minutes) await sleep(waitMs, null, { signal: this.switching.signal }).catch(() => {});
			if (this.switchedOff) break;
			const request = deliver(this.target, dispatch);
			this.requests.add(request);
			const result = await request;
			this.requests.delete(request);
			this.options.onDelivery?.(dispatch, result);
			this.failuresInRow = result.ok ? 0 : this.failuresInRow + 1;
			if (result.ok) return 'delivered';
			if (this.failuresInRow >= failureLimit) this.switching.abort();
		}
		return this.switchedOff ? 'switchedOff' : 'failed';
	}
}
