import type { Webhook } from '../../model/connection';
import { textAt, valueAt, type Json } from '../../verify/body';
import { header } from '../../verify/request';
import {
	sameAddress,
	listIn,
	ShopError,
	type Connection,
	type ShopApi,
	type ShopClient,
	type ShopPage,
} from '../api';
import { firstTime } from '../times';
import { ShopifyRequests } from './requests';

const PAGE_SIZE = '250';

const LIST = `query ($after: String) {
	webhookSubscriptions(first: 100, after: $after) {
		nodes { id topic uri }
		pageInfo { hasNextPage endCursor }
	}
}`;
const CREATE = `mutation ($topic: WebhookSubscriptionTopic!, $uri: String!) {
	webhookSubscriptionCreate(topic: $topic, webhookSubscription: { uri: $uri, format: JSON }) {
		webhookSubscription { id }
		userErrors { message }
	}
}`;
const UPDATE = `mutation ($id: ID!, $uri: String!) {
	webhookSubscriptionUpdate(id: $id, webhookSubscription: { uri: $uri }) { userErrors { message } }
}`;

// The app's own data at the shop, which needs no scope and outlasts its subscriptions.
const READ_COUNTER = `query ($key: String!) {
	currentAppInstallation { id metafield(namespace: "n8n_shop_webhook", key: $key) { value } }
}`;
const LIST_COUNTERS = `query {
	currentAppInstallation { metafields(namespace: "n8n_shop_webhook", first: 100) { nodes { key } } }
}`;
const WRITE_COUNTER = `mutation ($owner: ID!, $key: String!, $value: String!) {
	metafieldsSet(metafields: [{
		ownerId: $owner, namespace: "n8n_shop_webhook", key: $key, type: "single_line_text_field", value: $value
	}]) { userErrors { message } }
}`;

// The topics of orders, refunds and transactions need only read_orders.
const SCOPES = new Map([
	['customers', 'read_customers'],
	['products', 'read_products'],
	['collections', 'read_products'],
	['fulfillments', 'read_fulfillments'],
	['fulfillment_events', 'read_fulfillments'],
	['draft_orders', 'read_draft_orders'],
	['inventory_levels', 'read_inventory'],
	['inventory_items', 'read_inventory'],
	['returns', 'read_returns'],
]);

/** Shopify says only that the topic is not allowed. */
function namingScope(error: unknown, topic: string): unknown {
	const scope = SCOPES.get(topic.split('/')[0]);
	const { fault, detail = '' } = (error as Partial<ShopError>).trouble ?? {};
	const isDenied = fault === 'forbidden' || (fault === 'refused' && /specified topic/.test(detail));
	if (!isDenied) return error;
	const lacking = scope ? `the scope ${scope}` : "a scope that Shopify's documentation names";
	return new ShopError('forbidden', `${lacking}, for the topic ${topic}`);
}

const toEnum = (topic: string): string => topic.toUpperCase().replaceAll('/', '_');

/** Shopify deletes a subscription that keeps failing, so each that it lists is active. */
const toWebhook = (node: Json): Webhook => ({
	id: textAt(node, 'id'),
	address: textAt(node, 'uri'),
	topics: [textAt(node, 'topic')],
	state: 'active',
});

/** The REST list is the only one with the shape of a delivery. It pages by a cursor, which no change shifts. */
async function* changedSince(
	requests: ShopifyRequests,
	client: ShopClient,
	time: number,
): AsyncGenerator<ShopPage, void, void> {
	let query: Record<string, string> = {
		status: 'any',
		updated_at_min: new Date(time).toISOString(),
	};
	let newest = 0;
	for (let startedAt; ; ) {
		const answer = await requests.get('/orders.json', { ...query, limit: PAGE_SIZE });
		startedAt ??= client.now();
		const found = listIn(valueAt(answer.body, 'orders'));
		newest = Math.max(newest, ...found.map((order) => firstTime(order, ['updated_at']) ?? 0));
		// Only the cursor is taken from the link, so that the token goes to no other host.
		const next = /[?&]page_info=([^&>]+)[^>]*>;\s*rel="next"/.exec(
			header(answer.headers, 'Link'),
		)?.[1];
		// The pages are in no order of time, and an order that changes meanwhile may lie behind the cursor.
		if (!next) return yield { found, reached: Math.min(newest, startedAt) || undefined };
		yield { found };
		query = { page_info: decodeURIComponent(next) };
	}
}

