import type {
	IExecuteFunctions,
	IHookFunctions,
	INodeExecutionData,
	INodeType,
	INodeTypeDescription,
	ITriggerFunctions,
	ITriggerResponse,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';

import { credentialTest, triggerCredentials } from './n8n/editor/connection';
import { executeInEditor } from './n8n/editor/executeInEditor';
import { triggerHints, triggerSubtitle, WAITING } from './n8n/editor/hints';
import { listSampleEvents, prepareRehearsal } from './n8n/editor/rehearsal';
import { examineOrder } from './n8n/editor/testedOrder';
import { triggerParameters } from './n8n/editor/triggerParameters';
import { webhookAtPath } from './n8n/editor/webhook';
import { guardTestRun } from './n8n/engine/testRuns';
import { watchEditorRuns } from './n8n/engine/testRuns/hook';
import { executeTrigger } from './n8n/execute';
import { shared } from './n8n/shared';
import { startTrigger } from './n8n/trigger';
import { receive } from './n8n/webhook';
import { OUTPUTS_EXPRESSION } from './policy/outputs';

shared.bootGuard.start();
shared.shortWay.start();
watchEditorRuns((run) => guardTestRun(run, examineOrder));

// These texts cannot depend on a parameter, so they must hold with a connection and without one.
const WHERE_EVENTS_GO =
	"Once this workflow is published, real events come to the <b>Production URL</b>. They show in the <a data-key='executions'>executions list</a>, not here. The <b>Test URL</b> works only while the editor is listening.";

export class ShopWebhookTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Shop Webhook Trigger',
		name: 'shopWebhookTrigger',
		icon: {
			light: 'file:../../icons/shopWebhook.svg',
			dark: 'file:../../icons/shopWebhook.dark.svg',
		},
		group: ['trigger'],
		// Only a node of version 1 can keep n8n from parsing the body before it is verified.
		version: 1,
		subtitle: triggerSubtitle,
		description: 'Verifies and stores signed shop webhooks, then runs the workflow for each event',
		defaults: { name: 'Shop Webhook Trigger' },
		eventTriggerDescription: WAITING,
		activationMessage: "The shop's events now run this workflow.",
		triggerPanel: {
			header: 'No order yet? Set "Test With" to a sample event',
			executionsHelp: { active: WHERE_EVENTS_GO, inactive: WHERE_EVENTS_GO },
			activationHint: {
				active:
					'To stop events from running, use Pause in the Shop Webhook node. While the workflow is unpublished, deliveries are refused.',
				inactive: 'Deliveries to the Production URL are refused until the workflow is published.',
			},
		},
		hints: triggerHints,
		inputs: [],
		outputs: `={{ ${OUTPUTS_EXPRESSION}.map((output) => ({ type: 'main', displayName: output.displayName })) }}`,
		credentials: triggerCredentials,
		webhooks: [webhookAtPath('default', 'POST')],
		properties: triggerParameters,
	};

	methods = { credentialTest, loadOptions: { listSampleEvents } };

	// n8n calls these when it starts to listen. The shop's webhooks are the running trigger's to look after.
	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				await prepareRehearsal(this);
				return true;
			},
			async create(this: IHookFunctions): Promise<boolean> {
				return true;
			},
			async delete(this: IHookFunctions): Promise<boolean> {
				return true;
			},
		},
	};

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return await receive(this);
	}

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		return await startTrigger(this);
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return this.getMode() === 'manual' ? await executeInEditor(this) : await executeTrigger(this);
	}
}
