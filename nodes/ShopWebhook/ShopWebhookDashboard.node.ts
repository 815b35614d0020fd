import type {
	INodeType,
	INodeTypeDescription,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';

import { serveDashboard } from './n8n/dashboard';
import { dashboardLifecycle } from './n8n/dashboardAddress';
import { credentialTest, inboxCredentials } from './n8n/editor/connection';
import { dashboardParameters } from './n8n/editor/dashboardParameters';
import { dashboardSubtitle, pathHint } from './n8n/editor/hints';
import { webhookAtPath } from './n8n/editor/webhook';

const HOW =
	'Publish this workflow, and open the <b>Production URL</b> in a browser. Looking starts no execution.';

export class ShopWebhookDashboard implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Shop Webhook Dashboard',
		name: 'shopWebhookDashboard',
		icon: {
			light: 'file:../../icons/shopWebhook.svg',
			dark: 'file:../../icons/shopWebhook.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: dashboardSubtitle,
		hints: [pathHint],
		description: 'Serves pages where staff find an order and get it moving, without an n8n login',
		defaults: { name: 'Shop Webhook Dashboard' },
		eventTriggerDescription: 'Open the Test URL in a browser, and stop listening when you are done',
		activationMessage: "Open the dashboard's Production URL in a browser.",
		triggerPanel: {
			header: 'The dashboard is a web page',
			executionsHelp: { active: HOW, inactive: HOW },
		},
		inputs: [],
		outputs: [],
		credentials: [
			{
				name: 'shopWebhookDashboardApi',
				displayName: 'Login for Staff',
				required: true,
				testedBy: 'testDashboard',
			},
			...inboxCredentials,
		],
		webhooks: [
			webhookAtPath('default', 'GET'),
			{ ...webhookAtPath('setup', 'POST'), ndvHideUrl: true },
		],
		properties: dashboardParameters,
	};

	methods = { credentialTest };

	webhookMethods = dashboardLifecycle;

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return serveDashboard(this);
	}
}
