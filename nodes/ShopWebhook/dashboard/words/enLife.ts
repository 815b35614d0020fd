// The words for an order's life, and for copies.
import { counted } from '../../basics/text';

export const enLife = {
	life: {
		happened: {
			paid: 'paid',
			shipped: 'completed',
			edited: 'edited',
			refund: 'refunded',
			cancelled: 'cancelled',
			deleted: 'deleted',
			revived: 'revived after its cancellation',
			refundDeleted: 'changed by deleting a refund',
		},
		unheardTitle: 'Changed in the shop, but not in the ERP',
		unheardAdvice: (count: number) =>
			`${counted(count, 'order has', 'orders have')} changed in the shop, and nothing has run for that. Look in the ERP, and put it right there.`,
		unheardHere: (what: string) =>
			`In the shop, this order was ${what}. The ERP may lack that, so check it.`,
		dismiss: 'Seen to',
		dismissAll: (count: number) => `I have seen to all ${count}`,
		refresh: 'Bring it up to date from the shop',
		refreshed: {
			updated: 'The shop has news of this order, and that now runs.',
			upToDate: 'The shop has nothing new that would run.',
			notInShop: 'The shop no longer has this order.',
			cannotAsk: 'The shop could not be asked just now. Try again in a few minutes.',
		},
	},
	copies: {
		answers: {
			handOver: 'n8n has moved here',
			secondJob: 'It does a second job',
			replaces: 'It replaces the other',
			shopMoved: 'The shop has moved',
			anotherShop: 'It is another shop',
			discardShop: 'Discard its orders',
		},
		effects: {
			handOver:
				'This n8n takes over the shop, and books the orders that were open. If the old one still runs, or this is only a copy for testing, orders are booked twice.',
			secondJob:
				'Each order runs in both workflows. If both book it into the ERP, it is booked twice.',
			replaces:
				'An order that one of the two workflows has had does not run in the other. Unpublish the old one.',
			shopMoved:
				'Its orders count as those of the shop that you had. An order that is known does not run again.',
			anotherShop:
				'Its orders are booked as new ones. If it is a copy of your shop for testing, its test orders and refunds reach the ERP.',
			discardShop: 'Its orders do not run, now or later.',
		},
	},
};
