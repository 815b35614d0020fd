import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

const onlyFor = (field: string, ...values: string[]): Pick<INodeProperties, 'displayOptions'> => ({
	displayOptions: { show: { [field]: values } },
});

export class ShopWebhookApi implements ICredentialType {
	name = 'shopWebhookApi';

	displayName = 'Shop Webhook API';

	icon: Icon = {
		light: 'file:../icons/shopWebhook.svg',
		dark: 'file:../icons/shopWebhook.dark.svg',
	};

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-shop-webhook';

	properties: INodeProperties[] = [
		{
			displayName: 'Sender',
			name: 'scheme',
			type: 'options',
			default: 'shop',
			options: [
				{ name: 'Shop', value: 'shop', description: 'Signs in the header X-Shop-Signature' },
				{ name: 'Shopify', value: 'shopify' },
				{ name: 'Standard Webhooks', value: 'standardWebhooks' },
				{ name: 'Stripe', value: 'stripe' },
				{ name: 'WooCommerce', value: 'woocommerce' },
				{ name: 'Other (HMAC-SHA256 of the Body)', value: 'hmac' },
			],
		},
		{
			displayName: 'In the trigger, set "Outputs" to match this sender.',
			name: 'outputsNotice',
			type: 'notice',
			default: '',
			displayOptions: { hide: { scheme: ['shop'] } },
		},
		{
			displayName:
				'This sender signs no time, so there is no replay window: someone who has captured a request can send it again. Use HTTPS only.',
			name: 'noWindowNotice',
			type: 'notice',
			default: '',
			...onlyFor('scheme', 'hmac', 'shopify', 'woocommerce'),
		},
		{
			displayName: 'Secret',
			name: 'secret',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			hint: "From the shop's webhook settings. Saving checks the fields locally; only a delivery shows that the secret is right.",
		},
		{
			displayName: 'Previous Secret',
			name: 'previousSecret',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			hint: 'Accepted as well, while you change the secret. Otherwise leave it empty.',
		},
		{
			displayName: 'Signature Header',
			name: 'signatureHeader',
			type: 'string',
			default: 'X-Signature',
			...onlyFor('scheme', 'hmac'),
		},
		{
			displayName: 'Signature Encoding',
			name: 'signatureEncoding',
			type: 'options',
			default: 'hex',
			options: [
				{ name: 'Hex', value: 'hex' },
				{ name: 'Base64', value: 'base64' },
			],
			...onlyFor('scheme', 'hmac'),
		},
		{
			displayName: 'Signature Prefix',
			name: 'signaturePrefix',
			type: 'string',
			default: '',
			placeholder: 'e.g. sha256=',
			...onlyFor('scheme', 'hmac'),
		},
		{
			displayName: 'Extra Authentication',
			name: 'authentication',
			type: 'options',
			default: 'none',
			description: 'Checked as well as the signature, never instead of it',
			options: [
				{ name: 'None', value: 'none' },
				{ name: 'Basic', value: 'basic' },
				{ name: 'Bearer Token', value: 'bearer' },
				{ name: 'API Key in a Header', value: 'header' },
			],
		},
		{
			displayName: 'User',
			name: 'user',
			type: 'string',
			default: '',
			...onlyFor('authentication', 'basic'),
		},
		{
			displayName: 'Password',
			name: 'password',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			...onlyFor('authentication', 'basic'),
		},
		{
			displayName: 'Token',
			name: 'token',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			...onlyFor('authentication', 'bearer'),
		},
		{
			displayName: 'Header Name',
			name: 'headerName',
			type: 'string',
			default: '',
			placeholder: 'e.g. X-Api-Key',
			...onlyFor('authentication', 'header'),
		},
		// eslint-disable-next-line @n8n/community-nodes/credential-unnecessary-password -- an API key
		{
			displayName: 'Header Value',
			name: 'headerValue',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			...onlyFor('authentication', 'header'),
		},
	];
}
