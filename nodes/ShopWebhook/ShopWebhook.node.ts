import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';

import { subtitle } from './n8n/editor/actionOperations';
import { actionParameters } from './n8n/editor/actionParameters';
import { credentialTest, inboxCredentials } from './n8n/editor/connection';
import { runOperation } from './n8n/operations';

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
		subtitle,
		description:
			'Look up, repair and erase what the Shop Webhook Trigger received, and compare it with the ERP',
		defaults: { name: 'Shop Webhook' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: inboxCredentials,
		properties: actionParameters,
	};

	methods = { credentialTest };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [await runOperation(this)];
	}
}
