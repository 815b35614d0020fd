import { setTimeout as sleep } from 'node:timers/promises';

import { deliver, type Delivered, type Dispatch, type Target } from './deliver';

const WAITS_MINUTES = [1, 5, 15, 60];
const FAILURES_TO_SWITCH_OFF = 10;

export type Fate = 'delivered' | 'failed' | 'switchedOff';

export interface ShopOptions {
	/** How many times faster than the real shop the waits pass. */
	speed: number;
	onDelivery?(dispatch: Dispatch, result: Delivered): void;
}

/** Acts as the shop does: five tries, each signed afresh, and an end after ten failures in a row. */
export class Shop {
	switchedOff = false;
	private failuresInRow = 0;

	constructor(
		private readonly target: Target,
		private readonly options: ShopOptions,
	) {}

	async send(dispatch: Dispatch): Promise<Fate> {
		for (const minutes of [0, ...WAITS_MINUTES]) {
			const jitter = 0.9 + 0.2 * Math.random();
			if (minutes && !this.switchedOff)
				await sleep((minutes * 60_000 * jitter) / this.options.speed);
			if (this.switchedOff) break;
			const result = await deliver(this.target, dispatch);
			this.options.onDelivery?.(dispatch, result);
			this.failuresInRow = result.ok ? 0 : this.failuresInRow + 1;
			if (result.ok) return 'delivered';
			if (this.failuresInRow >= FAILURES_TO_SWITCH_OFF) this.switchedOff = true;
		}
		return this.switchedOff ? 'switchedOff' : 'failed';
	}
}
