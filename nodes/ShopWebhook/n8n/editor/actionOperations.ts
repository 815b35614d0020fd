import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';

export const operations: INodeProperties[] = [
	{
		displayName: 'Resource',
		name: 'resource',
		type: 'options',
		noDataExpression: true,
		default: 'event',
		options: [
			{ name: 'Delivery', value: 'delivery', description: 'One request, accepted or rejected' },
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
				name: 'Compare',
				value: 'compare',
				action: 'Compare orders with the ERP',
				description:
					"Check that each of the shop's orders is in the ERP, once, with the right total",
			},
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
				name: 'Import',
				value: 'import',
				action: 'Import an order',
				description: 'Let an order that was fetched from the shop run, unless it is known',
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
				description: 'Start an event over from the trigger',
			},
			{
				name: 'Resume',
				value: 'resume',
				action: 'Resume an event',
				description: 'Go on from where an event stopped',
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
				description: 'List deliveries, with the cause of each rejection',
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
				name: 'Acknowledge Gap',
				value: 'acknowledgeGap',
				action: 'Acknowledge a gap in deliveries',
				description:
					'Say that a time without deliveries, or a lost inbox, was compared with the shop',
			},
			{
				name: 'Answer',
				value: 'answer',
				action: 'Answer a question about a copy',
				description: 'Say what a second workflow, a second shop or a new address of n8n means',
			},
			{
				name: 'Confirm Wiring',
				value: 'confirmWiring',
				action: 'Confirm the wiring of an endpoint',
				description:
					'Accept wires that were made for other events, were taken away, or book one sale twice',
			},
			{
				name: 'Fetch',
				value: 'fetch',
				action: 'Fetch orders from the shop',
				description:
					"Let the connected shop's orders and changes since a time run, unless they are known",
			},
			{
				name: 'Get Health',
				value: 'getHealth',
				action: 'Get the health of endpoints',
				description: 'Get a verdict and figures for each endpoint',
			},
			{
				name: 'Hand Over',
				value: 'handOver',
				action: 'Hand an endpoint over',
				description: 'Let n8n go on under a new address, or another n8n process the endpoint',
			},
			{
				name: 'Pause',
				value: 'pause',
				action: 'Pause an endpoint',
				description: 'Store and answer deliveries, but run nothing',
			},
			{
				name: 'Remove',
				value: 'remove',
				action: 'Remove an endpoint',
				description: 'Delete an endpoint whose workflow is gone, with all its events',
			},
			{
				name: 'Unpause',
				value: 'unpause',
				action: 'Unpause an endpoint',
				description: 'Let events run again',
			},
		],
	},
];

const [resources, ...perResource] = operations.map(({ options }) =>
	(options as INodePropertyOptions[]).map(({ value, name }): [string, string] => [
		String(value),
		name,
	]),
);
const nameOf = (names: Array<[value: string, name: string]>, parameter: string): string =>
	`(${JSON.stringify(Object.fromEntries(names))})[$parameter.${parameter}]`;

/** Such as "Event: Get Many". */
export const subtitle = `={{ ${nameOf(resources, 'resource')} + ': ' + ${nameOf(perResource.flat(), 'operation')} }}`;
