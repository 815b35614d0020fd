/** Runs pieces of work one after the other, in the order in which they were added. */
export class Queue {
	private last: Promise<unknown> = Promise.resolve();

	async add<T>(work: () => Promise<T>): Promise<T> {
		const result = this.last.then(work);
		this.last = result.catch(() => {});
		return await result;
	}

	/** Resolves once all that was added so far has ended. */
	async idle(): Promise<void> {
		await this.last;
	}
}
