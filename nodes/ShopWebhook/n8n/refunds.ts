// WooCommerce's deliveries have neither the lines of a refund nor its date, so its API is asked.
import type { IExecuteFunctions } from 'n8n-workflow';

import { openShop, troubleOf } from '../connection/shop';
import type { Inbox } from '../inbox';
import type { Admission } from '../inbox/queue/admission';
import type { Outcome } from '../model/outcome';
import { contentOf, listedRefund, storedBody } from '../policy/item';
import { refundIdIn } from '../policy/orders/ledger';
import { shopIn, shopName, shopsOf } from '../policy/orders/shops';
import { senderOf } from '../senders';
import { ShopError, type ShopApi } from '../senders/api';
import type { Json } from '../verify/body';
import { BEAT_MS } from '../worker/attempt';
import { readCredentialData } from './credentials';
import { CONNECTION_CREDENTIAL, transportOf } from './shopConnection';

type Read = Awaited<ReturnType<NonNullable<ShopApi['readRefund']>>>;

async function askShop(
	context: IExecuteFunctions,
	{ event, endpoint, body }: Admission,
	id: string,
): Promise<Read | Outcome> {
	const data = await readCredentialData(context, CONNECTION_CREDENTIAL).catch(() => undefined);
	try {
		if (!data) throw new ShopError('noCredential');
		const shop = openShop(data, transportOf(context.helpers));
		const { headers, body: order } = contentOf(event, body);
		// Ids repeat between shops, and the connection is to one of them.
		const isItsShop =
			shopsOf(endpoint).length < 2 || shopName(shopIn(shop.sender, headers)) === shop.name;
		return isItsShop ? await shop.api.readRefund?.(order, id) : undefined;
	} catch (error) {
		return { kind: 'shopAway', trouble: troubleOf(error, Object.values(data ?? {}).map(String)) };
	}
}

/** The item's `refund`, if the event is one; or why it does not run now. */
export async function findRefund(
	context: IExecuteFunctions,
	inbox: Inbox,
	admission: Admission,
): Promise<{ refund?: Json } | Outcome> {
	const { event, endpoint } = admission;
	if (admission.refund) return { refund: storedBody(admission.refund) };
	const { name, isOurs } = senderOf(endpoint.sender).orders.life?.refund ?? {};
	if (event.name !== name) return {};
	const listed = listedRefund(event, storedBody(admission.body), endpoint.sender);
	const id = refundIdIn(event.happening);
	if (!isOurs || id === undefined) return { refund: listed };

	// A person who replays it has answered the question of its date.
	const since = event.replays > 0 ? null : event.runsIfAfter;
	const beat = setInterval(
		() => void inbox.queue.renewLease(event, Date.now()).catch(() => {}),
		BEAT_MS,
	);
	const read = await Promise.resolve(
		endpoint.connects ? askShop(context, admission, id) : undefined,
	).finally(() => clearInterval(beat));
	if (read && 'kind' in read) return read;
	if (since !== null && (read?.at ?? 0) < since)
		return { kind: 'ignored', bar: read?.at === undefined ? 'undated' : 'earlier' };
	if (!read) return { refund: listed };

	const refund = { ...(listed as object), ...(read.refund as object) };
	await inbox.orders.keepRefund(event.id, JSON.stringify(refund));
	return { refund };
}
