// An order that reads and then changes must have the other system to itself, or two orders would draw
// the same number or write the same row. So they take turns. The inbox keeps the line.
import { EventEmitter, once } from 'node:events';

import type { CallKind } from '../../../model/call';

// Waiting takes up one of n8n's slots. After this, the event waits in the inbox instead.
const PATIENCE_MS = 10_000;
const SHARE_OF_TIMEOUT = 0.05;
// These find a turn that another process has given up.
const ASK_AGAIN_MS = { next: 15, later: 100, heldHere: 500 };

/** The endpoints whose turn an attempt in this process has. Asking often would only slow that down. */
const heldHere = new Set<number>();
/** By endpoint: an attempt in this process has given up the turn. */
const freed = new EventEmitter().setMaxListeners(0);

export interface TurnRules {
	/** What the workflow changes: nothing, only in steps that are safe to repeat, or more. */
	changes: 'nothing' | 'safely' | 'something';
	/** How long the execution may still take. */
	timeLeftMs: number;
}

/** One attempt's side of its endpoint's turn. */
export class Turn {
	isHeld = false;
	private patienceMs: number;

	constructor(
		private readonly endpointId: number,
		private readonly rules: TurnRules,
	) {
		this.patienceMs = Math.min(PATIENCE_MS, rules.timeLeftMs * SHARE_OF_TIMEOUT);
	}

	/** A step is often listed as safe because it only searches, so its changes count as reads here. */
	isNeededFor(kind: CallKind, isSafe: boolean): boolean {
		const { changes } = this.rules;
		if (this.isHeld) return false;
		if (kind === 'read') return changes !== 'nothing';
		return kind === 'changing' && isSafe && changes === 'something';
	}

	/** Waits until it is worth asking again. False once the execution has waited long enough. */
	async wait(ahead: number): Promise<boolean> {
		if (this.patienceMs <= 0) return false;
		const from = performance.now();
		const place = heldHere.has(this.endpointId) ? 'heldHere' : ahead <= 1 ? 'next' : 'later';
		const signal = AbortSignal.timeout(ASK_AGAIN_MS[place]);
		await once(freed, String(this.endpointId), { signal }).catch(() => {});
		this.patienceMs -= performance.now() - from;
		return true;
	}

	noteTaken(): void {
		this.isHeld = true;
		heldHere.add(this.endpointId);
	}

	/** The inbox has taken the turn back. */
	noteGivenUp(): void {
		if (!this.isHeld) return;
		this.isHeld = false;
		heldHere.delete(this.endpointId);
		freed.emit(String(this.endpointId));
	}
}
