import { textAt, valueAt } from '../../verify/body';
import { header } from '../../verify/request';
import { readTimeAndV1 } from '../../verify/schemes';
import { hashKey, type Sender } from '../sender';
import { USUAL_NUMBER_FIELDS } from '../unknown';
import { shopBody } from './samples';

export const shop: Sender = {
	label: 'Shop',
	signing: {
		format: () => ({ headers: ['X-Shop-Signature'], encoding: 'hex' }),
		read: readTimeAndV1,
		guardsReplays: () => true,
	},
	identify: ({ headers, raw }, body) => ({
		name: textAt(body, 'event'),
		key: header(headers, 'X-Idempotency-Key') || hashKey(raw),
		test: valueAt(body, '_test') === true,
	}),
	rules:
		'The shop tries each event for 81 minutes, and switches the endpoint off after 10 failures in a row.',
	failureLimit: 10,
	headers: ['x-shop-event', 'x-idempotency-key'],
	opens: /^order\.created$/,
	follows: /^order\.line_item\.created$/,
	orderNumberFields: () => USUAL_NUMBER_FIELDS,
	samples: {
		mainEvent: 'order.created',
		body: shopBody,
		headers: ({ event, key }) => ({ 'x-shop-event': event, 'x-idempotency-key': key }),
	},
};
