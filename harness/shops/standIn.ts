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
	/** Stripe's can have several, with spaces between. */
	topic: string;
	address: string;
	secret: string;
	status: string;
	name: string;
	failures: number;
	metadata?: Record<string, string>;
}

export interface Order {
	id: number;
	status: string;
	createdAt: number;
	changedAt: number;
	quantity: number;
	paidAt?: number;
	shippedAt?: number;
	cancelledAt?: number;
	refunds: Array<{ id: number; amount: number; at: number; content?: object }>;
	/** What a workflow or a person has noted on it. */
	note?: string;
	/** Fields in place of the usual ones, such as its lines and total. */
	content?: object;
}

export type Action = 'place' | 'pay' | 'ship' | 'edit' | 'refund' | 'cancel' | 'revive' | 'save';

/** One delivery that the shop would make, with its subscription's topic. */
export interface Message {
	topic: string;
	content: object;
	headers: Record<string, string>;
}

export const PRICE = 12.5;
export const totalOf = ({ quantity }: Order): number => quantity * PRICE;
export const refundedOf = ({ refunds }: Order): number =>
	refunds.reduce((sum, { amount }) => sum + amount, 0);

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
	/** What it sends for an order to which this has just been done. */
	abstract messagesFor(order: Order, action: Action): Message[];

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
			const usual = { status: 'processing', quantity: 2, refunds: [], changedAt: createdAt };
			this.orders.push({ id, ...usual, createdAt, ...more });
			return this.orders[this.orders.length - 1];
		});
	}

	/** Adds an order, and delivers it to the active webhooks. */
	async place(more: Partial<Order> = {}): Promise<Order> {
		const [order] = this.add(1, more);
		for (const message of this.messagesFor(order, 'place')) await this.deliver(message);
		return order;
	}

	/** Changes an order without telling anybody, and gives what the shop would send. */
	alter(order: Order, action: Action, amount = PRICE): Message[] {
		// Two changes in one second are a case of their own.
		if (this.now() <= order.changedAt) this.skewMs += order.changedAt + 1000 - this.now();
		const at = (order.changedAt = this.now());
		if (action === 'pay') Object.assign(order, { status: 'processing', paidAt: at });
		if (action === 'ship') Object.assign(order, { status: 'completed', shippedAt: at });
		if (action === 'cancel') Object.assign(order, { status: 'cancelled', cancelledAt: at });
		if (action === 'revive') order.status = order.paidAt ? 'processing' : 'on-hold';
		if (action === 'edit') order.quantity++;
		if (action === 'refund') order.refunds.push({ id: 900_000 + ++this.serial, amount, at });
		if (action === 'refund' && refundedOf(order) >= totalOf(order)) order.status = 'refunded';
		return this.messagesFor(order, action);
	}

	async change(order: Order, action: Action, amount?: number): Promise<void> {
		for (const message of this.alter(order, action, amount)) await this.deliver(message);
	}

	/** As a delivery has it, with this secret. */
	signed(
		{ content, headers }: Message,
		secret = SECRET,
	): { body: string; headers: Message['headers'] } {
		const body = JSON.stringify(content);
		return {
			body,
			headers: { ...headers, ...signatureHeaders({ scheme: this.sender, secret }, '', body) },
		};
	}

	async deliver(message: Message): Promise<void> {
		for (const hook of this.hooks) {
			if (hook.status !== 'active' || !hook.topic.split(' ').includes(message.topic)) continue;
			const sent = { method: 'POST', ...this.signed(message, hook.secret) };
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
