import { setImmediate as nextTurn } from 'node:timers/promises';

const AT_A_STRETCH_MS = 10;

/** For a long loop. Awaiting what this gives in each round lets deliveries in, now and then. */
export function pacer(): () => Promise<void> | undefined {
	let since = performance.now();
	return () =>
		performance.now() - since < AT_A_STRETCH_MS
			? undefined
			: nextTurn().then(() => void (since = performance.now()));
}
