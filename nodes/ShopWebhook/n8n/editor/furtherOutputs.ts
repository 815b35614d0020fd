import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';

import { LIFE, type LifeKind } from '../../model/order';
import { SENDERS } from '../../senders';

const WHEN: Record<LifeKind, [label: string, description: string]> = {
	paid: ['Paid', 'Once, when an order is paid'],
	shipped: ['Completed', 'Once, when an order is completed or shipped'],
	edited: ['Edited', 'Each time an order is edited'],
	refund: ['Refunded', 'Once for each refund, in part or in full'],
	cancelled: ['Cancelled', 'When an order is cancelled'],
	deleted: ['Deleted', 'When an order is deleted'],
};

/** What can happen to an order, as far as the chosen shop's first outputs do not have it. */
const lifeOptions = Object.entries(SENDERS).flatMap(([routing, { outputs = [], orders }]) => {
	const events = [
		...LIFE.map((kind) => [orders.life?.[kind]?.name, ...WHEN[kind]]),
		[orders.updateEvent, 'Updated', 'After any change, with the whole order'],
	];
	return events.flatMap(([value, name = '', when]): INodePropertyOptions[] => {
		if (!value || outputs.some(([, event]) => event === value)) return [];
		const displayOptions = { show: { '/routing': [routing] } };
		return [{ name, value, description: `${when} (${value})`, displayOptions }];
	});
});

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
						...lifeOptions,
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
