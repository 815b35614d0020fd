import type { Endpoint } from '../endpoint';
import type { EndpointOptions, Site } from '../site';
import { until } from '../wait';
import type { StandIn } from './standIn';

export { Shopify } from './shopify';
export { Stripe } from './stripe';
export { WooCommerce } from './wooCommerce';

/** Publishes a trigger that is connected to this shop, and waits for its first round. */
export async function connect(
	site: Site,
	shop: Pick<StandIn, 'sender' | 'credential'>,
	path: string,
	options: EndpointOptions = {},
): Promise<Endpoint> {
	const connection = await site.n8n.credential('shopWebhookConnectionApi', shop.credential);
	const endpoint = await site.endpoint(path, {
		outputs: 1,
		...options,
		credential: { scheme: shop.sender, ...options.credential },
		parameters: { routing: shop.sender, connect: true, ...options.parameters },
		edit(workflow) {
			Object.assign(workflow.nodes[0].credentials ?? {}, connection);
			options.edit?.(workflow);
		},
	});
	type Health = { connection?: { lastAskedAt: string | null } };
	await until(async () => (await endpoint.onEndpoint<Health>('getHealth')).connection?.lastAskedAt);
	return endpoint;
}
