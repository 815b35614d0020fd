// WooCommerce takes its keys as they are only where WordPress knows that it is on HTTPS.
// Elsewhere it wants OAuth 1.0a, in which the secret is not sent.
import { createHmac, randomUUID } from 'node:crypto';

import { MINUTE_MS } from '../../basics/time';
import type { Json } from '../../verify/body';
import { ShopError, withQuery, type ShopAnswer, type ShopClient, type ShopRequest } from '../api';

export interface WooRequest {
	method: ShopRequest['method'];
	route: string;
	query?: Record<string, string>;
	body?: Json;
}

/** With OAuth, the address is signed with the scheme that WordPress believes it has. */
type Login = 'basic' | 'https' | 'http';

// WooCommerce allows a signed time to be 15 minutes off.
const CLOCK_TOLERANCE_MS = 5 * MINUTE_MS;

const encode = (text: string): string =>
	encodeURIComponent(text).replace(
		/[!'()*]/g,
		(sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`,
	);

export class WooRequests {
	/** The one that has worked comes first. */
	private logins: Login[];
	private hasWorked = false;

	constructor(
		private readonly client: ShopClient,
		private readonly keys: Record<string, string>,
	) {
		this.logins = client.baseUrl.startsWith('https:')
			? ['basic', 'https', 'http']
			: ['http', 'https'];
	}

	/** The shop words its errors in its own language, so only what works tells them apart. */
	async send(request: WooRequest): Promise<ShopAnswer> {
		if (request.method !== 'GET' && this.hasWorked) {
			const answer = await this.sendAs(this.logins[0], request);
			if (answer.status === 401) throw new ShopError('readOnly');
			return answer;
		}
		const signedAt = this.client.now();
		for (const login of this.logins) {
			const answer = await this.sendAs(login, request);
			if (answer.status === 401) continue;
			this.logins = [login, ...this.logins.filter((other) => other !== login)];
			this.hasWorked = true;
			return answer;
		}
		this.hasWorked = false;
		const hasLearnedClock = Math.abs(this.client.now() - signedAt) > CLOCK_TOLERANCE_MS;
		if (!hasLearnedClock) throw new ShopError('wrongKey');
		return await this.sendAs(this.logins[0], request);
	}

	private async sendAs(login: Login, request: WooRequest): Promise<ShopAnswer> {
		const url = `${this.client.baseUrl}/wp-json/wc/v3${request.route}`;
		const { consumerKey, consumerSecret } = this.keys;
		const basic = `Basic ${Buffer.from(`${consumerKey}:${consumerSecret}`).toString('base64')}`;
		const make = (): ShopRequest => ({
			method: request.method,
			url: withQuery(
				url,
				// A page cache may keep the API's answers, so no two addresses are alike. OAuth has a nonce.
				login === 'basic'
					? { ...request.query, _: randomUUID() }
					: this.signed(request, url.replace(/^https?/, login)),
			),
			headers: {
				'Content-Type': 'application/json',
				...(login === 'basic' && { Authorization: basic }),
			},
			body: request.body === undefined ? undefined : JSON.stringify(request.body),
		});
		return await this.client.send(make).catch((error: unknown) => {
			// With plain permalinks, WordPress takes the API's address for that of a page.
			const { fault, detail } = (error as Partial<ShopError>).trouble ?? {};
			const isPage = fault === 'redirected' && detail === `${url}/`;
			throw isPage ? new ShopError('plainPermalinks') : error;
		});
	}

	private signed({ method, query }: WooRequest, url: string): Record<string, string> {
		const parameters = {
			...query,
			oauth_consumer_key: this.keys.consumerKey,
			oauth_nonce: randomUUID().replaceAll('-', ''),
			oauth_signature_method: 'HMAC-SHA256',
			oauth_timestamp: String(Math.floor(this.client.now() / 1000)),
		};
		const sorted = Object.entries(parameters)
			.sort(([a], [b]) => (a < b ? -1 : 1))
			.map(([name, value]) => `${encode(name)}=${encode(value)}`);
		const signature = createHmac('sha256', `${this.keys.consumerSecret}&`)
			.update([method, url, sorted.join('&')].map(encode).join('&'))
			.digest('base64');
		return { ...parameters, oauth_signature: signature };
	}
}
