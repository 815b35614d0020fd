import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';

import { ANSWERS, type Answer } from '../../model/copies';

const CHOICES: Record<Answer, [name: string, description: string]> = {
	secondJob: ['This Workflow Does a Second Job', 'Each order runs in both workflows'],
	replaces: [
		'This Workflow Replaces the Other',
		'An order that one has had does not run in the other',
	],
	shopMoved: ['The Shop Has Moved', 'Its orders are those of the shop that is known'],
	anotherShop: ['It Is Another Shop', 'Not for a copy of your shop. Its orders are booked too.'],
	discardShop: ["Discard That Shop's Orders", 'For a copy of the shop that is used for testing'],
	handOver: ['This n8n Is the Real One', 'It has moved here. The same as Hand Over.'],
};

const options = Object.entries(CHOICES).map(
	([value, [name, description]]): INodePropertyOptions => ({ name, value, description }),
);

export const answerParameters: INodeProperties[] = [
	{
		displayName: 'Answer',
		name: 'answer',
		type: 'options',
		required: true,
		// Each has consequences, so none is chosen beforehand.
		default: '',
		description: 'Get Health shows which question is open',
		options,
		displayOptions: { show: { operation: ['answer'] } },
	},
	{
		displayName: 'Shop',
		name: 'shop',
		type: 'string',
		default: '',
		placeholder: 'e.g. https://staging.shop.example/',
		description: 'As the question names it. Needed only if several shops are in question.',
		displayOptions: { show: { operation: ['answer'], answer: [...ANSWERS.secondShop] } },
	},
];
