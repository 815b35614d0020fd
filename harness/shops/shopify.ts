// Answers as Shopify's documentation says: a token for a day, GraphQL for webhooks, REST for orders.
import { SECRET } from '../shop';
import {
	refundedOf,
	StandIn,
	totalOf,
	type Action,
	type Answer,
	type Message,
	type Order,
	type Request,
} from './standIn';

interface Cursor {
	from: number;
	below: number;
}

const TOPICS: Partial<Record<Action, string>> = {
	place: 'orders/create',
	pay: 'orders/paid',
	ship: 'orders/fulfilled',
	refund: 'refunds/create',
	cancel: 'orders/cancelled',
};

const inNewYork = (ms: number): string =>
	new Date(ms - 18e6).toISOString().replace('.000Z', '-05:00');

const showRefunds = ({ id: order_id, refunds }: Order): object[] =>
	refunds.map(({ id, amount, at, content }) => ({
		id,
		order_id,
		created_at: inNewYork(at),
		transactions: [{ kind: 'refund', status: 'success', amount: amount.toFixed(2) }],
		...content,
	}));

export class Shopify extends StandIn {
	readonly sender = 'shopify';
	token = 'shpat_invented';
	hasScope = true;
	/** So many of the next GraphQL requests are throttled, inside a 200. */
	throttles = 0;
	/** The app's own data, by key. */
	readonly metafields = new Map<string, string>();

	get credential(): Record<string, string> {
		return { shop: this.sender, url: this.url, clientId: 'app', clientSecret: SECRET };
	}

	isListing = ({ path }: Request): boolean => path.endsWith('/orders.json');

	switchOff(): void {
		this.hooks = [];
	}

	messagesFor(order: Order, action: Action): Message[] {
		const names = [
			...(TOPICS[action] ? [TOPICS[action]] : []),
			...(action === 'place' ? [] : ['orders/updated']),
		];
		return names.map((name) => ({
			topic: name.toUpperCase().replace('/', '_'),
			content: name === 'refunds/create' ? showRefunds(order).slice(-1)[0] : this.show(order),
			headers: {
				'X-Shopify-Topic': name,
				'X-Shopify-Webhook-Id': `delivery-${order.id}-${order.changedAt}-${name}`,
				'X-Shopify-Shop-Domain': 'tea.myshopify.com',
			},
		}));
	}

	protected answer({ path, query, headers, body }: Request): Answer {
		if (path === '/admin/oauth/access_token') {
			const form = new URLSearchParams(body);
			const isRight =
				form.get('grant_type') === 'client_credentials' && form.get('client_secret') === SECRET;
			return isRight
				? { body: { access_token: this.token, expires_in: 86_399 } }
				: { status: 400, body: '<html>Oauth error</html>' };
		}
		if (headers['x-shopify-access-token'] !== this.token)
			return { status: 401, body: { errors: 'Invalid access token' } };
		if (path.endsWith('/graphql.json')) return { body: this.graphql(JSON.parse(body)) };
		return this.hasScope
			? this.listOrders(query)
			: { status: 403, body: { errors: 'Needs read_orders' } };
	}

	private graphql({
		query,
		variables,
	}: {
		query: string;
		variables: Record<string, string>;
	}): object {
		if (this.throttles-- > 0)
			return { errors: [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }] };
		const gid = (id: number): string => `gid://shopify/WebhookSubscription/${id}`;
		const { topic, uri, id, key, value } = variables;
		if (query.includes('currentAppInstallation')) {
			const metafield = this.metafields.has(key) ? { value: this.metafields.get(key) } : null;
			const metafields = { nodes: [...this.metafields.keys()].map((one) => ({ key: one })) };
			const id = 'gid://shopify/AppInstallation/1';
			return { data: { currentAppInstallation: { id, metafield, metafields } } };
		}
		if (query.includes('metafieldsSet')) {
			this.metafields.set(key, value);
			return { data: { metafieldsSet: { userErrors: [] } } };
		}
		if (topic?.startsWith('CUSTOMERS_')) {
			const message = 'You cannot create a webhook subscription with the specified topic';
			return { data: { webhookSubscriptionCreate: { userErrors: [{ message }] } } };
		}
		if (query.includes('webhookSubscriptionCreate')) {
			const isTaken = this.hooks.some((hook) => hook.topic === topic && hook.address === uri);
			const webhookSubscription = isTaken ? null : { id: gid(this.addHook(topic, uri).id) };
			const userErrors = isTaken
				? [{ message: 'Address for this topic has already been taken' }]
				: [];
			return { data: { webhookSubscriptionCreate: { webhookSubscription, userErrors } } };
		}
		if (query.includes('webhookSubscriptionUpdate')) {
			for (const hook of this.hooks) if (gid(hook.id) === id) hook.address = uri;
			return { data: { webhookSubscriptionUpdate: { userErrors: [] } } };
		}
		const nodes = this.hooks.map((hook) => ({
			id: gid(hook.id),
			topic: hook.topic,
			uri: hook.address,
		}));
		return { data: { webhookSubscriptions: { nodes, pageInfo: { hasNextPage: false } } } };
	}

	/** The newest first, whenever each has changed. */
	private listOrders(query: URLSearchParams): Answer {
		const given = query.get('page_info');
		if (given && query.size > 2)
			return { status: 400, body: { errors: 'No filter goes with page_info' } };
		const { from, below }: Cursor = given
			? JSON.parse(Buffer.from(given, 'base64url').toString())
			: { from: Date.parse(query.get('updated_at_min') ?? '1970'), below: Number.MAX_SAFE_INTEGER };
		const name = query.get('name')?.replace('#', '') ?? '';
		const all = this.orders
			.filter(({ id, changedAt }) => changedAt >= from && id < below && String(id).includes(name))
			.reverse();
		const page = all.slice(0, Math.min(Number(query.get('limit') ?? 50), 250));
		const next = Buffer.from(JSON.stringify({ from, below: page.at(-1)?.id })).toString(
			'base64url',
		);
		const link = `<https://tea.myshopify.com/admin/api/orders.json?limit=250&page_info=${next}>; rel="next"`;
		return {
			headers: all.length > page.length ? { Link: link } : {},
			body: { orders: page.map((order) => this.show(order)) },
		};
	}

	private show(order: Order): object {
		const { id, createdAt, changedAt, status, paidAt, shippedAt, cancelledAt, quantity } = order;
		const isPaid = paidAt !== undefined || status === 'processing';
		return {
			id,
			name: `#${id}`,
			financial_status: refundedOf(order) > 0 ? 'partially_refunded' : isPaid ? 'paid' : 'pending',
			fulfillment_status: shippedAt ? 'fulfilled' : null,
			total_price: totalOf(order).toFixed(2),
			currency: 'EUR',
			line_items: [{ variant_id: 11, sku: 'MUG-BLUE', quantity, price: '12.50' }],
			refunds: showRefunds(order),
			created_at: inNewYork(createdAt),
			updated_at: inNewYork(changedAt),
			cancelled_at: cancelledAt ? inNewYork(cancelledAt) : null,
			...order.content,
		};
	}
}
