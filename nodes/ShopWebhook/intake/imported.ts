// Turns an order that a workflow has fetched into the event that would have opened it.
import { clip, quote } from '../basics/text';
import type { Arrival } from '../inbox/deliveries/arrivals';
import type { EndpointRow } from '../model/rows';
import { standingOfShop } from '../policy/copies';
import { orderRules, onceAs, tellsOrders } from '../policy/orders/mention';
import { findShop, shopName, shopsOf } from '../policy/orders/shops';
import { route } from '../policy/outputs';
import type { IntakeSettings } from '../policy/settings';
import { isWellKnown, SENDERS } from '../senders';
import { hashKey } from '../senders/sender';
import { parseBody, type Json } from '../verify/body';
import type { Credential } from '../verify/credential';
import { toArrival } from './arrival';

/** The endpoint that orders are imported to. */
export interface ImportTarget {
	endpoint: EndpointRow;
	settings: IntakeSettings;
	credential: Credential;
	/** Whether any event that it has received opens an order. Left out if it has received none. */
	hasOpenedOrders?: boolean;
}

export interface Fetched {
	/** The order's JSON. */
	text: string;
	/** What the workflow knows, and the order may not say. */
	eventName?: string;
	shop?: string;
	/** In place of that, from the connection, which knows whom it has asked. */
	trustedShop?: string;
	createdAt?: number;
}

type Rejection = { rejection: string };

const NUMBER_OPTION = 'the trigger\'s option "Order Number Field" (orderNumberField)';

/** Why no order at all can be imported here, if that is so. */
export const importProblem = ({ settings, credential }: ImportTarget): string | undefined =>
	tellsOrders(orderRules(settings, credential.scheme))
		? undefined
		: `This endpoint cannot tell one order from another, so an import would double those that were delivered. Set ${NUMBER_OPTION} to where an event has its order's number, such as order.number, and publish.`;

/** Other senders each have their own name for it. A wrong guess would double the delivered orders. */
function openingName(
	{ settings, credential: { scheme }, hasOpenedOrders }: ImportTarget,
	ownName: string,
): string | Rejection {
	const { openingEvent, opens } = SENDERS[scheme].orders;
	if (isWellKnown(SENDERS[scheme])) return openingEvent;
	const named = (names: Array<string | undefined>): string[] =>
		names.flatMap((name) => (name && !name.includes('*') ? name : []));
	const outputs = named(settings.outputs.map(({ pattern }) => pattern));
	const listed = named(settings.oncePerOrder);
	const given = [...outputs, ...listed, ownName].find((name) => opens.test(name)) ?? listed[0];
	if (given || hasOpenedOrders !== false) return given ?? openingEvent;
	return {
		rejection: `None of the events that this endpoint has received is known to open an order, so an import would double those orders. Write the name of the event that brings a new order under the trigger's option "Once per Order" (oncePerOrder), and publish.`,
	};
}

function knownShop(endpoint: EndpointRow, named: string): string | undefined {
	const standing = standingOfShop(endpoint, named);
	return findShop(endpoint, typeof standing === 'string' ? named : standing.shop);
}

/** Ids can repeat between shops, so a guess could lose one order and double another. */
function shopOf(
	{ endpoint, credential }: ImportTarget,
	body: Json,
	given?: string,
): string | Rejection {
	const { shopInBody, shopForm } = SENDERS[credential.scheme].orders;
	if (!shopForm) return '';
	const shops = shopsOf(endpoint);
	const named = given ?? shopInBody?.(body);
	const known =
		named === undefined ? shops.length < 2 && (shops[0] ?? '') : knownShop(endpoint, named);
	if (typeof known === 'string') return known;
	if (named && shops.length === 0 && shopForm.test(named)) return shopInBody?.(body) ?? named;
	const why = named
		? `The shop ${quote(clip(named))} has never sent to this endpoint.`
		: 'Several shops send to this endpoint.';
	const choice =
		shops.length > 0
			? `one of ${shops.map(quote).join(', ')}`
			: 'the address that its deliveries name';
	return {
		rejection: `${why} Under Options, set "Shop" to ${choice}. A further shop's orders can be imported once it has delivered one.`,
	};
}

function readOrder(text: string, maxBytes: number): { body: Json; raw: Buffer } | Rejection {
	const raw = Buffer.from(text);
	if (raw.length > maxBytes) return { rejection: 'The order is larger than a delivery may be.' };
	const parsed = parseBody(raw);
	if (!parsed.ok) return { rejection: `The order cannot be read. ${parsed.cause}.` };
	const { body } = parsed;
	return typeof body === 'object' && body !== null && !Array.isArray(body)
		? { body, raw }
		: { rejection: 'The body must be one order, as a JSON object. Split a list into items first.' };
}

export function toImport(target: ImportTarget, fetched: Fetched, now: number): Arrival | Rejection {
	const { settings, credential } = target;
	const { scheme } = credential;
	const { orders, identify } = SENDERS[scheme];
	const read = readOrder(fetched.text, settings.maxBytes);
	if ('rejection' in read) return read;
	const body = orders.toEventBody?.(read.body) ?? read.body;
	const raw = body === read.body ? read.raw : Buffer.from(JSON.stringify(body));
	const shop = fetched.trustedShop ?? shopOf(target, body, fetched.shop);
	if (typeof shop !== 'string') return shop;

	const headers = shop && orders.shopHeaders ? { [orders.shopHeaders[0]]: shop } : {};
	const own = identify({ headers, raw }, body, credential);
	const name = fetched.eventName ?? openingName(target, own.name);
	if (typeof name !== 'string') return name;
	if (route(settings, { name, test: false }) === undefined)
		return {
			rejection: `The trigger has no output for ${quote(name)}. Add one and publish, or set "Event Name" under Options.`,
		};
	const identity = { name, key: '', test: own.test };
	const arrival = toArrival(
		{ scheme, identity, headers, body, raw, source: 'imported', receivedAt: now },
		settings,
	);
	const { order, rules, test } = arrival;
	if (onceAs(name, rules) === null)
		return {
			rejection: `The event ${quote(name)} opens no order. List it under the trigger's option "Once per Order", and publish.`,
		};
	if (order.ids.length === 0 && !test) {
		const where = orders.read
			? "id. Pass the order itself, as the shop's API gives it"
			: `number at ${quote(rules.numberFields.join(', '))}, where ${NUMBER_OPTION} says it is. Give it the shape of a delivery`;
		return { rejection: `The order has no ${where}.` };
	}
	return {
		...arrival,
		key: `import-${hashKey(`${shopName(shop)}\n${order.ids[0]}`).slice(0, 32)}`,
		order: { ...order, createdAt: fetched.createdAt ?? order.createdAt },
	};
}
