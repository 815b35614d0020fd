// A person's wish to fetch: the side that asks, and the trigger's side that carries it out.
import { setTimeout as sleep } from 'node:timers/promises';

import { MINUTE_MS } from '../basics/time';
import type { Inbox } from '../inbox';
import { Importer } from '../intake/importer';
import type { FetchWish, Found, ShopTrouble } from '../model/connection';
import type { EndpointRow } from '../model/rows';
import { connectionOf } from '../policy/connection/state';
import { neededTopics } from '../policy/connection/webhooks';
import { leavesShopAlone } from '../policy/copies';
import { isDispatcherAlive } from '../policy/health';
import { numberKey } from '../policy/orders/number';
import { readWiring } from '../policy/wiring';
import { ShopError } from '../senders/api';
import type { Access, Opened } from './access';
import type { ConnectionHost } from './host';
import { troubleOf } from './shop';
import { doubting, orderArrival, Taker, topicsToRead, type Taking } from './taking';

const LOOK_EVERY_MS = 200;
const PATIENCE_MS = { untilTaken: 30_000, perPage: 3 * MINUTE_MS };

/** With `trouble`, `found` is what had been dealt with until then. */
export async function askToFetch(
	inbox: Inbox,
	endpoint: EndpointRow,
	wish: FetchWish,
): Promise<{ found: Found[]; trouble?: ShopTrouble }> {
	const unanswered = { found: [], trouble: { fault: 'noTrigger' as const } };
	if (!endpoint.connects) return { found: [], trouble: { fault: 'notConnected' } };
	if (!isDispatcherAlive({ dispatcherSeenAt: endpoint.attendedAt }, Date.now())) return unanswered;
	const id = await inbox.connection.askToFetch(endpoint.id, wish, Date.now());
	try {
		// By this process's own time, since the trigger's clock may differ, or be set meanwhile.
		let last = { heardAt: 0, noticedAt: performance.now() };
		for (; ; await sleep(LOOK_EVERY_MS)) {
			const { taken, heardAt, ending } = await inbox.connection.readFetchRequest(id);
			if (ending) return ending;
			if (heardAt !== last.heardAt) last = { heardAt, noticedAt: performance.now() };
			if (performance.now() - last.noticedAt > PATIENCE_MS[taken ? 'perPage' : 'untilTaken'])
				return unanswered;
		}
	} finally {
		await inbox.connection.dropFetchRequest(id);
	}
}

/** An order from before the connection may be in the ERP already, so it goes to a person. */
async function* byNumber(
	inbox: Inbox,
	{ shop, target }: Opened,
	{ number, onlyChanges }: Extract<FetchWish, { number: string }>,
): AsyncGenerator<Found[]> {
	const { endpoint } = target;
	const { since = Date.now(), doubtedBefore = 0 } = connectionOf(endpoint)?.known?.cursor ?? {};
	const importer = new Importer(inbox, doubting(target, Math.max(since, doubtedBefore)));
	const asked = { askedAt: Date.now(), opensFrom: onlyChanges ? Infinity : 0 };
	for (const order of await shop.api.search(number)) {
		const arrival = orderArrival({ inbox, shop, target }, order);
		if ('rejection' in arrival) throw new ShopError('partial', arrival.rejection);
		// A search also finds the number in an address or a note.
		const isMeant =
			shop.connection.fetches === 'events' ||
			numberKey(arrival.orderNumber ?? '') === numberKey(number);
		const found = isMeant && (await importer.order({ ...arrival, ...asked }, false));
		if (typeof found === 'string') throw new ShopError(found);
		if (found) yield [found];
	}
}

function topicsFor(host: ConnectionHost, { shop, target: { endpoint } }: Opened): string[] {
	const subscribed = connectionOf(endpoint)?.webhooks.map(({ topic }) => topic) ?? [];
	const needed = neededTopics(shop, host.settings, readWiring(endpoint.wiringSeen), []);
	return topicsToRead(shop, [...new Set([...needed, ...subscribed])]);
}

async function* takeChanged(
	taking: Taking,
	wanted: { since: number; topics: string[] },
): AsyncGenerator<Found[]> {
	const taker = new Taker(taking, wanted);
	let isWhole = true;
	for await (const page of taking.shop.api.changedSince(wanted.since, wanted.topics)) {
		yield await taker.take(page.found);
		isWhole &&= !page.isPartial;
	}
	if (!isWhole || taker.rejection) throw new ShopError('partial', taker.rejection);
}

/**
 * Reads again what the rounds have read, and the orders in the bin, which they may not ask for. It
 * never goes back before the connection: an order from then may have been booked in another way.
 */
async function* catchUp(
	inbox: Inbox,
	opened: Opened,
	from: number,
	topics: string[],
): AsyncGenerator<Found[]> {
	const { shop, target } = opened;
	const { since = Date.now(), doubtedBefore } = connectionOf(target.endpoint)?.known?.cursor ?? {};
	const deleted = shop.connection.fetches === 'orders' && shop.orders.life?.deleted?.name;
	const pages = takeChanged(
		{ inbox, shop, target: doubting(target, doubtedBefore), missed: true },
		{ since: Math.max(from, since), topics: deleted ? [...topics, deleted] : topics },
	);
	// Nobody reads what it finds. An empty page tells the asker that it is still at work.
	while (!(await pages.next()).done) yield [];
}

function pagesFor(
	host: ConnectionHost,
	inbox: Inbox,
	opened: Opened,
	wish: FetchWish,
): AsyncGenerator<Found[]> {
	if ('number' in wish) return byNumber(inbox, opened, wish);
	const topics = topicsFor(host, opened);
	if ('catchUpFrom' in wish) return catchUp(inbox, opened, wish.catchUpFrom, topics);
	const { shop, target } = opened;
	return takeChanged(
		{ inbox, shop, target, dryRun: wish.dryRun, listsEachOnce: true },
		{ since: wish.since, topics },
	);
}

/** False if nobody has asked for anything. */
export async function serveRequest(
	host: ConnectionHost,
	access: Access,
	inbox: Inbox,
	endpoint: EndpointRow,
): Promise<boolean> {
	const request = await inbox.connection.takeFetchRequest(endpoint.id, Date.now());
	if (!request) return false;
	const { id, wish } = request;
	let trouble: ShopTrouble | undefined;
	try {
		if (leavesShopAlone(endpoint)) throw new ShopError('heldAsCopy');
		const opened = await access.open(endpoint);
		for await (const found of pagesFor(host, inbox, opened, wish))
			if (!(await inbox.connection.addFetchResults(id, found, Date.now()))) break;
	} catch (error) {
		trouble = troubleOf(error, access.secrets);
	}
	await inbox.connection.endFetchRequest(id, trouble);
	return true;
}
