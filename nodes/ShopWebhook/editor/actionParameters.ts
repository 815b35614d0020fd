import type { INodeProperties } from 'n8n-workflow';

import { deliveryFilters, endpoint, eventFilters } from './actionFilters';
import { inbox } from './connection';

const BY_KEY = ['erase', 'get', 'markDone', 'replay'];

const operations: INodeProperties[] = [
	{
		displayName: 'Resource',
		name: 'resource',
		type: 'options',
		noDataExpression: true,
		default: 'event',
		options: [
			{ name: 'Delivery', value: 'delivery', description: 'One request, accepted or refused' },
			{ name: 'Endpoint', value: 'endpoint', description: "One trigger's URL" },
			{ name: 'Event', value: 'event', description: 'What a delivery carried, stored once' },
		],
	},
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		displayOptions: { show: { resource: ['event'] } },
		default: 'getAll',
		options: [
			{
				name: 'Erase',
				value: 'erase',
				action: 'Erase an event',
				description: 'Remove the body for good, and keep the key',
			},
			{
				name: 'Get',
				value: 'get',
				action: 'Get an event',
				description: 'Get an event with its deliveries and attempts',
			},
			{
				name: 'Get Many',
				value: 'getAll',
				action: 'Get many events',
				description: 'Find events, newest first',
			},
			{
				name: 'Mark Done',
				value: 'markDone',
				action: 'Mark an event as done',
				description: 'Close an event that was repaired in another way',
			},
			{
				name: 'Replay',
				value: 'replay',
				action: 'Replay an event',
				description: 'Run an event again, or a pending one now',
			},
		],
	},
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		displayOptions: { show: { resource: ['delivery'] } },
		default: 'getAll',
		options: [
			{
				name: 'Get Many',
				value: 'getAll',
				action: 'Get many deliveries',
				description: 'List deliveries, with the cause of each refusal',
			},
		],
	},
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		displayOptions: { show: { resource: ['endpoint'] } },
		default: 'getHealth',
		options: [
			{
				name: 'Get Health',
				value: 'getHealth',
				action: 'Get the health of endpoints',
				description: 'Get a verdict and figures for each endpoint',
			},
		],
	},
];

export const actionParameters: INodeProperties[] = [
	inbox,
	...operations,
	{
		displayName: 'Idempotency Key',
		name: 'idempotencyKey',
		type: 'string',
		required: true,
		default: '',
		description: "The event's key, from Get Many or from an alert",
		displayOptions: { show: { operation: BY_KEY } },
	},
	{
		displayName: 'Allow Repeating Steps',
		name: 'allowRepeat',
		type: 'boolean',
		default: false,
		description:
			'Whether to replay a failed event that was partly done or whose outcome is unknown. A step such as a charge may then happen twice.',
		displayOptions: { show: { operation: ['replay'] } },
	},
	{
		displayName: 'Return All',
		name: 'returnAll',
		type: 'boolean',
		default: false,
		description: 'Whether to return all results or only up to a given limit',
		displayOptions: { show: { operation: ['getAll'] } },
	},
	{
		displayName: 'Limit',
		name: 'limit',
		type: 'number',
		typeOptions: { minValue: 1 },
		default: 50,
		description: 'Max number of results to return',
		displayOptions: { show: { operation: ['getAll'], returnAll: [false] } },
	},
	eventFilters,
	deliveryFilters,
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		displayOptions: { show: { operation: [...BY_KEY, 'getHealth'] } },
		options: [endpoint],
	},
];
