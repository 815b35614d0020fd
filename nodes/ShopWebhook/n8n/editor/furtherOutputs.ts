import type { INodeProperties } from 'n8n-workflow';

export const furtherOutputs: INodeProperties = {
	displayName: 'Further Outputs',
	name: 'furtherOutputs',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Add Output',
	// Never hidden: the editor would empty it whenever Outputs is changed.
	default: {},
	options: [
		{
			displayName: 'Output',
			name: 'output',
			values: [
				{
					displayName: 'For',
					name: 'event',
					type: 'options',
					noDataExpression: true,
					default: 'named',
					options: [
						{ name: 'An Event by Name', value: 'named' },
						{
							name: 'Another Endpoint Was Switched Off',
							value: 'notification.webhook_disabled',
							description: 'The event notification.webhook_disabled',
						},
						{ name: 'All Other Events', value: '*', description: 'Whatever no other output takes' },
						{
							name: 'Nothing (Not in Use)',
							value: 'unused',
							description: 'Keeps the outputs after it in their places',
						},
					],
				},
				{
					displayName: 'Event Name',
					name: 'pattern',
					type: 'string',
					noDataExpression: true,
					required: true,
					default: '',
					placeholder: 'e.g. customer*',
					description: "The event's name as your shop sends it. A * stands for any text.",
					displayOptions: { show: { event: ['named'] } },
				},
				{
					displayName: 'Label',
					name: 'label',
					type: 'string',
					noDataExpression: true,
					default: '',
					description: "Shown on the canvas instead of the event's name",
				},
			],
		},
	],
};
