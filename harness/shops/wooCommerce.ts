// Answers as WooCommerce 11 was seen to, in Berlin's winter time.
import { createHmac } from 'node:crypto';

import {
	PRICE,
	StandIn,
	totalOf,
	type Action,
	type Answer,
	type Hook,
	type Message,
	type Order,
	type Request,
} from './standIn';

const [KEY, KEY_SECRET] = ['ck_invented', 'cs_invented'];
const ZONE_MS = 3_600_000;
const UNLISTED = ['checkout-draft', 'auto-draft', 'trash'];

const gmt = (ms: number): string => new Date(ms).toISOString().slice(0, 19);
const refusal = (status: number, message: string): Answer => ({
	status,
	body: { code: 'woocommerce_rest_error', message },
});

const showRefund = ({ id, amount, at, content }: Order['refunds'][number]): object => ({
	id,
	date_created_gmt: gmt(at),
	amount: amount.toFixed(2),
	line_items: [{ sku: 'MUG-BLUE', quantity: -amount / PRICE, total: (-amount).toFixed(2) }],
	...content,
});

export class WooCommerce extends StandIn {
	readonly sender = 'woocommerce';
	/** The address that WordPress believes it has. Only with https does it take Basic authentication. */
	home?: string;
	isReadOnly = false;
	hasPlainPermalinks = false;
	/** Added to each order, to give it a real one's size. */
	note = '';
	/** Further fields of each order, such as its lines. */
	content: object = {};
	private readonly nonces = new Set<string>();

	get credential(): Record<string, string> {
		return { shop: this.sender, url: this.url, consumerKey: KEY, consumerSecret: KEY_SECRET };
	}

	isListing = ({ path }: Request): boolean => path.endsWith('/orders');

	switchOff(): void {
		for (const hook of this.hooks) Object.assign(hook, { status: 'disabled', failures: 6 });
	}

	messagesFor(order: Order, action: Action): Message[] {
		return ['order.updated', ...(action === 'place' ? ['order.created'] : [])].map((topic) => ({
			topic,
			content: this.show(order),
			headers: { 'X-WC-Webhook-Topic': topic, 'X-WC-Webhook-Source': `${this.url}/` },
		}));
	}

	protected async answer(request: Request): Promise<Answer> {
		const { method, path, query } = request;
		if (this.hasPlainPermalinks)
			return method === 'GET' && !path.endsWith('/')
				? { status: 301, headers: { Location: `${this.url}${path}/?${query}` }, body: '' }
				: { body: '<!doctype html><title>Shop</title>' };
		if (!this.isLoggedIn(request)) return refusal(401, 'Du darfst keine Ressourcen auflisten.');
		if (this.isReadOnly && method !== 'GET') return refusal(401, 'Keine Schreibrechte.');
		const [, resource, id, part] =
			/^\/wp-json\/wc\/v3\/(\w+)\/?(\d*)(\/refunds)?$/.exec(path) ?? [];
		if (resource === 'webhooks') return await this.answerWebhooks(request, id);
		const one = this.orders.find((order) => order.id === Number(id));
		if (one && part) return this.page(query, one.refunds.toReversed(), showRefund);
		if (one && method === 'PUT') {
			// It is an update even if nothing is different.
			one.note = JSON.parse(request.body).customer_note;
			void this.change(one, 'save');
		}
		if (id) return one ? { body: this.show(one) } : refusal(404, 'Ungültige ID.');
		return this.page(query, this.matching(query), (order) => this.show(order));
	}

	private isLoggedIn({ method, path, query, headers }: Request): boolean {
		const home = this.home ?? this.url;
		if (
			home.startsWith('https:') &&
			headers.authorization === `Basic ${btoa(`${KEY}:${KEY_SECRET}`)}`
		)
			return true;
		const signed = [...query]
			.filter(([name]) => name !== 'oauth_signature')
			.sort(([a], [b]) => (a < b ? -1 : 1));
		const joined = signed.map((pair) => pair.map(encodeURIComponent).join('=')).join('&');
		const expected = createHmac('sha256', `${KEY_SECRET}&`)
			.update(`${method}&${encodeURIComponent(home + path)}&${encodeURIComponent(joined)}`)
			.digest('base64');
		const isOnTime = Math.abs(Number(query.get('oauth_timestamp')) * 1000 - this.now()) <= 900_000;
		const isFresh = this.nonces.size < this.nonces.add(query.get('oauth_nonce') ?? '').size;
		return (
			query.get('oauth_consumer_key') === KEY &&
			query.get('oauth_signature') === expected &&
			isOnTime &&
			isFresh
		);
	}

	private matching(query: URLSearchParams): Order[] {
		const given = query.get('modified_after') ?? '1970-01-01T00:00:00';
		const shift = (given.endsWith('Z') ? ZONE_MS : 0) - (query.get('dates_are_gmt') ? 0 : ZONE_MS);
		const after = Date.parse(`${given.slice(0, 19)}Z`) + shift;
		return this.orders
			.filter(
				({ id, status, changedAt }) =>
					changedAt > after &&
					(query.get('status') === 'trash' ? status === 'trash' : !UNLISTED.includes(status)) &&
					String(id).includes(query.get('search') ?? ''),
			)
			.sort((a, b) => a.changedAt - b.changedAt || a.id - b.id);
	}

	private page<Row>(query: URLSearchParams, rows: Row[], show: (row: Row) => object): Answer {
		const size = Number(query.get('per_page') ?? 10);
		if (size > 100) return refusal(400, 'per_page');
		const start = (Number(query.get('page') ?? 1) - 1) * size;
		const body = rows.slice(start, start + size).map(show);
		return { headers: { 'X-WP-Total': body.length > 0 ? rows.length : 0 }, body };
	}

	private async answerWebhooks({ method, query, body }: Request, id: string): Promise<Answer> {
		const show = (hook: Hook): object => ({
			...hook,
			delivery_url: hook.address,
			secret: undefined,
		});
		if (method === 'GET') return this.page(query, this.hooks, show);
		const { delivery_url: address, ...given } = JSON.parse(body || '{}');
		if (!id) {
			const made = this.addHook(given.topic, address, given);
			await fetch(address, { method: 'POST', body: `webhook_id=${made.id}` }).catch(() => {});
			return { status: 201, body: show(made) };
		}
		const hook = this.hooks.find((one) => one.id === Number(id));
		if (!hook) return refusal(400, 'Ungültige ID.');
		if (method === 'DELETE') this.hooks = this.hooks.filter((one) => one !== hook);
		return { body: show(Object.assign(hook, given, address && { address })) };
	}

	private show(order: Order): object {
		const { id, status, createdAt, changedAt, quantity, paidAt, shippedAt, refunds, note } = order;
		const total = totalOf(order).toFixed(2);
		return {
			id,
			number: String(id),
			status,
			order_key: `wc_order_${String(id).padStart(13, 'k')}`,
			date_created: gmt(createdAt + ZONE_MS),
			date_created_gmt: gmt(createdAt),
			date_modified_gmt: gmt(changedAt),
			date_paid_gmt: paidAt ? gmt(paidAt) : null,
			date_completed_gmt: shippedAt ? gmt(shippedAt) : null,
			total,
			line_items: [{ product_id: 11, sku: 'MUG-BLUE', quantity, total }],
			refunds: refunds.map((one) => ({ id: one.id, total: (-one.amount).toFixed(2) })).reverse(),
			currency: 'EUR',
			customer_note: note ?? this.note,
			...this.content,
			...order.content,
			_links: { self: [{ href: `${this.url}/wp-json/wc/v3/orders/${id}` }] },
		};
	}
}
