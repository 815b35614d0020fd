// The words for the shop connection.
export const enShop = {
	title: 'The shop',
	lastAsked: 'Last asked',
	notYet: 'Not yet',
	inVain: 'without success',
	webhooks: 'Webhooks',
	fetchOnly: 'None, since the shop cannot reach this address. Orders are fetched.',
	webhook: (topic: string) => `Webhook ${topic}`,
	states: { active: 'active', paused: 'paused', disabled: 'switched off', missing: 'missing' },
	fetched: 'Fetched from the shop',
	number: 'Number of an order that never came',
	fetch: 'Fetch it from the shop',
	fetchThis: (number: string) => `Fetch order ${number} from the shop`,
	results: {
		notInShop: 'The shop has no order with this number.',
		cannotAsk: 'The shop could not be asked just now. Try again in a few minutes.',
		draft: 'The shop has this only as a basket that was never ordered.',
		unpaid: 'The order is not paid yet. It runs when it is.',
		test: 'The shop marks this order as a test.',
		known: 'The order has come before.',
	},
	acknowledge: (time: string) => `I have compared the orders up to ${time}`,
};
