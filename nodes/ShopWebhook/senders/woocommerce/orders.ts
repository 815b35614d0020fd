import { textAt } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import type { Orders } from '../sender';
import { toTime } from '../times';

const DRAFT = ['checkout-draft', 'auto-draft'];
// WooCommerce itself counts these as paid, also for cash on delivery.
const PAID = ['processing', 'completed'];
const UNDONE = ['cancelled', 'refunded', 'failed'];

export const wooCommerceOrders: Orders = {
	openingEvent: 'order.created',
	opens: /^order\.created$/,
	follows: /^order\./,
	numberFields: (name) => (name.startsWith('order.') ? ['number', 'id'] : []),
	read(name, body) {
		if (!name.startsWith('order.')) return undefined;
		const status = textAt(body, 'status');
		const wasPaid = textAt(body, 'date_paid_gmt') !== '' && !UNDONE.includes(status);
		const [id, key] = [firstValue(body, ['id']), textAt(body, 'order_key')];
		return {
			id,
			// A shop in several languages can name itself in several ways.
			token: /^wc_order_[a-z\d]{13}$/i.test(key) ? `${id} ${key}` : undefined,
			createdAt: toTime(textAt(body, 'date_created_gmt').replace(/Z?$/, 'Z')),
			isDraft: DRAFT.includes(status) || (status === 'trash' && name === 'order.created'),
			isWhole: ['order.created', 'order.updated'].includes(name) && status !== 'trash',
			isPaid: PAID.includes(status) || wasPaid,
		};
	},
	updateComesFirst: true,
	shopHeaders: ['x-wc-webhook-source'],
	shopForm: /^\S+$/,
	shopInBody: (body) =>
		/^(.+?\/)(index\.php\/)?wp-json\//.exec(textAt(body, '_links.self.0.href'))?.[1],
};
