// What holds for a sender of which only the way of signing is known.
import { randomUUID } from 'node:crypto';

import type { Identity } from '../model/identity';
import type { Json } from '../verify/body';
import type { Credential } from '../verify/credential';
import { holds, readField } from '../verify/fields';
import type { RawRequest } from '../verify/request';
import { hashKey, type Orders } from './sender';
import { firstTime } from './times';

const NUMBER_NAMES = ['order_number', 'orderNumber', 'order_no', 'increment_id', 'number'];

/** The places where most shops have an order's number. Its id comes last, as better than nothing. */
export const USUAL_NUMBER_FIELDS = [
	...['order.', '', 'data.order.', 'data.', 'data.attributes.', 'data.payload.order.'].flatMap(
		(parent) => NUMBER_NAMES.map((name) => parent + name),
	),
	'order.name',
	'order.id',
	'order_id',
	'orderId',
	'data.order_id',
];

const CREATION_FIELDS = ['order.', 'data.order.', 'data.attributes.', 'data.', ''].flatMap(
	(parent) => ['created_at', 'createdAt', 'date_created', 'placed_at'].map((name) => parent + name),
);

export const usualCreationTime = (body: Json): number | undefined =>
	firstTime(body, CREATION_FIELDS);

export const UNKNOWN_ORDERS: Orders = {
	openingEvent: 'order.created',
	opens: /^(?!.*draft)(.*[./_])?(orders?[./_]?(created?|placed|new)|new[./_]?order)$/i,
	follows: /^(?!.*draft)(.*[./_])?orders?[./_]/i,
	numberFields: () => USUAL_NUMBER_FIELDS,
};

export const UNKNOWN_RULES =
	'How often the sender tries again, and when it gives up on the endpoint, is up to it.';

/** For a way of signing that many senders have. `usual` holds unless the credential says otherwise. */
export function identifyAsTold(
	{ headers, raw }: RawRequest,
	body: Json,
	credential: Credential,
	usual: Identity,
): Identity {
	const { eventFrom, keyFrom, testFrom, equalBodies } = credential;
	const name = eventFrom ? readField(eventFrom, headers, body) : usual.name;
	const test = testFrom ? holds(testFrom, headers, body) : usual.test;
	const key = readField(keyFrom, headers, body) || usual.key;
	if (key) return { name, test, key };
	if (equalBodies === 'separate') return { name, test, key: randomUUID() };
	return { name, test, key: hashKey(raw), keyIsAGuess: equalBodies !== 'duplicate' };
}