function openApi(client: ShopClient, requests: ShopifyRequests): ShopApi {
	return {
		async openCounter(key) {
			const app = await requests.graphql(READ_COUNTER, { key });
			const owner = textAt(app, 'id');
			return {
				found: [textAt(app, 'metafield.value')],
				write: async (value) => void (await requests.graphql(WRITE_COUNTER, { owner, key, value })),
			};
		},
		async countersElsewhere(address) {
			const counters = listIn(
				valueAt(await requests.graphql(LIST_COUNTERS, {}), 'metafields.nodes'),
			);
			// A counter has no address here, so a webhook stands for it.
			const isOurs =
				counters.length > 0 &&
				(await this.listWebhooks()).some((one) => sameAddress(one.address, address));
			return isOurs ? [] : counters.map((counter) => textAt(counter, 'key'));
		},
		async listWebhooks() {
			const webhooks: Webhook[] = [];
			for (let after: string | null = null; ; ) {
				const page = await requests.graphql(LIST, { after });
				webhooks.push(...listIn(valueAt(page, 'nodes')).map(toWebhook));
				if (valueAt(page, 'pageInfo.hasNextPage') !== true) return webhooks;
				after = textAt(page, 'pageInfo.endCursor');
			}
		},
		async createWebhook(topic, { address: uri }) {
			const made = await requests
				.graphql(CREATE, { topic: toEnum(topic), uri })
				.catch((error: unknown) => {
					throw namingScope(error, topic);
				});
			return textAt(made, 'webhookSubscription.id');
		},
		updateWebhook: async ({ id }, { address: uri }) =>
			void (await requests.graphql(UPDATE, { id, uri })),
		changedSince: (time) => changedSince(requests, client, time),
		search: async (name) =>
			listIn(valueAt((await requests.get('/orders.json', { status: 'any', name })).body, 'orders')),
	};
}

export const shopifyConnection: Connection = {
	keys: [
		{
			name: 'clientId',
			label: 'Client ID',
			hint: 'Of an app from the Dev Dashboard, with the scope read_orders',
		},
		{
			name: 'clientSecret',
			label: 'Client Secret',
			hint: "Shopify signs with it, so it is also the Secret in the trigger's other credential",
			isSecret: true,
		},
		{
			name: 'accessToken',
			label: 'Access Token',
			hint: 'Only for an older custom app, in place of the Client ID',
			isSecret: true,
		},
	],
	exampleUrl: 'https://my-shop.myshopify.com',
	fromAdminUrl({ host, pathname }) {
		const name = host === 'admin.shopify.com' && /^\/store\/([\w-]+)/.exec(pathname)?.[1];
		return name ? `https://${name}.myshopify.com` : undefined;
	},
	fetches: 'orders',
	usualTopics: [
		...['create', 'paid', 'cancelled', 'updated', 'fulfilled', 'delete'].map(
			(event) => `orders/${event}`,
		),
		...['customers', 'products', 'fulfillments'].flatMap((resource) => [
			`${resource}/create`,
			`${resource}/update`,
		]),
		'refunds/create',
	],
	paidTopic: 'orders/paid',
	listsTopicAs: toEnum,
	deliversTo: ({ protocol }) => protocol === 'https:',
	signsWithKey: 'clientSecret',
	open(client, keys) {
		if (!keys.accessToken && !(keys.clientId && keys.clientSecret))
			throw new ShopError('incomplete', 'the client ID and secret, or an access token');
		return openApi(client, new ShopifyRequests(client, keys));
	},
};
