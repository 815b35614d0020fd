import type { INodeProperties } from 'n8n-workflow';

import { sendersInOrder } from '../../senders';
import { connect, inbox } from './connection';
import { furtherOutputs } from './furtherOutputs';
import { triggerOptions } from './triggerOptions';
import { rawBodyFlag } from './webhook';

const path: INodeProperties = {
	displayName: 'Path',
	name: 'path',
	type: 'string',
	noDataExpression: true,
	required: true,
	default: '',
	placeholder: 'e.g. shop-orders',
	description: 'The last part of the URL',
};

const urlNotices: INodeProperties[] = [
	{
		displayName:
			'Publish the workflow, then enter the Production URL from "Webhook URLs" above in the shop.',
		name: 'urlNotice',
		type: 'notice',
		default: '',
		displayOptions: { show: { connect: [false] } },
	},
	{
		displayName:
			'Only a person can make the endpoint in Stripe. Enter the Production URL from "Webhook URLs" above there, and its signing secret in the credential.',
		name: 'stripeUrlNotice',
		type: 'notice',
		default: '',
		displayOptions: { show: { connect: [true], routing: ['stripe'] } },
	},
];

const outputsOfSenders = sendersInOrder().flatMap(([value, { label, outputs }]) => {
	const description = `${outputs?.map(([name]) => name).join(', ')}, Test`;
	return outputs ? [{ name: `For ${label}`, value, description }] : [];
});

const routings = [
	{
		name: 'For Another Sender',
		value: 'other',
		description: 'Any event, test. Keeps only the first two wires.',
	},
	...outputsOfSenders,
	{
		name: 'Single Output',
		value: 'single',
		description: 'All events on one output, which can be pinned. Keeps only the first wire.',
	},
];

const routing: INodeProperties = {
	displayName: 'Outputs',
	name: 'routing',
	type: 'options',
	noDataExpression: true,
	default: 'shop',
	description: 'Choose the same sender as in the credential',
	hint: 'Choose this before you wire. n8n deletes the wires of outputs that go away.',
	options: routings,
};

const outputNotices: INodeProperties[] = [
	{
		displayName:
			'Wires stay in their places when an output is deleted or moved, or Outputs is changed. Check them afterwards, or set an output to "Nothing" instead of deleting it.',
		name: 'wiresNotice',
		type: 'notice',
		default: '',
		displayOptions: {
			show: { '/furtherOutputs.output[0].event': [{ _cnd: { exists: true } }] },
			hide: { routing: ['single'] },
		},
	},
	{
		displayName: 'With a single output, further outputs are kept but not used.',
		name: 'singleNotice',
		type: 'notice',
		default: '',
		displayOptions: { show: { routing: ['single'] } },
	},
];

// The editor compares these as text, so it does not see a change inside a list.
const OUTPUT_FIELDS = Array.from({ length: 30 }, (_, row) =>
	['event', 'pattern'].map((field) => `furtherOutputs.output[${row}].${field}`),
).flat();

const testWith: INodeProperties[] = [
	{
		displayName: 'Test With',
		name: 'testWith',
		type: 'options',
		noDataExpression: true,
		default: 'delivery',
		description: 'What the trigger runs with in the editor. Production is not affected.',
		options: [
			{ name: 'A Delivery to the Test URL', value: 'delivery' },
			{
				name: 'A Sample Event',
				value: 'sample',
				description: 'Invented data with a new number each time. It is really booked.',
			},
			{
				name: 'A Stored Event',
				value: 'stored',
				description: 'A real one from the inbox. It is not booked.',
			},
			{
				name: 'My Own Event',
				value: 'own',
				description: 'Pasted JSON. Unlike mock data, it leaves by its own output.',
			},
		],
	},
	{
		displayName: 'Sample Event Name or ID',
		name: 'sampleEvent',
		type: 'options',
		typeOptions: {
			loadOptionsMethod: 'listSampleEvents',
			loadOptionsDependsOn: ['routing', ...OUTPUT_FIELDS],
		},
		default: '',
		description:
			'Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
		hint: 'Samples are invented. For your own event, this counts only if its body does not name one.',
		displayOptions: { show: { testWith: ['sample', 'own'] } },
	},
	{
		displayName: 'Body',
		name: 'ownBody',
		type: 'json',
		default: '{}',
		description:
			'What the sender would send. If it names its event, that counts. It is saved with the workflow, so leave real customers out.',
		displayOptions: { show: { testWith: ['own'] } },
	},
	{
		displayName: 'Order Number or Key',
		name: 'storedKey',
		type: 'string',
		default: '',
		hint: 'Empty means the newest event. Nothing is booked: each step shows what it would send.',
		displayOptions: { show: { testWith: ['stored'] } },
	},
];

export const triggerParameters = [
	path,
	...urlNotices,
	// The editor puts the credentials beside these two.
	connect,
	inbox,
	routing,
	furtherOutputs,
	...outputNotices,
	...testWith,
	triggerOptions,
	rawBodyFlag,
];
