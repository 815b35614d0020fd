// Hands what the shop has listed to the inbox, the way that a delivery or an import goes.
import type { Inbox } from '../inbox';
import type { Arrival } from '../inbox/deliveries/arrivals';
import { toArrival } from '../intake/arrival';
import { toImport, type ImportTarget } from '../intake/imported';
import { Importer } from '../intake/importer';
import type { Found } from '../model/connection';
import { findShop, shopsOf } from '../policy/orders/shops';
import { SENDERS } from '../senders';
import { ShopError } from '../senders/api';
import { firstTime } from '../senders/times';
import type { Json } from '../verify/body';
import type { Shop } from './shop';

export interface Taking {
	inbox: Inbox;
	shop: Shop;
	target: ImportTarget;
	dryRun?: boolean;
	/** Nobody has asked for it, so the shop should have delivered it. */
	missed?: boolean;
	/** For a list that a person reads. It takes memory for each order. */
	listsEachOnce?: boolean;
}

/**
 * A shop's name for itself can depend on the address that it is asked at. So another name than the
 * deliveries have counts only if the order's token would still tell it from a delivered one.
 */
function shopOf({ shop, target: { endpoint } }: Taking, order: Json): string {
	const { shopInBody, read, openingEvent } = shop.orders;
	const [shops, named] = [shopsOf(endpoint), shopInBody?.(order) ?? shop.name];
	const isAnother =
		shops.length > 0 && shop.connection.fetches === 'orders' && read?.(openingEvent, order)?.token;
	return findShop(endpoint, named) ?? (isAnother ? named : (shops[0] ?? ''));
}

/** An order from before `time` that the inbox does not know then goes to a person. */
export function doubting(target: ImportTarget, time = 0): ImportTarget {
	const forgottenBefore = Math.max(target.endpoint.forgottenBefore, time);
	return { ...target, endpoint: { ...target.endpoint, forgottenBefore } };
}

export function orderArrival(taking: Taking, order: Json): Arrival | { rejection: string } {
	const fetched = { text: JSON.stringify(order), trustedShop: shopOf(taking, order) };
	const arrival = toImport(taking.target, fetched, Date.now());
	return 'rejection' in arrival
		? arrival
		: { ...arrival, source: 'fetched', missed: taking.missed };
}

function eventArrival({ shop, target, missed }: Taking, body: Json): Arrival {
	const raw = Buffer.from(JSON.stringify(body));
	const identity = SENDERS[shop.sender].identify({ headers: {}, raw }, body, target.credential);
	const incoming = {
		scheme: shop.sender,
		identity,
		headers: {},
		body,
		raw,
		receivedAt: Date.now(),
	};
	return { ...toArrival({ ...incoming, source: 'fetched' }, target.settings), missed };
}

/** One reading of the shop, in which the same order may be listed several times. */
export class Taker {
	/** Why an order had to be left out, if one had. */
	rejection?: string;
	private readonly importer: Importer;
	private readonly listed = new Set<string>();
	private readonly askedAt = Date.now();

	constructor(
		private readonly taking: Taking,
		private readonly wanted: { since: number; topics: string[] },
	) {
		this.importer = new Importer(taking.inbox, taking.target);
	}

	async take(listed: Json[]): Promise<Found[]> {
		const { shop, dryRun = false, listsEachOnce } = this.taking;
		const isNew = ({ key, order }: Arrival): boolean =>
			!listsEachOnce || this.listed.size < this.listed.add(`${key} ${order.version?.hash}`).size;
		const found = await (shop.connection.fetches === 'events'
			? this.importer.events(this.events(listed).filter(isNew), dryRun)
			: this.importer.orders(this.orders(listed).filter(isNew), dryRun));
		return found.flatMap((one) => {
			if (typeof one === 'string') throw new ShopError(one);
			return one.result === 'older' ? [] : one;
		});
	}

	private orders(listed: Json[]): Arrival[] {
		const { since: opensFrom } = this.wanted;
		return listed.flatMap((order) => {
			const arrival = orderArrival(this.taking, order);
			if ('rejection' in arrival) this.rejection ??= arrival.rejection;
			return 'rejection' in arrival ? [] : { ...arrival, opensFrom, askedAt: this.askedAt };
		});
	}

	private events(listed: Json[]): Arrival[] {
		const { since, topics } = this.wanted;
		const toRead = topicsToRead(this.taking.shop, topics);
		return listed
			.filter((event) => (firstTime(event, ['created']) ?? 0) >= since)
			.map((event) => eventArrival(this.taking, event))
			.filter(({ name }) => toRead.includes(name))
			.map((arrival) => ({ ...arrival, missed: arrival.missed && topics.includes(arrival.name) }));
	}
}

/** Refunds are read even without an output, so that a person hears of them. */
export const topicsToRead = ({ connection, orders }: Shop, topics: string[]): string[] =>
	connection.fetches === 'events' && orders.life?.refund
		? [...new Set([...topics, orders.life.refund.name])]
		: topics;
