// Several shops can send to one endpoint, and their orders' ids can be the same.
import type { EndpointRow } from '../../model/rows';
import { senderOf } from '../../senders';

type HasShops = Pick<EndpointRow, 'shops'>;

export const shopIn = (
	sender: string | null | undefined,
	headers: Record<string, string>,
): string =>
	senderOf(sender)
		.orders.shopHeaders?.map((name) => headers[name])
		.find(Boolean) ?? '';

/** `https://www.Shop.example/` is `shop.example`. Shops can differ by their path alone. */
export const shopName = (address: string): string =>
	address.toLowerCase().replace(/^(https?:\/\/)?(www\.)?|\/$/g, '');

export const shopsOf = ({ shops }: HasShops): string[] => JSON.parse(shops ?? '[]') as string[];

export const findShop = (endpoint: HasShops, address: string): string | undefined =>
	shopsOf(endpoint).find((shop) => shopName(shop) === shopName(address));
