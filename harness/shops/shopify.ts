// Answers as Shopify's documentation says: a token for a day, GraphQL for webhooks, REST for orders.
import { SECRET } from '../shop';
import { StandIn, type Answer, type Order, type Request } from './standIn';

interface Cursor {
	from: number;
	below: number;
}

export class Shopify extends StandIn {
	readonly sender = 'shopify';
	token = 'shpat_invented';
	hasScope = true;
	/** So many of the next GraphQL requests are throttled, inside a 200. */
	throttles = 0;

	get credential(): Record<string, string> {
		return { shop: this.sender, url: this.url, clientId: 'app', clientSecret: SECRET };
	}

	isListing = ({ path }: Request): boolean => path.endsWith('/orders.json');

	switchOff(): void {
		this.hooks = [];
	}

	protected async announce(order: Order): Promise<void> {
		await this.deliver('ORDERS_CREATE', this.show(order), {
			'X-Shopify-Topic': 'orders/create',
			'X-Shopify-Webhook-Id': `delivery-${order.id}`,
			'X-Shopify-Shop-Domain': 'tea.myshopify.com',
		});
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
		const { topic, uri, id } = variables;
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

	private show({ id, createdAt, changedAt }: Order): object {
		const [created_at, updated_at] = [createdAt, changedAt].map((ms) =>
			new Date(ms - 18e6).toISOString().replace('.000Z', '-05:00'),
		);
		return {
			id,
			name: `#${id}`,
			financial_status: 'paid',
			total_price: '25.00',
			created_at,
			updated_at,
		};
	}
}
