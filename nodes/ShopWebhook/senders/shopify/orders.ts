import { textAt } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { firstTime } from '../times';

const OF_AN_ORDER = /^(orders|refunds|fulfillments|order_transactions)\//;
// A cancellation carries the whole order too, but must not be taken for a new one.
const WHOLE = /^orders\/(create|updated|paid|fulfilled|partially_fulfilled)$/;

export const shopifyOrders: Orders = {
	openingEvent: 'orders/create',
	opens: /^orders\/create$/,
	follows: OF_AN_ORDER,
	// Refunds and fulfilments name their order by its id alone.
	numberFields: (name) => (/^(draft_)?orders\//.test(name) ? ['name', 'order_number'] : []),
	read(name, body) {
		if (!OF_AN_ORDER.test(name)) return undefined;
		if (!name.startsWith('orders/')) return { id: firstValue(body, ['order_id']) };
		const status = textAt(body, 'financial_status') || textAt(body, 'displayFinancialStatus');
		// The GraphQL API writes the same id as gid://shopify/Order/1.
		const id = firstValue(body, ['order_id', 'order_edit.order_id', 'id'])?.split('/').pop();
		const isOrder = /^$|\/Order\//.test(textAt(body, 'admin_graphql_api_id'));
		const token = textAt(body, 'token');
		return {
			id: isOrder ? id : undefined,
			token: /^[\da-f]{32}$/.test(token) ? `${id} ${token}` : undefined,
			createdAt: firstTime(body, ['created_at', 'createdAt']),
			isWhole: WHOLE.test(name) && !textAt(body, 'cancelled_at'),
			isPaid: name === 'orders/paid' || /^(paid|partially_refunded)$/i.test(status),
		};
	},
	shopHeaders: ['x-shopify-shop-domain', 'shopify-shop-domain'],
	shopInBody: (body) =>
		/^https:\/\/([\w-]+\.myshopify\.com)\//.exec(textAt(body, 'order_status_url'))?.[1],
	shopForm: /\.myshopify\.com\/?$/i,
};
