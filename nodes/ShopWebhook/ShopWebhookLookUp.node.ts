import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';

import { letOutInEditor } from './n8n/engine/lookUps/inEditor';
import { DEFAULT_AFTER_SECONDS } from './n8n/engine/lookUps/wiring';

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- it only marks a branch
export class ShopWebhookLookUp implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Shop Webhook Look-Up',
		name: 'shopWebhookLookUp',
		icon: {
			light: 'file:../../icons/shopWebhook.svg',
			dark: 'file:../../icons/shopWebhook.dark.svg',
		},
		group: ['transform'],
		version: 1,
		subtitle: 'When a call is in doubt',
		description: 'Asks the ERP whether a call that got no clear answer was booked',
		defaults: { name: 'Look-Up' },
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		properties: [
			{
				displayName:
					"Wire this node to the output of a step that books, beside the steps that follow. It lets out the item that the step was given. Behind it, search the ERP for what the step books, and end with that one record or with none. The record must show the order's number, and have what later steps read of the step's answer.",
				name: 'notice',
				type: 'notice',
				default: '',
			},
			{
				displayName: 'Send Again After (Seconds)',
				name: 'afterSeconds',
				type: 'number',
				noDataExpression: true,
				typeOptions: { minValue: 1 },
				default: DEFAULT_AFTER_SECONDS,
				description:
					'If nothing is found, the ERP may still be at work. It is asked again after this time, and only then does the call go out again.',
			},
		],
	};

	/** In a workflow with our trigger, that stands in for this and decides what is let out. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [this.getMode() === 'manual' ? letOutInEditor(this) : []];
	}
}
