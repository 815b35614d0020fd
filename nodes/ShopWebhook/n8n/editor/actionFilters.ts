import type { INodeProperties } from 'n8n-workflow';

export const endpoint: INodeProperties = {
	displayName: 'Endpoint',
	name: 'endpoint',
	type: 'string',
	default: '',
	placeholder: 'e.g. shop-orders',
	description: "The trigger's path",
};

const identity: INodeProperties[] = [
	endpoint,
	{
		displayName: 'Event Name',
		name: 'name',
		type: 'string',
		default: '',
		placeholder: 'e.g. order.created',
	},
	{ displayName: 'Idempotency Key', name: 'idempotencyKey', type: 'string', default: '' },
];

const time: INodeProperties[] = [
	{ displayName: 'Received After', name: 'receivedAfter', type: 'dateTime', default: '' },
	{ displayName: 'Received Before', name: 'receivedBefore', type: 'dateTime', default: '' },
];

const filters = (resource: string, options: INodeProperties[]): INodeProperties => ({
	displayName: 'Filters',
	name: 'filters',
	type: 'collection',
	placeholder: 'Add Filter',
	default: {},
	displayOptions: { show: { resource: [resource], operation: ['getAll'] } },
	options,
});

export const eventFilters = filters('event', [
	...identity,
	{
		displayName: 'Order Value',
		name: 'orderValue',
		type: 'string',
		default: '',
		placeholder: 'e.g. 4711',
		description:
			'The exact value of the trigger\'s "Order By Field". Much quicker than a text search.',
	},
	...time,
	{
		displayName: 'Status',
		name: 'status',
		type: 'options',
		default: 'failed',
		options: [
			{ name: 'Done', value: 'done' },
			{ name: 'Failed', value: 'failed' },
			{ name: 'Ignored', value: 'ignored' },
			{ name: 'Pending', value: 'pending' },
			{ name: 'Running', value: 'running' },
			{ name: 'Waiting', value: 'waiting' },
		],
	},
	{
		displayName: 'Text in Body',
		name: 'text',
		type: 'string',
		default: '',
		placeholder: 'e.g. 4711',
		description: 'Any text in the body, even inside another word or number: 4711 also finds 47115',
	},
	{
		displayName: 'Value in Body',
		name: 'value',
		type: 'string',
		default: '',
		placeholder: 'e.g. 4711 or ann@example.com',
		description: 'A whole number, word or address in the body: 4711 does not find 47115',
	},
]);

export const deliveryFilters = filters('delivery', [
	...identity,
	{
		displayName: 'Judgement',
		name: 'outcome',
		type: 'options',
		default: 'refused',
		options: [
			{ name: 'Accepted', value: 'accepted' },
			{ name: 'Rejected', value: 'refused' },
		],
	},
	...time,
]);
