import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

import { isWellKnown, namesOfSenders, sendersInOrder } from '../nodes/ShopWebhook/senders';
import { neverRetries, type Sender } from '../nodes/ShopWebhook/senders/sender';

const onlyFor = (field: string, ...values: string[]): Pick<INodeProperties, 'displayOptions'> => ({
	displayOptions: { show: { [field]: values } },
});

const forSenders = (fits: (sender: Sender) => unknown): Pick<INodeProperties, 'displayOptions'> =>
	onlyFor('scheme', ...namesOfSenders(fits));

const keyFrom: INodeProperties = {
	displayName: 'Event ID From',
	name: 'keyFrom',
	type: 'string',
	default: '',
	placeholder: 'e.g. body:event_id or header:X-Delivery',
	hint: "What stays the same when an event is sent again, and differs for each other event. Not the order's ID.",
};

export class ShopWebhookApi implements ICredentialType {
	name = 'shopWebhookApi';

	// n8n's button for a new credential reads "Connect to", and this name without "API".
	displayName = 'Shop Webhook Secret API';

	icon: Icon = {
		light: 'file:../icons/shopWebhook.svg',
		dark: 'file:../icons/shopWebhook.dark.svg',
	};

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-shop-webhook';

	properties: INodeProperties[] = [
		{
			// n8n words its green banner itself, and shows none of the test's message.
			displayName:
				'n8n cannot ask the shop whether the secret is right. "Connection tested successfully" only means that the fields are filled in. Send a test delivery to check the secret.',
			name: 'testNotice',
			type: 'notice',
			default: '',
		},
		{
			displayName: 'Sender',
			name: 'scheme',
			type: 'options',
			default: 'shop',
			options: sendersInOrder().map(([value, { label: name, description }]) => ({
				name,
				value,
				description,
			})),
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
			...forSenders(({ signing }) => !signing.signsTime),
		},
		{
			displayName:
				'This sender never sends an event again, so whatever comes while n8n restarts is lost. In the trigger, switch on "Manage Webhooks and Fetch Orders", which fetches such orders. Or use the receiver (shop-webhook receive), which stays open.',
			name: 'receiverNotice',
			type: 'notice',
			default: '',
			...forSenders(neverRetries),
		},
		{
			displayName: 'Secret',
			name: 'secret',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			hint: "Exactly as the shop's webhook settings show it. With a connection to WooCommerce, make up a long one: the trigger tells the shop.",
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
			...forSenders(({ signing }) => signing.isAdjustable),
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
			...forSenders(({ signing }) => signing.isAdjustable),
		},
		{
			displayName: 'Signature Prefix',
			name: 'signaturePrefix',
			type: 'string',
			default: '',
			placeholder: 'e.g. sha256=',
			...forSenders(({ signing }) => signing.isAdjustable),
		},
		{
			displayName: 'Event Name From',
			name: 'eventFrom',
			type: 'string',
			default: '',
			placeholder: 'e.g. body:data.event or header:X-Event',
			hint: "Empty means the body's usual field. An event without a name is called unnamed.",
			...forSenders((sender) => !isWellKnown(sender)),
		},
		{
			displayName: 'Equal Bodies',
			name: 'equalBodies',
			type: 'options',
			default: 'byId',
			hint: 'Without an ID, only you can know what the same body means when it comes again',
			options: [
				{ name: 'Are Told Apart by an Event ID', value: 'byId' },
				{
					name: 'Are One Event, Sent Again',
					value: 'duplicate',
					description: 'Right if each body has an ID or a time of its own',
				},
				{
					name: 'Are Separate Events',
					value: 'separate',
					description: 'Right if the body only names what has changed. A retry then runs too.',
				},
			],
			...onlyFor('scheme', 'hmac'),
		},
		// The editor refuses to save only while a required text is empty.
		{
			...keyFrom,
			required: true,
			displayOptions: { show: { scheme: ['hmac'], equalBodies: ['byId'] } },
		},
		{ ...keyFrom, displayOptions: { show: { scheme: ['hmac'] }, hide: { equalBodies: ['byId'] } } },
		{ ...keyFrom, ...onlyFor('scheme', 'standardWebhooks') },
		{
			displayName: 'Test Flag From',
			name: 'testFrom',
			type: 'string',
			default: '',
			placeholder: 'e.g. body:test_mode or body:mode=sandbox',
			hint: 'An event is a test if this is true, 1 or yes, or equals the value after =',
			...forSenders((sender) => !isWellKnown(sender)),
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
