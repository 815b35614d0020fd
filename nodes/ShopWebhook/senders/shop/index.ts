import { textAt, valueAt } from '../../verify/body';
import { header } from '../../verify/request';
import { TIME_AND_V1 } from '../../verify/schemes';
import { hashKey, underscoreTest, type Sender } from '../sender';
import { USUAL_NUMBER_FIELDS } from '../unknown';
import { shopBody } from './samples';

export const shop: Sender = {
	label: 'X-Shop-Signature',
	description: 'Signs in the header X-Shop-Signature',
	outputs: [
		['Order', 'order.created'],
		['Line Item', 'order.line_item.created'],
		['Draft Order', 'draft_order.created'],
	],
	signing: {
		format: () => ({ headers: ['X-Shop-Signature'], encoding: 'hex' }),
		...TIME_AND_V1,
		guardsReplays: () => true,
	},
	identify: ({ headers, raw }, body) => ({
		name: textAt(body, 'event'),
		key: header(headers, 'X-Idempotency-Key') || hashKey(raw),
		test: valueAt(body, '_test') === true,
	}),
	headers: ['x-shop-event', 'x-idempotency-key'],
	retries: {
		rules:
			'The shop tries each event for 81 minutes, and switches the endpoint off after 10 failures in a row.',
		waitsMinutes: [1, 5, 15, 60],
		failureLimit: 10,
	},
	orders: {
		openingEvent: 'order.created',
		opens: /^order\.created$/,
		follows: /^order\.line_item\.created$/,
		numberFields: () => USUAL_NUMBER_FIELDS,
	},
	samples: {
		testMark: underscoreTest,
		body: shopBody,
		headers: ({ event, key }) => ({ 'x-shop-event': event, 'x-idempotency-key': key }),
	},
};
