export interface Identity {
	/** '' when the delivery names no event. */
	name: string;
	key: string;
	test: boolean;
	/** The key is only the body's hash, and nobody has said that equal bodies are one event. */
	keyIsAGuess?: boolean;
	/** The same in the deliveries of one event to several subscriptions, whose keys differ. */
	occasion?: string;
	/** The object that it is about, for a sender whose events have no id. */
	subject?: {
		id: string;
		state: string;
		/** The same state is another event once a different one has come between. */
		recurs: boolean;
	};
}
