import type { INodeProperties } from 'n8n-workflow';

import { comparisonParameters } from './actionComparison';
import { deliveryFilters, endpoint, eventFilters } from './actionFilters';
import { operations } from './actionOperations';
import { answerParameters } from './answerParameters';
import { inbox } from './connection';
import { importParameters } from './importParameters';

const BY_KEY = ['erase', 'get', 'markDone', 'replay', 'resume'];
const ON_ENDPOINTS = [
	'acknowledgeGap',
	'answer',
	'confirmWiring',
	'fetch',
	'getHealth',
	'handOver',
	'pause',
	'remove',
	'unpause',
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
			'Whether to start over an event that is done or partly done, or may be. Its steps, such as booking the order, then happen twice.',
		displayOptions: { show: { operation: ['replay'] } },
	},
	{
		displayName: 'The Call Where It Stopped',
		name: 'stoppedStep',
		type: 'options',
		default: 'ifSafe',
		displayOptions: { show: { operation: ['resume'] } },
		options: [
			{
				name: 'I Have Not Checked',
				value: 'ifSafe',
				description: 'Go on only if the call cannot have taken effect',
			},
			{ name: 'It Did Not Take Effect', value: 'repeat', description: 'Send the call again' },
			{
				name: 'It Took Effect',
				value: 'skip',
				description: 'Go on with the calls and steps after it',
			},
		],
	},
	{
		displayName: 'Output of That Step',
		name: 'output',
		type: 'json',
		default: '{}',
		description:
			'What the steps after it need from the answer to this call, as an object or a list of objects',
		hint: 'Such as {"id": 1001}. Without "It Took Effect", this corrects what was entered before.',
		displayOptions: { show: { operation: ['resume'], stoppedStep: ['skip', 'ifSafe'] } },
	},
	{
		displayName: 'Corrected Body',
		name: 'body',
		type: 'json',
		default: '{}',
		description:
			'The whole body with your corrections, or {} to leave it as it is. What the sender signed is kept too.',
		displayOptions: { show: { operation: ['resume'] } },
	},
	{
		displayName: 'Accept Changes',
		name: 'acceptChanges',
		type: 'boolean',
		default: false,
		description:
			'Whether to go on although the workflow would now send other data in a call that it has made. What is booked stays as it is.',
		displayOptions: { show: { operation: ['resume'] } },
	},
	{
		displayName: 'Calls to Take Back',
		name: 'takeBack',
		type: 'string',
		default: '',
		placeholder: 'e.g. 2-1041, 3-1041',
		description:
			'Booked calls that are not in the other system after all, each by the callId that Get shows. They are sent again, also if the event is done.',
		displayOptions: { show: { operation: ['resume'] } },
	},
	...answerParameters,
	{
		displayName: 'Code of the New Owner',
		name: 'owner',
		type: 'string',
		default: '',
		description:
			'Leave it empty to let this n8n go on under its new address. If another n8n shares the Postgres inbox, that one gives its code in its warning and its log.',
		displayOptions: { show: { operation: ['handOver'] } },
	},
	{
		displayName: 'Drop Open Events',
		name: 'dropOpenEvents',
		type: 'boolean',
		default: false,
		description: 'Whether to remove the endpoint even if it has events that never got done',
		displayOptions: { show: { operation: ['remove'] } },
	},
	{
		displayName: 'Include Body',
		name: 'includeBody',
		type: 'boolean',
		default: false,
		description:
			"Whether to return what the sender sent, and each call's request and response. n8n then keeps that customer's data with this execution.",
		displayOptions: { show: { operation: ['get', 'getAll'] } },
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
	...comparisonParameters,
	...importParameters,
	eventFilters,
	deliveryFilters,
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		displayOptions: { show: { operation: ['compare', ...BY_KEY, ...ON_ENDPOINTS] } },
		options: [endpoint],
	},
];
