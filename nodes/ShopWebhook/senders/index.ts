import type { SchemeName } from '../verify/credential';
import { hmac } from './hmac';
import type { Sender } from './sender';
import { shop } from './shop';
import { shopify } from './shopify';
import { standardWebhooks } from './standardWebhooks';
import { stripe } from './stripe';
import { woocommerce } from './woocommerce';

export const SENDERS: Record<SchemeName, Sender> = {
	shop,
	shopify,
	woocommerce,
	stripe,
	standardWebhooks,
	hmac,
};

export const isSender = (name: string): name is SchemeName => Object.hasOwn(SENDERS, name);

/** An endpoint's sender is not known until its credential has been read. */
export const senderOf = (name: string | null | undefined): Sender =>
	SENDERS[name && isSender(name) ? name : 'hmac'];
