import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';

import { LARGE_BYTES } from '../inbox/queue/leases';
import type { Judgement } from './verdict';

export const LIMITS = {
	silentMs: 5000,
	// The shop has given up by then.
	totalMs: 30_000,
	unfinished: 500,
	/** For all large bodies together, from the first bytes to the answer. */
	roomBytes: 40 * 2 ** 20,
	waitForRoomMs: 3000,
};
const SWEEP_MS = 250;

const BROKEN = 'The body was cut off, or could not be unpacked';
const REFUSALS = {
	broken: {
		verdict: 'broken',
		cause: BROKEN,
		fix: `${BROKEN}. Check the proxy and the Content-Encoding header.`,
	},
	tooLarge: {
		verdict: 'tooLarge',
		fix: "The body is over n8n's limit. Raise N8N_PAYLOAD_SIZE_MAX in n8n.",
	},
	stalled: {
		verdict: 'stalled',
		fix: "The sender stopped in the middle of the body, or was too slow. Check the sender's connection and the proxy.",
	},
	crowded: {
		verdict: 'crowded',
		fix: 'Too many large bodies came at once. Small ones are still taken, and this one gets in when it is sent again.',
	},
} satisfies Record<string, Judgement>;

interface Reading {
	stream: Readable;
	startedAt: number;
	heardAt: number;
	/** The room that it waits for, or has. */
	bytes: number;
	phase: 'small' | 'waiting' | 'large';
	end(result: Buffer | Judgement): void;
}

/**
 * Reads the bodies of one process, within bounds of time, number and size. Anyone can send one,
 * so no bound lets slow or large bodies keep a small one out.
 */
export class BodyReader {
	/** The one that has been silent the longest comes first. */
	private readonly unfinished = new Set<Reading>();
	private taken = 0;
	private sweeping = false;

	constructor(private readonly limits = LIMITS) {}

	/** The body's room stays taken until `use` is through. */
	async read<Result>(
		request: IncomingMessage,
		maxBytes: number,
		use: (raw: Buffer) => Promise<Result>,
	): Promise<Result | Judgement> {
		if (!request.readable) return REFUSALS.broken;
		if (Number(request.headers['content-length']) > maxBytes) return REFUSALS.tooLarge;
		const [reading, ended] = this.begin(request, maxBytes);
		try {
			const result = await ended;
			return 'verdict' in result ? result : await use(result);
		} finally {
			if (reading.phase === 'large') {
				this.taken -= reading.bytes;
				this.giveRoom();
			}
		}
	}

	private begin(
		request: IncomingMessage,
		maxBytes: number,
	): [Reading, Promise<Buffer | Judgement>] {
		const packed = ['gzip', 'deflate'].includes(request.headers['content-encoding'] ?? '');
		const stream = packed ? request.pipe(createUnzip()) : request;
		const bytes = (!packed && Number(request.headers['content-length'])) || maxBytes;
		const now = performance.now();
		const chunks: Buffer[] = [];
		let size = 0;

		const onData = (chunk: Buffer): void => {
			size += chunk.length;
			if (size > maxBytes) return reading.end(REFUSALS.tooLarge);
			chunks.push(chunk);
			this.heard(reading);
			// Room is given for bytes that came, not for a length that was claimed.
			if (size <= LARGE_BYTES || reading.phase !== 'small') return;
			reading.phase = 'waiting';
			stream.pause();
			this.giveRoom();
		};
		let resolve: Reading['end'];
		const ended = new Promise<Buffer | Judgement>((given) => (resolve = given));
		const end: Reading['end'] = (result) => {
			if (!this.unfinished.delete(reading)) return;
			stream.off('data', onData);
			if (packed) request.unpipe();
			if (packed) stream.destroy();
			chunks.length = 0;
			resolve(result);
		};
		const reading: Reading = { stream, startedAt: now, heardAt: now, bytes, phase: 'small', end };

		this.unfinished.add(reading);
		for (const part of new Set([request, stream])) part.on('error', () => end(REFUSALS.broken));
		stream.on('data', onData).on('end', () => end(Buffer.concat(chunks)));
		// A burst of whole requests is through in a moment, and pushes nobody out.
		if (!request.complete) this.dropIfTooMany();
		this.sweepSoon();
		return [reading, ended];
	}

	private heard(reading: Reading): void {
		reading.heardAt = performance.now();
		this.unfinished.delete(reading);
		this.unfinished.add(reading);
	}

	private dropIfTooMany(): void {
		const [longestSilent] = this.unfinished;
		if (this.unfinished.size > this.limits.unfinished) longestSilent.end(REFUSALS.stalled);
	}

	private giveRoom(): void {
		for (const reading of [...this.unfinished]) {
			const fits = this.taken === 0 || this.taken + reading.bytes <= this.limits.roomBytes;
			if (reading.phase !== 'waiting' || !fits) continue;
			reading.phase = 'large';
			this.taken += reading.bytes;
			this.heard(reading);
			reading.stream.resume();
		}
	}

	private sweepSoon(): void {
		if (this.sweeping || this.unfinished.size === 0) return;
		this.sweeping = true;
		// After a pause of this process, bytes that have arrived meanwhile are read first.
		setTimeout(() => setImmediate(() => this.sweep()), SWEEP_MS).unref();
	}

	private sweep(): void {
		const { silentMs, totalMs, waitForRoomMs } = this.limits;
		const now = performance.now();
		for (const { phase, heardAt, startedAt, end } of this.unfinished) {
			if (phase === 'waiting') {
				if (now - heardAt > waitForRoomMs) end(REFUSALS.crowded);
			} else if (now - heardAt > silentMs || now - startedAt > totalMs) end(REFUSALS.stalled);
		}
		this.sweeping = false;
		this.sweepSoon();
	}
}
