import { performance } from 'node:perf_hooks';

const SAMPLE_MS = 200;
const SATURATED = 0.9;
const TRICKLE_MS = 1000;
const BURST = { afterOneMs: 5, afterMoreMs: 20, hitchMs: 200, longestMs: 1000 };

/**
 * Answers come first. While deliveries keep n8n's one thread busy, or flood the inbox through a
 * receiver, executions start at a trickle: the shop gives up after seconds, and a stored event can
 * wait.
 */
export class Crowding {
	private sample = performance.eventLoopUtilization();
	private sampledAt = performance.now();
	private answers = 0;
	private crowded = false;
	private trickledAt = 0;
	private burst = { beganAt: 0, endsAt: 0 };

	noteAnswer(): void {
		const now = performance.now();
		const goesOn = now < this.burst.endsAt;
		const endsAt = now + (goesOn ? BURST.afterMoreMs : BURST.afterOneMs);
		this.burst = { beganAt: goesOn ? this.burst.beganAt : now, endsAt };
		this.answers++;
	}

	/** A short burst is over before the load shows, and ten executions would hold it up for longer than it lasts. */
	waitForBurstMs(hasDeliveriesUnderWay: boolean): number {
		if (hasDeliveriesUnderWay && performance.now() - this.burst.endsAt < BURST.hitchMs)
			this.burst.endsAt = performance.now() + BURST.afterOneMs;
		const { beganAt, endsAt } = this.burst;
		return Math.max(0, Math.min(endsAt, beganAt + BURST.longestMs) - performance.now());
	}

	maxStarts(inboxIsFlooded: boolean): number {
		const now = performance.now();
		if (now - this.sampledAt >= SAMPLE_MS) {
			const { utilization } = performance.eventLoopUtilization(this.sample);
			this.crowded = this.answers > 1 && utilization > SATURATED;
			this.sample = performance.eventLoopUtilization();
			this.sampledAt = now;
			this.answers = 0;
		}
		if (!this.crowded && !inboxIsFlooded) return Infinity;
		if (now - this.trickledAt < TRICKLE_MS) return 0;
		this.trickledAt = now;
		return 1;
	}
}
