import {
	NodeConnectionTypes,
	NodeOperationError,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';

import { runOperation } from './actions/operations';
import { actionParameters } from './editor/actionParameters';
import { credentialTest } from './editor/connection';
import { describeError } from './failures';

export class ShopWebhook implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Shop Webhook',
		name: 'shopWebhook',
		icon: {
			light: 'file:../../icons/shopWebhook.svg',
			dark: 'file:../../icons/shopWebhook.dark.svg',
		},
		group: ['transform'],
		version: 1,
		subtitle: '={{ $parameter.operation + ": " + $parameter.resource }}',
		description: 'Look up, replay and erase the events that the Shop Webhook Trigger received',
		defaults: { name: 'Shop Webhook' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: [
			{ name: 'shopWebhookApi', required: true, testedBy: 'testShop' },
			{
				name: 'shopWebhookInboxApi',
				displayName: 'Postgres Inbox',
				required: true,
				testedBy: 'testInbox',
				displayOptions: { show: { inbox: ['postgres'] } },
			},
		],
		properties: actionParameters,
	};

	methods = { credentialTest };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const results: INodeExecutionData[] = [];
		for (let item = 0; item < this.getInputData().length; item++) {
			try {
				for (const json of await runOperation(this, item))
					results.push({ json, pairedItem: { item } });
			} catch (error) {
				if (!this.continueOnFail()) {
					throw new NodeOperationError(this.getNode(), error as Error, { itemIndex: item });
				}
				results.push({ json: { error: describeError(error) }, pairedItem: { item } });
			}
		}
		return [results];
	}
}
