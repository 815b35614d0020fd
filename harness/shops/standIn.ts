// What the stand-ins for the shops' APIs have in common. All their data is invented.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

import { signatureHeaders } from '../../nodes/ShopWebhook/cli/signing';
import { freePort } from '../process';
import { SECRET } from '../shop';

export interface Request {
	method: string;
	path: string;
	query: URLSearchParams;
	headers: http.IncomingHttpHeaders;
	body: string;
}

export interface Answer {
	status?: number;
	headers?: Record<string, string | number>;
	/** A text is sent as it is. */
	body?: unknown;
}

export interface Hook {
	id: number;
	topic: string;
	address: string;
	secret: string;
	status: string;
	name: string;
	failures: number;
}

export interface Order {
	id: number;
	status: string;
	createdAt: number;
	changedAt: number;
}

export abstract class StandIn {
	abstract readonly sender: string;
	url = '';
	readonly requests: Request[] = [];
	readonly orders: Order[] = [];
	hooks: Hook[] = [];
	/** How far its clock is ahead. */
	skewMs = 0;
	/** Called before each request. It may change the shop, wait, or answer in its place. */
	intercept?: (request: Request) => Answer | undefined | Promise<Answer | undefined>;
	private serial = 0;
	private readonly server = http.createServer((request, response) => {
		this.serve(request, response).catch(() => response.destroy());
	});

	/** The fields of the connection's credential. */
	abstract get credential(): Record<string, string>;
	/** Whether the request reads its orders or events. */
	abstract isListing(request: Request): boolean;
	/** What the shop does with a webhook that keeps failing. */
	abstract switchOff(): void;
	protected abstract answer(request: Request): Answer | Promise<Answer>;
	protected abstract announce(order: Order): Promise<void>;

	async start(): Promise<this> {
		const port = await freePort();
		this.url = `http://127.0.0.1:${port}`;
		await once(this.server.listen(port, '127.0.0.1'), 'listening');
		return this;
	}

	close(): void {
		this.server.close().closeAllConnections();
	}

	/** In whole seconds, as shops keep it. */
	now(): number {
		return Math.floor((Date.now() + this.skewMs) / 1000) * 1000;
	}

	addHook(topic: string, address: string, more: Partial<Hook> = {}): Hook {
		const usual = { secret: SECRET, status: 'active', name: 'Made by hand', failures: 0 };
		const hook = { id: ++this.serial, topic, address, ...usual, ...more };
		this.hooks.push(hook);
		return hook;
	}

	/** Adds orders, all in one second, without telling anybody. */
	add(count: number, more: Partial<Order> = {}): Order[] {
		const createdAt = more.createdAt ?? this.now();
		return Array.from({ length: count }, () => {
			const id = 1000 + this.orders.length;
			this.orders.push({ id, status: 'processing', createdAt, changedAt: createdAt, ...more });
			return this.orders[this.orders.length - 1];
		});
	}

	/** Adds an order, and delivers it to the active webhooks. */
	async place(): Promise<Order> {
		const [order] = this.add(1);
		await this.announce(order);
		return order;
	}

	protected async deliver(
		topic: string,
		content: object,
		headers: Record<string, string>,
	): Promise<void> {
		const body = JSON.stringify(content);
		for (const hook of this.hooks.filter((one) => one.status === 'active' && one.topic === topic)) {
			const signed = signatureHeaders({ scheme: this.sender, secret: hook.secret }, '', body);
			const sent = { method: 'POST', body, headers: { ...headers, ...signed } };
			const isTaken = await fetch(hook.address, sent).then(
				({ ok }) => ok,
				() => false,
			);
			hook.failures = isTaken ? 0 : hook.failures + 1;
			if (hook.failures >= 7) hook.status = 'disabled';
		}
	}

	private async serve(
		incoming: http.IncomingMessage,
		response: http.ServerResponse,
	): Promise<void> {
		const { pathname: path, searchParams: query } = new URL(incoming.url ?? '', this.url);
		const { method = '', headers: sent } = incoming;
		const request = { method, path, query, headers: sent, body: await text(incoming) };
		this.requests.push(request);
		const {
			status = 200,
			headers,
			body = {},
		} = (await this.intercept?.(request)) ?? (await this.answer(request));
		response.writeHead(status, { Date: new Date(this.now()).toUTCString(), ...headers });
		response.end(typeof body === 'string' ? body : JSON.stringify(body));
	}
}
