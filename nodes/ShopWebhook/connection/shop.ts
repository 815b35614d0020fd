// From the connection's credential to a shop that can be asked.
import { createHmac } from 'node:crypto';

import type { ShopTrouble } from '../model/connection';
import { isLoopback } from '../policy/connection/address';
import { shopName } from '../policy/orders/shops';
import { senderOf } from '../senders';
import { ShopError, type Connection, type ShopApi } from '../senders/api';
import type { Orders } from '../senders/sender';
import { Client, type Transport } from './client';

export interface Shop {
	sender: string;
	/** The same however its address is written. */
	name: string;
	connection: Connection;
	orders: Orders;
	keys: Record<string, string>;
	client: Client;
	api: ShopApi;
}

/** People paste the address of the admin or of the API, and leave out the scheme. */
function baseUrlOf(given: string, connection: Connection): string {
	const text = given || (connection.isUrlFixed ? connection.exampleUrl : '');
	const withScheme = text.includes('://') ? text : `https://${text}`;
	const url = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
	if (!url || !/^https?:$/.test(url.protocol))
		throw new ShopError('incomplete', `the shop's address, such as ${connection.exampleUrl}`);
	if (url.protocol === 'http:' && !connection.worksWithoutTls && !isLoopback(url))
		throw new ShopError('notEncrypted');
	return (
		connection.fromAdminUrl?.(url) ??
		url.origin + url.pathname.replace(/\/(wp-json|wp-admin|admin)(\/.*)?$|\/$/, '')
	);
}

/** Throws a `ShopError` if the credential cannot work. */
export function openShop(credential: Record<string, unknown>, transport: Transport): Shop {
	const text = (name: string): string => String(credential[name] ?? '').trim();
	const sender = text('shop');
	const { connection, orders } = senderOf(sender);
	if (!connection) throw new ShopError('incomplete', 'the kind of shop');
	const keys = Object.fromEntries(connection.keys.map(({ name }) => [name, text(name)]));
	const client = new Client(baseUrlOf(text('url'), connection), transport);
	const api = connection.open(client, keys);
	return { sender, name: shopName(client.baseUrl), connection, orders, keys, client, api };
}

/** Where all shops have the same address, only the key tells them apart. */
export const identityOf = (shop: Shop): string =>
	shop.connection.isUrlFixed ? `${shop.name} ${markOf('identity', shop)}` : shop.name;

/** Keyed, so that the inbox gives no way to guess the secret. */
export const markOf = (secret: string, { keys }: Shop): string =>
	createHmac('sha256', JSON.stringify(keys)).update(secret).digest('base64url').slice(0, 16);

/** Throws any other error on. A shop's words may repeat what we have sent it. */
export function troubleOf(error: unknown, secrets: string[]): ShopTrouble {
	if (!(error instanceof ShopError)) throw error;
	const { detail, ...trouble } = error.trouble;
	const hidden = secrets
		.filter(Boolean)
		.reduce((text, secret) => text?.replaceAll(secret, '[key]'), detail);
	return { ...trouble, detail: hidden?.slice(0, 255) };
}

/** For the credential's test. It changes nothing in the shop. */
export async function tryShop(
	credential: Record<string, unknown>,
	transport: Transport,
): Promise<ShopTrouble | undefined> {
	let shop: Shop | undefined;
	try {
		shop = openShop(credential, transport);
		await shop.api.listWebhooks();
		await shop.api.changedSince(shop.client.now(), [shop.orders.openingEvent]).next();
		await shop.api.checkWriting?.();
		return undefined;
	} catch (error) {
		return troubleOf(error, Object.values(shop?.keys ?? {}));
	}
}
