import type { INodeProperties } from 'n8n-workflow';

const parameters: INodeProperties[] = [
	{
		displayName:
			'Each input item is one sale of the ERP. Switch on "Always Output Data" in the node before this one, or n8n stops when the ERP has no sales.',
		name: 'compareNotice',
		type: 'notice',
		default: '',
	},
	{
		displayName: 'Order Number',
		name: 'orderNumber',
		type: 'string',
		required: true,
		default: '',
		placeholder: 'e.g. {{ $json.client_order_ref }}',
		description:
			"The shop's order number, as the sale has it. A leading # and spaces do not count.",
	},
	{
		displayName: 'Total',
		name: 'total',
		type: 'string',
		default: '',
		placeholder: 'e.g. {{ $json.amount_total }}',
		description: "The sale's total, with tax and shipping. If left empty, no totals are compared.",
	},
	{
		displayName: 'Cancelled',
		name: 'cancelled',
		type: 'string',
		default: '',
		placeholder: "e.g. {{ $json.state === 'cancel' }}",
		description:
			'True for a sale that is cancelled in the ERP. If left empty, none counts as that.',
	},
	{
		displayName: 'Since',
		name: 'since',
		type: 'dateTime',
		required: true,
		default: '',
		description:
			'Orders that were placed at this time or later are compared. The input must have all sales from then until now.',
	},
	{
		displayName: 'Until',
		name: 'until',
		type: 'dateTime',
		default: '',
		description: 'Orders that were placed before this time are compared. If left empty, it is now.',
	},
	{
		displayName: 'Tolerance',
		name: 'tolerance',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: 0.02,
		description: 'By how much two totals may differ, as they do through rounding',
	},
];

export const comparisonParameters: INodeProperties[] = parameters.map((parameter) => ({
	...parameter,
	displayOptions: { show: { operation: ['compare'] } },
}));
