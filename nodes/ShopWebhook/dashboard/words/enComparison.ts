// The words for the comparison with the ERP.
import { counted } from '../../basics/text';
import type { DifferenceKind } from '../../model/comparison';

const kinds: Record<DifferenceKind, [title: string, advice: string]> = {
	missing: [
		'Missing in the ERP',
		"The order's page says what was sent. Repair it there, or book it by hand.",
	],
	twice: ['More than once in the ERP', 'Keep one sale, and cancel the others in the ERP.'],
	total: ['Another total in the ERP', 'Check tax, shipping and discounts, and correct the sale.'],
	cancelledInShop: ['Cancelled in the shop only', 'Cancel the sale in the ERP too.'],
	cancelledInErp: [
		'Cancelled in the ERP only',
		'No cancellation is known from the shop. Find out which side is right.',
	],
	unknown: [
		'Not known from the shop',
		'The ERP has a sale with this number, but no such order has come. Check the number.',
	],
};

export const enComparison = {
	title: 'Comparison with the ERP',
	kinds,
	found: (differences: number, orders: number) =>
		`${counted(orders, 'order was', 'orders were')} compared, with ${differences > 0 ? counted(differences, 'difference') : 'no difference'}.`,
	seenTo: 'Someone has seen to that.',
	period: (at: string, since: string, until: string) =>
		`Compared on ${at}, for the orders from ${since} to ${until}.`,
	underWay: (count: number) =>
		`${counted(count, 'order was', 'orders were')} still under way, and left out.`,
	withoutNumber: (count: number) =>
		`${counted(count, 'order was', 'orders were')} left out for lack of a number.`,
	beforeLedger: (time: string) =>
		`Not all orders from before ${time} are known here. Such an order may be missing without showing, and its sale may show as not known.`,
	foundHere: 'The last comparison with the ERP says of this order:',
	show: 'Show the differences',
	inErp: 'In the ERP',
	aSale: 'a sale',
	nothing: 'nothing',
	otherReference: 'A sale whose reference is no order number',
	more: (count: number) => `And ${count} more. The comparison's workflow in n8n has them all.`,
	acknowledge: 'I have seen to these',
	never: 'Nothing has been compared yet. Whoever looks after n8n can set that up.',
};
