// Opens the shop that the trigger's credentials name just now.
import { isDeepStrictEqual } from 'node:util';

import type { ImportTarget } from '../intake/imported';
import type { EndpointRow } from '../model/rows';
import { intakeOf } from '../policy/settings';
import { ShopError } from '../senders/api';
import type { ConnectionHost } from './host';
import { openShop, type Shop } from './shop';

export interface Opened {
	shop: Shop;
	target: ImportTarget;
}

export class Access {
	/** What must not be repeated from a shop's answer. */
	secrets: string[] = [];
	private last?: { data: object; shop: Shop };

	constructor(private readonly host: ConnectionHost) {}

	/** The same shop as long as the credential is, so that it keeps its token and its way of logging in. */
	async open(endpoint: EndpointRow): Promise<Opened> {
		const { host } = this;
		const [credential, data] = [await host.credential(true), await host.connectionCredential()];
		if (!credential || !data) throw new ShopError('noCredential');
		if (!this.last || !isDeepStrictEqual(this.last.data, data))
			this.last = { data, shop: openShop(data, host.transport) };
		const { shop } = this.last;
		this.secrets = [credential.secret, ...Object.values(shop.keys)];
		if (shop.sender !== credential.scheme) throw new ShopError('otherSender');
		return { shop, target: { endpoint, credential, settings: intakeOf(host.settings) } };
	}
}
