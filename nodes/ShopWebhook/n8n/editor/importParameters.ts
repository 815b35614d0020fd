import type { INodeProperties } from 'n8n-workflow';

import { endpoint } from './actionFilters';

const displayOptions = { show: { operation: ['import'] } };

export const importParameters: INodeProperties[] = [
	{
		displayName: 'Order',
		name: 'body',
		type: 'json',
		required: true,
		default: '={{ $json }}',
		description:
			"One order, in the shape that the trigger's steps expect in the body of a delivery",
		displayOptions,
	},
	{
		displayName: 'Since',
		name: 'since',
		type: 'dateTime',
		required: true,
		default: '',
		description: 'Orders that were created at this time or later',
		displayOptions: { show: { operation: ['fetch'] } },
	},
	{
		displayName: 'Dry Run',
		name: 'dryRun',
		type: 'boolean',
		default: false,
		description: 'Whether to only say what would happen to each order, and store nothing',
		hint: 'Without it, unknown orders really run, also when you test this step in the editor',
		displayOptions: { show: { operation: ['import', 'fetch'] } },
	},
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		displayOptions,
		options: [
			{
				displayName: 'Created At',
				name: 'createdAt',
				type: 'dateTime',
				default: '',
				description:
					'When the order was placed, if it does not say so in a usual field. After a restore, this tells new orders from those that may have run.',
			},
			endpoint,
			{
				displayName: 'Event Name',
				name: 'eventName',
				type: 'string',
				default: '',
				placeholder: 'e.g. order_created',
				description: 'The event that opens an order, for a sender that has its own name for it',
			},
			{
				displayName: 'Shop',
				name: 'shop',
				type: 'string',
				default: '',
				placeholder: 'e.g. my-shop.myshopify.com',
				description:
					'Needed if several shops send to the endpoint. Write it as their deliveries name it.',
			},
		],
	},
];
