/** Repeats a piece of work, never overlapping, until stopped. Failures do not end it. */
export class Loop {
	private timer?: NodeJS.Timeout;
	private busy = false;
	private woken = false;
	private stopped = false;

	/** `work` returns how many milliseconds to rest before the next round; Infinity until woken. */
	constructor(
		private readonly work: () => Promise<number>,
		private readonly onError: (error: unknown) => void,
	) {}

	/** Runs a round now, or right after the current one. */
	wake(): void {
		if (this.busy) this.woken = true;
		else void this.round();
	}

	stop(): void {
		this.stopped = true;
		clearTimeout(this.timer);
	}

	private async round(): Promise<void> {
		if (this.stopped) return;
		clearTimeout(this.timer);
		this.busy = true;
		const restMs = await this.work().catch((error: unknown) => {
			this.onError(error);
			this.woken = false;
			return 1000;
		});
		this.busy = false;
		const delayMs = this.woken ? 0 : restMs;
		this.woken = false;
		if (this.stopped || delayMs === Infinity) return;
		this.timer = setTimeout(() => this.wake(), delayMs).unref();
	}
}
