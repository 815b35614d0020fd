import type { INodeProperties } from 'n8n-workflow';

import { NUMBERS } from '../../policy/settings';
import type { StepLists } from '../../policy/steps';

function number(name: keyof typeof NUMBERS, description: string): INodeProperties {
	const { label, min, max } = NUMBERS[name];
	const typeOptions = { minValue: min, maxValue: max };
	const shown = { displayName: label, description };
	return { ...shown, name, type: 'number', typeOptions, default: NUMBERS[name].default };
}

function stepList(
	displayName: string,
	name: keyof StepLists,
	example: string,
	description: string,
): INodeProperties {
	const shown = { displayName, description, placeholder: `e.g. ${example}` };
	return {
		...shown,
		name,
		type: 'string',
		typeOptions: { rows: 3 },
		noDataExpression: true,
		default: '',
	};
}

export const triggerOptions: INodeProperties = {
	displayName: 'Options',
	// `options` is taken by the hidden flag that keeps n8n from parsing the body.
	name: 'settings',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
	options: [
		number(
			'callsPerSecond',
			'How many calls to other systems may start in a second, over all executions. 0 means no limit.',
		),
		number('concurrency', 'How many events of this endpoint may run at the same time'),
		number(
			'fetchSeconds',
			'With a connection: how often the shop is asked for orders and changes that never came. Stripe is asked at most every 900 seconds.',
		),
		{
			displayName: 'Hold Line Items and Updates',
			name: 'holdLineItems',
			type: 'boolean',
			default: false,
			description:
				'Whether events that depend on an order, such as a line item or orders/paid, wait until the event that opens it is done. Needs "Order By Field".',
		},
		number(
			'holdMinutes',
			'After this time an event that came before its order runs, or goes to a person if the order opens when it is paid',
		),
		number('keepBodiesDays', 'How long done and ignored events can be searched and replayed'),
		number(
			'keepKeysDays',
			'How long a duplicate of a done or ignored event is recognised. An order is known for at least 400 days.',
		),
		number('retryHours', 'How long after its first attempt an event is still retried'),
		{
			displayName: 'Let Orders Overlap',
			name: 'overlap',
			type: 'boolean',
			default: false,
			description:
				'Whether orders that read and then book may run side by side. That is faster, but two of them can then get the same number or row, or create the same customer.',
		},
		number('maxPending', 'With this many events waiting, the sender is told to come back later'),
		{
			displayName: 'Once per Order',
			name: 'oncePerOrder',
			type: 'string',
			typeOptions: { rows: 3 },
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. checkout.session.completed\npayment_intent.succeeded',
			description:
				'Event names, one per line, of which only the first for an order runs. A * stands for any text. The event that opens an order runs once anyway.',
		},
		{
			displayName: 'Order By Field',
			name: 'orderField',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. order.number',
			description:
				'Events with the same value in this field of the body run one at a time, oldest first. If events keep it in different fields, list them with commas. For a header, write header:Name.',
		},
		{
			displayName: 'Order Number Field',
			name: 'orderNumberField',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. order.reference',
			description:
				'Where the body has the number that tells one order from all others. With it, an order runs once however often it is announced, and can be imported. Shopify, Stripe and WooCommerce do not need it.',
		},
		{
			displayName: 'Order Opens When',
			name: 'opensWhen',
			type: 'options',
			default: 'placed',
			description: 'When an order of Shopify, Stripe or WooCommerce leaves by the first output',
			options: [
				{ name: 'It Is Placed', value: 'placed' },
				{ name: 'It Is Paid', value: 'paid', description: 'Its earlier events do not run' },
			],
		},
		{
			displayName: 'Pause Processing',
			name: 'paused',
			type: 'boolean',
			default: false,
			description:
				'Whether to store and answer deliveries but run nothing. It holds from when you publish it until you publish it switched off. For a short pause, use Pause in the dashboard or the Shop Webhook node.',
		},
		{
			displayName: 'Public URL',
			name: 'publicUrl',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. https://hooks.example.com',
			description:
				"With a connection: where the shop reaches n8n or the receiver, if not at n8n's own address. The trigger adds /webhook/ and its path.",
		},
		{
			displayName: 'Rate Group',
			name: 'rateGroup',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. erp',
			description:
				'Triggers with the same name here, and the same inbox, share the lowest "Calls per Second" among them',
		},
		number(
			'replayWindow',
			"How far a delivery's signed time may be off, either way. Only Shop, Stripe and Standard Webhooks sign a time.",
		),
		{
			displayName: 'Retry',
			name: 'retryPolicy',
			type: 'options',
			default: 'safe',
			description:
				'When an event goes on from where it stopped, after its execution did not succeed',
			options: [
				{
					name: 'When It Is Safe',
					value: 'safe',
					description: 'Unless the call that went wrong may have taken effect',
				},
				{
					name: 'Always',
					value: 'always',
					description: 'Even if that call may then take effect twice',
				},
				{ name: 'Never', value: 'never', description: 'The event fails at once' },
			],
		},
		{
			displayName: 'Sequence Field',
			name: 'sequenceField',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. order.updated_at',
			description:
				'A number or ISO time in the body, or header:Name. An event older than one already done for its order comes with "stale" set to true. Needs "Order By Field".',
		},
		stepList(
			'Steps Safe to Repeat',
			'safeSteps',
			'Update Customer',
			'Names of nodes that do no harm when run twice, one per line. They run again in every attempt. Reads, logins and nodes that only reshape or branch need not be listed.',
		),
		stepList(
			'Steps That Change Something',
			'changingSteps',
			'Get Next Invoice Number',
			'Names of nodes that look like a read but change something, one per line. They are never repeated.',
		),
		stepList(
			'Steps That May Fail',
			'optionalSteps',
			'Notify Chat',
			'Names of nodes whose failure does not matter, one per line. It is noted, and the event goes on and is done without them.',
		),
		stepList(
			'Steps That Succeed With Any 2xx',
			'believedSteps',
			'Create Shipment',
			'Names of nodes whose good answers look like trouble, one per line. Any answer with a status from 200 to 299 counts as booked, also after a redirect.',
		),
		{
			displayName: 'Test Dispatches',
			name: 'testDispatches',
			type: 'options',
			default: 'ownOutput',
			description: 'What to do when an event marked as a test reaches the production URL',
			options: [
				{
					name: 'Send to the Test Output',
					value: 'ownOutput',
					description: 'With a single output there is none, so they are ignored',
				},
				{ name: 'Treat Like Real Events', value: 'likeReal' },
				{ name: 'Ignore', value: 'ignore' },
			],
		},
	],
};
