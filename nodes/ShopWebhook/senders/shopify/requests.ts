import { MINUTE_MS } from '../../basics/time';
import { textAt, valueAt, type Json } from '../../verify/body';
import {
	accepted,
	ShopError,
	withQuery,
	type ShopAnswer,
	type ShopClient,
	type ShopRequest,
} from '../api';

// Once Shopify retires a version, it answers as the oldest that it still has.
const API = '/admin/api/2026-07';
const SCOPE = 'the scope read_orders, and access to protected customer data';

export class ShopifyRequests {
	private token?: { value: string; until: number };

	constructor(
		private readonly client: ShopClient,
		private readonly keys: Record<string, string>,
	) {}

	async get(route: string, query: Record<string, string>): Promise<ShopAnswer> {
		return await this.send({
			method: 'GET',
			url: withQuery(this.client.baseUrl + API + route, query),
		});
	}

	/** Gives the one field that was asked for. Shopify refuses and throttles inside a 200. */
	async graphql(query: string, variables: Json): Promise<Json> {
		const url = `${this.client.baseUrl}${API}/graphql.json`;
		const { body } = await this.send({
			method: 'POST',
			url,
			body: JSON.stringify({ query, variables }),
		});
		const code = textAt(body, 'errors.0.extensions.code');
		if (code === 'THROTTLED') throw new ShopError('throttled');
		if (code === 'ACCESS_DENIED') throw new ShopError('forbidden', SCOPE);
		const [result = null] = Object.values(valueAt(body, 'data') ?? {}) as Json[];
		const refusal = textAt(body, 'errors.0.message') || textAt(result, 'userErrors.0.message');
		if (refusal) throw new ShopError('refused', refusal);
		return result;
	}

	private async send(request: ShopRequest): Promise<ShopAnswer> {
		const known = this.token;
		const token = await this.accessToken();
		const headers = { 'Content-Type': 'application/json', 'X-Shopify-Access-Token': token };
		const answer = await this.client.send(() => ({ ...request, headers }));
		if (answer.status !== 401) return accepted(answer, SCOPE);
		// A token ends early when the app is changed.
		this.token = undefined;
		return known ? await this.send(request) : accepted(answer);
	}

	/** An app from the Dev Dashboard gets one for a day. An older custom app has a fixed one. */
	private async accessToken(): Promise<string> {
		const { accessToken, clientId, clientSecret } = this.keys;
		if (accessToken) return accessToken;
		if (this.token && Date.now() < this.token.until) return this.token.value;
		const form = {
			grant_type: 'client_credentials',
			client_id: clientId,
			client_secret: clientSecret,
		};
		const answer = await this.client.send(() => ({
			method: 'POST',
			url: `${this.client.baseUrl}/admin/oauth/access_token`,
			headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
			body: new URLSearchParams(form).toString(),
		}));
		if (answer.status === 400)
			throw new ShopError(
				'wrongKey',
				'The app must also be installed in the shop, and belong to the same organization.',
			);
		const value = textAt(accepted(answer).body, 'access_token');
		if (!value) throw new ShopError('notJson');
		const lastsMs = Number(valueAt(answer.body, 'expires_in')) * 1000;
		this.token = { value, until: Date.now() + lastsMs - 10 * MINUTE_MS };
		return value;
	}
}
