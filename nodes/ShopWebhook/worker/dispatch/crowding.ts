import { performance } from 'node:perf_hooks';

const SAMPLE_MS = 200;
const SATURATED = 0.9;
const TRICKLE_MS = 1000;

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

	noteAnswer(): void {
		this.answers++;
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
