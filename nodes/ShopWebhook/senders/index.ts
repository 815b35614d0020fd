import * as list from './list';
import type { Sender } from './sender';

/** By the name that the credential stores. */
export const SENDERS: Record<string, Sender> = { ...list };

export const isSender = (name: string): boolean => Object.hasOwn(SENDERS, name);

/** An endpoint's sender is not known until its credential has been read. */
export const senderOf = (name: string | null | undefined): Sender =>
	name && isSender(name) ? SENDERS[name] : list.hmac;

/** In the order of the editor's lists: by label, and the one for all others last. */
export const sendersInOrder = (): Array<[name: string, sender: Sender]> =>
	Object.entries(SENDERS).sort(
		([, a], [, b]) =>
			Number(a === list.hmac) - Number(b === list.hmac) || a.label.localeCompare(b.label, 'en'),
	);

export const namesOfSenders = (fits: (sender: Sender) => unknown): string[] =>
	Object.keys(SENDERS).filter((name) => fits(SENDERS[name]));

/** A sender whose events we know by name, and not only a way of signing that many have. */
export const isWellKnown = (sender: Sender): boolean => sender.outputs !== undefined;
