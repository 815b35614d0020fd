import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

import { freePort } from './process';

export type Booking = Record<string, unknown> & { requestHeaders: http.IncomingHttpHeaders };

/** An answer that takes the place of the usual one. */
export interface Refusal {
	status: number;
	body?: unknown;
	headers?: Record<string, string>;
	/** The call is booked all the same, as when a proxy answers 502 after the ERP has committed. */
	books?: boolean;
}

/** A HEAD or OPTIONS request, with which the trigger asks whether a server is there. */
export interface Check {
	name: string;
	method: string;
}

/** The other systems of a test. Like most ERPs, it knows no idempotency key: each call books. */
export class Erp {
	url = '';
	/** By path: what was booked. */
	readonly calls = new Map<string, Booking[]>();
	/** Every request but the checks, booked or not. */
	readonly requests: Array<{ name: string; at: number; status: number }> = [];
	/** Every check. None is booked, and no rule sees one. */
	readonly checks: Array<Check & { at: number; status: number }> = [];
	/** The status for a check. If it gives none, that is 503 for a failing path, and else 200. */
	answerCheck?: (check: Check) => number | false | undefined;
	/** These paths answer 503. */
	readonly failing = new Set<string>();
	/** By path, or `*` for all: decides on a call before it is booked. */
	readonly rules = new Map<string, (call: Booking) => Refusal | false | undefined>();
	/** By path: what the answer waits for, after the call was booked. */
	readonly held = new Map<string, (call: Booking) => unknown>();
	private port = 0;
	private serial = 1000;
	private readonly server = http.createServer((request, response) => {
		this.handle(request, response).catch(() => {});
	});

	static async create(): Promise<Erp> {
		const erp = new Erp();
		erp.port = await freePort();
		erp.url = `http://127.0.0.1:${erp.port}`;
		await erp.start();
		return erp;
	}

	async start(): Promise<void> {
		await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
	}

	/** Refuses new connections, but still answers the calls under way. */
	stopListening(): void {
		this.server.close();
	}

	/** Refuses connections until it is started again. */
	close(): void {
		this.server.close().closeAllConnections();
	}

	got(name: string): Booking[] {
		const calls = this.calls.get(name) ?? [];
		this.calls.set(name, calls);
		return calls;
	}

	/** Books calls to this path, but answers none until the returned function is called. */
	block(name: string, only: (call: Booking) => boolean = () => true): () => void {
		const { promise, resolve } = Promise.withResolvers<void>();
		this.held.set(name, (call) => only(call) && promise);
		return resolve;
	}

	/** Lets the searches of order-to-erp find the records that have all the fields they ask for. */
	answerSearches(): void {
		const among = { 'order-search': 'orders', 'line-search': 'order-lines' };
		for (const [search, path] of Object.entries(among)) {
			this.rules.set(search, (query) => {
				const fits = (record: Booking): boolean =>
					Object.entries(query).every(([name, value]) => String(record[name]) === value);
				const body = this.got(path)
					.filter(fits)
					.map((record) => ({ id: record.erpId, ...record }));
				return { status: 200, body };
			});
		}
	}

	/** Answers 429 to a call if so many others were taken in the last second. */
	limit(callsPerSecond: number): void {
		let taken: number[] = [];
		this.rules.set('*', () => {
			taken = taken.filter((at) => at > performance.now() - 1000);
			if (taken.length >= callsPerSecond) return { status: 429, body: { message: 'slow down' } };
			taken.push(performance.now());
			return false;
		});
	}

	private handleCheck(check: Check, response: http.ServerResponse): void {
		const status = this.answerCheck?.(check) || (this.failing.has(check.name) ? 503 : 200);
		this.checks.push({ ...check, at: Date.now(), status });
		response.writeHead(status, { Connection: 'close' }).end();
	}

	private async handle(
		request: http.IncomingMessage,
		response: http.ServerResponse,
	): Promise<void> {
		const url = new URL(request.url ?? '', this.url);
		const name = url.pathname.slice(1);
		const bytes = await buffer(request);
		if (request.method === 'HEAD' || request.method === 'OPTIONS')
			return this.handleCheck({ name, method: request.method }, response);
		const isJson = request.headers['content-type']?.includes('json') && bytes.length > 0;
		const fields = isJson
			? JSON.parse(bytes.toString())
			: bytes.length > 0 && { text: bytes.toString() };
		const body = { ...Object.fromEntries(url.searchParams), ...fields };
		const call = Object.defineProperty(body, 'requestHeaders', {
			value: request.headers,
		}) as Booking;

		const refusal: Refusal | false | undefined = this.failing.has(name)
			? { status: 503, body: { error: 'down' } }
			: this.rules.get('*')?.(call) || this.rules.get(name)?.(call);
		const books = !refusal || refusal.books;
		if (books) this.serial++;
		const answer = refusal || { status: 200, body: { id: this.serial, ...body } };
		this.requests.push({ name, at: Date.now(), status: answer.status });
		if (books) {
			this.got(name).push(Object.defineProperty(call, 'erpId', { value: this.serial }));
			await this.held.get(name)?.(call);
		}
		// A kept connection would meet a reset, not a refusal, once the ERP is stopped.
		const headers = {
			'Content-Type': 'application/json',
			Connection: 'close',
			...(refusal && refusal.headers),
		};
		response.writeHead(answer.status, headers).end(JSON.stringify(answer.body ?? {}));
	}
}
