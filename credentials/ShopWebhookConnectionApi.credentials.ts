import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

import { WITHOUT_TLS } from '../nodes/ShopWebhook/messages/senderWarnings';
import { PLAIN_HTTP } from '../nodes/ShopWebhook/policy/settings';
import { sendersInOrder } from '../nodes/ShopWebhook/senders';

const SHOPS = sendersInOrder().flatMap(([name, { label, connection }]) =>
	connection ? [{ name, label, connection }] : [],
);

const fieldsOfShops = SHOPS.flatMap(({ name: shop, connection }): INodeProperties[] => {
	const { exampleUrl, isUrlFixed, keys } = connection;
	const text = {
		type: 'string',
		default: '',
		displayOptions: { show: { shop: [shop] } },
	} satisfies Partial<INodeProperties>;
	const address = isUrlFixed
		? { placeholder: exampleUrl, hint: 'Leave it empty' }
		: { placeholder: `e.g. ${exampleUrl}`, required: true };
	return [
		{ ...text, ...address, displayName: 'Address', name: 'url' },
		// n8n drops the message of a credential test that succeeds.
		{
			displayName: WITHOUT_TLS,
			name: 'tlsNotice',
			type: 'notice',
			default: '',
			displayOptions: { show: { shop: [shop], url: [{ _cnd: { regex: PLAIN_HTTP.source } }] } },
		},
		...keys.map(({ name, label, hint, isSecret }) => ({
			...text,
			displayName: label,
			name,
			hint,
			typeOptions: { password: isSecret },
		})),
	];
});

export class ShopWebhookConnectionApi implements ICredentialType {
	name = 'shopWebhookConnectionApi';

	displayName = 'Shop Admin API';

	icon: Icon = {
		light: 'file:../icons/shopWebhook.svg',
		dark: 'file:../icons/shopWebhook.dark.svg',
	};

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-shop-webhook';

	properties: INodeProperties[] = [
		{
			displayName: 'Shop',
			name: 'shop',
			type: 'options',
			default: 'woocommerce',
			options: SHOPS.map(({ name: value, label }) => ({ name: label, value })),
		},
		...fieldsOfShops,
	];
}
